#pragma once
#include <string>
#include <unordered_map>
#include <vector>

#include "mysql/copy/cascades.h"
#include "mysql/copy/mirror.h"
#include "mysql/source/events.h"

namespace howdah::mysql {

/// Applies table maps and rows events to a copy.
class RowApplier {
public:
    RowApplier(Mirror& mirror, Cascades& cascades) : mirror_(mirror), cascades_(cascades) {}

    /// Gives up the table if the map does not agree with its definition.
    void map_table(const Event& event);
    /// Returns the table's name, or null if it lies in another database.
    const std::string* apply(const Event& event);

private:
    struct MappedTable {
        std::string name;
        std::uint64_t number = 0;
        std::string description;
        std::uint64_t generation = 0;
        /// Empty unless its rows can be read.
        std::vector<WireColumn> columns;
        std::vector<std::size_t> key;
    };

    void describe(MappedTable& mapped, const TableMapEvent& map);
    void write_rows(const MappedTable& mapped, const Event& event, RowWriter& writer);
    bool note_cascades(const MappedTable& mapped, const Event& event);

    Mirror& mirror_;
    Cascades& cascades_;
    std::unordered_map<std::string, MappedTable> by_name_;
    /// Under the latest number of each.
    std::unordered_map<std::uint64_t, MappedTable*> by_number_;
    std::vector<std::string_view> values_;
    std::vector<std::string_view> new_values_;
};

}  // namespace howdah::mysql
