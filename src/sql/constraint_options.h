// The choices in PostgreSQL's definitions that syntax and catalog share. The numbers are stored: add at the end.
#pragma once
#include <cstdint>

namespace howdah {

/// When a constraint is checked, unless SET CONSTRAINTS changes that.
enum class Deferral : std::uint8_t { not_deferrable, initially_immediate, initially_deferred };

enum class ReferentialAction : std::uint8_t { no_action, restrict, cascade, set_null, set_default };

/// Whether INSERT may give an identity column a value.
enum class Identity : std::uint8_t { none, by_default, always };

}  // namespace howdah
