#pragma once
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "catalog/definitions.h"

namespace howdah {
class Catalog;

/// The parent of all SequenceMarks. Nothing has this id.
inline constexpr ObjectId sequence_mark_namespace = 7;

struct SequenceValue {
    std::int64_t last = 0;
    bool is_called = false;  // If not, `last` is what comes next.
};

/// The counters of all sequences, which no transaction rolls back. Thread-safe.
///
/// Before a counter gives a value, a mark at or beyond it has been committed. So no value comes twice, and a crash
/// skips some: at least 32, and more of a busy sequence, which so needs few commits. A clean stop skips none.
class Sequences {
public:
    /// Forgets the marks of sequences that are gone.
    explicit Sequences(Catalog& catalog);
    ~Sequences();

    /// Fills `values` with the next ones. Throws sequence_generator_limit_exceeded.
    void take(const TablePtr& sequence, std::span<std::int64_t> values);
    /// Throws numeric_value_out_of_range.
    void set(const TablePtr& sequence, SequenceValue value);
    SequenceValue value(const Table& sequence);

private:
    struct Counter;

    std::shared_ptr<Counter> find_counter(ObjectId id);
    std::shared_ptr<Counter> counter_of(const TablePtr& sequence);
    void forget_unused_counters();

    Catalog& catalog_;
    std::mutex mutex_;
    std::map<ObjectId, std::shared_ptr<Counter>> counters_;  // Guarded by mutex_.
};

/// What `nextval` has given one session. Thread-safe.
class SequenceHistory {
public:
    void note(ObjectId sequence, std::int64_t value, bool is_nextval);
    /// Of one sequence or, given `no_object`, of the one that `nextval` was last called for.
    std::optional<std::int64_t> last(ObjectId sequence) const;
    void clear();

private:
    mutable std::mutex mutex_;
    std::map<ObjectId, std::int64_t> values_;
    ObjectId latest_ = no_object;
};

}  // namespace howdah
