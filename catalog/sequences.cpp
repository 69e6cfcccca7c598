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
    std::mutex mutex;
    SequenceValue value;
    /// How many more values the committed mark covers, for as long as the increment is `marked_increment`.
    std::uint64_t covered = 0;
    std::int64_t marked_increment = 0;
    std::uint64_t given = 0;
};

namespace {

constexpr std::uint64_t least_covered = 32;
constexpr std::uint64_t most_covered = 65'536;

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

}  // namespace

Sequences::Sequences(Catalog& catalog) : catalog_(catalog) {
    const RootPtr root = catalog_.store().root();
    std::set<std::string> in_use;
    for (const ObjectPtr& object : root->definitions.all()) {
        if (const auto* table = dynamic_cast<const Table*>(object.get()); table && table->definition.sequence) {
            in_use.insert(std::to_string(table->definition.sequence->counter));
        }
    }
    const Cancellation uncancelled;
    Transaction transaction(catalog_, uncancelled);
    for (const ObjectPtr& mark : root->definitions.children(sequence_mark_namespace)) {
        if (!in_use.contains(mark->name)) {
            transaction.drop_object(*mark);
        }
    }
    transaction.commit();
}

Sequences::~Sequences() {
    for (const auto& [id, counter] : counters_) {
        if (counter->covered > 0) {
            attempt("save a sequence's value", [&] { commit_mark(id, counter->value); });
        }
    }
}

Sequences::Counter& Sequences::counter_of(const Table& sequence) {
    const SequenceDefinition& definition = sequence.definition.sequence.value();
    const std::lock_guard lock(mutex_);
    std::unique_ptr<Counter>& counter = counters_[definition.counter];
    if (!counter) {
        const auto mark = find_mark(catalog_, definition.counter);
        counter = std::make_unique<Counter>();
        counter->value = mark ? SequenceValue{mark->last, mark->is_called} : SequenceValue{definition.first};
    }
    return *counter;
}

void Sequences::commit_mark(ObjectId counter, SequenceValue value) {
    const auto before = find_mark(catalog_, counter);
    auto mark = std::make_shared<SequenceMark>();
    mark->id = before ? before->id : catalog_.store().new_object_id();
    mark->parent = sequence_mark_namespace;
    mark->name = std::to_string(counter);
    mark->last = value.last;
    mark->is_called = value.is_called;
    const Cancellation uncancelled;
    Transaction transaction(catalog_, uncancelled);
    transaction.put_object(std::move(mark));
    transaction.commit();
}

void Sequences::take(const Table& sequence, std::span<std::int64_t> values) {
    const SequenceDefinition& definition = sequence.definition.sequence.value();
    Counter& counter = counter_of(sequence);
    const std::lock_guard lock(counter.mutex);
    for (std::size_t row = 0; row < values.size(); ++row) {
        const std::int64_t next = next_value(sequence, counter.value);
        if (counter.covered > 0 && counter.marked_increment == definition.increment) {
            --counter.covered;
        } else if (!sequence.is_temporary) {
            const std::uint64_t wanted =
                values.size() - row - 1 + std::clamp(counter.given, least_covered, most_covered);
            const Int128 ahead = std::min<Int128>(wanted, values_after(definition, next));
            commit_mark(definition.counter, {static_cast<std::int64_t>(next + ahead * definition.increment), true});
            counter.covered = static_cast<std::uint64_t>(ahead);
            counter.marked_increment = definition.increment;
        }
        counter.value = {next, true};
        ++counter.given;
        values[row] = next;
    }
}

void Sequences::set(const Table& sequence, SequenceValue value) {
    const SequenceDefinition& definition = sequence.definition.sequence.value();
    if (value.last < definition.minimum || value.last > definition.maximum) {
        throw Error(SqlState::numeric_value_out_of_range,
                    "setval: value {} is out of bounds for sequence \"{}\" ({}..{})", value.last, sequence.name,
                    definition.minimum, definition.maximum);
    }
    Counter& counter = counter_of(sequence);
    const std::lock_guard lock(counter.mutex);
    if (!sequence.is_temporary) {
        commit_mark(definition.counter, value);
    }
    counter.value = value;
    counter.covered = 0;
}

SequenceValue Sequences::value(const Table& sequence) {
    Counter& counter = counter_of(sequence);
    const std::lock_guard lock(counter.mutex);
    return counter.value;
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
