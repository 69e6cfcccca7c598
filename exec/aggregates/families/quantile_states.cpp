#include "exec/aggregates/families/quantile_states.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <concepts>
#include <numeric>

#include "core/hash.h"
#include "core/physical.h"
#include "exec/aggregates/frequencies.h"
#include "exec/aggregates/object_states.h"

namespace howdah {
namespace {

using Keys = CountedVector<std::uint64_t>;
constexpr std::uint64_t sign_bit = 1ULL << 63;

/// A quantile lies `share` of the way from the value at one rank to the value at the next.
struct Place {
    std::uint64_t below = 0;
    std::uint64_t above = 0;
    double share = NAN;  // NaN if there are no values.
};

Place place_of(const QuantileRule& rule, double level, std::uint64_t count) {
    if (count == 0) {
        return {};
    }
    const double position = std::clamp(rule.position(level, static_cast<double>(count)), 0.0, 0x1p63);
    const std::uint64_t below = std::min(static_cast<std::uint64_t>(position), count - 1);
    const double share = below + 1 < count ? position - std::floor(position) : 0;
    return {below, share == 0 ? below : below + 1, share};
}

template <typename T>
T between(T below, T above, double share) {
    if (std::isnan(share)) {
        return std::numeric_limits<T>::quiet_NaN();  // Zero for integers.
    }
    if (share == 0) {
        return below;
    }
    if constexpr (std::floating_point<T>) {
        return static_cast<T>(below * (1 - share) + above * share);
    } else {
        if (std::max(std::abs(static_cast<double>(below)), std::abs(static_cast<double>(above))) < 0x1p53) {
            return std::clamp(static_cast<T>(between<double>(below, above, share)), below, above);
        }
        // Only the gap passes through a float, so large values keep their last digits.
        const UInt128 gap = static_cast<UInt128>(above) - static_cast<UInt128>(below);
        const auto step = static_cast<UInt128>(static_cast<double>(gap) * share);
        return static_cast<T>(static_cast<UInt128>(below) + std::min(step, gap));
    }
}

/// The ranks in `places` are rows of `values`.
Vector quantiles_at(const Vector& values, std::span<const Place> places, std::size_t levels) {
    Vector quantiles = Vector::allocate(values.type(), places.size());
    visit_number(values.type().physical(), [&]<typename T>() {
        std::ranges::transform(places, quantiles.mutable_values<T>(), [&](const Place& place) {
            return std::isnan(place.share)
                       ? between(T(), T(), NAN)
                       : between(values.values<T>()[place.below], values.values<T>()[place.above], place.share);
        });
    });
    return arrays_of_size(quantiles, places.size() / levels, levels);
}

// Values of every type are kept as UInt64 keys that have the same order. NaN becomes the key of no value.

constexpr std::uint64_t nan_key = 0;

template <typename T>
std::uint64_t key_of(T value) {
    if constexpr (std::floating_point<T>) {
        const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(value));
        return std::isnan(value) ? nan_key : ((bits & sign_bit) != 0 ? ~bits : bits | sign_bit);
    } else {
        return static_cast<std::uint64_t>(value) ^ (std::is_signed_v<T> ? sign_bit : 0);
    }
}

template <typename T>
T value_of(std::uint64_t key) {
    if constexpr (std::floating_point<T>) {
        return static_cast<T>(std::bit_cast<double>((key & sign_bit) != 0 ? key ^ sign_bit : ~key));
    } else {
        return static_cast<T>(key ^ (std::is_signed_v<T> ? sign_bit : 0));
    }
}

/// A rank that is asked for, and where its key is to go.
struct Wanted {
    std::uint64_t rank;
    std::uint64_t* key;
};

void select_among_few(std::span<const std::uint64_t> keys, std::span<const Wanted> wanted, Keys& copy) {
    copy.assign(keys.begin(), keys.end());
    auto unsettled = copy.begin();
    for (const auto [rank, key] : wanted) {
        const auto nth = copy.begin() + static_cast<std::ptrdiff_t>(rank);
        if (nth >= unsettled) {
            nth == unsettled ? std::iter_swap(nth, std::min_element(nth, copy.end()))
                             : std::nth_element(unsettled, nth, copy.end());
            unsettled = nth + 1;
        }
        *key = *nth;
    }
}

/// Counts the keys in buckets of equal width, and looks further only into the buckets that hold a wanted rank.
/// Requires: ascending ranks.
void select(std::span<const std::uint64_t> keys, std::span<Wanted> wanted, Keys& scratch) {
    if (keys.size() <= 128) {
        return select_among_few(keys, wanted, scratch);
    }
    const auto [least, most] =
        std::accumulate(keys.begin(), keys.end(), std::pair(keys[0], keys[0]), [](auto range, std::uint64_t key) {
            return std::pair(std::min(range.first, key), std::max(range.second, key));
        });
    if (least == most) {
        std::ranges::for_each(wanted, [&](const Wanted& one) { *one.key = keys[0]; });
        return;
    }
    const int bucket_bits = std::min(static_cast<int>(std::bit_width(keys.size())) - 2, 14);
    const int shift = std::max(static_cast<int>(std::bit_width(most - least)) - bucket_bits, 0);
    Keys starts(((most - least) >> shift) + 2, 0);
    for (const std::uint64_t key : keys) {
        ++starts[((key - least) >> shift) + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());

    const auto bucket_of = [&](const Wanted& one) {
        return std::ranges::upper_bound(starts, one.rank) - starts.begin() - 1;
    };
    std::vector<Keys> members(1);  // The first stands for every bucket that is not wanted.
    CountedVector<std::uint32_t> list_of(starts.size(), 0);
    for (const Wanted& one : wanted) {
        if (const auto bucket = bucket_of(one); list_of[bucket] == 0) {
            list_of[bucket] = members.size();
            members.emplace_back().reserve(starts[bucket + 1] - starts[bucket]);
        }
    }
    for (const std::uint64_t key : keys) {
        if (const std::uint32_t list = list_of[(key - least) >> shift]; list != 0) {
            members[list].push_back(key);
        }
    }
    for (auto first = wanted.begin(), last = first; first != wanted.end(); first = last) {
        const auto bucket = bucket_of(*first);
        for (; last != wanted.end() && last->rank < starts[bucket + 1]; ++last) {
            last->rank -= starts[bucket];
        }
        select(members[list_of[bucket]], {first, last}, scratch);
    }
}

/// A value's luck is the number of trailing zeros of a random number. Those with less than `least_luck` are dropped.
/// It is stored as `least_luck`, the number of keys, their lucks if there is sampling, and the keys.
struct Sample {
    Keys keys;
    CountedVector<std::uint8_t> lucks;
    std::uint8_t least_luck = 0;

    void add(std::uint64_t key, std::uint8_t luck) {
        if (luck >= least_luck) {
            keys.push_back(key);
            lucks.push_back(luck);
            // A sample stays whole if no value is luckier than the others, so this must be rare.
            if (keys.size() > max_sampled_values && std::has_single_bit(keys.size() - 1)) [[unlikely]] {
                thin_out();
            }
        }
    }

    [[gnu::noinline]] void thin_out() {
        const std::uint8_t most_luck = std::ranges::max(lucks);
        while (keys.size() > max_sampled_values && least_luck < most_luck) {
            require_luck(least_luck + 1);
        }
    }

    void require_luck(std::uint8_t least) {
        if (least <= least_luck) {
            return;
        }
        least_luck = least;
        std::size_t kept = 0;
        for (std::size_t index = 0; index < keys.size(); ++index) {
            keys[kept] = keys[index];
            lucks[kept] = lucks[index];
            kept += lucks[index] >= least ? 1 : 0;
        }
        keys.resize(kept);
        lucks.resize(kept);
    }
};

class Samples final : public ObjectStates<Sample> {
public:
    Samples(QuantileRule rule, Sampling sampling) : rule_(std::move(rule)), sampling_(sampling) {
        static std::atomic<std::uint64_t> made = 0;
        draws_ = hash_integer(++made);
    }

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const Vector values = arguments[0].flatten();
        keys_.resize(values.size());
        visit_number(rule_.value.physical(), [&]<typename T>() {
            std::transform(values.values<T>(), values.values<T>() + values.size(), keys_.begin(), key_of<T>);
        });
        const Vector determinators = sampling_ == Sampling::determined ? arguments[1].flatten() : Vector();
        const std::uint64_t* determinator = determinators.values<std::uint64_t>();
        const std::uint64_t first_draw = std::exchange(draws_, draws_ + values.size());
        groups.for_each_row(
            [&, has_nans = rule_.value.is_float(), sampling = sampling_](std::uint32_t group, std::size_t row) {
                if (has_nans && keys_[row] == nan_key) {
                    return;
                }
                if (sampling == Sampling::none) {
                    states_[group].keys.push_back(keys_[row]);
                    return;
                }
                const std::uint64_t draw =
                    determinator != nullptr ? combine_hashes(determinator[row], keys_[row]) : first_draw + row;
                states_[group].add(keys_[row], std::countr_zero(hash_integer(hash_integer(draw))));
            });
    }

    Vector results(Selection groups) const override {
        CountedVector<Place> places;
        Keys found(2 * groups.size() * rule_.levels.size(), 0);
        std::vector<Wanted> wanted;
        Keys scratch;
        for (const std::uint32_t group : groups) {
            const Keys& keys = states_[group].keys;
            wanted.clear();
            for (const double level : rule_.levels) {
                const Place place = place_of(rule_, level, keys.size());
                const std::size_t row = 2 * places.size();
                wanted.insert(wanted.end(), {{place.below, &found[row]}, {place.above, &found[row + 1]}});
                places.push_back({row, row + 1, place.share});
            }
            if (!keys.empty()) {
                std::ranges::sort(wanted, {}, &Wanted::rank);
                select(keys, wanted, scratch);
            }
        }
        Vector values = Vector::allocate(rule_.value, found.size());
        visit_number(rule_.value.physical(),
                     [&]<typename T>() { std::ranges::transform(found, values.mutable_values<T>(), value_of<T>); });
        return quantiles_at(values, places, rule_.levels.size());
    }

private:
    void merge_one(Sample& sample, const Sample& other) const override {
        if (sampling_ == Sampling::none) {
            sample.keys.insert(sample.keys.end(), other.keys.begin(), other.keys.end());
            return;
        }
        sample.require_luck(other.least_luck);
        for (std::size_t index = 0; index < other.keys.size(); ++index) {
            sample.add(other.keys[index], other.lucks[index]);
        }
    }

    void write(const Sample& sample, ByteWriter& out) const override {
        out.write_fixed(sample.least_luck);
        out.write_varint(sample.keys.size());
        write_records(sample.lucks, out);
        write_records(sample.keys, out);
    }

    void read_into(Sample& sample, ByteReader& in) const override {
        Sample other{.least_luck = in.read_fixed<std::uint8_t>()};
        const std::uint64_t count = in.read_varint();
        const std::string_view lucks = in.read_raw(sampling_ == Sampling::none ? 0 : count);
        other.lucks.assign(lucks.begin(), lucks.end());
        read_records(in, other.keys);
        if (other.keys.size() != count) {
            throw Error(SqlState::data_corrupted, "a sample has the wrong length");
        }
        merge_one(sample, other);
    }

    QuantileRule rule_;
    Sampling sampling_;
    std::uint64_t draws_;
    Keys keys_;
};

/// `ends` has, for each distinct value in order, the rank after its last. The result's ranks are positions in it.
Place place_among_counts(const QuantileRule& rule, double level, std::span<const std::uint64_t> ends) {
    const std::uint64_t total = ends.empty() ? 0 : ends.back();
    if (rule.position != nullptr || total == 0) {
        const Place place = place_of(rule, level, total);
        const auto value_at = [&](std::uint64_t rank) -> std::uint64_t {
            return std::ranges::upper_bound(ends, rank) - ends.begin();
        };
        return {value_at(place.below), value_at(place.above), place.share};
    }
    const auto middle = [&](std::size_t index) {
        return std::midpoint(static_cast<double>(index == 0 ? 0 : ends[index - 1]), static_cast<double>(ends[index]));
    };
    const double wanted = level * static_cast<double>(total);
    std::size_t above = 0;
    while (above + 1 < ends.size() && middle(above) < wanted) {
        ++above;
    }
    if (above == 0 || middle(above) <= wanted) {
        return {above, above, 0};
    }
    return {above - 1, above, (wanted - middle(above - 1)) / (middle(above) - middle(above - 1))};
}

Vector quantiles_among_counts(const QuantileRule& rule, const ListedRows& sorted) {
    CountedVector<Place> places;
    Keys ends;
    for (std::size_t group = 0; group < sorted.groups(); ++group) {
        const std::size_t first = sorted.bounds[group];
        std::span counts = sorted.values<std::uint64_t>(1, group);
        while (rule.value.is_float() && !counts.empty() &&
               std::isnan(sorted.columns[0].value_at(first + counts.size() - 1).as_real())) {
            counts = counts.first(counts.size() - 1);
        }
        ends.resize(counts.size());
        std::partial_sum(counts.begin(), counts.end(), ends.begin(),
                         [](std::uint64_t sum, std::uint64_t count) { return std::max(sum, sum + count); });
        for (const double level : rule.levels) {
            const Place place = place_among_counts(rule, level, ends);
            places.push_back({first + place.below, first + place.above, place.share});
        }
    }
    return quantiles_at(sorted.columns[0], places, rule.levels.size());
}

}  // namespace

Aggregator quantiles_of_values(const QuantileRule& rule, Sampling sampling) {
    Aggregator aggregator = aggregator_of<Samples>(Type::array(rule.value), rule, sampling);
    aggregator.keeps_values = true;
    return aggregator;
}

Aggregator quantiles_of_counts(const QuantileRule& rule, bool is_weighted) {
    return counting_rows(
        {.keys = {rule.value},
         .result = Type::array(rule.value),
         .finish = [rule](const ListedRows& rows) { return quantiles_among_counts(rule, rows.in_order()); },
         .is_weighted = is_weighted});
}

}  // namespace howdah
