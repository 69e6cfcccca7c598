#include "catalog/sequences.h"

#include <algorithm>
#include <set>

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "core/error.h"
#include "core/parallel.h"
#include "storage/state/store.h"

namespace howdah {

struct Sequences::Counter {
    /// The oldest version of its sequence that is known to be in use, perhaps uncommitted. Guarded by `mutex_`.
    std::weak_ptr<const Table> user;
    std::mutex mutex;  // Guards the rest.
    SequenceValue value;
    /// How many more values the committed mark covers, for as long as the increment is `marked_increment`.
    std::uint64_t covered = 0;
    std::int64_t marked_increment = 0;
    std::uint64_t given = 0;
};

namespace {

constexpr std::uint64_t least_covered = 32;
constexpr std::uint64_t most_covered = 65'536;
constexpr std::size_t counters_between_sweeps = 64;

std::shared_ptr<const SequenceMark> find_mark(Catalog& catalog, ObjectId counter) {
    return std::static_pointer_cast<const SequenceMark>(
        catalog.store().root()->definitions.find(sequence_mark_namespace, std::to_string(counter)));
}

std::int64_t next_value(const Table& table, SequenceValue current) {
    const SequenceDefinition& sequence = table.definition.sequence.value();
    const Int128 next = Int128{current.last} + (current.is_called ? sequence.increment : 0);
    if (next >= sequence.minimum && next <= sequence.maximum) {
        return static_cast<std::int64_t>(next);
    }
    const bool ascends = sequence.increment > 0;
    if (!sequence.cycles) {
        throw Error(SqlState::sequence_generator_limit_exceeded, "nextval: reached {} value of sequence \"{}\" ({})",
                    ascends ? "maximum" : "minimum", table.name, ascends ? sequence.maximum : sequence.minimum);
    }
    return ascends ? sequence.minimum : sequence.maximum;
}

/// How many values follow `last` before the sequence ends or begins again.
Int128 values_after(const SequenceDefinition& sequence, std::int64_t last) {
    return (Int128{sequence.increment > 0 ? sequence.maximum : sequence.minimum} - last) / sequence.increment;
}

SequenceValue marked_value(Catalog& catalog, const SequenceDefinition& sequence) {
    const auto mark = find_mark(catalog, sequence.counter);
    return mark ? SequenceValue{mark->last, mark->is_called} : SequenceValue{sequence.first};
}

void commit_alone(Catalog& catalog, const std::function<void(Transaction&)>& work) {
    const Cancellation uncancelled;
    Transaction transaction(catalog, uncancelled);
    work(transaction);
    transaction.commit();
}

void put_mark(Transaction& transaction, ObjectId counter, SequenceValue value) {
    const auto before = find_mark(transaction.catalog(), counter);
    auto mark = std::make_shared<SequenceMark>();
    mark->id = before ? before->id : transaction.catalog().store().new_object_id();
    mark->parent = sequence_mark_namespace;
    mark->name = std::to_string(counter);
    mark->last = value.last;
    mark->is_called = value.is_called;
    transaction.put_object(std::move(mark));
}

void commit_mark(Catalog& catalog, ObjectId counter, SequenceValue value) {
    commit_alone(catalog, [&](Transaction& transaction) { put_mark(transaction, counter, value); });
}

std::set<ObjectId> committed_counters(Catalog& catalog) {
    std::set<ObjectId> counters;
    for (const ObjectPtr& object : catalog.store().root()->definitions.all()) {
        if (const auto* table = dynamic_cast<const Table*>(object.get()); table && table->definition.sequence) {
            counters.insert(table->definition.sequence->counter);
        }
    }
    return counters;
}

}  // namespace

Sequences::Sequences(Catalog& catalog) : catalog_(catalog) {
    const std::set<ObjectId> in_use = committed_counters(catalog_);
    commit_alone(catalog_, [&](Transaction& transaction) {
        for (const ObjectPtr& mark : catalog_.store().root()->definitions.children(sequence_mark_namespace)) {
            if (!in_use.contains(std::stoul(mark->name))) {
                transaction.drop_object(*mark);
            }
        }
    });
}

Sequences::~Sequences() {
    const auto put_true_values = [&](Transaction& transaction) {
        for (const auto& [id, counter] : counters_) {
            if (counter->covered > 0) {
                put_mark(transaction, id, counter->value);
            }
        }
    };
    attempt("save the values of sequences", [&] { commit_alone(catalog_, put_true_values); });
}

std::shared_ptr<Sequences::Counter> Sequences::find_counter(ObjectId id) {
    const std::lock_guard lock(mutex_);
    const auto found = counters_.find(id);
    return found == counters_.end() ? nullptr : found->second;
}

std::shared_ptr<Sequences::Counter> Sequences::counter_of(const TablePtr& sequence) {
    const SequenceDefinition& definition = sequence->definition.sequence.value();
    const std::lock_guard lock(mutex_);
    if (counters_.size() % counters_between_sweeps == 0 && !counters_.contains(definition.counter)) {
        attempt("forget dropped sequences", [&] { forget_unused_counters(); });
    }
    std::shared_ptr<Counter>& counter = counters_[definition.counter];
    if (!counter) {
        counter = std::make_shared<Counter>();
        counter->value = marked_value(catalog_, definition);
    }
    if (counter->user.expired()) {
        counter->user = sequence;
    }
    return counter;
}

/// Requires: `mutex_` is held.
void Sequences::forget_unused_counters() {
    std::set<ObjectId> unused;
    for (const auto& [id, counter] : counters_) {
        if (counter->user.expired()) {
            unused.insert(id);
        }
    }
    if (unused.empty()) {
        return;
    }
    // Only now, since a transaction lets go of its definitions after it has committed them.
    for (const ObjectId id : committed_counters(catalog_)) {
        unused.erase(id);
    }
    commit_alone(catalog_, [&](Transaction& transaction) {
        for (const ObjectId id : unused) {
            counters_.erase(id);
            if (const auto mark = find_mark(catalog_, id)) {
                transaction.drop_object(*mark);
            }
        }
    });
}

void Sequences::take(const TablePtr& sequence, std::span<std::int64_t> values) {
    const SequenceDefinition& definition = sequence->definition.sequence.value();
    const std::shared_ptr<Counter> counter = counter_of(sequence);
    const std::lock_guard lock(counter->mutex);
    for (std::size_t row = 0; row < values.size(); ++row) {
        const std::int64_t next = next_value(*sequence, counter->value);
        if (counter->covered > 0 && counter->marked_increment == definition.increment) {
            --counter->covered;
        } else if (!sequence->is_temporary) {
            const std::uint64_t wanted =
                values.size() - row - 1 + std::clamp(counter->given, least_covered, most_covered);
            const Int128 ahead = std::min<Int128>(wanted, values_after(definition, next));
            commit_mark(catalog_, definition.counter,
                        {static_cast<std::int64_t>(next + ahead * definition.increment), true});
            counter->covered = static_cast<std::uint64_t>(ahead);
            counter->marked_increment = definition.increment;
        }
        counter->value = {next, true};
        ++counter->given;
        values[row] = next;
    }
}

void Sequences::set(const TablePtr& sequence, SequenceValue value) {
    const SequenceDefinition& definition = sequence->definition.sequence.value();
    if (value.last < definition.minimum || value.last > definition.maximum) {
        throw Error(SqlState::numeric_value_out_of_range,
                    "setval: value {} is out of bounds for sequence \"{}\" ({}..{})", value.last, sequence->name,
                    definition.minimum, definition.maximum);
    }
    const std::shared_ptr<Counter> counter = counter_of(sequence);
    const std::lock_guard lock(counter->mutex);
    if (!sequence->is_temporary) {
        commit_mark(catalog_, definition.counter, value);
    }
    counter->value = value;
    counter->covered = 0;
}

SequenceValue Sequences::value(const Table& sequence) {
    const SequenceDefinition& definition = sequence.definition.sequence.value();
    const std::shared_ptr<Counter> counter = find_counter(definition.counter);
    if (!counter) {
        return marked_value(catalog_, definition);
    }
    const std::lock_guard lock(counter->mutex);
    return counter->value;
}

void SequenceHistory::note(ObjectId sequence, std::int64_t value, bool is_nextval) {
    const std::lock_guard lock(mutex_);
    values_[sequence] = value;
    latest_ = is_nextval ? sequence : latest_;
}

std::optional<std::int64_t> SequenceHistory::last(ObjectId sequence) const {
    const std::lock_guard lock(mutex_);
    const auto found = values_.find(sequence == no_object ? latest_ : sequence);
    return found == values_.end() ? std::nullopt : std::optional(found->second);
}

void SequenceHistory::clear() {
    const std::lock_guard lock(mutex_);
    values_.clear();
}

}  // namespace howdah
