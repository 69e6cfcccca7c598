#pragma once
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "exec/operators/fill/fill_key.h"

namespace howdah {

/// A point for each filled key, or nothing where it has no usable value.
using FillRow = std::vector<std::optional<FillPoint>>;

/// Finds the keys that one sorted run of rows lacks. With several keys it counts like an odometer, in which a later key
/// runs only up to its TO or STALENESS, or up to an original row that has the same earlier keys.
class GapWalker {
public:
    /// `add` is given each missing row, and the number of steps that will surely follow it. It returns whether to go
    /// on.
    using Sink = std::function<bool(const FillRow& row, double steps_ahead)>;

    GapWalker(std::span<const FillKey> keys, Sink add);

    /// Adds what comes before the next original row.
    void reach(const FillRow& original);
    /// Adds what comes after the last one.
    void finish();

private:
    void start(const FillRow& first);
    /// Adds the current row if it is due, and then all that follow it before `target`.
    void fill_up_to(const FillRow& target);
    /// Moves to the next row, and says whether that is still before `target`.
    bool advance(const FillRow& target);
    bool advance_later_key(std::size_t leading);
    /// Gives the keys after `key` their first values, for a row that may have just met `target` in `key`.
    void restart_after(std::size_t key, const FillRow& target);
    /// Moves without adding rows to the last step at or before `target`, across a stale gap.
    void skip_to(const FillRow& target);
    void renew_ends(const FillRow& original);
    bool is_due_before(const FillRow& target) const;

    std::span<const FillKey> keys_;
    Sink add_;
    FillRow row_;
    /// For each key, the first point past its filling.
    FillRow ends_;
    double steps_ahead_ = 0;
    bool is_started_ = false;
    /// Whether `row_` has been neither added nor met by an original row.
    bool is_due_ = false;
    bool is_stopped_ = false;
};

}  // namespace howdah
