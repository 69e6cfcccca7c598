#include "exec/binder/from/array_join.h"

#include <algorithm>

#include "core/setting_list.h"
#include "exec/binder/calls/set_functions.h"
#include "exec/binder/expression_binder.h"
#include "sql/printer.h"

namespace howdah::binder {

namespace {

/// `arrays`, with the name of a Nested column replaced by those of its arrays: `n AS m` is `n.a AS m.a` and so on.
ast::Expressions with_nested_columns(const ast::Expressions& arrays, const Scope& scope) {
    ast::Expressions all;
    for (const ast::ExpressionPtr& item : arrays) {
        const auto* identifier = item->as<ast::Identifier>();
        const std::size_t count = all.size();
        if (identifier && !scope.find(identifier->parts.back())) {
            const std::string& name = identifier->parts.back().text;
            for (const ScopeColumn& column : scope.columns()) {
                if (column.name.starts_with(name + ".")) {
                    const std::string alias = item->alias.empty() ? "" : item->alias + column.name.substr(name.size());
                    all.push_back(ast::with_alias(ast::make_identifier({column.name, true, item->offset}), alias));
                }
            }
        }
        if (all.size() == count) {
            all.push_back(item);
        }
    }
    return all;
}

ast::Expressions without_stars(const ast::Expressions& arrays, ExpressionBinder& binder) {
    ast::Expressions all;
    for (const ast::ExpressionPtr& item : arrays) {
        if (item->as<ast::Star>()) {
            std::ranges::transform(binder.expand(*item), std::back_inserter(all), &ExpandedItem::expression);
        } else {
            all.push_back(item);
        }
    }
    if (all.empty()) {
        throw Error(SqlState::syntax_error, "no column is left for ARRAY JOIN").at(arrays[0]->offset);
    }
    return all;
}

/// The column that `item` names, itself or through an alias of the select list.
const ScopeColumn* column_behind(const ast::Expression& item, const ExpressionBinder& binder, const Aliases& aliases) {
    if (const ScopeColumn* column = binder.column_named_by(item)) {
        return column;
    }
    const auto* identifier = item.as<ast::Identifier>();
    const ast::Expression* aliased =
        identifier && identifier->parts.size() == 1 ? aliases.find(identifier->parts[0], Match::exact) : nullptr;
    return aliased ? binder.column_named_by(*aliased) : nullptr;
}

void add_element(Relation& relation, const ExpressionPointer& element) {
    ScopeColumn added{.name = element->name};
    for (ScopeColumn& column : relation.columns) {
        if (column.name == element->name && !std::exchange(column.is_shadowed, true) && !added.value) {
            added = column;
        }
    }
    added.value = element;
    added.reach = ScopeColumn::Reach::name;
    added.is_shadowed = false;
    relation.columns.push_back(std::move(added));
}

/// Pads all arrays with defaults to the length of the longest.
void align(std::vector<Computed>& arrays, const Settings& settings) {
    Expressions lengths;
    for (const Computed& array : arrays) {
        lengths.push_back(make_call("length", {array.value}, settings));
    }
    const ExpressionPointer longest = make_call("greatest", std::move(lengths), settings);
    for (Computed& array : arrays) {
        array.value = make_call("arrayResize", {array.value, longest}, settings);
    }
}

}  // namespace

void add_array_join(Relation& relation, const ast::ArrayJoin& join, const Environment& environment,
                    const Aliases& aliases) {
    const Scope scope(relation.columns);
    ExpressionBinder binder(environment, scope, aliases);
    ArrayJoinNode node{.keep_empty = join.left};
    const ast::Expressions items = with_nested_columns(without_stars(join.arrays, binder), scope);
    for (const ast::ExpressionPtr& item : items) {
        const ExpressionPointer array = empty_if_null(binder.bind(*item), environment.settings);
        const ScopeColumn* replaced = item->alias.empty() ? column_behind(*item, binder, aliases) : nullptr;
        const Type type = pointing_at(item->offset, [&] { return element_type(*array); });
        const ExpressionPointer element =
            environment.binding.new_column(type, replaced ? replaced->name : column_name(*item));
        node.arrays.push_back({element->column, array});
        if (replaced) {
            relation.columns[replaced - scope.columns().data()].value = element;
        } else {
            add_element(relation, element);
        }
    }
    if (node.arrays.size() > 1 && is_switched_on(environment.settings, "enable_unaligned_array_join")) {
        align(node.arrays, environment.settings);
    }
    add_node(relation.plan, std::move(node));
    relation.table = nullptr;
}

}  // namespace howdah::binder
