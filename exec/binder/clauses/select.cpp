// One SELECT: its clauses are bound over the columns of FROM, and then stacked into a plan in SQL's order.
#include <algorithm>

#include "core/setting_list.h"
#include "exec/binder/calls/postgres_calls.h"
#include "exec/binder/clauses/aggregation.h"
#include "exec/binder/clauses/filling.h"
#include "exec/binder/clauses/limits.h"
#include "exec/binder/clauses/locking.h"
#include "exec/binder/constants.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/query.h"
#include "exec/binder/query_settings.h"
#include "sql/grouping_sets.h"
#include "sql/printer.h"

namespace howdah::binder {

namespace {

/// A bound expression and the place of its text.
struct Located {
    ExpressionPointer value;
    std::size_t offset = 0;
};

/// A key of GROUP BY, and what it was bound from, if it was written.
struct GroupKey {
    ExpressionPointer value;
    ast::ExpressionPtr written;
    std::size_t item = 0;  ///< Its position in the clause, which the keys of one `*` share.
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
        bind_group_keys();
        if (makes_keys_nullable()) {
            show_keys_as_nullable();
            bind_results(destination);
        }
        bind_clauses_after_grouping();

        add_filter(where);
        add_aggregation();
        made_.place_windows(plan_);
        add_filter(qualify_.empty() ? nullptr : qualify_[0].value);
        for (const Located& result : results_) {
            made_.place_sets(*result.value, plan_);
        }
        for (const auto* clause : {&results_, &order_, &limit_by_}) {
            place(values_of(*clause));
        }
        if (select_.distinct) {
            add_distinct();
        }
        add_order_and_limits();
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
        results_.clear();
        names_.clear();
        written_results_.clear();
        results_.reserve(select_.columns.size());
        names_.reserve(select_.columns.size());
        written_results_.reserve(select_.columns.size());
        for (const ast::ExpressionPtr& item : select_.columns) {
            if (!stands_for_several(*item)) {
                add_result(bind_result(*item, destination), item, name_of(*item));
                continue;
            }
            for (const ExpandedItem& one : binder_.expand(*item)) {
                const ExpressionPointer value = made_.computed_once(binder_.bind(one));
                add_result(value, one.expression, one.name.empty() ? column_name(*one.expression) : one.name);
            }
        }
        if (results_.empty()) {
            throw Error(SqlState::syntax_error, "no column is left to select").at(select_.offset);
        }
    }

    void add_result(const ExpressionPointer& value, const ast::ExpressionPtr& written, std::string name) {
        results_.push_back({value, written->offset});
        written_results_.push_back(written);
        names_.push_back(std::move(name));
    }

    /// The result that an item of GROUP BY, ORDER BY or LIMIT BY stands for, if it is a number.
    std::optional<std::size_t> position_named_by(const ast::Expression& item, std::string_view clause) {
        const auto* literal = item.as<ast::Literal>();
        if (!literal || !item.alias.empty() || literal->kind != ast::LiteralKind::integer ||
            !is_switched_on(environment_.settings, "enable_positional_arguments")) {
            return std::nullopt;
        }
        const ExpressionPointer value = binder_.bind(item);
        const auto count = static_cast<Int128>(results_.size());
        const Int128 written = value->type.is_integer() ? value->constant.value_at(0).as_integer() : 0;
        const Int128 position = written < 0 ? count + 1 + written : written;  // ClickHouse also counts from the end.
        if (position < 1 || position > count) {
            throw Error(SqlState::invalid_column_reference, "{} position {} is not in select list", clause,
                        literal->text)
                .at(item.offset);
        }
        return static_cast<std::size_t>(position) - 1;
    }

    Expressions bind_item(const ast::ExpressionPtr& item, std::string_view clause) {
        if (const auto position = position_named_by(*item, clause)) {
            return {environment_.binding.repeat(results_[*position].value)};
        }
        return binder_.bind_all({item});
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

    void bind_group_keys() {
        for (const ast::ExpressionPtr& item : select_.group_by) {
            const std::optional<std::size_t> position = position_named_by(*item, "GROUP BY");
            for (const ExpressionPointer& key : bind_item(item, "GROUP BY")) {
                if (made_.has_aggregate(*key) || made_.has_window(*key)) {
                    throw Error(SqlState::grouping_error, "aggregate and window functions are not allowed in GROUP BY")
                        .at(item->offset);
                }
                keys_.push_back({key,
                                 position ? written_results_[*position] : (stands_for_several(*item) ? nullptr : item),
                                 static_cast<std::size_t>(&item - select_.group_by.data())});
            }
        }
        Expressions keys(keys_.size());
        std::ranges::transform(keys_, keys.begin(), &GroupKey::value);
        for (const Located& result : select_.group_by_all ? results_ : std::vector<Located>()) {
            collect_keys(result.value, keys);
        }
        if (keys.empty() && is_switched_on(environment_.settings, "empty_result_for_aggregation_by_empty_set", false)) {
            keys.push_back(make_count(0));
        }
        grouping_.emplace(keys, made_, environment_.binding, [&](const Type& type) {
            return makes_keys_nullable() && (!type.is_nested() || has_postgres_manners());
        });
    }

    bool makes_keys_nullable() const {
        return select_.grouping != ast::GroupingKind::plain &&
               (means_postgres(environment_.settings) || is_switched_on(environment_.settings, "group_by_use_nulls"));
    }

    /// A key that holds another reads differently once that one is Nullable, so each is bound anew, the shortest first.
    void show_keys_as_nullable() {
        made_.forget_windows();
        for (std::size_t i = 0; i < grouping_->keys().size(); ++i) {
            if (const ExpressionPointer& key = grouping_->keys()[i].value; !key->is_constant()) {
                made_.add_nullable_key(key, grouping_->key_columns()[i]);
            }
        }
        std::vector<GroupKey> keys = keys_;
        std::ranges::stable_sort(keys, {}, [](const GroupKey& key) { return describe(*key.value).size(); });
        for (const auto& [value, written, item] : keys) {
            if (const auto position =
                    written && !value->is_constant() ? grouping_->position_of(*value) : std::nullopt) {
                made_.add_nullable_key(binder_.bind(*written), grouping_->key_columns()[*position]);
            }
        }
    }

    /// The results that a bare name in ORDER BY stands for: all for ALL, and on the Postgres port the one so named.
    Expressions results_named_by(const ast::Expression& item) const {
        const auto* identifier = item.as<ast::Identifier>();
        if (!identifier || identifier->parts.size() != 1 || !item.alias.empty()) {
            return {};
        }
        const ast::Name& name = identifier->parts[0];
        const auto named = std::ranges::find(
            names_, name.quoted || !means_postgres(environment_.settings) ? name.text : ast::lower_case(name.text));
        if (named != names_.end()) {
            return has_postgres_manners() ? Expressions{results_[named - names_.begin()].value} : Expressions();
        }
        return !name.quoted && matches(name, "all", Match::any_case) && !scope_.find(name) ? values_of(results_)
                                                                                           : Expressions();
    }

    void bind_clauses_after_grouping() {
        if (select_.having) {
            having_.push_back({binder_.bind_condition(*select_.having, "HAVING"), select_.having->offset});
        }
        if (select_.qualify) {
            qualify_.push_back({binder_.bind_condition(*select_.qualify, "QUALIFY"), select_.qualify->offset});
        }
        for (const ast::OrderItem& item : select_.order_by) {
            bind_key(item.expression, "ORDER BY", order_);
            order_items_.resize(order_.size(), &item);
        }
        for (const ast::ExpressionPtr& key : select_.limit_by) {
            bind_key(key, "LIMIT BY", limit_by_);
        }
    }

    void bind_key(const ast::ExpressionPtr& item, std::string_view clause, std::vector<Located>& keys) {
        const Expressions named = results_named_by(*item);
        for (const ExpressionPointer& value : named.empty() ? bind_item(item, clause) : named) {
            keys.push_back({value, item->offset});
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

    /// The grouping, if there is one, and HAVING.
    void add_aggregation() {
        const bool is_plain = select_.grouping == ast::GroupingKind::plain;
        const bool has_keys = !keys_.empty() || (select_.group_by_all && !grouping_->keys().empty());
        if (!has_keys && made_.aggregates().empty() && select_.grouping != ast::GroupingKind::sets) {
            if (!is_plain || select_.with_totals || !made_.grouping_calls().empty()) {
                throw Error(SqlState::grouping_error, "TOTALS, ROLLUP, CUBE and grouping need GROUP BY or an aggregate")
                    .at(select_.offset);
            }
            add_filter(having_.empty() ? nullptr : having_[0].value);
            return;
        }
        prepare_aggregation();
        Aggregation aggregation(*grouping_, made_, environment_);
        if (is_plain) {
            aggregation.add_plain(plan_);
        } else {
            aggregation.add_sets(plan_, grouping_sets(),
                                 select_.grouping == ast::GroupingKind::sets || means_postgres(environment_.settings));
        }
        add_filter(having_.empty() ? nullptr : having_[0].value);
        if (select_.with_totals) {
            aggregation.add_totals(
                plan_, !having_.empty() && choice_of(environment_.settings, "totals_mode") != "before_having");
        }
    }

    /// Places what the grouping reads, and rewrites what comes after it.
    void prepare_aggregation() {
        for (const Computed& key : grouping_->keys()) {
            place({key.value});
        }
        for (const AggregateCall& call : made_.aggregates()) {
            place(call.arguments);
        }
        if (!made_.aggregate_order().empty()) {
            for (const OrderKey& key : made_.aggregate_order()) {
                place({key.value});
            }
            add_node(plan_, SortNode{made_.aggregate_order()});
        }
        for (auto* clause : {&results_, &having_, &qualify_, &order_, &limit_by_}) {
            for (Located& item : *clause) {
                item.value = pointing_at(item.offset, [&] { return grouping_->lift(item.value); });
            }
        }
    }

    /// By position among the grouping's keys, where constants and repeats are gone.
    std::vector<ast::GroupingSet> grouping_sets() const {
        if (select_.grouping != ast::GroupingKind::sets) {
            return ast::grouping_sets_of(select_.grouping, grouping_->keys().size());
        }
        std::vector<ast::GroupingSet> sets;
        for (const ast::GroupingSet& written : select_.grouping_sets) {
            ast::GroupingSet& set = sets.emplace_back();
            for (const GroupKey& key : keys_) {
                // A constant is no key, but keeps its set from being empty.
                if (std::ranges::count(written, key.item) > 0) {
                    set.push_back(grouping_->position_of(*key.value).value_or(SIZE_MAX));
                }
            }
        }
        return sets;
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
        add_node(plan_,
                 grouping_equal_values({.keys = grouping.keys(), .calls = others.aggregates(), .is_distinct = true},
                                       environment_.binding));
    }

    void add_order_and_limits() {
        const bool fills = std::ranges::any_of(select_.order_by, [](const auto& item) { return item.fill != nullptr; });
        if (select_.limit.with_ties && select_.order_by.empty()) {
            throw Error(SqlState::syntax_error, "WITH TIES needs ORDER BY").at(select_.limit.count->offset);
        }
        if (select_.interpolate && !fills) {
            throw Error(SqlState::syntax_error, "INTERPOLATE needs WITH FILL").at(select_.offset);
        }
        if (fills) {
            compute_columns_to_fill();
        }
        std::vector<OrderKey> order;
        for (std::size_t i = 0; i < order_.size(); ++i) {
            if (!order_[i].value->is_constant()) {
                order.push_back(order_key(order_[i].value, *order_items_[i], environment_.settings));
            }
        }
        if (!order.empty()) {
            add_node(plan_, SortNode{order});
        }
        if (!select_.locking.empty()) {
            lock_selected_rows(select_, plan_, values_of(results_), scope_, binder_, environment_);
        }
        add_limit(plan_, select_.limit_per_group, values_of(limit_by_), order, binder_, environment_);
        if (fills) {
            add_fill();
        }
        add_limit(plan_, select_.limit, {}, order, binder_, environment_);
    }

    /// An added row has defaults in the results themselves, so those are computed first. Equal values share a column,
    /// unless they are results of different names: one constant may be filled and the other not.
    void compute_columns_to_fill() {
        ComputeNode node;
        const auto compute = [&](Located& item, bool may_share) {
            const auto known = std::ranges::find_if(node.columns, [&](const Computed& column) {
                return column.value == item.value || (may_share && same_expression(*column.value, *item.value));
            });
            if (known != node.columns.end()) {
                item.value = make_column(known->id, item.value->type, describe(*item.value));
                return;
            }
            const ExpressionPointer column = environment_.binding.new_column(item.value->type, describe(*item.value));
            node.columns.push_back({column->column, std::exchange(item.value, column)});
        };
        std::ranges::for_each(results_, [&](Located& result) { compute(result, !result.value->is_constant()); });
        std::ranges::for_each(order_, [&](Located& key) { compute(key, true); });
        add_node(plan_, std::move(node));
    }

    void add_fill() {
        FilledColumns columns{.results = values_of(results_), .names = names_};
        for (std::size_t i = 0; i < order_.size(); ++i) {
            columns.order.push_back({order_items_[i], order_[i].value});
        }
        add_node(plan_, bind_fill(select_, columns, binder_, environment_));
    }

    const ast::Select& select_;
    const Environment& environment_;
    Plan plan_;
    Scope scope_;
    MadeColumns made_;
    ExpressionBinder binder_;
    std::vector<GroupKey> keys_;
    std::optional<Grouping> grouping_;

    // What is computed after grouping. Each grouping rewrites it over its own columns.
    std::vector<Located> results_;
    std::vector<Located> having_;   // At most one.
    std::vector<Located> qualify_;  // At most one.
    std::vector<Located> order_;
    std::vector<Located> limit_by_;

    std::vector<std::string> names_;                  // Of `results_`.
    ast::Expressions written_results_;                // Of `results_`.
    std::vector<const ast::OrderItem*> order_items_;  // Of `order_`.
};

}  // namespace

BoundQuery bind_select(const ast::Select& select, const Environment& environment, Destination destination) {
    Aliases aliases(environment);
    aliases.collect(select);
    return SelectBinder(select, environment, aliases, bind_from(select, environment, aliases)).bind(destination);
}

}  // namespace howdah::binder
