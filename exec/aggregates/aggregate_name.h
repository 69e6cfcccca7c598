#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exec/aggregates/registry.h"

namespace howdah {

/// A function with its combinators, as layers from the inside out: `sumIfArrayStateIf` has three.
struct AggregateName {
    enum class Kind : std::uint8_t {
        function,
        array,
        map,
        for_each,
        resample,
        arg_min,
        arg_max,
        merge,
        state,
        simple_state
    };

    struct Layer {
        Kind kind = Kind::function;
        /// These may be written in any order.
        bool distinct = false;
        bool conditional = false;
        bool or_null = false;
        bool or_default = false;
    };

    /// In any case. Nothing if there is no such function, or if the combinators do not go together.
    static std::optional<AggregateName> parse(std::string_view name);
    /// Throws where `parse` gives nothing. `distinct` adds -Distinct to the function.
    static AggregateName resolve(std::string_view name, bool distinct = false);

    /// Without the outermost layer.
    AggregateName inner() const { return {entry, {layers.begin(), layers.end() - 1}}; }
    std::string canonical() const;
    /// The kinds of the layers that leave their mark on a state.
    std::vector<Kind> shape() const;

    const AggregateEntry* entry = nullptr;
    std::vector<Layer> layers;
};

}  // namespace howdah
