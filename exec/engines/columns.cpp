#include "exec/engines/columns.h"

#include <algorithm>

#include "core/ascii.h"
#include "core/error.h"
#include "exec/binder/binder.h"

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

ExpressionPointer bind_stored(const ast::Expression& expression, const Schema& columns, const Type* expected) {
    const auto refusal = [&] {
        return Error(SqlState::feature_not_supported, "a key or a default cannot use a table, subquery or parameter")
            .at(expression.offset);
    };
    QueryContext context;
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

ExpressionPointer bind_default(const TableDefinition& table, std::size_t column) {
    const ColumnDefinition& definition = table.columns[column];
    if (!definition.default_expression) {
        return make_constant(Vector::defaults(definition.type, 1));
    }
    try {
        return make_cast(bind_stored(*definition.default_expression, table.schema(), &definition.type), definition.type,
                         CastMode::assign, Settings());
    } catch (Error& error) {
        throw error.within(fmt::format("default of column \"{}\"", definition.name));
    }
}

}  // namespace howdah
