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

struct Sketch {
    CountedVector<std::uint64_t> slots;  // Open addressing. 0 is empty.
    CountedVector<std::uint8_t> registers;
    std::uint32_t filled_slots = 0;
};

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
            insert_run(states_[group], std::span(hashes_).subspan(begin, end - begin));
        });
    }

    Vector results(Selection groups) const override {
        Vector counts = Vector::allocate(count_type(), groups.size());
        std::ranges::transform(
            groups, counts.mutable_values<std::uint64_t>(), [&](std::uint32_t group) -> std::uint64_t {
                const Sketch& sketch = states_[group];
                if (sketch.registers.empty()) {
                    return sketch.filled_slots;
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
        } else if (!sketch.slots.empty()) {
            __builtin_prefetch(&sketch.slots[hash & (sketch.slots.size() - 1)]);
        }
    }

    void insert(Sketch& sketch, std::uint64_t hash) const {
        if (!sketch.registers.empty()) {
            raise(sketch.registers[register_of(hash)], hash);
            return;
        }
        if (2 * sketch.filled_slots >= sketch.slots.size()) [[unlikely]] {
            grow(sketch);
        }
        std::uint64_t& slot = slot_of(sketch.slots, hash);
        sketch.filled_slots += slot == 0 ? 1 : 0;
        slot = hash;
        if (sketch.filled_slots > size_.max_exact) [[unlikely]] {
            use_registers(sketch);
        }
    }

    /// Takes as many hashes at a time as are sure to fit, so that the inner loops check nothing.
    void insert_run(Sketch& sketch, std::span<const std::uint64_t> hashes) const {
        constexpr std::size_t prefetch_distance = 16;
        while (!hashes.empty() && sketch.registers.empty()) {
            if (2 * sketch.filled_slots >= sketch.slots.size()) {
                grow(sketch);
            }
            const std::span slots(sketch.slots);
            const std::size_t count = std::min(hashes.size(), slots.size() * 5 / 8 - sketch.filled_slots);
            std::uint32_t filled = sketch.filled_slots;
            for (std::size_t i = 0; i < count; ++i) {
                __builtin_prefetch(&slots[hashes[std::min(i + prefetch_distance, count - 1)] & (slots.size() - 1)]);
                filled += std::exchange(slot_of(slots, hashes[i]), hashes[i]) == 0 ? 1 : 0;
            }
            sketch.filled_slots = filled;
            if (filled > size_.max_exact) {
                use_registers(sketch);
            }
            hashes = hashes.subspan(count);
        }
        for (std::uint8_t* registers = sketch.registers.data(); const std::uint64_t hash : hashes) {
            raise(registers[register_of(hash)], hash);
        }
    }

    static void raise(std::uint8_t& rank, std::uint64_t hash) {
        rank = std::max<std::uint8_t>(rank, std::countr_zero(hash) + 1);
    }

    static std::uint64_t& slot_of(std::span<std::uint64_t> slots, std::uint64_t hash) {
        std::size_t slot = hash & (slots.size() - 1);
        while (slots[slot] != hash && slots[slot] != 0) {
            slot = (slot + 1) & (slots.size() - 1);
        }
        return slots[slot];
    }

    [[gnu::noinline]] static void grow(Sketch& sketch) {
        // Tables of middling size grow faster, since moving their hashes costs more than their room.
        const std::size_t size = sketch.slots.size();
        CountedVector<std::uint64_t> old = std::move(sketch.slots);
        sketch.slots.resize(std::max<std::size_t>((size >= 128 && size <= 8192 ? 4 : 2) * size, 8));
        std::ranges::fill(sketch.slots, 0);
        std::size_t count = 0;
        for (const std::uint64_t hash : old) {
            old[count] = hash;
            count += hash != 0 ? 1 : 0;
        }
        for (const std::uint64_t hash : std::span(old).first(count)) {
            slot_of(sketch.slots, hash) = hash;
        }
    }

    [[gnu::noinline]] void use_registers(Sketch& sketch) const {
        if (sketch.registers.empty()) {
            sketch.registers.assign(std::size_t{1} << size_.precision, 0);
            insert_all(sketch, std::exchange(sketch.slots, CountedVector<std::uint64_t>()));
        }
    }

    void insert_all(Sketch& sketch, std::span<const std::uint64_t> slots) const {
        for (const std::uint64_t hash : slots) {
            if (hash != 0) {
                insert(sketch, hash);
            }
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
        } else if (sketch.slots.empty() && sketch.registers.empty()) {
            sketch = other;
        } else {
            // Hashes in the order of a larger table's slots would pile up in a smaller one.
            while (sketch.registers.empty() && sketch.slots.size() < other.slots.size()) {
                grow(sketch);
            }
            insert_all(sketch, other.slots);
        }
    }

    void write(const Sketch& sketch, ByteWriter& out) const override {
        out.write_fixed<std::uint8_t>(sketch.registers.empty() ? 0 : 1);
        CountedVector<std::uint64_t> hashes = sketch.slots;
        std::erase(hashes, 0);
        std::ranges::sort(hashes);
        write_records(hashes, out);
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
