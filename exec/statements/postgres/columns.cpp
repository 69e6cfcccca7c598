#include "exec/statements/postgres/columns.h"

#include <algorithm>

#include "catalog/postgres/sql_text.h"
#include "core/postgres_types.h"
#include "exec/binder/declared_types.h"
#include "exec/binder/type_names.h"
#include "exec/engines/columns.h"
#include "exec/statements/postgres/constraints.h"
#include "exec/statements/postgres/dependents.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/sequences.h"
#include "exec/statements/postgres/stored_expressions.h"
#include "exec/statements/postgres/table_storage.h"
#include "exec/statements/postgres/view_columns.h"

namespace howdah::postgres {
namespace {

using ast::DefaultKind;

std::optional<TypeId> serial_type(const ast::TypeName& type) {
    const std::string name = ast::lower_case(type.name);
    if (name == "serial" || name == "serial4") {
        return TypeId::int32;
    }
    if (name == "bigserial" || name == "serial8") {
        return TypeId::int64;
    }
    return name == "smallserial" || name == "serial2" ? std::optional(TypeId::int16) : std::nullopt;
}

Type column_type(const ast::TypeName& name, StatementContext& context) {
    if (std::optional<Type> type = find_column_type(name, context)) {
        return std::move(*type);
    }
    throw Error(SqlState::undefined_object, "type \"{}\" does not exist", name.name)
        .with_hint("A Postgres-style table takes PostgreSQL's types. One with an ENGINE takes ClickHouse's.")
        .at(name.offset);
}

Error unfit_column(const ColumnDefinition& column, const Table& table, SqlState state, std::string_view fault) {
    return {state, R"(column "{}" of relation "{}" {})", column.name, table.name, fault};
}

/// PostgreSQL assigns only within a family of types, and to text.
void require_assignable(const Type& from, const ColumnDefinition& column, std::string_view what) {
    const Type& to = column.type;
    if (from.id() == TypeId::array && to.id() == TypeId::array) {
        return require_assignable(from.element(), {.name = column.name, .type = to.element()}, what);
    }
    const bool is_json = travels_as(from) == Oid::json || travels_as(from) == Oid::jsonb;
    const bool stays_json = is_json && (travels_as(to) == Oid::json || travels_as(to) == Oid::jsonb);
    if (from.id() != TypeId::nothing && !stays_json && category_of(to) != 'S' && !are_comparable(from, to)) {
        throw Error(SqlState::datatype_mismatch, "{} \"{}\" cannot be cast automatically to type {}", what, column.name,
                    type_text(to));
    }
}

/// A string or NULL takes whatever type it stands for.
void require_fitting_default(const TableDefinition& table, std::size_t position) {
    const ColumnDefinition& column = table.columns[position];
    const auto* literal = column.default_expression ? column.default_expression->as<ast::Literal>() : nullptr;
    if (column.default_expression && (literal == nullptr || literal->kind != ast::LiteralKind::string)) {
        require_assignable(bind_stored(*column.default_expression, table, &column.type)->type, column,
                           "default for column");
    }
}

bool is_null_constant(const ast::Expression& expression) {
    const auto* cast = expression.as<ast::Cast>();
    const auto* literal = expression.as<ast::Literal>();
    return cast != nullptr ? is_null_constant(*cast->operand) : literal && literal->kind == ast::LiteralKind::null;
}

void set_default(TableDefinition& table, std::size_t position, const ast::ExpressionPtr& value,
                 StatementContext& context) {
    ColumnDefinition& column = table.columns[position];
    column.default_expression = value && !is_null_constant(*value) ? stored_form(value, table, context) : nullptr;
    column.default_kind = column.default_expression ? DefaultKind::default_value : DefaultKind::none;
    if (column.default_expression && !columns_of(*bind_stored(*column.default_expression, table)).empty()) {
        throw Error(SqlState::feature_not_supported, "cannot use column reference in DEFAULT expression")
            .at(value->offset);
    }
    require_fitting_default(table, position);
}

void set_generated(TableDefinition& table, std::size_t position, const ast::ExpressionPtr& value,
                   StatementContext& context) {
    ColumnDefinition& column = table.columns[position];
    column.default_expression = stored_form(value, table, context);
    require_immutable(*column.default_expression, table, "generation expression");
    for (const ColumnId input : columns_of(*bind_stored(*column.default_expression, table))) {
        if (table.columns[input].default_kind == DefaultKind::materialized) {
            throw Error(SqlState::invalid_object_definition,
                        "cannot use generated column \"{}\" in column generation expression", table.columns[input].name)
                .at(value->offset);
        }
    }
}

void give_sequence(ColumnDefinition& column, const ddl::SequenceOptions& options, const Table& table,
                   StatementContext& context) {
    if (!column.type.is_integer() || column.type.id() == TypeId::boolean) {
        throw Error(SqlState::invalid_parameter_value, "identity column type must be smallint, integer, or bigint");
    }
    column.owned_sequence = create_owned_sequence(table, column, options, context);
    column.default_kind = DefaultKind::default_value;
    column.default_expression = ast::make_call(
        "nextval", {ast::make_literal(ast::LiteralKind::integer, std::to_string(column.owned_sequence))});
}

/// The generated columns that are computed from `column`.
std::vector<std::string> computed_from(const TableDefinition& table, const std::string& column) {
    std::vector<std::string> names;
    for (const ColumnDefinition& other : table.columns) {
        if (other.default_kind == DefaultKind::materialized &&
            std::ranges::count(columns_read(other.default_expression), column) > 0) {
            names.push_back(other.name);
        }
    }
    return names;
}

void require_free_name(const ast::Name& name, const Table& table) {
    if (std::ranges::count(table.definition.columns, name.text, &ColumnDefinition::name) > 0) {
        throw unfit_column({.name = name.text}, table, SqlState::duplicate_column, "already exists").at(name.offset);
    }
}

void add_identity(const ddl::ChangeIdentity& add, ColumnDefinition& column, const Table& table,
                  StatementContext& context) {
    if (column.type.is_nullable() || column.default_expression) {
        throw unfit_column(column, table, SqlState::object_not_in_prerequisite_state,
                           "must be NOT NULL and have no default before identity can be added");
    }
    column.identity = add.identity;
    give_sequence(column, add.sequence, table, context);
}

}  // namespace

std::optional<Type> find_column_type(const ast::TypeName& name, StatementContext& context) {
    std::optional<Type> type = binder::find_declared_type(name, context.query);
    type = type ? type : serial_type(name);
    type = type ? type : binder::find_postgres_column_type(name);
    return type ? std::optional(type->nullable()) : std::nullopt;
}

ColumnDefinition declared_column(const ddl::Column& column, StatementContext& context) {
    const bool is_counted = column.identity != Identity::none || serial_type(column.type);
    return {.name = column.name.text,
            .type = column_type(column.type, context).nullable(!column.not_null && !is_counted),
            .default_kind = column.is_generated ? DefaultKind::materialized : DefaultKind::none,
            .identity = column.identity};
}

void define_column_value(const ddl::Column& column, std::size_t position, const Table& table,
                         TableDefinition& definition, StatementContext& context) {
    if (serial_type(column.type) && (column.default_expression || column.identity != Identity::none)) {
        throw Error(SqlState::syntax_error, "multiple default values specified for column \"{}\"", column.name.text)
            .at(column.name.offset);
    }
    if (serial_type(column.type) || column.identity != Identity::none) {
        give_sequence(definition.columns[position], column.sequence, table, context);
    } else {
        (column.is_generated ? set_generated : set_default)(definition, position, column.default_expression, context);
    }
}

void change(const ddl::AddColumn& add, const Table& table, StatementContext& context) {
    const ast::Name& name = add.column.name;
    if (add.if_not_exists && find_column_position(table.definition, {name.text, true})) {
        return context.client->notice(
            unfit_column({.name = name.text}, table, SqlState::duplicate_column, "already exists, skipping"));
    }
    require_free_name(name, table);
    TableDefinition definition = table.definition;
    const std::size_t position = definition.columns.size();
    definition.columns.push_back(declared_column(add.column, context));
    define_column_value(add.column, position, table, definition, context);
    const ColumnDefinition& column = definition.columns.back();
    Expressions values = all_columns(table.definition);
    values.push_back(column.default_expression ? bind_default(definition, position, &context.query)
                                               : make_constant(Vector::defaults(column.type.nullable(), 1)));
    rewrite_table(table, std::move(definition), values, context);
    require_fitting_views(table, "cannot add a column that would change a view", context);
    add_constraints(add.constraints, table.id, context);
}

void change(const ddl::DropColumn& drop, const Table& table, StatementContext& context) {
    if (drop.if_exists && !find_column_position(table.definition, drop.column)) {
        return context.notice_missing("column", drop.column);
    }
    const ColumnDefinition& column = table.definition.columns[column_position(table.definition, drop.column)];
    const std::string dropped = fmt::format("column {} of table {}", column.name, table.name);
    for (const std::string& computed : computed_from(table.definition, column.name)) {
        allow_cascade(dropped, fmt::format("column {} of table {}", computed, table.name), drop.cascade, context);
        change(ddl::DropColumn{.column = {computed, true}, .cascade = true}, *lock_again(table.id, context), context);
    }
    const std::size_t position = column_position(lock_again(table.id, context)->definition, drop.column);
    const TablePtr released = release_column(table.id, position, dropped, drop.cascade, context);
    TableDefinition definition = released->definition;
    Expressions values = all_columns(definition);
    values.erase(values.begin() + static_cast<std::ptrdiff_t>(position));
    definition.columns.erase(definition.columns.begin() + static_cast<std::ptrdiff_t>(position));
    close_gap(definition, table.id, position, context);
    rewrite_table(*released, std::move(definition), values, context);
    for (const TablePtr& view : refit_views(*released, context)) {
        allow_cascade(dropped, fmt::format("{} {}", noun_of(*view), view->name), drop.cascade, context);
        drop_relations({view->id}, true, context);
    }
    if (column.owned_sequence != no_object) {
        drop_relations({column.owned_sequence}, drop.cascade, context);
    }
}

void change(const ddl::RenameColumn& rename, const Table& table, StatementContext& context) {
    TableDefinition definition = table.definition;
    std::string& name = definition.columns[column_position(definition, rename.column)].name;
    require_free_name(rename.new_name, table);
    rename_column_in(definition, name, rename.new_name.text);
    name = rename.new_name.text;
    if (definition.layout) {
        rewrite_table(table, std::move(definition), all_columns(table.definition), context);
    } else {
        context.transaction.alter_table(table, std::move(definition));
    }
    require_fitting_views(table, "cannot rename a column used by a view", context);
}

void change(const ddl::SetColumnType& set, const Table& table, StatementContext& context) {
    TableDefinition definition = table.definition;
    const std::size_t position = column_position(definition, set.column);
    ColumnDefinition& column = definition.columns[position];
    if (serial_type(set.type)) {
        throw Error(SqlState::undefined_object, "type \"{}\" does not exist", set.type.name).at(set.type.offset);
    }
    column.type = column_type(set.type, context).nullable(column.type.is_nullable());
    Expressions values = all_columns(table.definition);
    if (!set.conversion && column.type == values[position]->type) {
        return;
    }
    if (!computed_from(definition, column.name).empty()) {
        throw Error(SqlState::feature_not_supported, "cannot alter type of a column used by a generated column");
    }
    if (set.conversion) {
        values[position] = bind_in_statement(*stored_form(set.conversion, table.definition, context), table.definition,
                                             context.query, &column.type);
    }
    if (!set.conversion || set.conversion->as<ast::Literal>() == nullptr) {
        require_assignable(values[position]->type, column, set.conversion ? "result of USING for column" : "column");
    }
    Settings settings = stored_settings(definition);
    settings.time_zone = context.query.settings.time_zone;
    values[position] = make_cast(values[position], column.type.nullable(), CastMode::assign, settings);
    require_fitting_default(definition, position);
    if (column.identity != Identity::none) {
        resize_sequence(column.owned_sequence, column.type, context);
    }
    revalidate_column(rewrite_table(table, std::move(definition), values, context), position, context);
    require_fitting_views(table, "cannot alter type of a column used by a view", context);
}

void change(const ddl::SetDefault& set, const Table& table, StatementContext& context) {
    TableDefinition definition = table.definition;
    const std::size_t position = column_position(definition, set.column);
    const ColumnDefinition& column = definition.columns[position];
    if (column.identity != Identity::none || column.default_kind == DefaultKind::materialized) {
        throw unfit_column(column, table, SqlState::syntax_error,
                           column.identity != Identity::none ? "is an identity column" : "is a generated column");
    }
    set_default(definition, position, set.value, context);
    store_table(table, std::move(definition), context);
}

void change(const ddl::SetNotNull& set, const Table& table, StatementContext& context) {
    TableDefinition definition = table.definition;
    const std::size_t position = column_position(definition, set.column);
    ColumnDefinition& column = definition.columns[position];
    if (column.type.is_nullable() != set.not_null) {
        return;
    }
    const TableKey* primary = definition.constraints.primary_key();
    if (!set.not_null && primary != nullptr && std::ranges::count(primary->keys, position, &IndexKey::column) > 0) {
        throw Error(SqlState::invalid_table_definition, "column \"{}\" is in a primary key", column.name);
    }
    if (column.identity != Identity::none) {
        throw unfit_column(column, table, SqlState::syntax_error, "is an identity column");
    }
    column.type = column.type.nullable(!set.not_null);
    rewrite_table(table, std::move(definition), all_columns(table.definition), context);
}

void change(const ddl::DropExpression& drop, const Table& table, StatementContext& context) {
    TableDefinition definition = table.definition;
    const std::size_t position = column_position(definition, drop.column);
    if (definition.columns[position].default_kind == DefaultKind::materialized) {
        set_default(definition, position, nullptr, context);
        store_table(table, std::move(definition), context);
    } else if (!drop.if_exists) {
        throw unfit_column(definition.columns[position], table, SqlState::object_not_in_prerequisite_state,
                           "is not a stored generated column");
    }
}

void change(const ddl::ChangeIdentity& identity, const Table& table, StatementContext& context) {
    using Kind = ddl::ChangeIdentity::Kind;
    TableDefinition definition = table.definition;
    ColumnDefinition& column = definition.columns[column_position(definition, identity.column)];
    const ObjectId sequence = column.owned_sequence;
    if (identity.kind == Kind::add) {
        add_identity(identity, column, table, context);
    } else if (column.identity == Identity::none) {
        if (identity.if_exists) {
            return;
        }
        throw unfit_column(column, table, SqlState::object_not_in_prerequisite_state, "is not an identity column");
    } else if (identity.kind == Kind::set) {
        column.identity = identity.identity == Identity::none ? column.identity : identity.identity;
        alter_sequence(sequence, identity.sequence, context);
    } else {
        column = {.name = column.name, .type = column.type, .comment = column.comment};
    }
    store_table(table, std::move(definition), context);
    if (identity.kind == Kind::drop) {
        drop_relations({sequence}, false, context);
    }
}

}  // namespace howdah::postgres
