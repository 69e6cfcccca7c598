#include "exec/aggregates/aggregate_name.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/ascii.h"

namespace howdah {
namespace {

using Kind = AggregateName::Kind;
using Layer = AggregateName::Layer;

constexpr std::size_t max_layers = 16;
constexpr std::array<std::string_view, 10> kind_suffixes = {"",       "Array",  "Map",   "ForEach", "Resample",
                                                            "ArgMin", "ArgMax", "Merge", "State",   "SimpleState"};

bool strip_suffix(std::string_view& name, std::string_view suffix) {
    if (name.size() <= suffix.size() || !equal_ignoring_case(name.substr(name.size() - suffix.size()), suffix)) {
        return false;
    }
    name.remove_suffix(suffix.size());
    return true;
}

/// Takes one combinator off the end of `name`. `layers` are those found so far, and the first is being filled in.
bool strip_combinator(std::string_view& name, std::vector<Layer>& layers) {
    for (const auto& [suffix, flag] :
         {std::pair{"If", &Layer::conditional}, std::pair{"Distinct", &Layer::distinct},
          std::pair{"OrNull", &Layer::or_null}, std::pair{"OrDefault", &Layer::or_default}}) {
        if (!(layers[0].*flag) && strip_suffix(name, suffix)) {
            layers[0].*flag = true;
            return true;
        }
    }
    // Backwards, since SimpleState ends in State.
    for (std::size_t kind = kind_suffixes.size() - 1; kind > 0 && layers.size() < max_layers; --kind) {
        if (strip_suffix(name, kind_suffixes[kind])) {
            layers[0].kind = static_cast<Kind>(kind);
            layers.insert(layers.begin(), Layer{});
            return true;
        }
    }
    return false;
}

/// The bytes that -MergeState gives must be those of the function that their type names, so nothing that changes
/// bytes can come between.
bool go_together(const std::vector<Layer>& layers) {
    const auto is_changed_merge = [](const Layer& layer, const Layer& next) {
        return layer.kind == Kind::merge && next.kind == Kind::state &&
               (layer.distinct || layer.or_null || layer.or_default);
    };
    return std::ranges::adjacent_find(layers, is_changed_merge) == layers.end();
}

}  // namespace

std::optional<AggregateName> AggregateName::parse(std::string_view name) {
    AggregateName parsed{.layers = {Layer{}}};
    while ((parsed.entry = find_aggregate(name)) == nullptr) {
        if (!strip_combinator(name, parsed.layers)) {
            return std::nullopt;
        }
    }
    if (parsed.entry->stands_for_arrays_of != nullptr) {
        parsed.entry = find_aggregate(parsed.entry->stands_for_arrays_of);
        parsed.layers[0].kind = Kind::array;
        parsed.layers.insert(parsed.layers.begin(), Layer{});
    }
    return go_together(parsed.layers) ? std::optional(parsed) : std::nullopt;
}

AggregateName AggregateName::resolve(std::string_view name, bool distinct) {
    std::optional<AggregateName> parsed = parse(name);
    if (!parsed) {
        std::vector<std::string> names;
        for (const AggregateEntry& entry : aggregate_registry()) {
            names.emplace_back(entry.description.name);
        }
        throw Error(SqlState::undefined_function, "aggregate function {} does not exist", name).suggesting(name, names);
    }
    Layer& function = parsed->layers[0];
    function.distinct = function.distinct || distinct || parsed->entry->is_distinct;
    if (function.distinct && parsed->entry->description.name == "count") {
        parsed->entry = find_aggregate("uniqExact");
    }
    return *parsed;
}

std::string AggregateName::canonical() const {
    std::string name(entry->description.name);
    for (const Layer& layer : layers) {
        const bool is_implied = layer.kind == Kind::function && entry->is_distinct;
        name += fmt::format("{}{}{}{}{}", kind_suffixes[static_cast<std::size_t>(layer.kind)],
                            layer.distinct && !is_implied ? "Distinct" : "", layer.or_default ? "OrDefault" : "",
                            layer.or_null ? "OrNull" : "", layer.conditional ? "If" : "");
    }
    return name;
}

std::vector<Kind> AggregateName::shape() const {
    std::vector<Kind> kinds;
    for (const Layer& layer : layers) {
        if (layer.kind != Kind::array) {
            kinds.push_back(layer.kind);
        }
    }
    return kinds;
}

}  // namespace howdah
