// Adding and dropping foreign keys.
#include <algorithm>

#include "catalog/postgres/sql_text.h"
#include "core/postgres_types.h"
#include "exec/engines/columns.h"
#include "exec/rows/validation.h"
#include "exec/statements/postgres/constraints.h"
#include "exec/statements/postgres/dependents.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/table_storage.h"

namespace howdah::postgres {
namespace {

std::vector<std::size_t> positions_of(const ast::Names& names, const TableDefinition& table) {
    std::vector<std::size_t> positions(names.size());
    std::ranges::transform(names, positions.begin(),
                           [&](const ast::Name& name) { return column_position(table, name); });
    return positions;
}

std::vector<std::size_t> columns_of(const TableKey& key) {
    std::vector<std::size_t> columns(key.keys.size());
    std::ranges::transform(key.keys, columns.begin(), &IndexKey::column);
    return columns;
}

void require_referenceable(const Table& referenced, const Table& table, const Snapshot& snapshot) {
    require_kind(referenced, TableKind::table);
    if (!referenced.definition.is_postgres) {
        throw Error(SqlState::invalid_foreign_key, "a foreign key cannot reference ClickHouse table \"{}\"",
                    referenced.name)
            .with_detail("Its primary key is not unique.");
    }
    if (referenced.is_temporary != table.is_temporary) {
        throw Error(SqlState::invalid_table_definition, "constraints on {0} tables may reference only {0} tables",
                    table.is_temporary ? "temporary" : "permanent");
    }
    if (snapshot.database_of(referenced)->database_id() != snapshot.database_of(table)->database_id()) {
        throw Error(SqlState::feature_not_supported, "a foreign key cannot reference a table of another database");
    }
}

/// The key on exactly these columns or, given none, the primary key.
const TableKey& referenced_key(const Table& referenced, const std::vector<std::size_t>& columns) {
    const auto fits = [&](const TableKey& key) {
        const bool is_plain = !key.predicate && key.deferral == Deferral::not_deferrable &&
                              std::ranges::none_of(key.keys, [](const IndexKey& one) { return bool(one.expression); });
        return key.is_unique() && is_plain &&
               (columns.empty() ? key.kind == TableKey::Kind::primary_key
                                : std::ranges::is_permutation(columns_of(key), columns));
    };
    const std::vector<TableKey>& keys = referenced.definition.constraints.keys;
    if (const auto found = std::ranges::find_if(keys, fits); found != keys.end()) {
        return *found;
    }
    throw Error(columns.empty() ? SqlState::undefined_object : SqlState::invalid_foreign_key,
                "there is no {} for referenced table \"{}\"",
                columns.empty() ? "primary key" : "unique constraint matching given keys", referenced.name);
}

}  // namespace

char category_of(const Type& type) {
    const PostgresType* known = find_postgres_type(travels_as(type));
    return type.declared_name() != nullptr ? 'E' : known != nullptr ? known->category : 'A';
}

bool are_comparable(const Type& left, const Type& right) {
    const char category = category_of(left);
    const auto is_time = [](const Type& type) { return type.id() == TypeId::time; };
    if (category == 'N' || category == 'S' || category == 'D') {
        return category == category_of(right) && (is_time(right) || !is_time(left));
    }
    return travels_as(left) == travels_as(right);
}

void require_comparable(const ForeignKey& key, const Table& table, const Table& referenced) {
    for (std::size_t index = 0; index < key.columns.size(); ++index) {
        const ColumnDefinition& own = table.definition.columns[key.columns[index]];
        const ColumnDefinition& other = referenced.definition.columns[key.referenced_columns[index]];
        if (!are_comparable(own.type, other.type) || (other.type.is_integer() && !own.type.is_integer())) {
            throw Error(SqlState::datatype_mismatch, "foreign key constraint \"{}\" cannot be implemented", key.name)
                .with_detail(R"(Key columns "{}" and "{}" are of incompatible types: {} and {}.)", own.name, other.name,
                             type_text(own.type), type_text(other.type));
        }
    }
}

void add_foreign_key(const ddl::Constraint& add, const Table& table, StatementContext& context) {
    const TablePtr referenced = lock_relation(add.references, Privilege::alter, false, context);
    require_referenceable(*referenced, table, context.transaction.snapshot());
    TableDefinition definition = table.definition;
    const std::vector<std::size_t> named = positions_of(add.referenced_columns, referenced->definition);
    const TableKey& target = referenced_key(*referenced, named);
    ForeignKey key{{new_member_number(definition.constraints)},
                   positions_of(add.columns, definition),
                   referenced->id,
                   named.empty() ? columns_of(target) : named,
                   target.number,
                   add.on_update,
                   add.on_delete,
                   add.match_full,
                   add.deferral,
                   !add.not_valid};
    if (key.columns.size() != key.referenced_columns.size()) {
        throw Error(SqlState::invalid_foreign_key,
                    "number of referencing and referenced columns for foreign key disagree")
            .at(add.offset);
    }
    std::vector<std::string> columns(key.columns.size());
    std::ranges::transform(key.columns, columns.begin(), [&](std::size_t at) { return definition.columns[at].name; });
    key.name = add.name ? clipped(*add.name) : choose_name(table.name, columns, "fkey", [&](const std::string& name) {
        return find_constraint(definition.constraints, name) != nullptr;
    });
    require_comparable(key, table, *referenced);
    definition.constraints.foreign_keys.push_back(key);
    const TablePtr altered = store_table(table, std::move(definition), context);
    if (key.is_validated) {
        validate_foreign_key(altered, key, context);
    }
}

void drop_references(ObjectId table, const std::function<bool(const ForeignKey&)>& test, const std::string& dropped,
                     bool cascade, StatementContext& context) {
    const auto goes = [&](const ForeignKey& key) { return key.referenced_table == table && test(key); };
    for (const TablePtr& other : context.transaction.snapshot().needing(table)) {
        for (const ForeignKey& key : other->definition.constraints.foreign_keys) {
            if (goes(key)) {
                allow_cascade(dropped, fmt::format("constraint {} on table {}", key.name, other->name), cascade,
                              context);
                TableDefinition definition = lock_again(other->id, context)->definition;
                std::erase_if(definition.constraints.foreign_keys, goes);
                store_table(*other, std::move(definition), context);
            }
        }
    }
}

}  // namespace howdah::postgres
