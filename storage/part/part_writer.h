#pragma once
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "storage/part/disk_part.h"

namespace howdah {

/// Streams sorted rows into a new folder, encoding the columns in parallel. For one thread.
/// If it is destroyed before `finish` has returned, it removes the folder.
class PartWriter {
public:
    /// Takes the next rows of one column.
    using ColumnSink = std::function<void(const Vector& values)>;
    struct ColumnSources {
        explicit ColumnSources(std::vector<std::optional<std::size_t>> positions) : positions(std::move(positions)) {}
        std::vector<std::optional<std::size_t>> positions;
    };
    using Producer = std::function<void(std::size_t position, const ColumnSink& sink)>;
    struct Rows {
        std::size_t count = 0;
        /// Each column is then finished, and its memory freed, as soon as it has them.
        bool are_last = false;
        std::size_t columns_at_once = SIZE_MAX;
    };

    /// Creates `folder`, and its parents, in place of whatever is there.
    PartWriter(FileSystem& files, Path folder, PartLayoutPtr layout);

    /// Derives a part from `base`, whose rows it keeps in their order. Only the columns at the positions `replaced`
    /// are written: chunks hold just those, in that order. The others are hard-linked, or copied if `base` is in
    /// memory. With none replaced, call `finish` at once.
    /// Requires: `layout` has the types and keys of `base`, and no column of the sorting key is replaced.
    PartWriter(FileSystem& files, Path folder, PartLayoutPtr layout, const Part& base,
               std::vector<std::size_t> replaced);
    /// The same under another layout. Column i is column `sources.positions[i]` of `base`, of the same type under any
    /// name, or else is written: chunks hold just those, in ascending order. Requires: the primary key has sources, and
    /// the sorting key is that of `base`, perhaps with columns after it that leave the order as it is. Linked columns
    /// keep the compression and skip indexes that they have.
    PartWriter(FileSystem& files, Path folder, PartLayoutPtr layout, const Part& base, const ColumnSources& sources);
    ~PartWriter();

    const PartLayoutPtr& layout() const;
    std::size_t rows() const;

    /// Chunks may have any size and any vector layout.
    void write(const Chunk& chunk);
    /// Writes rows that are made column by column, so that they never lie in memory all at once.
    /// `produce` is called once for each position of a chunk, on several threads, and gives all its rows to `sink`.
    void write(const Rows& rows, const Producer& produce);

    /// Syncs the files and the folder, but not the folder's parent. A part may have no rows.
    std::shared_ptr<const DiskPart> finish();

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace howdah
