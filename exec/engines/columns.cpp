#include "exec/engines/columns.h"

#include <algorithm>

#include "core/ascii.h"
#include "core/error.h"
#include "exec/binder/binder.h"
#include "exec/binder/meaning.h"
#include "sql/parser.h"

namespace howdah {

std::optional<std::size_t> find_column_position(const TableDefinition& table, const ast::Name& name) {
    const auto& columns = table.columns;
    if (const auto exact = std::ranges::find(columns, name.text, &ColumnDefinition::name); exact != columns.end()) {
        return exact - columns.begin();
    }
    const auto differs_by_case = [&](const ColumnDefinition& column) {
        return equal_ignoring_case(column.name, name.text);
    };
    if (name.quoted || std::ranges::count_if(columns, differs_by_case) != 1) {
        return std::nullopt;
    }
    return std::ranges::find_if(columns, differs_by_case) - columns.begin();
}

std::size_t column_position(const TableDefinition& table, const ast::Name& name) {
    if (const auto position = find_column_position(table, name)) {
        return *position;
    }
    std::vector<std::string> names(table.columns.size());
    std::ranges::transform(table.columns, names.begin(), &ColumnDefinition::name);
    throw Error(SqlState::undefined_column, "column \"{}\" does not exist", name.text)
        .suggesting(name.text, names)
        .at(name.offset);
}

static ExpressionPointer bind_alone(const ast::Expression& expression, const Schema& columns, QueryContext& context,
                                    const Type* expected) {
    const auto refusal = [&] {
        return Error(SqlState::feature_not_supported, "a key or a default cannot use a table, subquery or parameter")
            .at(expression.offset);
    };
    context.describe_only = true;
    context.open_table = [&](std::string_view, std::string_view, bool) -> std::shared_ptr<const TableSource> {
        throw refusal();
    };
    ExpressionPointer bound = bind_expression(expression, columns, context, expected);
    if (!context.parameter_types.empty() ||
        any_part(*bound, [](const Expression& part) { return part.subquery != nullptr; })) {
        throw refusal();
    }
    return bound;
}

ExpressionPointer bind_stored(const ast::Expression& expression, const Schema& columns, const Type* expected) {
    QueryContext context;
    return bind_alone(expression, columns, context, expected);
}

Settings stored_settings(const TableDefinition& table) {
    return table.is_postgres ? binder::with_postgres_meaning(Settings::for_postgres_port()) : Settings();
}

/// The result may still read ALIAS columns.
static ExpressionPointer bind_over(const ast::Expression& expression, const TableDefinition& table,
                                   const QueryContext* statement, const Type* expected,
                                   const TimeZone& zone = TimeZone::utc()) {
    QueryContext context;
    if (table.is_postgres) {
        context.settings = stored_settings(table);
        context.settings.time_zone = &zone;
        for (const ColumnDefinition& column : table.columns) {
            if (const Type& type = column.type.id() == TypeId::array ? column.type.element() : column.type;
                type.is_enum()) {
                context.declared_types.push_back(type.bare());
            }
        }
    }
    if (statement != nullptr) {
        context.database = statement->database;
        context.user = statement->user;
    }
    if (table.is_postgres && statement != nullptr) {
        context.transaction = statement->transaction;
        // An application's own settings, such as `app.user`, are there for `current_setting`.
        std::ranges::copy_if(statement->settings.others,
                             std::inserter(context.settings.others, context.settings.others.end()),
                             [](const auto& setting) { return setting.first.find('.') != std::string::npos; });
    }
    return bind_alone(expression, table.schema(), context, expected);
}

ExpressionPointer bind_stored(const ast::Expression& expression, const TableDefinition& table, const Type* expected) {
    return expand_aliases(bind_over(expression, table, nullptr, expected), table);
}

ExpressionPointer bind_in_statement(const ast::Expression& expression, const TableDefinition& table,
                                    const QueryContext& statement, const Type* expected) {
    return expand_aliases(bind_over(expression, table, &statement, expected, *statement.settings.time_zone), table);
}

ExpressionPointer bind_stored_condition(const ast::Expression& expression, const TableDefinition& table) {
    ExpressionPointer condition = bind_stored(expression, table);
    if (!condition->type.is_integer()) {
        throw Error(SqlState::datatype_mismatch, "a condition cannot have type {}", condition->type.name())
            .at(expression.offset);
    }
    return condition;
}

static Error circular_default(const ColumnDefinition& column) {
    return {SqlState::invalid_table_definition, "the default of column \"{}\" is defined in a circle", column.name};
}

/// `current_date` is the session's. A time that is written out is the same for all, and so is a generated column.
static bool follows_session_zone(const ColumnDefinition& column) {
    const auto* cast = column.default_expression->as<ast::Cast>();
    const ast::Expression& value = cast != nullptr ? *cast->operand : *column.default_expression;
    return column.default_kind == ast::DefaultKind::default_value && value.as<ast::Literal>() == nullptr;
}

/// A column's own expression, which may still read ALIAS columns.
static ExpressionPointer bind_own_expression(const TableDefinition& table, const ColumnDefinition& column,
                                             const QueryContext* statement = nullptr) {
    try {
        Settings settings = stored_settings(table);
        if (table.is_postgres && statement != nullptr && follows_session_zone(column)) {
            settings.time_zone = statement->settings.time_zone;
        }
        const ExpressionPointer value =
            bind_over(*column.default_expression, table, statement, &column.type, *settings.time_zone);
        return make_cast(value, table.is_postgres && value->type.is_nullable() ? column.type.nullable() : column.type,
                         CastMode::assign, settings);
    } catch (Error& error) {
        throw error.within(fmt::format("default of column \"{}\"", column.name));
    }
}

/// `steps` counts the replacements, which bounds both circles and aliases that double at each level.
static ExpressionPointer expand_aliases(const ExpressionPointer& expression, const TableDefinition& table,
                                        std::size_t& steps) {
    constexpr std::size_t max_steps = 256;
    return rewrite(expression, [&](const ExpressionPointer& part) -> ExpressionPointer {
        if (!part->is_column() || part->column >= table.columns.size() ||
            table.columns[part->column].default_kind != ast::DefaultKind::alias) {
            return nullptr;
        }
        if (++steps > max_steps) {
            throw circular_default(table.columns[part->column])
                .with_detail("Or it takes more than {} ALIAS columns.", max_steps);
        }
        return expand_aliases(bind_own_expression(table, table.columns[part->column]), table, steps);
    });
}

ExpressionPointer expand_aliases(const ExpressionPointer& expression, const TableDefinition& table) {
    std::size_t steps = 0;
    ExpressionPointer expanded = expand_aliases(expression, table, steps);
    for (const ColumnId column : columns_of(*expanded)) {
        if (column < table.columns.size() && !is_stored(table.columns[column])) {
            throw Error(SqlState::invalid_column_reference, "EPHEMERAL column \"{}\" has values only during an insert",
                        table.columns[column].name);
        }
    }
    return expanded;
}

ExpressionPointer bind_layout_expression(const TableDefinition& table, std::size_t column) {
    return bind_stored(*parse_expression(table.layout->schema[column].name), table);
}

ExpressionPointer column_at(const TableDefinition& table, std::size_t column) {
    return make_column(column, table.columns[column].type, table.columns[column].name);
}

bool reads_any(const Expression& expression, const std::vector<std::size_t>& columns) {
    return any_part(expression, [&](const Expression& part) {
        return part.is_column() && std::ranges::count(columns, part.column) > 0;
    });
}

/// Calls such as `now()` and `hostName()` are constants once bound, so only the syntax shows them.
static bool asks_surroundings(const ast::Expression& expression) {
    const auto* call = expression.as<ast::Call>();
    if (call != nullptr &&
        (call->arguments.empty() || call->name == "now" || call->name == "now64" || call->name == "getMacro")) {
        return call->name != "tuple" && call->name != "array";
    }
    return std::ranges::any_of(ast::children(expression), [](const auto& child) { return asks_surroundings(*child); });
}

bool is_deterministic(const ast::Expression& written, const Expression& bound) {
    return !asks_surroundings(written) &&
           !any_part(bound, [](const Expression& part) { return part.function && !part.function->is_deterministic; });
}

bool is_key_column(const TableDefinition& table, std::size_t column) {
    return table.columns[column].in_sorting_key || table.columns[column].in_partition_key ||
           (table.layout && std::ranges::count(table.layout->sorting_key, column) > 0);
}

bool is_stored(const ColumnDefinition& column) {
    return column.default_kind != ast::DefaultKind::alias && column.default_kind != ast::DefaultKind::ephemeral;
}

std::string_view default_keyword(ast::DefaultKind kind) {
    switch (kind) {
        case ast::DefaultKind::default_value: return "DEFAULT";
        case ast::DefaultKind::materialized: return "MATERIALIZED";
        case ast::DefaultKind::alias: return "ALIAS";
        case ast::DefaultKind::ephemeral: return "EPHEMERAL";
        default: return "";
    }
}

ExpressionPointer bind_default(const TableDefinition& table, std::size_t column, const QueryContext* statement) {
    const ColumnDefinition& definition = table.columns[column];
    std::size_t steps = 0;
    return definition.default_expression
               ? expand_aliases(bind_own_expression(table, definition, statement), table, steps)
               : make_constant(Vector::defaults(definition.type, 1));
}

std::vector<BoundDefault> bind_defaults_in_order(const TableDefinition& table, const QueryContext* statement) {
    std::vector<BoundDefault> unordered;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (table.columns[column].default_expression && table.columns[column].default_kind != ast::DefaultKind::alias) {
            unordered.push_back({column, bind_default(table, column, statement)});
        }
    }
    const auto is_ready = [&](const BoundDefault& candidate) {
        return std::ranges::none_of(columns_of(*candidate.value), [&](ColumnId input) {
            return std::ranges::binary_search(unordered, std::size_t{input}, {}, &BoundDefault::column);
        });
    };
    std::vector<BoundDefault> ordered;
    while (!unordered.empty()) {
        const auto next = std::ranges::find_if(unordered, is_ready);
        if (next == unordered.end()) {
            throw circular_default(table.columns[unordered[0].column]);
        }
        ordered.push_back(std::move(*next));
        unordered.erase(next);
    }
    return ordered;
}

}  // namespace howdah
