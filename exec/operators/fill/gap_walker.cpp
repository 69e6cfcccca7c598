#include "exec/operators/fill/gap_walker.h"

#include <algorithm>

namespace howdah {
namespace {

using Point = std::optional<FillPoint>;

Point earlier(const Point& left, const Point& right) {
    return left && right ? std::min(left, right) : (left ? left : right);
}

}  // namespace

GapWalker::GapWalker(std::span<const FillKey> keys, Sink add) : keys_(keys), add_(std::move(add)), row_(keys.size()) {
    std::ranges::transform(keys, std::back_inserter(ends_), &FillKey::to);
}

void GapWalker::reach(const FillRow& original) {
    if (!is_started_) {
        start(original);
    }
    fill_up_to(original);
    if (std::ranges::any_of(keys_, [](const FillKey& key) { return key.staleness.has_value(); })) {
        renew_ends(original);
        skip_to(original);
    }
    is_due_ = is_due_ && row_ != original;
}

void GapWalker::finish() {
    const FillRow nothing(keys_.size());
    if (!is_started_) {
        start(nothing);
    }
    // FROM alone adds nothing to no rows.
    if (std::ranges::any_of(ends_, &Point::has_value)) {
        fill_up_to(nothing);
    }
}

void GapWalker::start(const FillRow& first) {
    for (std::size_t i = 0; i < keys_.size(); ++i) {
        if (keys_[i].from && keys_[i].from != first[i]) {
            std::ranges::transform(keys_.subspan(i), row_.begin() + i, &FillKey::from);
            is_due_ = true;
            break;
        }
        row_[i] = first[i];
    }
    is_started_ = std::ranges::any_of(row_, &Point::has_value);
    renew_ends(first);
}

void GapWalker::fill_up_to(const FillRow& target) {
    if (is_due_ && is_due_before(target) && !is_stopped_) {
        is_stopped_ = !add_(row_, 0);
        is_due_ = false;
    }
    while (!is_due_ && !is_stopped_ && advance(target)) {
        is_stopped_ = !add_(row_, steps_ahead_);
    }
}

bool GapWalker::is_due_before(const FillRow& target) const {
    for (std::size_t i = 0; i < keys_.size(); ++i) {
        if (const Point bound = earlier(ends_[i], target[i]); row_[i] && bound && row_[i] != target[i]) {
            return row_[i] < bound;
        }
    }
    return false;
}

bool GapWalker::advance(const FillRow& target) {
    steps_ahead_ = 0;
    std::size_t leading = 0;
    Point bound;
    for (; leading < keys_.size(); ++leading) {
        bound = earlier(ends_[leading], target[leading]);
        if (row_[leading] && bound && row_[leading] != bound) {
            break;
        }
    }
    if (leading == keys_.size() || row_[leading] > bound) {
        return false;
    }
    if (advance_later_key(leading)) {
        return true;
    }
    const FillPoint next = keys_[leading].next(*row_[leading]);
    if (next > bound || next == ends_[leading]) {
        return false;
    }
    const double stride = next.approximately() - row_[leading]->approximately();
    steps_ahead_ = stride > 0 ? (bound->approximately() - next.approximately()) / stride : 0;
    row_[leading] = next;
    restart_after(leading, target);
    is_due_ = next == target[leading] && !is_due_before(target);
    return !is_due_;
}

bool GapWalker::advance_later_key(std::size_t leading) {
    for (std::size_t i = keys_.size() - 1; i > leading; --i) {
        if (!row_[i] || !ends_[i]) {
            continue;
        }
        if (const FillPoint next = keys_[i].next(*row_[i]); next < ends_[i]) {
            row_[i] = next;
            restart_after(i, FillRow(keys_.size()));
            return true;
        }
    }
    return false;
}

void GapWalker::restart_after(std::size_t key, const FillRow& target) {
    for (std::size_t i = key + 1; i < keys_.size(); ++i) {
        row_[i] = keys_[i].from || row_[key] != target[key] ? keys_[i].from : target[i];
    }
}

void GapWalker::skip_to(const FillRow& target) {
    for (std::size_t i = 0; i < keys_.size() && row_[i] && target[i] && row_[i] <= target[i]; ++i) {
        if (row_[i] == target[i]) {
            continue;
        }
        row_[i] = keys_[i].last_step_to(*row_[i], *target[i]);
        restart_after(i, target);
        if (row_[i] == target[i]) {
            is_due_ = is_due_before(target);
            fill_up_to(target);
        }
        return;
    }
}

void GapWalker::renew_ends(const FillRow& original) {
    for (std::size_t i = 0; i < keys_.size(); ++i) {
        if (keys_[i].staleness && original[i]) {
            ends_[i] = earlier(keys_[i].to, (*keys_[i].staleness)(*original[i]));
        }
    }
}

}  // namespace howdah
