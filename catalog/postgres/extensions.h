// The extensions that CREATE EXTENSION takes. Their functions are built in, and work without it.
#pragma once
#include <algorithm>
#include <array>
#include <string_view>

#include "catalog/definitions.h"

namespace howdah::postgres {

struct Extension {
    std::string_view name;
    std::string_view version;
    std::string_view description;
};

inline constexpr auto extensions = std::to_array<Extension>({
    {"btree_gin", "1.3", "Operator classes, which Howdah's indexes do not need"},
    {"btree_gist", "1.7", "Operator classes, which Howdah's indexes do not need"},
    {"pgcrypto", "1.3", "Only gen_random_uuid"},
    {"plpgsql", "1.0", "Only the DO that ignores the error of a definition"},
    {"uuid-ossp", "1.1", "Only uuid_generate_v4"},
});

/// Every database has `plpgsql`, since dumps and migrations expect that.
inline bool is_installed(std::string_view name, const Database& database) {
    return name == "plpgsql" || std::ranges::count(database.extensions, name) > 0;
}

}  // namespace howdah::postgres
