// One SELECT: its clauses are bound over the columns of FROM, and then stacked into a plan in SQL's order.
#include <algorithm>

#include "exec/binder/expression_binder.h"
#include "exec/binder/grouping.h"
#include "exec/binder/query.h"
#include "sql/printer.h"

namespace howdah::binder {

namespace {

/// A bound expression and the place of its text.
struct Located {
    ExpressionPointer value;
    std::size_t offset = 0;
};

class SelectBinder {
public:
    SelectBinder(const ast::Select& select, const Environment& environment, const Aliases& aliases, Relation from)
        : select_(select),
          environment_(environment),
          plan_(std::move(from.plan)),
          scope_(std::move(from.columns)),
          made_(environment.binding),
          binder_(environment, scope_, aliases, &made_, select.windows) {}

    BoundQuery bind(Destination destination) {
        bind_results(destination);
        const ExpressionPointer where = select_.where ? binder_.bind_row_condition(*select_.where, "WHERE") : nullptr;
        const Expressions keys = bind_group_keys();
        if (select_.having) {
            having_.push_back({binder_.bind_condition(*select_.having, "HAVING"), select_.having->offset});
        }
        bind_order();
        for (const ast::ExpressionPtr& key : select_.limit_by) {
            const Expressions named = results_named_by(*key);
            limit_by_.push_back({named.size() == 1 ? named[0] : bind_item(*key, "LIMIT BY"), key->offset});
        }

        add_filter(where);
        if (!keys.empty() || !made_.aggregates().empty()) {
            add_aggregation(keys);
        }
        add_filter(having_.empty() ? nullptr : having_[0].value);
        made_.place_windows(plan_);
        for (const auto* clause : {&results_, &order_, &limit_by_}) {
            place(values_of(*clause));
        }
        if (select_.distinct) {
            add_distinct();
        }
        add_sort();
        add_limit(select_.limit_per_group, values_of(limit_by_));
        add_limit(select_.limit, {});
        return {std::move(plan_), values_of(results_), std::move(names_)};
    }

private:
    static Expressions values_of(const std::vector<Located>& clause) {
        Expressions values(clause.size());
        std::ranges::transform(clause, values.begin(), &Located::value);
        return values;
    }

    bool has_postgres_manners() const { return environment_.settings.postgres_manners; }

    std::string name_of(const ScopeColumn& column) const {
        return has_postgres_manners() ? column.name : scope_.result_name(column);
    }

    std::string name_of(const ast::Expression& item) const {
        if (const ScopeColumn* column = item.alias.empty() ? binder_.column_named_by(item) : nullptr) {
            return name_of(*column);
        }
        return means_postgres(environment_.settings) ? postgres_column_name(item) : column_name(item);
    }

    ExpressionPointer bind_result(const ast::Expression& item, Destination destination) {
        const bool is_typed =
            results_.size() < destination.expected.size() && (!destination.is_union || item.as<ast::Parameter>());
        return made_.computed_once(binder_.bind(item, is_typed ? &destination.expected[results_.size()] : nullptr));
    }

    void bind_results(Destination destination) {
        for (const ast::ExpressionPtr& item : select_.columns) {
            if (const auto* star = item->as<ast::Star>()) {
                for (const ScopeColumn* column : binder_.expand(*star)) {
                    results_.push_back({column->value, item->offset});
                    names_.push_back(name_of(*column));
                }
            } else {
                results_.push_back({bind_result(*item, destination), item->offset});
                names_.push_back(name_of(*item));
            }
        }
        if (results_.empty()) {
            throw Error(SqlState::syntax_error, "EXCEPT leaves no column to select").at(select_.offset);
        }
    }

    /// An item of GROUP BY, ORDER BY or LIMIT BY, where a number is a position in the select list.
    ExpressionPointer bind_item(const ast::Expression& item, std::string_view clause) {
        const auto* literal = item.as<ast::Literal>();
        ExpressionPointer value = binder_.bind(item);
        if (!literal || !item.alias.empty() || literal->kind != ast::LiteralKind::integer) {
            return value;
        }
        const auto count = static_cast<Int128>(results_.size());
        const Int128 written = value->type.is_integer() ? value->constant.value_at(0).as_integer() : 0;
        const Int128 position = written < 0 ? count + 1 + written : written;  // ClickHouse also counts from the end.
        if (position < 1 || position > count) {
            throw Error(SqlState::invalid_column_reference, "{} position {} is not in select list", clause,
                        literal->text)
                .at(item.offset);
        }
        return environment_.binding.repeat(results_[static_cast<std::size_t>(position) - 1].value);
    }

    /// For GROUP BY ALL: the largest parts of `result` that hold no aggregate.
    void collect_keys(const ExpressionPointer& result, Expressions& keys) const {
        if (made_.has_aggregate(*result) || made_.has_window(*result)) {
            for (const ExpressionPointer& argument : result->arguments) {
                collect_keys(argument, keys);
            }
        } else if (!result->is_constant()) {
            keys.push_back(result);
        }
    }

    Expressions bind_group_keys() {
        Expressions keys;
        for (const ast::ExpressionPtr& item : select_.group_by) {
            keys.push_back(bind_item(*item, "GROUP BY"));
            if (made_.has_aggregate(*keys.back()) || made_.has_window(*keys.back())) {
                throw Error(SqlState::grouping_error, "aggregate and window functions are not allowed in GROUP BY")
                    .at(item->offset);
            }
        }
        if (select_.group_by_all) {
            for (const Located& result : results_) {
                collect_keys(result.value, keys);
            }
        }
        return keys;
    }

    /// The results that a bare name in ORDER BY stands for: all for ALL, and on the Postgres port the one so named.
    Expressions results_named_by(const ast::Expression& item) const {
        const auto* identifier = item.as<ast::Identifier>();
        if (!identifier || identifier->parts.size() != 1 || !item.alias.empty()) {
            return {};
        }
        const ast::Name& name = identifier->parts[0];
        const auto named = std::ranges::find(names_, name.quoted || !means_postgres(environment_.settings) ? name.text : ast::lower_case(name.text));
        if (named != names_.end()) {
            return has_postgres_manners() ? Expressions{results_[named - names_.begin()].value} : Expressions();
        }
        return !name.quoted && matches(name, "all", Match::any_case) && !scope_.find(name) ? values_of(results_)
                                                                                           : Expressions();
    }

    void bind_order() {
        for (const ast::OrderItem& item : select_.order_by) {
            Expressions values = results_named_by(*item.expression);
            if (values.empty()) {
                values = {bind_item(*item.expression, "ORDER BY")};
            }
            for (ExpressionPointer& value : values) {
                order_.push_back({std::move(value), item.expression->offset});
                order_items_.push_back(&item);
            }
        }
    }

    void place(const Expressions& expressions) {
        for (const ExpressionPointer& expression : expressions) {
            made_.place(*expression, plan_);
        }
    }

    void add_filter(const ExpressionPointer& condition) {
        if (condition) {
            place({condition});
            add_node(plan_, FilterNode{condition});
        }
    }

    void add_aggregation(const Expressions& keys) {
        place(keys);
        for (const AggregateCall& call : made_.aggregates()) {
            place(call.arguments);
        }
        if (!made_.aggregate_order().empty()) {
            for (const OrderKey& key : made_.aggregate_order()) {
                place({key.value});
            }
            add_node(plan_, SortNode{made_.aggregate_order()});
        }
        Grouping grouping(keys, made_, environment_.binding);
        for (auto* clause : {&results_, &having_, &order_, &limit_by_}) {
            for (Located& item : *clause) {
                item.value = pointing_at(item.offset, [&] { return grouping.lift(item.value); });
            }
        }
        add_node(plan_, AggregateNode{grouping.keys(), made_.aggregates()});
    }

    /// As in ClickHouse, ORDER BY may name what is not selected: it then sees one of the rows that became one.
    void add_distinct() {
        MadeColumns others(environment_.binding);
        Grouping grouping(values_of(results_), others, environment_.binding);
        for (auto* clause : {&results_, &order_, &limit_by_}) {
            for (Located& item : *clause) {
                if (!grouping.determines(*item.value)) {
                    const AggregatePointer any = bind_aggregate("any", {&item.value->type, 1}, {}, false, {});
                    item.value = others.aggregate(any, {item.value}, describe(*item.value));
                }
                item.value = grouping.lift(item.value);
            }
        }
        add_node(plan_, AggregateNode{grouping.keys(), others.aggregates()});
    }

    void add_sort() {
        SortNode sort;
        for (std::size_t i = 0; i < order_.size(); ++i) {
            if (!order_[i].value->is_constant()) {
                sort.keys.push_back(order_key(order_[i].value, *order_items_[i], environment_.settings));
            }
        }
        if (!sort.keys.empty()) {
            add_node(plan_, std::move(sort));
        }
    }

    void add_limit(const ast::Limit& limit, Expressions by) {
        LimitNode node{.by = std::move(by)};
        node.count = limit.count ? binder_.bind_count(*limit.count, "LIMIT") : std::nullopt;
        node.offset = limit.skip ? binder_.bind_count(*limit.skip, "OFFSET").value_or(0) : 0;
        if (node.count || node.offset > 0) {
            add_node(plan_, std::move(node));
        }
    }

    const ast::Select& select_;
    const Environment& environment_;
    Plan plan_;
    Scope scope_;
    MadeColumns made_;
    ExpressionBinder binder_;

    // What is computed after grouping. Each grouping rewrites it over its own columns.
    std::vector<Located> results_;
    std::vector<Located> having_;  // At most one.
    std::vector<Located> order_;
    std::vector<Located> limit_by_;

    std::vector<std::string> names_;                  // Of `results_`.
    std::vector<const ast::OrderItem*> order_items_;  // Of `order_`.
};

}  // namespace

BoundQuery bind_select(const ast::Select& select, const Environment& environment, Destination destination) {
    Aliases aliases(environment);
    aliases.collect(select);
    return SelectBinder(select, environment, aliases, bind_from(select, environment, aliases)).bind(destination);
}

}  // namespace howdah::binder
