#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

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
    virtual Vector get(Selection groups) const = 0;
    /// Negative, zero or positive as the row comes before, with or after the group's value.
    virtual int compare(const Vector& values, std::size_t row, std::uint32_t group) const = 0;

    /// Visits, in order, at least the rows whose group `is_empty` or whose value is as extreme as the one held.
    /// It rules out most others in a tight loop. `visit` may `set` the group's value.
    /// Requires: `extreme` is always the same, and no held value has been replaced by a less extreme one.
    virtual void for_each_contender(const Vector& values, const Groups& groups, Extreme extreme,
                                    const std::uint8_t* is_empty, const RowVisitor& visit);
};

}  // namespace howdah
