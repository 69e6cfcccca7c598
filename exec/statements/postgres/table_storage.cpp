#include "exec/statements/postgres/table_storage.h"

#include <algorithm>

#include "core/postgres_types.h"
#include "exec/engines/columns.h"
#include "exec/statements/input_columns.h"
#include "exec/statements/part_blocks.h"
#include "exec/statements/postgres/stored_expressions.h"
#include "exec/statements/table_creation.h"

namespace howdah::postgres {
namespace {

constexpr std::string_view row_id_column = "_row_id";

std::vector<ObjectId> needs_of(TableDefinition& table) {
    std::vector<ObjectId> needs;
    for (const ColumnDefinition& column : table.columns) {
        const DeclaredName* declared = enum_of(column.type);
        needs.push_back(declared != nullptr ? static_cast<ObjectId>(declared->oid) : no_object);
        needs.push_back(column.owned_sequence);
    }
    for (const ast::ExpressionPtr* expression : stored_expressions(table)) {
        std::ranges::copy(sequences_used(*expression), std::back_inserter(needs));
    }
    std::erase(needs, no_object);
    return needs;
}

/// Makes parts of the new definition from those of the old.
class RowConverter {
public:
    RowConverter(const Table& table, Expressions values) : table_(table), values_(std::move(values)) {
        const Schema& schema = table_.definition.layout->schema;
        for (std::size_t column = 0; column < schema.size(); ++column) {
            const Expression& value = *values_[column];
            const bool stays = value.is_column() && value.type == schema[column].type;
            linked_.push_back(stays ? std::optional<std::size_t>(value.column) : std::nullopt);
        }
    }

    MutatedPart convert(const StoredPartPtr& part, StatementContext& context) const {
        const PartView view = part->view();
        // A deleted row must not stop a conversion, so a part that has some is written without them.
        const bool writes_all = view.hidden_rows && std::ranges::count(linked_, std::optional<std::size_t>()) > 0;
        const ColumnOrigins origins = writes_all ? ColumnOrigins(linked_.size()) : linked_;
        std::vector<std::size_t> columns;
        Expressions values;
        std::vector<ColumnId> inputs;
        for (std::size_t column = 0; column < origins.size(); ++column) {
            if (!origins[column]) {
                columns.push_back(column);
                values.push_back(values_[column]);
                std::ranges::copy(columns_of(*values.back()), std::back_inserter(inputs));
            }
        }
        const Evaluator evaluator(values);
        const std::size_t size = block_size_for(*view.part);
        const auto compute = [&](std::size_t block) {
            const Chunk old = read_block(*view.part, block, inputs, size);
            const std::optional<RowList> live = writes_all ? live_rows(view, block, size) : std::nullopt;
            return computed(evaluator, live ? old.take(*live) : old, columns);
        };
        return {part, derive_part(table_, *view.part, origins, compute, context, size), !writes_all};
    }

private:
    Chunk computed(const Evaluator& evaluator, const Chunk& old, const std::vector<std::size_t>& columns) const {
        Chunk rows = old.rows == 0 ? Chunk{.columns = std::vector<Vector>(columns.size())} : evaluator.evaluate(old);
        for (std::size_t index = 0; index < columns.size(); ++index) {
            const auto& [name, type] = table_.definition.layout->schema[columns[index]];
            Vector& values = rows.columns[index];
            if (!type.is_nullable() && !null_rows(values).empty()) {
                throw Error(SqlState::not_null_violation, R"(column "{}" of relation "{}" contains null values)", name,
                            table_.name);
            }
            values =
                old.rows == 0 ? Vector::defaults(type, 0) : cast_vector(values, type, CastMode::assign, Settings());
        }
        return rows;
    }

    const Table& table_;
    Expressions values_;  // One for each column of the layout.
    ColumnOrigins linked_;
};

Type column_type_for(const Type& result) {
    switch (result.id()) {
        case TypeId::tuple:
        case TypeId::map:
        case TypeId::aggregate_function: return result;
        case TypeId::array: return Type::array(column_type_for(result.element())).nullable();
        case TypeId::nothing: return Type(TypeId::string).nullable();
        default: break;
    }
    const bool has_own_form = result.declared_name() != nullptr || type_modifier(result) != -1;
    return (has_own_form ? result.bare() : type_of_oid(travels_as(result))).nullable();
}

}  // namespace

const DeclaredName* enum_of(const Type& type) {
    return type.id() == TypeId::array ? enum_of(type.element()) : type.declared_name();
}

void complete_table(TableDefinition& definition) {
    definition.is_postgres = true;
    definition.storage.engine = ast::Name{"MergeTree"};
    if (std::ranges::count(definition.columns, row_id_column, &ColumnDefinition::name) > 0) {
        throw Error(SqlState::duplicate_column, "column name \"{}\" conflicts with a system column name",
                    row_id_column);
    }
    complete_definition(definition);
    PartLayout layout = *definition.layout;
    layout.sorting_key = layout.primary_key = {layout.schema.size()};
    layout.schema.push_back({std::string(row_id_column), TypeId::uint64});
    definition.layout = std::make_shared<const PartLayout>(std::move(layout));
    if (definition.kind == TableKind::table) {
        definition.needs = needs_of(definition);
    }
}

TablePtr store_table(const Table& table, TableDefinition definition, StatementContext& context) {
    complete_table(definition);
    return context.transaction.alter_table(table, std::move(definition));
}

Expressions all_columns(const TableDefinition& table) {
    Expressions columns(table.columns.size());
    for (std::size_t column = 0; column < columns.size(); ++column) {
        columns[column] = column_at(table, column);
    }
    return columns;
}

TablePtr rewrite_table(const Table& table, TableDefinition definition, const Expressions& values,
                       StatementContext& context) {
    const StoredParts parts = context.transaction.snapshot().parts(table);
    TablePtr altered = store_table(table, std::move(definition), context);
    if (parts.empty()) {
        return altered;
    }
    Expressions stored = values;
    stored.push_back(make_column(table.definition.columns.size(), TypeId::uint64, std::string(row_id_column)));
    const RowConverter converter(*altered, std::move(stored));
    std::vector<MutatedPart> converted;
    converted.reserve(parts.size());
    for (const StoredPartPtr& part : parts) {
        converted.push_back(converter.convert(part, context));
    }
    context.transaction.mutate(*altered, "", converted);
    return altered;
}

std::vector<ColumnDefinition> columns_for(const Schema& results, const ast::Names& names) {
    if (names.size() > results.size()) {
        throw Error(SqlState::syntax_error, "too many column names were specified").at(names.back().offset);
    }
    std::vector<ColumnDefinition> columns;
    columns.reserve(results.size());
    for (const auto& [name, type] : results) {
        columns.push_back(
            {.name = columns.size() < names.size() ? names[columns.size()].text : name, .type = column_type_for(type)});
    }
    return columns;
}

}  // namespace howdah::postgres
