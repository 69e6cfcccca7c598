#pragma once
#include <vector>

#include "exec/operators/key_index.h"
#include "mysql/copy/stored_table.h"

namespace howdah::mysql {

/// Finds the rows of a copy that referred to some keys when those keys went.
///
/// The source compares text by a collation, which is not known here. So text that could be equal without being the
/// same, by case, trailing spaces or letters beyond ASCII, is a Fault.
class KeyMatcher {
public:
    static constexpr std::uint32_t no_match = KeyIndex::not_found;

    /// `keys` has a column for each of the table's `columns`, and then the version at which each key went.
    KeyMatcher(Chunk keys, const SourceTable& table, const Table& stored, std::vector<std::size_t> columns);

    /// For each row of a block, the first of the keys that it has and that went after its version. Empty if no row has
    /// one.
    RowList match(const Part& part, std::size_t block) const;
    std::uint64_t version_of(std::uint32_t key) const { return keys_.columns.back().values<std::uint64_t>()[key]; }

private:
    std::vector<Vector> folded(std::vector<Vector> columns) const;
    bool may_match(const Part& part, std::size_t block) const;

    Chunk keys_;
    std::vector<std::size_t> columns_;
    std::vector<bool> is_text_;
    std::optional<KeyIndex> index_;
    /// For each of the index's keys, the rows of `keys_` that have it, by version.
    std::vector<RowList> rows_of_key_;
    /// The values of the first column, sorted, if they are integers.
    std::vector<Int128> first_values_;
};

}  // namespace howdah::mysql
