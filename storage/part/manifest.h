#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/part/extent.h"
#include "storage/part/part_layout.h"

namespace howdah {

/// The file that says what a part holds, and where. Everything else in the folder is reached, and checked, from it.
struct Manifest {
    static constexpr std::string_view file_name = "manifest.bin";
    static std::string data_file_name(std::uint64_t number);

    struct Place {
        std::uint64_t file = 0;
        Extent extent;
    };

    struct Column {
        std::string name;
        std::string type;
        Place directory;  // The column's table of extents, then what ColumnWriter::finish wrote.
        std::uint64_t encoded_bytes = 0;
        std::uint64_t plain_bytes = 0;
    };

    std::uint64_t rows = 0;
    bool has_unique_keys = false;
    std::map<std::uint64_t, std::uint64_t> file_sizes;  // By the number of the data file.
    std::vector<Column> columns;
    std::vector<std::size_t> sorting_key;
    std::vector<std::size_t> primary_key;
    std::optional<Place> primary_index;

    std::string serialize() const;
    /// Throws data_corrupted.
    static Manifest parse(std::string_view bytes);

    /// The first way in which the part does not fit `layout`, if there is one.
    std::optional<std::string> difference_from(const PartLayout& layout) const;
};

}  // namespace howdah
