#pragma once
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace howdah {

/// ClickHouse's name for a part: `partition_minBlock_maxBlock_level`, then `_mutation` if there was one.
struct PartName {
    std::string partition_id;
    std::uint64_t min_block = 0;
    std::uint64_t max_block = 0;
    std::uint64_t level = 0;
    std::uint64_t mutation = 0;

    /// Nothing unless `text` is exactly what `text()` gives for some name.
    static std::optional<PartName> parse(std::string_view text);
    std::string text() const;

    auto operator<=>(const PartName&) const = default;
};

/// Whether `id` can start a folder's name: 1 to 128 ASCII letters, digits and hyphens.
bool is_valid_partition_id(std::string_view id);

}  // namespace howdah
