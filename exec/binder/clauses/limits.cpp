#include "exec/binder/clauses/limits.h"

#include <cmath>

#include "exec/binder/binder.h"
#include "exec/binder/calls/postgres_calls.h"
#include "exec/binder/constants.h"
#include "exec/binder/query_settings.h"

namespace howdah::binder {

namespace {

/// A negative whole number of rows, or a fraction of them.
using Portion = std::optional<double>;

Portion portion_of(const ast::ExpressionPtr& written, ExpressionBinder& binder, const Environment& environment) {
    if (!written || environment.settings.postgres_manners || written->as<ast::Parameter>()) {
        return std::nullopt;
    }
    const ExpressionPointer value = binder.bind(*written);
    if (!is_deterministic(*value)) {
        throw Error(SqlState::invalid_column_reference, "LIMIT and OFFSET take a constant").at(written->offset);
    }
    if (!value->is_constant() || value->constant.is_null(0)) {
        return std::nullopt;
    }
    if (!value->type.is_number()) {
        throw Error(SqlState::datatype_mismatch, "LIMIT and OFFSET take a number, not {}", value->type.name())
            .at(written->offset);
    }
    const double number = make_cast(value, TypeId::float64, CastMode::convert, {})->constant.value_at(0).as_real();
    const bool is_from_end = number < 0 && number >= static_cast<double>(INT64_MIN) && std::trunc(number) == number;
    return is_from_end || (number > 0 && number < 1) ? Portion(number) : std::nullopt;
}

ExpressionPointer call(std::string_view function, Expressions arguments) {
    return make_call(function, std::move(arguments), {});
}

ExpressionPointer real(double number) {
    return make_constant(TypeId::float64, Value::real(number));
}

ExpressionPointer add_call(WindowNode& window, std::string_view function, Binding& binding) {
    const WindowFrame all_rows{.unit = WindowFrame::Unit::rows, .end = {FrameBound::Kind::unbounded_following}};
    WindowPointer bound = bind_window(function, {}, {}, false, {});
    ExpressionPointer column = binding.new_column(bound->result, std::string(function));
    window.calls.push_back({.id = column->column, .function = std::move(bound), .frame = all_rows});
    return column;
}

/// The condition of a plain LIMIT WITH TIES, in a form that lets the planner drop rows before the window.
ExpressionPointer is_within_ties(const LimitNode& limit, WindowNode& window, Binding& binding) {
    const std::uint64_t last = limit.offset + std::min(limit.count.value_or(UINT64_MAX), UINT64_MAX - limit.offset);
    return call("and", {call("greater", {add_call(window, "row_number", binding), make_count(limit.offset)}),
                        call("lessOrEquals", {add_call(window, "rank", binding), make_count(last)})});
}

/// The condition on the rows' numbers, which it adds to `window`.
ExpressionPointer is_within(double count, double skip, bool with_ties, WindowNode& window, Binding& binding) {
    const ExpressionPointer row = add_call(window, "row_number", binding);
    const ExpressionPointer total = add_call(window, "count", binding);
    const auto rows = [&](double amount) {
        return amount > 0 && amount < 1 ? call("ceil", {call("multiply", {total, real(amount)})}) : real(amount);
    };
    const ExpressionPointer before_first = skip < 0 ? real(0) : rows(skip);
    const ExpressionPointer last = call("plus", {total, real(std::min(skip, 0.0))});
    const ExpressionPointer rank = with_ties ? add_call(window, "rank", binding) : row;
    const ExpressionPointer is_counted = count < 0
                                             ? call("greater", {row, call("plus", {last, real(count)})})
                                             : call("lessOrEquals", {rank, call("plus", {before_first, rows(count)})});
    return call("and", {call("greater", {row, before_first}), call("lessOrEquals", {row, last}), is_counted});
}

std::uint64_t count_setting(const Settings& settings, std::string_view name) {
    const ExpressionPointer text = make_constant(TypeId::string, Value::string(choice_of(settings, name, "0")));
    return make_cast(text, TypeId::uint64, CastMode::assign, {})->constant.values<std::uint64_t>()[0];
}

}  // namespace

void add_limit(Plan& plan, const ast::Limit& limit, Expressions by, const std::vector<OrderKey>& order,
               ExpressionBinder& binder, const Environment& environment) {
    const Portion count = portion_of(limit.count, binder, environment);
    const Portion skip = portion_of(limit.skip, binder, environment);
    std::ranges::transform(by, by.begin(), comparable);
    LimitNode node{.by = std::move(by)};
    node.count = limit.count && !count ? binder.bind_count(*limit.count, "LIMIT") : std::nullopt;
    node.offset = limit.skip && !skip ? binder.bind_count(*limit.skip, "OFFSET").value_or(0) : 0;
    if ((!count && !skip && !limit.with_ties) || node.count == 0) {
        if (node.count || node.offset > 0) {
            add_node(plan, std::move(node));
        }
        return;
    }
    if (limit.with_ties && count && *count < 0) {
        throw Error(SqlState::feature_not_supported, "a negative LIMIT is not supported WITH TIES")
            .at(limit.count->offset);
    }
    WindowNode window{.partition = std::move(node.by), .order = order};
    const ExpressionPointer is_kept =
        !count && !skip
            ? is_within_ties(node, window, environment.binding)
            : is_within(count.value_or(static_cast<double>(node.count.value_or(UINT64_MAX))),
                        skip.value_or(static_cast<double>(node.offset)), limit.with_ties, window, environment.binding);
    if (std::holds_alternative<SortNode>(plan.node) && !order.empty()) {
        plan = Plan(std::move(plan.inputs[0]));  // The window sorts.
    }
    add_node(plan, std::move(window));
    add_node(plan, FilterNode{is_kept});
    if (!order.empty()) {
        add_node(plan, SortNode{order});
    }
}

}  // namespace howdah::binder

namespace howdah {

void apply_limit_settings(BoundQuery& query, const Settings& settings) {
    if (!settings.others.contains("limit") && !settings.others.contains("offset")) {
        return;
    }
    const std::uint64_t count = binder::count_setting(settings, "limit");
    binder::add_node(query.plan, LimitNode{count > 0 ? std::optional(count) : std::nullopt,
                                           binder::count_setting(settings, "offset")});
}

}  // namespace howdah
