#include "storage/state/part_name.h"

#include <fmt/compile.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace howdah {

std::optional<PartName> PartName::parse(std::string_view text) {
    PartName name{.partition_id = std::string(text.substr(0, text.find('_')))};
    const char* position = text.data() + name.partition_id.size();
    const char* const end = text.data() + text.size();
    for (std::uint64_t* number : {&name.min_block, &name.max_block, &name.level, &name.mutation}) {
        if (position != end) {
            position = std::from_chars(position + 1, end, *number).ptr;
        }
    }
    if (!is_valid_partition_id(name.partition_id) || name.text() != text) {
        return std::nullopt;
    }
    return name;
}

std::string PartName::text() const {
    if (mutation == 0) {
        return fmt::format(FMT_COMPILE("{}_{}_{}_{}"), partition_id, min_block, max_block, level);
    }
    return fmt::format("{}_{}_{}_{}_{}", partition_id, min_block, max_block, level, mutation);
}

bool is_valid_partition_id(std::string_view id) {
    return !id.empty() && id.size() <= 128 &&
           std::ranges::all_of(id, [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '-'; });
}

}  // namespace howdah
