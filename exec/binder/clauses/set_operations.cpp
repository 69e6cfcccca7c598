#include "exec/binder/clauses/set_operations.h"

#include <algorithm>

#include "core/postgres_types.h"
#include "exec/binder/calls/postgres_calls.h"
#include "exec/binder/clauses/grouping.h"
#include "exec/binder/constants.h"
#include "exec/binder/conversions.h"
#include "exec/binder/query_settings.h"
#include "sql/set_operators.h"

namespace howdah::binder {

namespace {

using enum ast::SetOperator;

/// On the Postgres port, a quoted constant takes the type of the other terms.
Type column_type(const std::vector<BoundQuery>& terms, std::size_t column, const Settings& settings) {
    std::optional<Type> type;
    for (const BoundQuery& term : terms) {
        const Expression& value = *term.results[column];
        if (type && settings.postgres_manners && (needs_float(*type, value.type) || needs_float(value.type, *type))) {
            type = Type(TypeId::float64).nullable(type->is_nullable() || value.type.is_nullable());
        } else if (!settings.postgres_manners || !is_untyped_text(value)) {
            const std::optional<Type> common =
                type && means_postgres(settings) ? postgres_common_type(*type, value.type) : std::nullopt;
            type = common ? *common : (type ? union_type(*type, value.type, terms[0].names[column]) : value.type);
        }
    }
    const bool has_text =
        std::ranges::any_of(terms, [&](const BoundQuery& term) { return is_untyped_text(*term.results[column]); });
    if (!type || (has_text && (type->id() == TypeId::nothing || travels_as(*type) == Oid::varchar ||
                               travels_as(*type) == Oid::text))) {
        return Type(TypeId::string).nullable(type && type->is_nullable());
    }
    return has_text ? without_modifier(type->bare()).nullable(type->is_nullable()) : *type;
}

BoundQuery unite(std::vector<BoundQuery> terms, const Environment& environment) {
    if (terms.size() == 1) {
        return std::move(terms[0]);
    }
    BoundQuery whole{.names = terms[0].names};
    for (std::size_t column = 0; column < whole.names.size(); ++column) {
        whole.results.push_back(
            environment.binding.new_column(column_type(terms, column, environment.settings), whole.names[column]));
    }
    UnionNode node{.ids = ids_of(whole.results)};
    for (BoundQuery& term : terms) {
        for (std::size_t column = 0; column < whole.results.size(); ++column) {
            term.results[column] =
                make_cast(term.results[column], whole.results[column]->type, CastMode::convert, environment.settings);
        }
        node.columns.push_back(std::move(term.results));
        whole.plan.inputs.push_back(std::move(term.plan));
    }
    whole.plan.node = std::move(node);
    return whole;
}

BoundQuery without_duplicates(BoundQuery query, Binding& binding) {
    MadeColumns none(binding);
    Grouping grouping(query.results, none, binding);
    for (ExpressionPointer& result : query.results) {
        result = grouping.lift(result);
    }
    add_node(query.plan, grouping_equal_values({.keys = grouping.keys()}, binding));
    return query;
}

/// Without ALL or DISTINCT, INTERSECT and EXCEPT keep repeats in ClickHouse and drop them in PostgreSQL.
ast::SetOperator operator_of(const ast::QueryTerm& term, const Settings& settings) {
    if (!term.is_bare) {
        return term.set_operator;
    }
    if (ast::is_union(term.set_operator)) {
        return choice_of(settings, "union_default_mode") == "all" ? union_all : union_distinct;
    }
    const bool intersects = ast::is_intersect(term.set_operator);
    const std::string mode = choice_of(settings, intersects ? "intersect_default_mode" : "except_default_mode",
                                       means_postgres(settings) ? "distinct" : "all");
    return mode != "all" ? term.set_operator : (intersects ? intersect_all : except_all);
}

/// Groups the rows of both sides. The last two results say how often each side has the row.
BoundQuery count_by_side(BoundQuery left, BoundQuery right, const Environment& environment) {
    const auto flag = [](int value) { return make_constant(TypeId::uint8, Value::integer(value)); };
    left.results.insert(left.results.end(), {flag(1), flag(0)});
    right.results.insert(right.results.end(), {flag(0), flag(1)});
    left.names.insert(left.names.end(), {"left", "right"});
    std::vector<BoundQuery> sides(2);
    sides[0] = std::move(left);
    sides[1] = std::move(right);
    BoundQuery both = unite(std::move(sides), environment);

    AggregateNode node;
    for (ExpressionPointer& result : both.results) {
        const ExpressionPointer value = result;
        const bool is_flag = node.keys.size() + 2 == both.results.size();
        const AggregatePointer sum = is_flag ? bind_aggregate("sum", {&value->type, 1}, {}, false, {}) : nullptr;
        result = environment.binding.new_column(sum ? sum->result : value->type, value->name);
        if (sum) {
            node.calls.push_back({result->column, sum, {make_cast(value, sum->parameters[0], CastMode::convert, {})}});
        } else {
            node.keys.push_back({result->column, value});
        }
    }
    add_node(both.plan, grouping_equal_values(std::move(node), environment.binding));
    return both;
}

BoundQuery intersect_or_except(BoundQuery left, ast::SetOperator set_operator, BoundQuery right,
                               const Environment& environment) {
    const std::size_t width = left.results.size();
    BoundQuery query = count_by_side(std::move(left), std::move(right), environment);
    const ExpressionPointer in_left = query.results[width];
    const ExpressionPointer in_right = query.results[width + 1];
    query.results.resize(width);
    query.names.resize(width);

    ExpressionPointer copies = make_call(ast::is_intersect(set_operator) ? "least" : "minus", {in_left, in_right}, {});
    add_node(query.plan,
             FilterNode{set_operator == except_distinct ? make_call("equals", {in_right, make_count(0)}, {})
                                                        : make_call("greater", {copies, make_count(0)}, {})});
    if (!ast::is_distinct(set_operator)) {
        copies = make_call("range", {make_cast(copies, TypeId::uint64, CastMode::convert, {})}, {});
        add_node(query.plan,
                 ArrayJoinNode{{{environment.binding.new_column(copies->type.element(), "copy")->column, copies}}});
    }
    return query;
}

/// Terms joined by UNION. The last DISTINCT does the work of all before it, so any number make at most two unions.
class UnionChain {
public:
    explicit UnionChain(const Environment& environment) : environment_(environment) {}

    void add(BoundQuery term, bool is_distinct) {
        terms_.push_back(std::move(term));
        distinct_terms_ = is_distinct ? terms_.size() : distinct_terms_;
    }

    BoundQuery take() {
        if (distinct_terms_ > 0) {
            const auto end = terms_.begin() + static_cast<std::ptrdiff_t>(std::exchange(distinct_terms_, 0));
            BoundQuery head =
                unite({std::make_move_iterator(terms_.begin()), std::make_move_iterator(end)}, environment_);
            terms_.erase(terms_.begin() + 1, end);
            terms_[0] = without_duplicates(std::move(head), environment_.binding);
        }
        return unite(std::exchange(terms_, {}), environment_);
    }

private:
    const Environment& environment_;
    std::vector<BoundQuery> terms_;
    std::size_t distinct_terms_ = 0;
};

}  // namespace

BoundQuery combine_terms(const ast::Query& query, std::vector<BoundQuery> terms, const Environment& environment) {
    const auto stacked =
        std::ranges::count_if(query.terms, [](const auto& term) { return !ast::is_union(term.set_operator); });
    const Binding::Step step(environment.binding, query.offset, stacked * 2 * ast::query_levels);
    const auto operator_at = [&](std::size_t i) {
        return i == 0 ? union_all : operator_of(query.terms[i], environment.settings);
    };
    UnionChain chain(environment);
    for (std::size_t i = 0; i < terms.size();) {
        const ast::SetOperator set_operator = operator_at(i);
        BoundQuery term = std::move(terms[i]);
        for (++i; i < terms.size() && ast::is_intersect(operator_at(i)); ++i) {
            term = intersect_or_except(std::move(term), operator_at(i), std::move(terms[i]), environment);
        }
        if (!ast::is_union(set_operator)) {
            term = intersect_or_except(chain.take(), set_operator, std::move(term), environment);
        }
        chain.add(std::move(term), set_operator == union_distinct);
    }
    return chain.take();
}

}  // namespace howdah::binder
