#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/ordering.h"
#include "storage/merge/merge_rule.h"

namespace howdah {

/// Decides which rows stay and in what order, from only the columns that this takes: the sorting key, then the rule's
/// inputs. Sorting an insert and merging parts both decide here, and then gather the other columns one by one.
class KeyReducer {
public:
    struct Hints {
        bool is_sorted = false;
        bool last_run_is_open = false;  // More rows of the greatest key may follow, in another call.
    };

    struct Outcome {
        CountedVector<std::uint32_t> rows;  // The rows that stay, in key order.
        Chunk values;                       // Their deciding columns, with what the rule computed.
        std::size_t before_last_run = 0;    // How many of them have a key below the greatest that was given.
    };

    /// `rule` must outlive this.
    KeyReducer(const PartLayout& layout, const MergeRule& rule);

    /// The deciding columns, as positions in the layout's schema.
    const std::vector<std::size_t>& columns() const { return columns_; }
    /// The sorting key, within a chunk of the deciding columns.
    std::span<const SortKey> keys() const { return keys_; }
    /// Where a column of the schema is among the deciding ones, if it is.
    std::optional<std::size_t> find(std::size_t position) const;

    /// Sorts stably, and reduces. Requires: at least one row.
    Outcome decide(const Chunk& deciding, Hints hints) const;

private:
    void reduce(Outcome& outcome, bool holds_last_run) const;

    const MergeRule& rule_;
    std::vector<std::size_t> columns_;
    std::vector<SortKey> keys_;
    std::vector<std::size_t> inputs_;  // Among `columns_`.
};

}  // namespace howdah
