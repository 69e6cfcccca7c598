#include "exec/aggregates/aggregate_name.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace howdah {
namespace {

using Kind = AggregateName::Kind;
using Layer = AggregateName::Layer;

constexpr std::array<std::string_view, 5> kind_suffixes = {"", "Array", "Merge", "State", "SimpleState"};

bool strip_suffix(std::string_view& name, std::string_view suffix) {
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    if (name.size() <= suffix.size() ||
        !std::ranges::equal(name.substr(name.size() - suffix.size()), suffix, {}, lower, lower)) {
        return false;
    }
    name.remove_suffix(suffix.size());
    return true;
}

/// Takes one combinator off the end of `name`. `layers` are those found so far, and the first is being filled in.
bool strip_combinator(std::string_view& name, std::vector<Layer>& layers) {
    for (const auto& [suffix, flag] : {std::pair{"If", &Layer::conditional}, std::pair{"Distinct", &Layer::distinct},
                                       std::pair{"OrNull", &Layer::or_null}}) {
        if (!(layers[0].*flag) && strip_suffix(name, suffix)) {
            layers[0].*flag = true;
            return true;
        }
    }
    for (const Kind kind : {Kind::simple_state, Kind::state, Kind::merge, Kind::array}) {
        const bool fits = layers.size() == 1 || kind < std::min(layers[1].kind, Kind::state);
        if (fits && strip_suffix(name, kind_suffixes[static_cast<std::size_t>(kind)])) {
            layers[0].kind = kind;
            layers.insert(layers.begin(), Layer{});
            return true;
        }
    }
    return false;
}

/// A state's bytes must be those of the function that its type names, so -OrNull cannot come between.
bool go_together(const std::vector<Layer>& layers) {
    return std::ranges::none_of(layers, [&](const Layer& layer) {
        return (layer.distinct && layer.kind != Kind::function) ||
               (layer.or_null && layer.kind >= Kind::merge && layers.back().kind >= Kind::state);
    });
}

}  // namespace

std::optional<AggregateName> AggregateName::parse(std::string_view name) {
    AggregateName parsed{.layers = {Layer{}}};
    while ((parsed.entry = find_aggregate(name)) == nullptr) {
        if (!strip_combinator(name, parsed.layers)) {
            return std::nullopt;
        }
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
        name += fmt::format("{}{}{}{}", kind_suffixes[static_cast<std::size_t>(layer.kind)],
                            layer.distinct && !entry->is_distinct ? "Distinct" : "", layer.conditional ? "If" : "",
                            layer.or_null ? "OrNull" : "");
    }
    return name;
}

}  // namespace howdah
