#pragma once
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings.h"
#include "core/vector.h"

namespace howdah {
struct WindowFunction;

struct FrameBound {
    enum class Kind : std::uint8_t { unbounded_preceding, preceding, current_row, following, unbounded_following };

    Kind kind = Kind::current_row;
    /// Of `preceding` and `following`: one row, a number or an interval.
    Vector offset;
};

struct WindowFrame {
    enum class Unit : std::uint8_t { rows, range, groups };

    Unit unit = Unit::range;
    FrameBound start{FrameBound::Kind::unbounded_preceding};
    FrameBound end;
};

/// A window function, or an aggregate over a window, chosen for the types of one call.
struct BoundWindow {
    std::string name;
    Type result;
    /// What the caller casts the arguments to.
    std::vector<Type> parameters;
    std::shared_ptr<const WindowFunction> function;
};
using WindowPointer = std::shared_ptr<const BoundWindow>;

/// Whether `name` is a function that needs OVER.
bool is_window_function(std::string_view name);

/// Takes the names of window functions, and all that `bind_aggregate` takes.
WindowPointer bind_window(std::string_view name, std::span<const Type> arguments, std::span<const Vector> constants,
                          bool distinct, const Settings& settings, bool postgres_meaning = false);

}  // namespace howdah
