// Dunning's merging t-digest. A state is stored as its centroids.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "exec/aggregates/families/quantile_states.h"
#include "exec/aggregates/object_states.h"
#include "exec/aggregates/row_lists.h"

namespace howdah {
namespace {

/// A centroid at the median may hold this share of the weight. Those towards the ends hold less.
constexpr double max_share = 0.01;
constexpr std::size_t max_centroids = 4096;

struct Centroid {
    double mean = 0;
    double weight = 0;
};
using Digest = CountedVector<Centroid>;

/// By the leading 32 of the bits in which the means differ. Results come from an exact sort.
void sort_roughly(Digest& digest) {
    const auto bits_of = [](const Centroid& centroid) -> std::uint64_t {
        const auto bits = std::bit_cast<std::uint64_t>(centroid.mean);
        return bits ^ (bits >> 63 != 0 ? ~0ULL : 1ULL << 63);
    };
    std::uint64_t least = ~0ULL;
    std::uint64_t most = 0;
    for (const Centroid& centroid : digest) {
        least = std::min(least, bits_of(centroid));
        most = std::max(most, bits_of(centroid));
    }
    const int shift = std::max(static_cast<int>(std::bit_width(most - least)) - 32, 0);
    constexpr int digit_bits = 11;
    constexpr std::size_t digit_mask = (1 << digit_bits) - 1;
    std::array<std::array<std::uint32_t, digit_mask + 1>, 3> starts{};
    CountedVector<std::uint64_t> order(digest.size());  // The key, and above it the position.
    for (std::uint64_t index = 0; index < digest.size(); ++index) {
        const std::uint64_t key = (bits_of(digest[index]) - least) >> shift;
        order[index] = index << (3 * digit_bits) | key;
        for (std::size_t digit = 0; digit < starts.size(); ++digit) {
            ++starts[digit][key >> (digit * digit_bits) & digit_mask];
        }
    }
    CountedVector<std::uint64_t> next(order.size());
    for (std::size_t digit = 0; digit < starts.size(); ++digit) {
        std::exclusive_scan(starts[digit].begin(), starts[digit].end(), starts[digit].begin(), 0U);
        for (const std::uint64_t entry : order) {
            next[starts[digit][entry >> (digit * digit_bits) & digit_mask]++] = entry;
        }
        order.swap(next);
    }
    Digest sorted(digest.size());
    std::ranges::transform(order, sorted.begin(),
                           [&](std::uint64_t entry) { return digest[entry >> (3 * digit_bits)]; });
    digest.swap(sorted);
}

double weight_of(const Digest& digest) {
    return std::accumulate(digest.begin(), digest.end(), 0.0,
                           [](double sum, const Centroid& one) { return sum + one.weight; });
}

/// Joins neighbours for as long as they stay light enough for their place. Requires: sorted.
void join_neighbours(Digest& digest) {
    const double total = weight_of(digest);
    const double scale = 4 * max_share / total;
    const auto room_at = [&](double rank) { return scale * rank * (total - rank); };
    std::size_t kept = 0;
    double before = 0;
    for (std::size_t next = 0; next < digest.size();) {
        Centroid joined = digest[next++];
        double excess = 0;  // The weighted distances from the first mean.
        for (; next < digest.size(); ++next) {
            const double weight = joined.weight + digest[next].weight;
            const bool is_same = digest[next].mean == joined.mean;
            const double distance = is_same ? 0 : digest[next].mean - joined.mean;
            if (weight >
                    std::min(room_at(before + joined.weight / 2), room_at(before + weight - digest[next].weight / 2)) ||
                !std::isfinite(distance)) {
                break;
            }
            excess += distance * digest[next].weight;
            joined.weight = weight;
        }
        joined.mean += excess / joined.weight;
        before += joined.weight;
        digest[kept++] = joined;
    }
    digest.resize(kept);
}

Digest compressed(Digest digest) {
    std::ranges::sort(digest, {}, &Centroid::mean);
    join_neighbours(digest);
    return digest;
}

/// A centroid of weight 1 is one value, and all of its share of the ranks gives that value.
double quantile_of(const Digest& digest, double level) {
    if (digest.empty()) {
        return NAN;
    }
    const double wanted = level * weight_of(digest);
    const auto half_width = [](const Centroid& centroid) { return centroid.weight == 1 ? 0.5 : 0; };
    Centroid previous = digest[0];
    double previous_middle = 0;
    double before = 0;
    for (const Centroid& centroid : digest) {
        const double middle = before + centroid.weight / 2;
        if (middle >= wanted) {
            const double left = previous_middle + half_width(previous);
            const double right = middle - half_width(centroid);
            if (wanted <= left || wanted >= right || previous.mean == centroid.mean) {
                return wanted <= left ? previous.mean : centroid.mean;
            }
            return std::lerp(previous.mean, centroid.mean, (wanted - left) / (right - left));
        }
        before += centroid.weight;
        previous = centroid;
        previous_middle = middle;
    }
    return digest.back().mean;
}

class Digests final : public ObjectStates<Digest> {
public:
    Digests(std::vector<double> levels, bool is_weighted) : levels_(std::move(levels)), is_weighted_(is_weighted) {}

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const Vector values = arguments[0].flatten();
        const Vector weights = is_weighted_ ? arguments[1].flatten() : Vector();
        groups.for_each_row([&, weight = weights.values<std::uint64_t>()](std::uint32_t group, std::size_t row) {
            insert(states_[group],
                   {values.values<double>()[row], weight != nullptr ? static_cast<double>(weight[row]) : 1});
        });
    }

    Vector results(Selection groups) const override {
        VectorBuilder quantiles(TypeId::float64);
        for (const std::uint32_t group : groups) {
            const Digest digest = compressed(states_[group]);
            for (const double level : levels_) {
                quantiles.append_number(quantile_of(digest, level));
            }
        }
        return arrays_of_size(quantiles.finish(), groups.size(), levels_.size());
    }

private:
    static void insert(Digest& digest, Centroid centroid) {
        if (std::isnan(centroid.mean) || !(centroid.weight > 0)) {
            return;
        }
        digest.push_back(centroid);
        if (digest.size() % max_centroids == 0) [[unlikely]] {
            sort_roughly(digest);
            join_neighbours(digest);
        }
    }

    void merge_one(Digest& digest, const Digest& other) const override {
        for (const Centroid& centroid : other) {
            insert(digest, centroid);
        }
    }

    void write(const Digest& digest, ByteWriter& out) const override { write_records(compressed(digest), out); }

    void read_into(Digest& digest, ByteReader& in) const override {
        while (!in.at_end()) {
            insert(digest, in.read_fixed<Centroid>());
        }
    }

    std::vector<double> levels_;
    bool is_weighted_;
};

}  // namespace

Aggregator quantiles_of_digest(const std::vector<double>& levels, bool is_weighted) {
    Aggregator aggregator = aggregator_of<Digests>(Type::array(TypeId::float64), levels, is_weighted);
    aggregator.keeps_values = true;
    return aggregator;
}

}  // namespace howdah
