#pragma once
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "core/vector.h"

namespace howdah {

/// The results of one expression for the entries of the dictionaries that one statement meets. Thread-safe.
class DictionaryMemo {
public:
    /// Computes the expression for some flat strings.
    using Compute = std::function<Vector(const Vector& strings)>;

    /// `may_look_ahead` if the expression cannot fail, and so may be given entries that no row has asked for.
    /// Requires: the result is a number or a string.
    DictionaryMemo(Type result, bool may_look_ahead) : result_(std::move(result)), may_look_ahead_(may_look_ahead) {}

    /// What `compute(column.flatten())` would give. Requires: `column` has the dictionary layout.
    Vector look_up(const Vector& column, const Compute& compute);

private:
    class Results;

    std::shared_ptr<Results> results_for(const std::shared_ptr<const Dictionary>& dictionary);

    Type result_;
    bool may_look_ahead_;
    std::mutex mutex_;
    std::deque<std::shared_ptr<Results>> recent_;  // Guarded by mutex_. Newest first.
};

}  // namespace howdah
