// The uniq family: an exact set of hashes while it is small, and then a HyperLogLog. Neither depends on the order of
// the rows. A state is stored as 0 and the hashes in order, or as 1 and the registers.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "exec/aggregates/combinators.h"
#include "exec/aggregates/key_set.h"
#include "exec/aggregates/object_states.h"
#include "exec/aggregates/registry.h"

namespace howdah {
namespace {

struct SketchSize {
    std::uint32_t max_exact = 0;
    /// There are 2^precision registers.
    unsigned precision = 0;
};

/// Hashes are only appended, and repeats are dropped now and then. So the one hash table in use stays in the cache,
/// where a table for each group would not.
struct Sketch {
    CountedVector<std::uint64_t> hashes;
    CountedVector<std::uint8_t> registers;
    std::uint32_t next_tidying = 8;  // The number of hashes at which that is due.
};

/// Keeps the first of equal hashes, none of which is 0. Since they are hashes already, the slots hold them as they
/// are, which saves `keep_first` of row_lists.cpp its hashing and its second look into the rows.
void drop_repeats(CountedVector<std::uint64_t>& hashes) {
    CountedVector<std::uint64_t> slots(std::bit_ceil(hashes.size() * (hashes.size() < 8192 ? 4 : 2)), 0);
    const std::size_t mask = slots.size() - 1;
    std::size_t kept = 0;
    for (const std::uint64_t hash : hashes) {
        std::size_t slot = hash & mask;
        while (std::min(slots[slot], slots[slot] ^ hash) != 0) {  // One branch for "neither empty nor this hash".
            slot = (slot + 1) & mask;
        }
        hashes[kept] = hash;
        kept += std::exchange(slots[slot], hash) == 0 ? 1 : 0;
    }
    hashes.resize(kept);
}

/// SplitMix64's finaliser, which is one to one, but never 0.
std::uint64_t spread(std::uint64_t bits) {
    bits += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return std::max<std::uint64_t>(bits ^ (bits >> 31), 1);
}

/// Ertl's estimator, which needs no table of corrections. With 64-bit hashes, no register is ever full.
double estimate(std::span<const std::uint8_t> registers) {
    std::array<double, 256> with_rank{};
    for (const std::uint8_t rank : registers) {
        ++with_rank[rank];
    }
    const auto size = static_cast<double>(registers.size());
    double power = with_rank[0] / size;
    double sum = with_rank[0];
    for (int step = 0; step < 64; ++step) {
        power *= power;
        sum += size * std::ldexp(power, step) + std::ldexp(with_rank[step + 1], -step - 1);
    }
    return size * size / (2 * std::numbers::ln2) / sum;
}

class Sketches final : public ObjectStates<Sketch> {
public:
    Sketches(const std::vector<Type>& types, SketchSize size) : codec_(types), size_(size) {}

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const Vector fingerprints = codec_.encode(arguments).fingerprints;
        hashes_.resize(fingerprints.size());
        std::transform(fingerprints.values<std::uint64_t>(), fingerprints.values<std::uint64_t>() + hashes_.size(),
                       hashes_.begin(), spread);
        constexpr std::size_t prefetch_distance = 8;
        if (!groups.has_runs()) {
            for (std::size_t row = 0; row < hashes_.size(); ++row) {
                if (row + 2 * prefetch_distance < hashes_.size()) {
                    __builtin_prefetch(&states_[groups.ids[row + 2 * prefetch_distance]]);
                    prefetch(states_[groups.ids[row + prefetch_distance]], hashes_[row + prefetch_distance]);
                }
                insert(states_[groups.ids[row]], hashes_[row]);
            }
            return;
        }
        groups.for_each_run([&](std::uint32_t group, std::size_t begin, std::size_t end) {
            insert_all(states_[group], std::span(hashes_).subspan(begin, end - begin));
        });
    }

    Vector results(Selection groups) const override {
        Vector counts = Vector::allocate(count_type(), groups.size());
        std::ranges::transform(
            groups, counts.mutable_values<std::uint64_t>(), [&](std::uint32_t group) -> std::uint64_t {
                const Sketch sketch = tidied(states_[group]);
                if (sketch.registers.empty()) {
                    return sketch.hashes.size();
                }
                return static_cast<std::uint64_t>(
                    std::clamp(std::round(estimate(sketch.registers)), size_.max_exact + 1.0, 0x1p62));
            });
        return counts;
    }

    static Type count_type() { return Type(TypeId::uint64).marked(TypeMark::count); }

private:
    std::size_t register_of(std::uint64_t hash) const { return hash >> (64 - size_.precision); }

    void prefetch(const Sketch& sketch, std::uint64_t hash) const {
        if (!sketch.registers.empty()) {
            __builtin_prefetch(&sketch.registers[register_of(hash)]);
        } else {
            __builtin_prefetch(sketch.hashes.data() + sketch.hashes.size());
        }
    }

    void insert(Sketch& sketch, std::uint64_t hash) const {
        if (!sketch.registers.empty()) {
            raise(sketch.registers[register_of(hash)], hash);
            return;
        }
        sketch.hashes.push_back(hash);
        if (sketch.hashes.size() >= sketch.next_tidying) [[unlikely]] {
            tidy(sketch);
        }
    }

    void insert_all(Sketch& sketch, std::span<const std::uint64_t> hashes) const {
        if (!sketch.registers.empty()) {
            for (std::uint8_t* registers = sketch.registers.data(); const std::uint64_t hash : hashes) {
                raise(registers[register_of(hash)], hash);
            }
            return;
        }
        const std::size_t held = sketch.hashes.size();
        if (held + hashes.size() > sketch.hashes.capacity()) {
            CountedVector<std::uint64_t> larger;
            larger.reserve(2 * held + hashes.size());
            larger.resize(held);
            std::ranges::copy(sketch.hashes, larger.begin());
            sketch.hashes = std::move(larger);
        }
        sketch.hashes.resize(held + hashes.size());
        std::ranges::copy(hashes, sketch.hashes.data() + held);
        if (sketch.hashes.size() >= sketch.next_tidying) {
            tidy(sketch);
        }
    }

    static void raise(std::uint8_t& rank, std::uint64_t hash) {
        rank = std::max<std::uint8_t>(rank, std::countr_zero(hash) + 1);
    }

    [[gnu::noinline]] void tidy(Sketch& sketch) const {
        drop_repeats(sketch.hashes);
        const std::size_t distinct = sketch.hashes.size();
        sketch.next_tidying = std::min<std::size_t>(8 * distinct, distinct + size_.max_exact) + 32;
        if (distinct > size_.max_exact) {
            use_registers(sketch);
        }
    }

    Sketch tidied(Sketch sketch) const {
        tidy(sketch);
        return sketch;
    }

    void use_registers(Sketch& sketch) const {
        if (sketch.registers.empty()) {
            sketch.registers.assign(std::size_t{1} << size_.precision, 0);
            insert_all(sketch, std::exchange(sketch.hashes, CountedVector<std::uint64_t>()));
        }
    }

    void merge_registers(Sketch& sketch, const std::uint8_t* registers) const {
        use_registers(sketch);
        std::transform(sketch.registers.begin(), sketch.registers.end(), registers, sketch.registers.begin(),
                       [](std::uint8_t left, std::uint8_t right) { return std::max(left, right); });
    }

    void merge_one(Sketch& sketch, const Sketch& other) const override {
        if (!other.registers.empty()) {
            merge_registers(sketch, other.registers.data());
        } else {
            insert_all(sketch, other.hashes);
        }
    }

    void write(const Sketch& state, ByteWriter& out) const override {
        Sketch sketch = tidied(state);
        out.write_fixed<std::uint8_t>(sketch.registers.empty() ? 0 : 1);
        std::ranges::sort(sketch.hashes);
        write_records(sketch.hashes, out);
        write_records(sketch.registers, out);
    }

    void read_into(Sketch& sketch, ByteReader& in) const override {
        if (in.read_fixed<std::uint8_t>() != 0) {
            merge_registers(
                sketch, reinterpret_cast<const std::uint8_t*>(in.read_raw(std::size_t{1} << size_.precision).data()));
        }
        while (!in.at_end()) {
            insert(sketch, std::max<std::uint64_t>(in.read_fixed<std::uint64_t>(), 1));
        }
    }

    KeyCodec codec_;
    SketchSize size_;
    CountedVector<std::uint64_t> hashes_;
};

Aggregator sketching(const UnboundCall& call, SketchSize size) {
    Aggregator aggregator = aggregator_of<Sketches>(Sketches::count_type(), call.arguments, size);
    aggregator.keeps_values = true;
    return aggregator;
}

/// Exact for as long as the hashes take no more room than the registers.
Aggregator bind_with_precision(const UnboundCall& call, unsigned precision) {
    return sketching(call, {.max_exact = 1U << (precision - 3), .precision = precision});
}

Aggregator bind_combined(UnboundCall& call) {
    return bind_with_precision(call, call.constants.empty() ? 17 : call.integer_constant(0, 12, 20));
}

Aggregator bind_up_to(UnboundCall& call) {
    const auto limit = static_cast<std::uint32_t>(call.constants.empty() ? 5 : call.integer_constant(0, 0, 100));
    const Aggregator counting = sketching(call, {.max_exact = limit, .precision = 4});
    return changing_values(counting, counting.result, [limit](const Value& count) {
        return Value::integer(std::min<Int128>(count.as_integer(), limit + 1));
    });
}

}  // namespace

void register_distinct_counts(AggregateRegistry& registry) {
    const auto add = [&](AggregateEntry entry) {
        entry.max_arguments = any_number;
        entry.is_count = true;
        registry.push_back(std::move(entry));
    };
    add({.description = {"uniq", "Counts the distinct values: exactly up to 65,536, and then within about 0.4%.",
                         "uniq(number % 3)", "3"},
         .aliases = {"uniqTheta", "approx_count_distinct"},
         .bind = [](UnboundCall& call) { return sketching(call, {.max_exact = 1 << 16, .precision = 16}); }});
    add({.description = {"uniqCombined",
                         "Counts the distinct values in a state of at most 2^p bytes, where the parameter p is 17 by "
                         "default. It is exact up to 2^(p - 3).",
                         "uniqCombined(12)(number % 3)", "3"},
         .bind = bind_combined,
         .max_constants = 1});
    add({.description = {"uniqCombined64", "The same as uniqCombined, whose hashes have 64 bits too.",
                         "uniqCombined64(number % 3)", "3"},
         .bind = bind_combined,
         .max_constants = 1});
    add({.description = {"uniqHLL12",
                         "Counts the distinct values in 4 KiB: exactly up to 512, and then within about 1.6%.",
                         "uniqHLL12(number % 3)", "3"},
         .bind = [](UnboundCall& call) { return bind_with_precision(call, 12); }});
    add({.description = {"uniqUpTo",
                         "Counts the distinct values, but gives n + 1 for more than the parameter n, by default 5.",
                         "uniqUpTo(2)(number)", "3"},
         .bind = bind_up_to,
         .max_constants = 1});
}

}  // namespace howdah
