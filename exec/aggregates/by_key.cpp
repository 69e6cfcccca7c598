#include "exec/aggregates/by_key.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>

#include "core/hash.h"
#include "exec/aggregates/combinators.h"
#include "exec/aggregates/key_set.h"
#include "exec/aggregates/row_bytes.h"
#include "exec/aggregates/row_lists.h"

namespace howdah {
namespace {

using Ids = CountedVector<std::uint32_t>;

/// Each key of each group has a slot: a group of the inner function's states.
class StatesByKey final : public States {
public:
    StatesByKey(const Aggregator& inner, const Type& key, Type result)
        : key_(key), result_(std::move(result)), codec_({key}), values_(inner.make_states()) {}

    void resize(std::size_t groups) override {
        maps_.resize(groups);
        if (groups == 0) {
            slots_ = 0;
            values_->resize(0);
        }
    }

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const Ids slots = find_slots(arguments[0], groups);
        values_->add(arguments.subspan(1), {.ids = slots});
    }

    void merge(const States& other, Selection from, Selection to) override {
        const auto& source = static_cast<const StatesByKey&>(other);
        const std::scoped_lock lock(mutex_, source.mutex_);
        Ids sources;
        Ids targets;
        for (std::size_t index = 0; index < from.size(); ++index) {
            const Slots& map = source.maps_[from[index]];
            for (std::uint32_t number = 0; number < map.keys.size(); ++number) {
                sources.push_back(map.by_key[number]);
                targets.push_back(slot_of(to[index], map.keys[number]));
            }
        }
        values_->resize(slots_);
        values_->merge(*source.values_, sources, targets);
    }

    Vector results(Selection groups) const override {
        const std::scoped_lock lock(mutex_);
        Ids slots;
        const ListedRows keys = list_keys(groups, slots);
        const Vector pairs =
            Vector::from_fields(result_.element(), slots.size(), {keys.columns[0], values_->results(slots)});
        return keys.as_arrays(result_, pairs);
    }

    /// An array of keys, and an array of their states.
    Vector serialize(Selection groups) const override {
        const std::scoped_lock lock(mutex_);
        Ids slots;
        const ListedRows keys = list_keys(groups, slots);
        const std::array types = stored_types();
        return encode_rows(
            std::array{keys.as_arrays(types[0], keys.columns[0]), keys.as_arrays(types[1], values_->serialize(slots))},
            types);
    }

    void merge_serialized(std::span<const std::string_view> states, Selection groups) override {
        Ids ids;
        const std::vector<Vector> entries =
            elements_side_by_side(decode_rows(states, stored_types()), {.ids = groups}, ids);
        const std::scoped_lock lock(mutex_);
        const Ids slots = find_slots(entries[0], {.ids = ids});
        values_->merge_serialized({entries[1].values<std::string_view>(), slots.size()}, slots);
    }

private:
    static constexpr std::size_t recent_strings = 512;

    struct Slots {
        KeySet keys;
        Ids by_key;
    };

    std::array<Type, 2> stored_types() const { return {Type::array(key_), Type::array(TypeId::string)}; }

    std::uint32_t slot_of(std::uint32_t group, SetKey key) {
        Slots& map = maps_[group];
        const std::uint32_t number = map.keys.insert(key);
        return number < map.by_key.size() ? map.by_key[number] : map.by_key.emplace_back(slots_++);
    }

    Ids find_slots(const Vector& column, const Groups& groups) {
        Ids slots(groups.rows());
        if (key_.physical() == Physical::string && !key_.is_nullable() && slots.size() >= recent_strings) {
            find_string_slots(column.flatten(), groups, slots.data());
        } else {
            const KeyBatch keys = codec_.encode({&column, 1});
            groups.for_each_row([&](std::uint32_t group, std::size_t row) { slots[row] = slot_of(group, keys[row]); });
        }
        values_->resize(slots_);
        return slots;
    }

    /// Strings that came from a dictionary or a constant repeat their addresses, which spares hashing and comparing.
    void find_string_slots(const Vector& flat, const Groups& groups, std::uint32_t* slots) {
        struct Recent {
            const char* data = nullptr;
            std::size_t size = SIZE_MAX;
            std::uint32_t group = 0;
            std::uint32_t slot = 0;
        };
        std::array<Recent, recent_strings> recent;
        groups.for_each_row([&, keys = flat.values<std::string_view>()](std::uint32_t group, std::size_t row) {
            const std::string_view key = keys[row];
            Recent& entry = recent[(reinterpret_cast<std::uintptr_t>(key.data()) + group * 97) % recent_strings];
            if (entry.data != key.data() || entry.size != key.size() || entry.group != group) {
                entry = {key.data(), key.size(), group, slot_of(group, {hash_bytes(key), key})};
            }
            slots[row] = entry.slot;
        });
    }

    /// Each group's keys in order, whose slots it puts in the empty `slots`.
    ListedRows list_keys(Selection groups, Ids& slots) const {
        ListedRows listed{.bounds = {0}};
        CountedVector<SetKey> keys;
        for (const std::uint32_t group : groups) {
            for (std::uint32_t number = 0; number < maps_[group].keys.size(); ++number) {
                keys.push_back(maps_[group].keys[number]);
                slots.push_back(maps_[group].by_key[number]);
            }
            listed.close_group(keys.size());
        }
        listed.columns = codec_.decode(keys);
        Ids order = listed.sorted(false);
        listed.columns[0] = listed.columns[0].take(order);
        std::ranges::transform(order, order.begin(), [&](std::uint32_t row) { return slots[row]; });
        slots = std::move(order);
        return listed;
    }

    Type key_;
    Type result_;
    KeyCodec codec_;
    CountedVector<Slots> maps_;
    mutable std::recursive_mutex mutex_;  // Guards the next two, which all groups share, where threads may meet.
    std::unique_ptr<States> values_;
    std::uint32_t slots_ = 0;
};

/// For each of flat `arrays`, the array [0, 1, 2, ...] of the same size.
Vector positions_in(const Vector& arrays) {
    Buffer slices(arrays.size() * sizeof(Slice));
    std::uint32_t longest = 0;
    for (std::size_t row = 0; row < arrays.size(); ++row) {
        slices.as<Slice>()[row] = {.size = arrays.values<Slice>()[row].size};
        longest = std::max(longest, slices.as<Slice>()[row].size);
    }
    Vector positions = Vector::allocate(TypeId::uint32, longest);
    std::iota(positions.mutable_values<std::uint32_t>(), positions.mutable_values<std::uint32_t>() + longest, 0);
    return Vector::from_slices(Type::array(TypeId::uint32), arrays.size(), std::move(slices), positions);
}

/// The number of each key's interval, then the other arguments, then whether there is such an interval.
std::vector<Vector> numbered_by_interval(std::span<const Vector> arguments, Intervals intervals) {
    const Vector keys = arguments.back().flatten();
    Vector numbers = Vector::allocate(TypeId::uint32, keys.size());
    Vector is_inside = Vector::allocate(TypeId::uint8, keys.size());
    for (std::size_t row = 0; row < keys.size(); ++row) {
        const std::int64_t key = keys.values<std::int64_t>()[row];
        numbers.mutable_values<std::uint32_t>()[row] =
            (static_cast<std::uint64_t>(key) - intervals.start) / intervals.step;
        is_inside.mutable_values<std::uint8_t>()[row] = key >= intervals.start && key < intervals.end ? 1 : 0;
    }
    std::vector<Vector> prepared = {numbers};
    prepared.insert(prepared.end(), arguments.begin(), arguments.end() - 1);
    prepared.push_back(is_inside);
    return prepared;
}

/// Arrays of `size` results, from arrays of (position, result). Other positions get the one row of `absent`.
Vector spread_out(const Vector& pairs, std::uint32_t size, const Vector& absent) {
    const std::span<const Vector> fields = pairs.elements().fields();
    Ids sources(pairs.size() * size, fields[1].size());
    for (std::size_t row = 0; row < pairs.size(); ++row) {
        const Slice slice = pairs.values<Slice>()[row];
        for (std::uint32_t entry = slice.begin; entry < slice.begin + slice.size; ++entry) {
            // A stored state can name any position.
            if (const std::uint32_t position = fields[0].values<std::uint32_t>()[entry]; position < size) {
                sources[row * size + position] = entry;
            }
        }
    }
    return arrays_of_size(concatenate(absent.type(), std::array{fields[1], absent}).take(sources), pairs.size(), size);
}

}  // namespace

Vector half_of_pairs(const Vector& pairs, std::size_t field) {
    const Vector& half = pairs.elements().fields()[field];
    return Vector::from_slices(Type::array(half.type()), pairs.size(), pairs.buffer(), half);
}

Aggregator by_key(const Aggregator& inner, const Type& key) {
    const Type result = Type::array(Type::tuple({key, inner.result}));
    Aggregator outer = aggregator_of<StatesByKey>(result, inner, key, result);
    outer.shows_order = inner.shows_order;
    outer.keeps_values = true;
    return outer;
}

Aggregator over_map_values(const Aggregator& inner, const Type& key) {
    const Type result = Type::map(key, inner.result);
    const Aggregator over_maps = preparing(over_elements(by_key(inner, key)), [](std::span<const Vector> arguments) {
        const Vector maps = arguments[0].flatten();
        return std::vector{half_of_pairs(maps, 0), half_of_pairs(maps, 1)};
    });
    return changing_results(over_maps, result, [result](const Vector& pairs) { return pairs.with_type(result); });
}

Aggregator over_positions(const Aggregator& inner) {
    const Aggregator over_arrays =
        preparing(over_elements(by_key(inner, TypeId::uint32)), [](std::span<const Vector> arrays) {
            std::vector<Vector> prepared = {positions_in(arrays[0].flatten())};
            prepared.insert(prepared.end(), arrays.begin(), arrays.end());
            return prepared;
        });
    return changing_results(over_arrays, Type::array(inner.result),
                            [](const Vector& pairs) { return half_of_pairs(pairs, 1); });
}

Aggregator over_intervals(const Aggregator& inner, Intervals intervals) {
    const Aggregator by_interval = preparing(
        skipping_rows(by_key(inner, TypeId::uint32), {.has_condition = true}),
        [intervals](std::span<const Vector> arguments) { return numbered_by_interval(arguments, intervals); });
    const auto size = static_cast<std::uint32_t>(intervals.count());
    return changing_results(by_interval, Type::array(inner.result), [inner, size](const Vector& pairs) {
        return spread_out(pairs, size, run_over(inner, {.bounds = {0, 0}}));
    });
}

}  // namespace howdah
