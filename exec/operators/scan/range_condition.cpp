#include "exec/operators/scan/range_condition.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "exec/operators/evaluator.h"

namespace howdah {
namespace {

/// False if either is absent.
bool is_below(const Value& left, const Value& right) {
    if (left.is_null() || right.is_null()) {
        return false;
    }
    return left.is_string() ? left.as_string() < right.as_string() : left.as_integer() < right.as_integer();
}

/// Which values of `x` pass `x NAME constant`.
struct Comparison {
    std::string_view name;
    bool below = false;
    bool equal = false;
    bool above = false;
};

constexpr std::array comparisons = {
    Comparison{"equals", false, true, false},  Comparison{"notEquals", true, false, true},
    Comparison{"less", true, false, false},    Comparison{"lessOrEquals", true, true, false},
    Comparison{"greater", false, false, true}, Comparison{"greaterOrEquals", false, true, true},
};

/// Whether comparing these types is comparing their stored values.
bool compare_as_stored(const Type& left, const Type& right) {
    return (left.bare() == right.bare() && has_bounds(left)) || (left.is_integer() && right.is_integer());
}

/// Whether this is `column AT TIME ZONE 'zone'`.
bool moves_column_to_zone(const Expression& call) {
    if (!call.is_call("timezone") || call.arguments.size() != 2) {
        return false;
    }
    const Expression& time = *call.arguments[1];
    const Expression& column = time.is_call("CAST") ? *time.arguments[0] : time;
    return column.is_column() && column.type.is_date_time();
}

/// More than any two offsets of one zone differ by, in the units of a DateTime or DateTime64.
std::int64_t offset_spread(const Type& type) {
    constexpr std::int64_t seconds = 26 * 3600;
    return seconds * static_cast<std::int64_t>(power_of_ten(type.scale()));
}

}  // namespace

Bounds Bounds::of(const ColumnSummary& summary) {
    if (!summary.range) {
        return {};
    }
    return {Value::integer(summary.range->min), Value::integer(summary.range->max), summary.nulls > 0};
}

bool has_bounds(const Type& type) {
    return type.is_string() || range_of(type.physical()).has_value();
}

std::optional<MonotonicChain> MonotonicChain::of(const ExpressionPointer& expression) {
    ExpressionPointer link = expression;
    bool changes_zone = false;
    while (!link->is_column()) {
        const auto varies = [](const ExpressionPointer& argument) { return !argument->is_constant(); };
        if (!link->function || !(link->function->is_monotonic || moves_column_to_zone(*link)) ||
            !has_bounds(link->type) || std::ranges::count_if(link->arguments, varies) != 1) {
            return std::nullopt;
        }
        changes_zone |= !link->function->is_monotonic;
        link = *std::ranges::find_if(link->arguments, varies);
    }
    if (!has_bounds(link->type)) {
        return std::nullopt;
    }
    MonotonicChain chain;
    chain.column_ = link;
    chain.slack_ = changes_zone ? offset_spread(link->type) : 0;
    if (link != expression) {
        chain.evaluator_ = std::make_shared<const Evaluator>(Expressions{expression}, std::array{link->column});
    }
    return chain;
}

Bounds MonotonicChain::apply(const Bounds& bounds) const {
    if (is_bare_column()) {
        return bounds;
    }
    if (bounds.least.is_null() || bounds.greatest.is_null()) {
        return {};
    }
    std::array extremes = {bounds.least, bounds.greatest};
    if (slack_ > 0) {
        extremes = {Value::integer(bounds.least.as_integer() - slack_),
                    Value::integer(bounds.greatest.as_integer() + slack_)};
        const IntegerRange all = *range_of(column_->type.physical());
        if (!all.contains(extremes[0].as_integer()) || !all.contains(extremes[1].as_integer())) {
            return {};
        }
    }
    try {
        const Vector ends = Vector::from_values(column_->type, extremes);
        const Vector results = evaluator_->evaluate({{ends}, 2}).columns[0];
        return {results.value_at(0), results.value_at(1), bounds.may_be_null};
    } catch (const Error&) {
        return {};  // It fails for a value that other conditions may yet rule out.
    }
}

RangeCondition::RangeCondition(const ExpressionPointer& condition) {
    if (condition->is_call("and") || condition->is_call("or")) {
        kind_ = condition->is_call("and") ? Kind::all_of : Kind::any_of;
        for (const ExpressionPointer& argument : condition->arguments) {
            parts_.emplace_back(argument);
        }
    } else if (condition->members && condition->arguments.size() == 1) {
        read_membership(*condition);
    } else if (condition->function && condition->arguments.size() == 2) {
        read_comparison(*condition);
    }
}

void RangeCondition::read_comparison(const Expression& call) {
    const auto* found = std::ranges::find(comparisons, call.function->name, &Comparison::name);
    const bool is_mirrored = call.arguments[0]->is_constant();
    const ExpressionPointer& subject = call.arguments[is_mirrored ? 1 : 0];
    const ExpressionPointer& constant = call.arguments[is_mirrored ? 0 : 1];
    if (found == comparisons.end() || !constant->is_constant() || constant->constant.is_null(0) ||
        !compare_as_stored(subject->type, constant->type)) {
        return;
    }
    subject_ = MonotonicChain::of(subject);
    if (!subject_) {
        return;
    }
    const bool below = is_mirrored ? found->above : found->below;
    const bool above = is_mirrored ? found->below : found->above;
    Value end = constant->constant.value_at(0);
    kind_ = below && above ? Kind::outside : Kind::within;
    if (kind_ == Kind::outside) {
        intervals_.push_back({end, end});
    } else {
        is_loose_ = !found->equal && end.is_string();
        if (!found->equal && end.is_integer()) {
            end = Value::integer(end.as_integer() + (above ? 1 : -1));
        }
        intervals_.push_back({below ? Value() : end, above ? Value() : end});
    }
    find_range_test(subject->type);
}

void RangeCondition::read_membership(const Expression& call) {
    constexpr std::size_t most_members = 100'000;
    const Vector& members = call.members->front();
    subject_ = MonotonicChain::of(call.arguments[0]);
    if (!subject_ || members.size() > most_members) {
        return;
    }
    kind_ = Kind::within;
    for (std::size_t row = 0; row < members.size(); ++row) {
        if (!members.is_null(row)) {
            intervals_.push_back({members.value_at(row), members.value_at(row)});
        }
    }
    std::ranges::sort(intervals_, is_below, &Interval::low);
    find_range_test(call.arguments[0]->type);
}

void RangeCondition::find_range_test(const Type& type) {
    const std::optional<IntegerRange> all = range_of(type.physical());
    if (!all || !subject_->is_bare_column() || intervals_.size() != 1) {
        return;
    }
    const auto& [low, high] = intervals_.front();
    const IntegerRange range{low.is_null() ? all->min : std::max(all->min, low.as_integer()),
                             high.is_null() ? all->max : std::min(all->max, high.as_integer())};
    range_test_ = RangeTest{subject_->column(), range, kind_ == Kind::within};
}

Verdict RangeCondition::judge(const BoundsOf& bounds_of) const {
    if (kind_ == Kind::unknown) {
        return Verdict::maybe;
    }
    if (kind_ == Kind::all_of || kind_ == Kind::any_of) {
        Verdict verdict = kind_ == Kind::all_of ? Verdict::always : Verdict::never;
        for (const RangeCondition& part : parts_) {
            const Verdict of_part = part.judge(bounds_of);
            verdict = kind_ == Kind::all_of ? std::min(verdict, of_part) : std::max(verdict, of_part);
        }
        return verdict;
    }
    const Bounds bounds = subject_->apply(bounds_of(subject_->column()));
    Verdict verdict = judge_intervals(bounds);
    if (kind_ == Kind::outside && verdict != Verdict::maybe) {
        verdict = verdict == Verdict::never ? Verdict::always : Verdict::never;
    }
    return bounds.may_be_null || is_loose_ ? std::min(verdict, Verdict::maybe) : verdict;
}

Verdict RangeCondition::judge_intervals(const Bounds& bounds) const {
    const auto nearest = std::ranges::partition_point(
        intervals_, [&](const Interval& interval) { return is_below(interval.high, bounds.least); });
    if (nearest == intervals_.end() || is_below(bounds.greatest, nearest->low)) {
        return Verdict::never;
    }
    const bool starts_within =
        nearest->low.is_null() || (!bounds.least.is_null() && !is_below(bounds.least, nearest->low));
    const bool ends_within =
        nearest->high.is_null() || (!bounds.greatest.is_null() && !is_below(nearest->high, bounds.greatest));
    return starts_within && ends_within ? Verdict::always : Verdict::maybe;
}

}  // namespace howdah
