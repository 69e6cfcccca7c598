#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "exec/aggregates/aggregator.h"

namespace howdah {

enum class Extreme : std::int8_t { least = -1, greatest = 1 };

/// One value of any type for each group, copied out of the vector that it came from. It starts as the type's default.
class HeldValues {
public:
    using RowVisitor = std::function<void(std::uint32_t group, std::size_t row)>;

    static std::unique_ptr<HeldValues> make(const Type& type);
    virtual ~HeldValues() = default;

    virtual void resize(std::size_t groups) = 0;
    virtual void set(std::uint32_t group, const Vector& values, std::size_t row) = 0;
    /// Sets `groups[i]` to row `rows[i]`, in order.
    virtual void set_each(Selection groups, const Vector& values, Selection rows);
    /// Sets `groups[i]` to what `other`, of the same type, holds for `sources[i]`.
    virtual void copy_each(Selection groups, const HeldValues& other, Selection sources);
    virtual Vector get(Selection groups) const = 0;
    /// Negative, zero or positive as the row comes before, with or after the group's value.
    virtual int compare(const Vector& values, std::size_t row, std::uint32_t group) const = 0;

    /// Visits, in order, at least the rows whose group `is_empty` or whose value is as extreme as the one held.
    /// It rules out most others in a tight loop. `visit` may `set` the group's value.
    /// Requires: `extreme` is always the same, and no held value has been replaced by a less extreme one.
    virtual void for_each_contender(const Vector& values, const Groups& groups, Extreme extreme,
                                    const std::uint8_t* is_empty, const RowVisitor& visit);

    /// Rows that were chosen, in order, and their groups.
    struct Winners {
        CountedVector<std::uint32_t> groups;
        CountedVector<std::uint32_t> rows;
    };
    /// Holds each row whose group `is_empty` or that is more extreme than the value held, and clears `is_empty`.
    /// Only integers can: for other types it does nothing, and gives nothing.
    virtual std::optional<Winners> hold_extremes(const Vector& values, const Groups& groups, Extreme extreme,
                                                 std::uint8_t* is_empty);
};

}  // namespace howdah
