#include "exec/rows/row_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "catalog/catalog.h"
#include "core/settings.h"
#include "core/text.h"
#include "exec/engines/columns.h"
#include "exec/statements/input_columns.h"
#include "sql/printer.h"
#include "storage/state/store.h"

namespace howdah {
namespace {

std::string row_text(std::span<const Vector> columns, std::size_t row) {
    std::vector<std::string> texts;
    texts.reserve(columns.size());
    for (const Vector& column : columns) {
        const Vector text = to_text(column.slice(row, 1), {.style = TextStyle::postgres});
        texts.emplace_back(text.is_null(0) ? "null" : text.string_at(0));
    }
    return fmt::format("({})", fmt::join(texts, ", "));
}

ErrorSubject subject_of(const Table& table, Transaction& transaction) {
    const DatabasePtr holder = transaction.snapshot().database_of(table);
    return {.schema = holder && holder->is_schema() ? holder->name : "public", .table = table.name};
}

bool is_generated(const ColumnDefinition& column) {
    return column.default_kind == ast::DefaultKind::materialized;
}

/// The versions of tables that are in use.
struct BoundTables {
    std::mutex mutex;
    std::map<std::weak_ptr<const Table>, RowTable, std::owner_less<>> versions;
};

BoundTables& bound_tables() {
    static BoundTables bound;
    return bound;
}

RowId highest_committed_id(ObjectId id, const Transaction& transaction) {
    const RootPtr root = transaction.catalog().store().root();
    const ObjectPtr table = root->definitions.find(id);
    return table ? TableRows(table->format->layout, root->table(id), {}, transaction.files()).highest_id() : 0;
}

}  // namespace

RowTable::RowTable(const Table& table) : table_(table), input_definition_(table.definition) {
    for (std::size_t position = 0; position < definition().columns.size(); ++position) {
        ColumnDefinition& column = input_definition_.columns[position];
        column.type = column.type.nullable();
        if (is_generated(column)) {
            const ExpressionPointer value =
                bind_stored(*std::exchange(column.default_expression, nullptr), definition());
            generated_.push_back({position, Evaluator({make_cast(value, column.type, CastMode::assign,
                                                                 stored_settings(definition()))})});
        }
    }
    for (const TableKey& key : constraints().keys) {
        if (key.is_unique() || key.method == "btree" || key.method == "hash") {
            indexes_.emplace_back(definition(), key, indexes_.size());
        }
    }
    for (const ForeignKey& foreign : constraints().foreign_keys) {
        if (find_index_on(foreign.columns) == nullptr) {
            TableKey key;
            for (const std::size_t column : foreign.columns) {
                key.keys.push_back({.column = column});
            }
            indexes_.emplace_back(definition(), std::move(key), indexes_.size());
        }
    }
    for (const CheckConstraint& check : constraints().checks) {
        const ExpressionPointer failure = bind_failure(check, definition());
        std::optional<Evaluator>& kept = failures_.emplace_back();
        if (is_deterministic(*check.condition, *failure)) {
            kept.emplace(Expressions{failure});
        }
    }
}

const RowIndex* RowTable::index_of_key(std::uint32_t number) const {
    const auto found =
        std::ranges::find(indexes_, number, [](const RowIndex& index) { return index.definition().number; });
    return found == indexes_.end() ? nullptr : &*found;
}

const RowIndex* RowTable::find_index_on(std::span<const std::size_t> columns) const {
    const auto found = std::ranges::find_if(indexes_, [&](const RowIndex& index) {
        const auto is_column = [](const IndexKey& element, std::size_t column) {
            return !element.expression && element.column == column;
        };
        const TableKey& key = index.definition();
        return !key.predicate && key.nulls_are_distinct && std::ranges::equal(key.keys, columns, is_column);
    });
    return found == indexes_.end() ? nullptr : &*found;
}

Chunk RowTable::accept(Chunk rows, Transaction& transaction) const {
    for (std::size_t column = 0; column < definition().columns.size(); ++column) {
        if (!is_generated(definition().columns[column])) {
            require_value(rows, column, transaction);
        }
    }
    for (const auto& [column, value] : generated_) {
        rows.columns[column] = value.evaluate(rows).columns[0];
        require_value(rows, column, transaction);
    }
    run_checks(rows, transaction);
    return rows;
}

void RowTable::require_value(Chunk& rows, std::size_t column, Transaction& transaction) const {
    const ColumnDefinition& wanted = definition().columns[column];
    Vector& values = rows.columns[column];
    if (!wanted.type.is_nullable() && values.nulls() != nullptr) {
        if (const RowPositions nulls = null_rows(values); !nulls.empty()) {
            ErrorSubject subject = subject_of(table_, transaction);
            subject.column = wanted.name;
            throw Error(SqlState::not_null_violation,
                        R"(null value in column "{}" of relation "{}" violates not-null constraint)", wanted.name,
                        table_.name)
                .with_detail("{}", failing_row(rows, nulls[0]))
                .about(std::move(subject));
        }
        values = values.without_nulls();
    }
    if (values.type() != wanted.type) {
        values = values.with_type(wanted.type);
    }
}

void RowTable::run_checks(const Chunk& rows, Transaction& transaction) const {
    const CheckConstraint* broken = nullptr;
    std::size_t first_row = rows.rows;
    for (std::size_t i = 0; i < failures_.size(); ++i) {
        const CheckConstraint& check = constraints().checks[i];
        const std::optional<Evaluator>& kept = failures_[i];
        const Chunk fails = kept ? kept->evaluate(rows) : Evaluator({bind_failure(check, definition())}).evaluate(rows);
        // PostgreSQL goes row by row, and through the checks by name.
        const RowPositions failed = true_rows(fails.columns[0]);
        if (!failed.empty() &&
            (broken == nullptr || std::pair(std::size_t{failed[0]}, check.name) < std::pair(first_row, broken->name))) {
            broken = &check;
            first_row = failed[0];
        }
    }
    if (broken != nullptr) {
        throw violation(Error(SqlState::check_violation, R"(new row for relation "{}" violates check constraint "{}")",
                              table_.name, broken->name)
                            .with_detail("{}", failing_row(rows, first_row)),
                        broken->name, transaction);
    }
}

std::string RowTable::failing_row(const Chunk& rows, std::size_t row) const {
    return fmt::format("Failing row contains {}.",
                       row_text(std::span(rows.columns).first(definition().columns.size()), row));
}

/// A rollback brings back rows that the transaction no longer sees, so the first id must also be above those that are
/// committed, and above those that were given under the table's earlier definitions.
void RowTable::number_rows(Chunk& rows, const Transaction& transaction) const {
    std::call_once(ids_known_, [&] {
        RowId first =
            std::max(transaction.latest_rows(table_).highest_id(), highest_committed_id(table_.id, transaction)) + 1;
        const std::lock_guard lock(bound_tables().mutex);
        for (const auto& [version, bound] : bound_tables().versions) {
            if (const TablePtr other = version.lock(); other && other->id == table_.id) {
                first = std::max(first, bound.next_id_.load());
            }
        }
        next_id_ = first;
    });
    Vector ids = Vector::allocate(TypeId::uint64, rows.rows);
    std::iota(ids.mutable_values<RowId>(), ids.mutable_values<RowId>() + rows.rows, next_id_.fetch_add(rows.rows));
    rows.columns.push_back(std::move(ids));
}

Error RowTable::violation(Error error, const std::string& constraint, Transaction& transaction) const {
    ErrorSubject subject = subject_of(table_, transaction);
    subject.constraint = constraint;
    return error.about(std::move(subject));
}

bool has_row_ids(const Table& table) {
    return table.definition.is_postgres && table.format;
}

void refuse_refreshed_view(const Table& table) {
    if (has_row_ids(table) && table.definition.kind != TableKind::table) {
        throw Error(SqlState::wrong_object_type, "cannot change materialized view \"{}\"", table.name);
    }
}

RowTablePtr row_table_of(const TablePtr& table) {
    const std::lock_guard lock(bound_tables().mutex);
    auto& bound = bound_tables().versions;
    auto entry = bound.find(table);
    if (entry == bound.end()) {
        std::erase_if(bound, [](const auto& known) { return known.first.expired(); });
        entry = bound.try_emplace(table, *table).first;
    }
    return {table, &entry->second};
}

ExpressionPointer bind_failure(const CheckConstraint& check, const TableDefinition& table) {
    return make_call("not", {bind_stored(*check.condition, table)}, Settings());
}

std::string key_text(const std::vector<std::string>& names, const Chunk& keys, std::size_t row) {
    return fmt::format("({})={}", fmt::join(names, ", "), row_text(keys.columns, row));
}

std::vector<std::string> column_names(const TableDefinition& table, const std::vector<std::size_t>& columns) {
    std::vector<std::string> names(columns.size());
    std::ranges::transform(columns, names.begin(), [&](std::size_t column) { return table.columns[column].name; });
    return names;
}

std::vector<std::string> element_names(const TableDefinition& table, const TableKey& key) {
    std::vector<std::string> names(key.keys.size());
    std::ranges::transform(key.keys, names.begin(), [&](const IndexKey& element) {
        if (element.expression) {
            return to_sql(*element.expression);
        }
        const std::string& name = table.columns[element.column].name;
        return name == ast::lower_case(name) ? name : '"' + name + '"';
    });
    return names;
}

}  // namespace howdah
