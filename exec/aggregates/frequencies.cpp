// With a capacity, this is Space-Saving (Metwally, Agrawal and El Abbadi), with rare rows dropped in batches.
// A state is stored as its `most_dropped`, and then the key, count and error of each row.
#include "exec/aggregates/frequencies.h"

#include <algorithm>

#include "exec/aggregates/key_set.h"
#include "exec/aggregates/object_states.h"

namespace howdah {
namespace {

struct Tally {
    std::uint64_t count = 0;
    /// How much of the count stands for appearances that may have been dropped.
    std::uint64_t error = 0;
};

struct Tallies {
    KeySet keys;
    CountedVector<Tally> by_key;
    /// No row that is missing from `keys` has come more often.
    std::uint64_t most_dropped = 0;

    [[gnu::always_inline]] Tally& of(SetKey key) {
        const std::uint32_t number = keys.insert(key);
        return number < by_key.size() ? by_key[number] : by_key.emplace_back(Tally{most_dropped, most_dropped});
    }

    /// The count at this place from the greatest. It is mostly that of a row which has come once.
    std::uint64_t count_at(std::size_t place) const {
        const std::uint64_t least = std::ranges::min(by_key, {}, &Tally::count).count;
        CountedVector<std::uint64_t> greater(by_key.size());
        std::size_t size = 0;
        for (const Tally& tally : by_key) {
            greater[size] = tally.count;
            size += tally.count > least ? 1 : 0;
        }
        if (size <= place) {
            return least;
        }
        greater.resize(size);
        std::ranges::nth_element(greater, greater.begin() + std::ptrdiff_t(place), std::greater());
        return greater[place];
    }

    /// Of rows that tie for the last place, only as many stay as `least_kept` needs.
    [[gnu::noinline]] void keep_most_frequent(std::size_t capacity, std::size_t least_kept) {
        const std::uint64_t threshold = count_at(capacity);
        most_dropped = std::max(most_dropped, threshold);
        auto ties = std::ptrdiff_t(least_kept) -
                    std::ranges::count_if(by_key, [&](Tally tally) { return tally.count > threshold; });
        CountedVector<std::uint32_t> kept;
        kept.reserve(capacity);
        for (std::uint32_t number = 0; number < by_key.size(); ++number) {
            if (by_key[number].count > threshold || (by_key[number].count == threshold && ties-- > 0)) {
                by_key[kept.size()] = by_key[number];
                kept.push_back(number);
            }
        }
        by_key.resize(kept.size());
        keys.keep(kept);
    }
};

class Frequencies final : public ObjectStates<Tallies> {
public:
    explicit Frequencies(FrequencyOptions options)
        : options_(std::move(options)),
          codec_(options_.keys),
          too_many_(options_.capacity != 0 ? 2 * options_.capacity : SIZE_MAX) {}

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const KeyBatch keys = codec_.encode(arguments.first(codec_.columns()));
        const Vector weights = options_.is_weighted ? arguments.back().flatten() : Vector();
        const auto add_keys = [&, weight = weights.values<std::uint64_t>(), states = states_.data()](auto key_at) {
            groups.for_each_row([&](std::uint32_t group, std::size_t row) __attribute__((always_inline)) {
                states[group].of(key_at(row)).count += weight != nullptr ? weight[row] : 1;
                bound(states[group]);
            });
        };
        if (keys.bytes.size() == 0) {
            add_keys(
                [words = keys.fingerprints.values<std::uint64_t>()](std::size_t row) { return SetKey{words[row]}; });
        } else {
            add_keys([&](std::size_t row) { return keys[row]; });
        }
    }

    Vector results(Selection groups) const override {
        ListedRows listed{.bounds = {0}};
        CountedVector<SetKey> keys;
        VectorBuilder counts(TypeId::uint64);
        VectorBuilder errors(TypeId::uint64);
        for (const std::uint32_t group : groups) {
            const Tallies& state = states_[group];
            for (std::uint32_t number = 0; number < state.keys.size(); ++number) {
                keys.push_back(state.keys[number]);
                counts.append_number(state.by_key[number].count);
                errors.append_number(state.by_key[number].error);
            }
            listed.close_group(keys.size());
        }
        listed.columns = codec_.decode(keys);
        listed.columns.insert(listed.columns.end(), {counts.finish(), errors.finish()});
        return options_.finish(listed);
    }

private:
    void bound(Tallies& state) const {
        if (state.by_key.size() >= too_many_) [[unlikely]] {
            state.keep_most_frequent(options_.capacity, options_.least_kept);
        }
    }

    /// Every row is first credited with what `other` may have dropped, which those that it lists then give back.
    static void allow_for_dropped(Tallies& state, std::uint64_t dropped) {
        state.most_dropped += dropped;
        for (Tally& tally : std::span(state.by_key).first(dropped != 0 ? state.by_key.size() : 0)) {
            tally = {tally.count + dropped, tally.error + dropped};
        }
    }
    static void add_listed(Tallies& state, SetKey key, Tally listed, std::uint64_t dropped) {
        Tally& tally = state.of(key);
        tally = {tally.count + listed.count - dropped, tally.error + listed.error - dropped};
    }

    void merge_one(Tallies& state, const Tallies& other) const override {
        allow_for_dropped(state, other.most_dropped);
        for (std::uint32_t number = 0; number < other.keys.size(); ++number) {
            add_listed(state, other.keys[number], other.by_key[number], other.most_dropped);
        }
        bound(state);
    }

    void write(const Tallies& state, ByteWriter& out) const override {
        out.write_varint(state.most_dropped);
        for (std::uint32_t number = 0; number < state.keys.size(); ++number) {
            codec_.write(state.keys[number], out);
            out.write_varint(state.by_key[number].count);
            out.write_varint(state.by_key[number].error);
        }
    }

    void read_into(Tallies& state, ByteReader& in) const override {
        const std::uint64_t dropped = in.read_varint();
        allow_for_dropped(state, dropped);
        while (!in.at_end()) {
            const SetKey key = codec_.read(in);
            add_listed(state, key, Tally{in.read_varint(), in.read_varint()}, dropped);
        }
        bound(state);
    }

    FrequencyOptions options_;
    KeyCodec codec_;
    std::size_t too_many_;
};

}  // namespace

Aggregator counting_rows(const FrequencyOptions& options) {
    Aggregator aggregator = aggregator_of<Frequencies>(options.result, options);
    aggregator.keeps_values = true;
    return aggregator;
}

}  // namespace howdah
