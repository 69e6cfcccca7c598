// sumMap, minMap and maxMap: another function's result for each key.
#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <string>

#include "exec/aggregates/combinators.h"
#include "exec/aggregates/registry.h"
#include "exec/aggregates/row_bytes.h"
#include "exec/aggregates/row_lists.h"

namespace howdah {
namespace {

struct MapOptions {
    Type key;
    Aggregator of_values;
    /// A Map, or a Tuple of an Array of keys and an Array of results.
    Type result;
    bool drops_zeros = false;
};

/// The keys and the values of a call's arguments, as two flat arrays.
std::array<Vector, 2> key_and_value_arrays(std::span<const Vector> arguments) {
    const Vector first = arguments[0].flatten();
    if (arguments.size() == 2) {
        return {first, arguments[1].flatten()};
    }
    if (first.type().id() == TypeId::tuple) {
        return {first.fields()[0].flatten(), first.fields()[1].flatten()};
    }
    const auto part = [&](const Vector& elements) {
        return Vector::from_slices(Type::array(elements.type()), first.size(), first.buffer(), elements);
    };
    return {part(first.elements().fields()[0]), part(first.elements().fields()[1])};
}

/// Each key of each group has a slot: a group of the inner function's states.
class MapStates final : public States {
public:
    explicit MapStates(MapOptions options) : options_(std::move(options)), values_(options_.of_values.make_states()) {}

    void resize(std::size_t groups) override {
        maps_.resize(groups);
        if (groups == 0) {
            slots_ = 0;
            values_->resize(0);
        }
    }

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        CountedVector<std::uint32_t> ids;
        const std::vector<Vector> entries = elements_side_by_side(key_and_value_arrays(arguments), groups, ids);
        find_slots(encode_rows(std::span(entries).first(1), {&options_.key, 1}), ids);
        values_->add(std::span(entries).last(1), {.ids = ids});
    }

    void merge(const States& other, Selection from, Selection to) override {
        const Vector states = other.serialize(from);
        merge_serialized({states.values<std::string_view>(), states.size()}, to);
    }

    Vector results(Selection groups) const override {
        const std::scoped_lock lock(mutex_);
        CountedVector<std::uint32_t> slots;
        ListedRows entries = list_keys(groups, slots);
        entries.columns.push_back(values_->results(slots));
        order_by_key(entries);
        if (options_.result.id() == TypeId::map) {
            const Type& pair = options_.result.element();
            return entries.as_arrays(options_.result,
                                     Vector::from_fields(pair, entries.bounds.back(), entries.columns));
        }
        std::vector<Vector> arrays(2);
        std::ranges::transform(options_.result.fields(), entries.columns, arrays.begin(),
                               [&](const Type& type, const Vector& column) { return entries.as_arrays(type, column); });
        return Vector::from_fields(options_.result, groups.size(), std::move(arrays));
    }

    /// An array of keys, and an array of their states.
    Vector serialize(Selection groups) const override {
        const std::scoped_lock lock(mutex_);
        CountedVector<std::uint32_t> slots;
        const ListedRows keys = list_keys(groups, slots);
        const std::array types = stored_types();
        return encode_rows(
            std::array{keys.as_arrays(types[0], keys.columns[0]), keys.as_arrays(types[1], values_->serialize(slots))},
            types);
    }

    void merge_serialized(std::span<const std::string_view> states, Selection groups) override {
        CountedVector<std::uint32_t> ids;
        const std::vector<Vector> entries =
            elements_side_by_side(decode_rows(states, stored_types()), {.ids = groups}, ids);
        const std::scoped_lock lock(mutex_);
        find_slots(encode_rows(std::span(entries).first(1), {&options_.key, 1}), ids);
        values_->merge_serialized({entries[1].values<std::string_view>(), ids.size()}, ids);
    }

private:
    using SlotsByKey = std::map<std::string, std::uint32_t, std::less<>,
                                CountedAllocator<std::pair<const std::string, std::uint32_t>>>;

    std::array<Type, 2> stored_types() const { return {Type::array(options_.key), Type::array(TypeId::string)}; }

    /// Replaces each group in `ids` by the slot of that row's key in it.
    void find_slots(const Vector& encoded_keys, std::span<std::uint32_t> ids) {
        for (std::size_t row = 0; row < ids.size(); ++row) {
            SlotsByKey& map = maps_[ids[row]];
            const auto found = map.find(encoded_keys.string_at(row));
            ids[row] = (found != map.end() ? found : map.emplace(encoded_keys.string_at(row), slots_++).first)->second;
        }
        values_->resize(slots_);
    }

    ListedRows list_keys(Selection groups, CountedVector<std::uint32_t>& slots) const {
        ListedRows listed{.bounds = {0}};
        CountedVector<std::string_view> keys;
        for (const std::uint32_t group : groups) {
            for (const auto& [key, slot] : maps_[group]) {
                keys.emplace_back(key);
                slots.push_back(slot);
            }
            listed.bounds.push_back(keys.size());
        }
        listed.columns = decode_rows(keys, {&options_.key, 1});
        return listed;
    }

    /// It also drops the zeros, if they are to go.
    void order_by_key(ListedRows& entries) const {
        CountedVector<std::uint32_t> order = entries.sorted(false);
        if (options_.drops_zeros) {
            const Value zero = Vector::defaults(options_.of_values.result.bare(), 1).value_at(0);
            std::uint32_t kept = 0;
            for (std::size_t group = 0, index = 0; group < entries.groups(); ++group) {
                for (; index < entries.bounds[group + 1]; ++index) {
                    order[kept] = order[index];
                    kept += entries.columns[1].value_at(order[index]) == zero ? 0 : 1;
                }
                entries.bounds[group + 1] = kept;
            }
            order.resize(kept);
        }
        for (Vector& column : entries.columns) {
            column = column.take(order);
        }
    }

    MapOptions options_;
    CountedVector<SlotsByKey> maps_;
    mutable std::mutex mutex_;  // Guards the next two, which all groups share, where threads may meet.
    std::unique_ptr<States> values_;
    std::uint32_t slots_ = 0;
};

Aggregator bind_over_keys(UnboundCall& call, std::string_view function) {
    const Type& first = call.arguments[0];
    const bool is_map = call.arguments.size() == 1 && first.id() == TypeId::map;
    const std::span<const Type> arrays =
        call.arguments.size() == 1 && first.id() == TypeId::tuple ? first.fields() : call.arguments;
    const auto is_array = [](const Type& type) { return type.id() == TypeId::array && !type.is_nullable(); };
    if (!is_map && (arrays.size() != 2 || !std::ranges::all_of(arrays, is_array))) {
        throw call.wrong_argument("a Map, or an Array of keys and an Array of values");
    }
    const Type& value = is_map ? first.element().fields()[1] : arrays[1].element();
    MapOptions options{.key = is_map ? first.element().fields()[0] : arrays[0].element(),
                       .of_values = *bind_aggregate(function, {&value, 1}, {}, false, {})->aggregator,
                       .drops_zeros = !is_map && function == "sum"};
    options.result = is_map ? Type::map(options.key, options.of_values.result)
                            : Type::tuple({Type::array(options.key), Type::array(options.of_values.result)});
    Aggregator aggregator = aggregator_of<MapStates>(options.result, options);
    aggregator.keeps_values = true;
    return aggregator;
}

}  // namespace

void register_map_aggregates(AggregateRegistry& registry) {
    registry.push_back({.description = {"sumMap",
                                        "The sum for each key, in the order of the keys. It takes a Map, or arrays "
                                        "of keys and values; with arrays, keys whose sum is zero are left out.",
                                        "sumMap([number % 2], [number])", "([0,1],[2,4])"},
                        .aliases = {"sumMappedArrays"},
                        .bind = [](UnboundCall& call) { return bind_over_keys(call, "sum"); },
                        .max_arguments = 2});
    registry.push_back(
        {.description = {"minMap", "The least value for each key.", "minMap(map(number % 2, number))", "{0:0,1:1}"},
         .aliases = {"minMappedArrays"},
         .bind = [](UnboundCall& call) { return bind_over_keys(call, "min"); },
         .max_arguments = 2});
    registry.push_back(
        {.description = {"maxMap", "The greatest value for each key.", "maxMap(map(number % 2, number))", "{0:2,1:3}"},
         .aliases = {"maxMappedArrays"},
         .bind = [](UnboundCall& call) { return bind_over_keys(call, "max"); },
         .max_arguments = 2});
}

}  // namespace howdah
