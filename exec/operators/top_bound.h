#pragma once
#include <mutex>
#include <optional>

#include "core/ordering.h"

namespace howdah {

/// What a top-N has learnt so far about its first key, so that the operators below can leave out hopeless rows.
/// It only ever tightens. Thread-safe.
class TopBound {
public:
    /// `ties_lose` if that key is the only one: a row that merely equals the bound is then not needed.
    TopBound(SortKey order, bool ties_lose) : order_(order), ties_lose_(ties_lose) {}

    bool is_descending() const { return order_.descending; }

    /// Says that enough rows are known whose key comes no later than this one.
    void tighten(const Vector& keys, std::size_t row);

    /// For a key of integers up to 64 bits that is not Nullable: the values that may still be needed.
    /// Nothing for other keys, and until there is a bound.
    std::optional<IntegerRange> range() const;

    /// The rows of `keys` that may still be needed; nothing until there is a bound.
    std::optional<CountedVector<std::uint32_t>> survivors(const Vector& keys) const;

private:
    std::optional<Vector> current() const;

    SortKey order_;
    bool ties_lose_;
    mutable std::mutex mutex_;
    std::optional<Vector> bound_;  // Guarded by mutex_. One row.
};

}  // namespace howdah
