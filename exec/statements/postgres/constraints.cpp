#include "exec/statements/postgres/constraints.h"
#include "catalog/postgres/sql_text.h"

#include <algorithm>

#include "core/postgres_types.h"
#include "exec/engines/columns.h"
#include "exec/rows/validation.h"
#include "exec/statements/postgres/columns.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/stored_expressions.h"
#include "exec/statements/postgres/table_storage.h"

namespace howdah::postgres {
namespace {

using Kind = ddl::Constraint::Kind;

template <typename Member>
Member* find_named(std::vector<Member>& members, std::string_view name) {
    const auto found = std::ranges::find(members, name, &Member::name);
    return found == members.end() ? nullptr : &*found;
}

void require_free_name(const ast::Name& name, const Table& table) {
    if (Constraints constraints = table.definition.constraints;
        find_constraint(constraints, clipped(name)) != nullptr) {
        throw Error(SqlState::duplicate_object, R"(constraint "{}" for relation "{}" already exists)", name.text,
                    table.name)
            .at(name.offset);
    }
}

void add_check(const ddl::Constraint& add, const Table& table, StatementContext& context) {
    TableDefinition definition = table.definition;
    Constraints& constraints = definition.constraints;
    CheckConstraint check{
        {new_member_number(constraints)}, stored_form(add.condition, definition, context), !add.not_valid};
    const ExpressionPointer bound = bind_stored(*check.condition, definition);
    if (travels_as(bound->type) != Oid::boolean) {
        throw Error(SqlState::datatype_mismatch, "argument of CHECK must be type boolean, not type {}",
                    type_text(bound->type))
            .at(add.condition->offset);
    }
    const std::vector<ColumnId> columns = columns_of(*bound);
    const auto column =
        columns.size() == 1 ? std::vector{definition.columns[columns[0]].name} : std::vector<std::string>();
    check.name = add.name ? clipped(*add.name) : choose_name(table.name, column, "check", [&](const std::string& name) {
        return find_constraint(constraints, name) != nullptr;
    });
    constraints.checks.push_back(check);
    const TablePtr altered = store_table(table, std::move(definition), context);
    if (check.is_validated) {
        validate_check(altered, check, context);
    }
}

TableKey declared_key(const ddl::Constraint& add, const TableDefinition& table) {
    TableKey key{.nulls_are_distinct = add.nulls_are_distinct};
    for (const ast::Name& name : add.columns) {
        const std::size_t column = column_position(table, name);
        if (std::ranges::count(key.keys, column, &IndexKey::column) > 0) {
            throw Error(SqlState::duplicate_column, "column \"{}\" appears twice in a constraint", name.text)
                .at(name.offset);
        }
        key.keys.push_back({.column = column});
    }
    for (const ast::Name& name : add.included) {
        key.included.push_back(column_position(table, name));
    }
    return key;
}

/// Takes the index out of the table, to come back as a constraint under its number.
TableKey take_index(const ast::Name& name, const Table& table, StatementContext& context) {
    TableDefinition definition = table.definition;
    const TableKey* found = find_named(definition.constraints.keys, name.text);
    if (found == nullptr || found->kind != TableKey::Kind::unique_index || found->predicate ||
        std::ranges::any_of(found->keys, [](const IndexKey& key) { return key.expression != nullptr; })) {
        throw Error(found != nullptr ? SqlState::wrong_object_type : SqlState::undefined_object,
                    R"("{}" is not a unique index on plain columns of "{}")", name.text, table.name)
            .at(name.offset);
    }
    TableKey key = *found;
    std::erase_if(definition.constraints.keys, [&](const TableKey& other) { return other.number == key.number; });
    store_table(table, std::move(definition), context);
    return key;
}

void add_unique(const ddl::Constraint& add, const Table& table, StatementContext& context) {
    if (add.kind == Kind::primary_key && table.definition.constraints.primary_key() != nullptr) {
        throw Error(SqlState::invalid_table_definition, "multiple primary keys for table \"{}\" are not allowed",
                    table.name)
            .at(add.offset);
    }
    TableKey key = add.using_index ? take_index(*add.using_index, table, context) : declared_key(add, table.definition);
    key.name = add.name ? clipped(*add.name) : key.name;
    key.kind = add.kind == Kind::primary_key ? TableKey::Kind::primary_key : TableKey::Kind::unique_constraint;
    key.deferral = add.deferral;
    for (const IndexKey& element : add.kind == Kind::primary_key ? key.keys : std::vector<IndexKey>()) {
        change(ddl::SetNotNull{{table.definition.columns[element.column].name, true}}, *lock_again(table.id, context),
               context);
    }
    add_key(std::move(key), *lock_again(table.id, context), context);
}

bool reads(const ast::ExpressionPtr& expression, const ColumnDefinition& column) {
    return std::ranges::count(columns_read(expression), column.name) > 0;
}

bool uses(const TableKey& key, const TableDefinition& table, std::size_t column) {
    const auto is_of_column = [&](const IndexKey& element) {
        return element.expression ? reads(element.expression, table.columns[column]) : element.column == column;
    };
    return std::ranges::any_of(key.keys, is_of_column) || std::ranges::count(key.included, column) > 0 ||
           reads(key.predicate, table.columns[column]);
}

void shift_down(std::vector<std::size_t>& columns, std::size_t gap) {
    for (std::size_t& column : columns) {
        column -= column > gap ? 1 : 0;
    }
}

void shift_references(TableDefinition& referencing, ObjectId table, std::size_t gap) {
    for (ForeignKey& key : referencing.constraints.foreign_keys) {
        if (key.referenced_table == table) {
            shift_down(key.referenced_columns, gap);
        }
    }
}

void revalidate(const ForeignKey& key, const TablePtr& table, StatementContext& context) {
    require_comparable(key, *table, *lock_again(key.referenced_table, context));
    if (key.is_validated) {
        validate_foreign_key(table, key, context);
    }
}

}  // namespace

TableMember* find_constraint(Constraints& constraints, std::string_view name) {
    if (TableKey* key = find_named(constraints.keys, name); key != nullptr && key->is_constraint()) {
        return key;
    }
    TableMember* check = find_named(constraints.checks, name);
    return check != nullptr ? check : find_named(constraints.foreign_keys, name);
}

TableMember& named_constraint(Constraints& constraints, const ast::Name& name, const Table& table) {
    if (TableMember* found = find_constraint(constraints, clipped(name))) {
        return *found;
    }
    throw Error(SqlState::undefined_object, R"(constraint "{}" of relation "{}" does not exist)", name.text, table.name)
        .at(name.offset);
}

std::uint32_t new_member_number(const Constraints& constraints) {
    for (std::uint32_t number = 1; number <= max_table_members; ++number) {
        const auto has_it = [&](const auto& members) {
            return std::ranges::count(members, number, &TableMember::number);
        };
        if (has_it(constraints.keys) + has_it(constraints.checks) + has_it(constraints.foreign_keys) == 0) {
            return number;
        }
    }
    throw Error(SqlState::program_limit_exceeded, "a table can have at most {} indexes and constraints",
                max_table_members);
}

void add_constraints(std::vector<ddl::Constraint> constraints, ObjectId table, StatementContext& context) {
    std::ranges::stable_sort(constraints, {}, &ddl::Constraint::kind);
    for (const ddl::Constraint& constraint : constraints) {
        change(constraint, *lock_again(table, context), context);
    }
}

void change(const ddl::Constraint& add, const Table& table, StatementContext& context) {
    if (add.kind == Kind::primary_key || add.kind == Kind::unique) {
        return add_unique(add, table, context);
    }
    if (add.name) {
        require_free_name(*add.name, table);
    }
    (add.kind == Kind::check ? add_check : add_foreign_key)(add, table, context);
}

void change(const ddl::DropConstraint& drop, const Table& table, StatementContext& context) {
    TableDefinition definition = table.definition;
    Constraints& constraints = definition.constraints;
    if (drop.if_exists && find_constraint(constraints, clipped(drop.name)) == nullptr) {
        return context.notice_missing("constraint", drop.name);
    }
    const std::uint32_t number = named_constraint(constraints, drop.name, table).number;
    const auto is_it = [&](const TableMember& member) { return member.number == number; };
    if (const auto key = std::ranges::find_if(constraints.keys, is_it); key != constraints.keys.end()) {
        return drop_key(*key, table, drop.cascade, context);
    }
    std::erase_if(constraints.checks, is_it);
    std::erase_if(constraints.foreign_keys, is_it);
    store_table(table, std::move(definition), context);
}

void change(const ddl::RenameConstraint& rename, const Table& table, StatementContext& context) {
    TableDefinition definition = table.definition;
    TableMember& constraint = named_constraint(definition.constraints, rename.name, table);
    require_free_name(rename.new_name, table);
    if (const TableKey* key = find_named(definition.constraints.keys, constraint.name); key == &constraint) {
        return rename_key(*key, rename.new_name, table, context);
    }
    constraint.name = clipped(rename.new_name);
    store_table(table, std::move(definition), context);
}

void change(const ddl::ValidateConstraint& validate, const Table& table, StatementContext& context) {
    TableDefinition definition = table.definition;
    const std::string name = named_constraint(definition.constraints, validate.name, table).name;
    if (CheckConstraint* check = find_named(definition.constraints.checks, name)) {
        check->is_validated = true;
        validate_check(store_table(table, definition, context), *check, context);
    } else if (ForeignKey* key = find_named(definition.constraints.foreign_keys, name)) {
        key->is_validated = true;
        revalidate(*key, store_table(table, definition, context), context);
    } else {
        throw Error(SqlState::wrong_object_type, "constraint \"{}\" is not a foreign key or check constraint", name);
    }
}

void change(const ddl::SetDeferral& set, const Table& table, StatementContext& context) {
    TableDefinition definition = table.definition;
    const std::string name = named_constraint(definition.constraints, set.constraint, table).name;
    ForeignKey* key = find_named(definition.constraints.foreign_keys, name);
    if (key == nullptr) {
        throw Error(SqlState::wrong_object_type, "constraint \"{}\" is not a foreign key constraint", name);
    }
    key->deferral = set.deferral;
    store_table(table, std::move(definition), context);
}

TablePtr release_column(ObjectId table, std::size_t column, const std::string& dropped, bool cascade,
                        StatementContext& context) {
    const TablePtr before = lock_again(table, context);
    TableDefinition definition = before->definition;
    std::erase_if(definition.constraints.checks,
                  [&](const CheckConstraint& check) { return reads(check.condition, definition.columns[column]); });
    std::erase_if(definition.constraints.foreign_keys,
                  [&](const ForeignKey& key) { return std::ranges::count(key.columns, column) > 0; });
    store_table(*before, definition, context);
    for (const TableKey& key : definition.constraints.keys) {
        if (uses(key, definition, column)) {
            const auto is_to_key = [&](const ForeignKey& foreign) { return foreign.referenced_key == key.number; };
            drop_references(table, is_to_key, dropped, cascade, context);
            drop_key(key, *lock_again(table, context), cascade, context);
        }
    }
    return lock_again(table, context);
}

void close_gap(TableDefinition& definition, ObjectId table, std::size_t column, StatementContext& context) {
    for (TableKey& key : definition.constraints.keys) {
        shift_down(key.included, column);
        for (IndexKey& element : key.keys) {
            element.column -= element.column > column ? 1 : 0;
        }
    }
    for (ForeignKey& key : definition.constraints.foreign_keys) {
        shift_down(key.columns, column);
    }
    shift_references(definition, table, column);
    for (const TablePtr& other : context.transaction.snapshot().needing(table)) {
        if (other->id != table && other->definition.kind == TableKind::table) {
            TableDefinition referencing = lock_again(other->id, context)->definition;
            shift_references(referencing, table, column);
            store_table(*other, std::move(referencing), context);
        }
    }
}

void revalidate_column(const TablePtr& table, std::size_t column, StatementContext& context) {
    const TableDefinition& definition = table->definition;
    for (const TableKey& key : definition.constraints.keys) {
        if (uses(key, definition, column)) {
            validate_key(table, key, context);
        }
    }
    for (const CheckConstraint& check : definition.constraints.checks) {
        if (check.is_validated && reads(check.condition, definition.columns[column])) {
            bind_stored(*check.condition, definition);
            validate_check(table, check, context);
        }
    }
    for (const ForeignKey& key : definition.constraints.foreign_keys) {
        if (std::ranges::count(key.columns, column) > 0) {
            revalidate(key, table, context);
        }
    }
    for (const TablePtr& other : context.transaction.snapshot().needing(table->id)) {
        const TablePtr referencing = lock_again(other->id, context);
        for (const ForeignKey& key : referencing->definition.constraints.foreign_keys) {
            if (key.referenced_table == table->id && std::ranges::count(key.referenced_columns, column) > 0) {
                revalidate(key, referencing, context);
            }
        }
    }
}

}  // namespace howdah::postgres
