// Functions in FROM: `numbers`, the set-returning ones, and any other as a table of one row.
#include <algorithm>

#include "exec/binder/calls/set_functions.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/from/generated_tables.h"
#include "exec/binder/query.h"

namespace howdah::binder {

namespace {

/// A series between two constant integers needs no array, so it may be of any length.
std::optional<Relation> counted_series(const Expressions& bounds, const Environment& environment) {
    const auto is_known = [](const ExpressionPointer& bound) {
        return bound->is_constant() && bound->type.is_integer() && !bound->constant.is_null(0);
    };
    if (bounds.size() != 2 || !is_known(bounds[0]) || !is_known(bounds[1])) {
        return std::nullopt;
    }
    const Settings& settings = environment.settings;
    const Int128 count =
        bounds[1]->constant.value_at(0).as_integer() - bounds[0]->constant.value_at(0).as_integer() + 1;
    Relation relation =
        numbers(0, static_cast<std::uint64_t>(std::clamp<Int128>(count, 0, endless)), environment.binding);
    const Type type =
        bind_set_function("generate_series", {make_column(0, bounds[0]->type, ""), bounds[1]}, environment)
            .arrays[0]
            ->type.element();
    ExpressionPointer& value = relation.columns[0].value;
    value = make_cast(make_call("plus", {value, bounds[0]}, settings), type, CastMode::convert, settings);
    return relation;
}

/// A tuple with names gives a column for each.
void add_columns(Relation& relation, const std::string& name, const ExpressionPointer& value,
                 const Settings& settings) {
    if (value->type.id() != TypeId::tuple || value->type.field_names().empty()) {
        relation.columns.push_back({.name = name, .value = value});
        return;
    }
    for (const std::string& field : value->type.field_names()) {
        const ExpressionPointer selector = make_constant(TypeId::string, Value::string(field));
        relation.columns.push_back({.name = field, .value = make_call("tupleElement", {value, selector}, settings)});
    }
}

Relation open_arrays(RowArrays rows, bool with_ordinality, const std::string& name, const Environment& environment) {
    const bool has_two_names = rows.names.size() == 1 && rows.names[0] != name;
    rows.names.resize(rows.arrays.size(), name);
    if (with_ordinality) {
        rows.arrays.push_back(ordinals_of(rows.arrays[0], environment));
        rows.names.emplace_back("ordinality");
    }
    Relation relation{.plan = one_row(environment).plan};
    ArrayJoinNode node;
    for (std::size_t i = 0; i < rows.arrays.size(); ++i) {
        const ExpressionPointer element = environment.binding.new_column(element_type(*rows.arrays[i]), rows.names[i]);
        node.arrays.push_back({element->column, rows.arrays[i]});
        add_columns(relation, rows.names[i], element, environment.settings);
    }
    if (has_two_names) {
        relation.columns.push_back(
            {.name = name, .value = relation.columns[0].value, .reach = ScopeColumn::Reach::name});
    }
    add_node(relation.plan, std::move(node));
    return relation;
}

}  // namespace

bool is_numbers(const ast::TableFunction& function) {
    return find_table_generator(function.name.text) != nullptr;
}

Relation bind_table_function(const ast::TableFunction& function, const std::string& column_name,
                             const Environment& environment, const Aliases& aliases) {
    const Scope no_columns;
    const Aliases no_aliases(environment);
    ExpressionBinder binder(environment, no_columns, is_numbers(function) ? aliases : no_aliases);
    if (const TableGenerator generate = find_table_generator(function.name.text)) {
        return generate(function.arguments, binder, environment);
    }
    const std::string name = ast::lower_case(function.name.text);
    for (const char* unbuilt :
         {"url", "s3", "remote", "cluster", "merge", "mysql", "postgresql", "generaterandom", "input"}) {
        if (name == unbuilt) {
            throw Error(SqlState::feature_not_supported, "table function {} is not supported", function.name.text);
        }
    }
    if (!is_set_function(name)) {
        const ExpressionPointer value =
            binder.bind(*ast::make_call(function.name.text, function.arguments, function.name.offset));
        return open_arrays({{make_call("array", {value}, environment.settings)}}, function.with_ordinality, column_name,
                           environment);
    }
    const Expressions arguments = binder.bind_set_arguments(name, function.arguments);
    if (auto series = name == "generate_series" && !function.with_ordinality ? counted_series(arguments, environment)
                                                                             : std::nullopt) {
        series->columns[0].name = column_name;
        return std::move(*series);
    }
    return open_arrays(bind_set_function(name, arguments, environment), function.with_ordinality, column_name,
                       environment);
}

}  // namespace howdah::binder
