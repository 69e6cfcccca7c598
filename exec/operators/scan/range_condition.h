#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/value.h"
#include "exec/expression.h"
#include "storage/part/part.h"

namespace howdah {
class Evaluator;

/// What is known of a column's values in some rows: they lie between two integers or two strings, both included.
/// A NULL bound is none.
struct Bounds {
    Value least;
    Value greatest;
    bool may_be_null = true;

    static Bounds of(const ColumnSummary& summary);
};

/// Whether Bounds can describe values of this type.
bool has_bounds(const Type& type);

/// A column under any number of functions that keep its order, such as `toDate(at)`. The innermost may be
/// `AT TIME ZONE`, which keeps the order of all but nearby times.
class MonotonicChain {
public:
    static std::optional<MonotonicChain> of(const ExpressionPointer& expression);

    ColumnId column() const { return column_->column; }
    bool is_bare_column() const { return evaluator_ == nullptr; }
    /// The bounds of the chain's result, from those of its column.
    Bounds apply(const Bounds& bounds) const;

private:
    ExpressionPointer column_;
    std::shared_ptr<const Evaluator> evaluator_;
    /// How far apart two values of the column must be for the chain to keep their order.
    std::int64_t slack_ = 0;
};

enum class Verdict : std::uint8_t { never, maybe, always };

/// A test of one integer column that a ColumnReader can make on encoded values.
struct RangeTest {
    ColumnId column = 0;
    IntegerRange range;
    bool inside = true;
};

/// A condition as far as the bounds of its columns can decide it. What it does not understand is `maybe`.
class RangeCondition {
public:
    using BoundsOf = std::function<Bounds(ColumnId)>;

    explicit RangeCondition(const ExpressionPointer& condition);

    Verdict judge(const BoundsOf& bounds_of) const;
    /// The whole condition as one RangeTest, if it is one.
    const std::optional<RangeTest>& as_range_test() const { return range_test_; }

private:
    enum class Kind : std::uint8_t { unknown, all_of, any_of, within, outside };

    /// A closed interval, in which a NULL end is none. Integer ends are exact, and strings may be `is_loose_`.
    struct Interval {
        Value low;
        Value high;
    };

    void read_comparison(const Expression& call);
    void read_membership(const Expression& call);
    void find_range_test(const Type& type);
    Verdict judge_intervals(const Bounds& bounds) const;

    Kind kind_ = Kind::unknown;
    std::vector<RangeCondition> parts_;
    std::optional<MonotonicChain> subject_;
    std::vector<Interval> intervals_;  // Disjoint and in order.
    bool is_loose_ = false;            // Whether the intervals hold some values that fail the condition.
    std::optional<RangeTest> range_test_;
};

}  // namespace howdah
