#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "storage/merge/key_reducer.h"
#include "storage/merge/merger.h"
#include "storage/part/column_reader.h"

namespace howdah {

/// Where a merged row comes from.
struct RowOrigin {
    std::uint32_t source;  // Among the merge's ranges.
    std::uint32_t row;     // In its part.
};

/// Some consecutive rows of a merge's result.
struct MergeStep {
    CountedVector<RowOrigin> origins;
    Chunk decided;  // The reducer's columns.
};

/// Walks a merge, reading only the columns that decide it.
///
/// It holds a window of rows of each source. The source whose window ends on the least key sets a bound, below which
/// no unread row can lie; each step sorts and reduces the rows up to that bound. Rows that share the bound's key may
/// have more to come, so they are reduced and carried into the next step. Hence memory does not grow with a run,
/// if the rule reduces in stages.
class MergeCursor {
public:
    /// Both must outlive the cursor. Steps are short enough for each group of `gathered` columns to be read at once.
    MergeCursor(const KeyReducer& reducer, const std::vector<PartRange>& ranges,
                std::span<const std::vector<std::size_t>> gathered = {});

    /// Nothing at the end. A step may have no rows.
    std::optional<MergeStep> next();

private:
    struct Source {
        const PartRange* range = nullptr;
        std::uint32_t number = 0;
        std::vector<std::unique_ptr<ColumnReader>> readers;
        std::size_t window_begin = 0;  // In the part.
        Chunk window;
        std::size_t taken = 0;  // Of the window's rows.

        bool has_unread_rows() const { return window_begin + window.rows < range->end; }
    };

    void fill_window(Source& source) const;
    const Source* find_bounding_source() const;
    std::size_t end_of_safe_rows(const Source& source, const Source& bounding) const;
    static Chunk take_rows(Source& source, std::size_t end, CountedVector<RowOrigin>& origins);

    const KeyReducer& reducer_;
    std::vector<Source> sources_;  // Those with rows left, oldest first.
    std::size_t window_rows_;
    MergeStep carried_;
};

}  // namespace howdah
