#pragma once
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "storage/part/part.h"
#include "storage/part/part_layout.h"

namespace howdah {

/// Rows that lie in memory, unencoded. Cheap to make: its index and summaries are built when first asked for.
class MemoryPart final : public Part {
public:
    /// Requires: `rows` has the layout's columns, in any vector layout, and is sorted by its key.
    MemoryPart(PartLayoutPtr layout, Chunk rows);
    /// A part without a key.
    MemoryPart(Schema schema, Chunk rows);

    const Chunk& chunk() const { return chunk_; }

    std::size_t rows() const override { return chunk_.rows; }
    const Schema& schema() const override { return layout_->schema; }
    ColumnSummary summary(std::size_t column) const override;
    ColumnSummary summary(std::size_t column, std::size_t block) const override;
    const Chunk& primary_index() const override;
    bool has_unique_keys() const override;
    std::unique_ptr<ColumnReader> read_column(std::size_t column) const override;

private:
    PartLayoutPtr layout_;
    Chunk chunk_;

    mutable std::mutex mutex_;  // Guards what follows.
    mutable std::optional<Chunk> index_;
    mutable std::optional<bool> has_unique_keys_;
    mutable std::vector<std::optional<ColumnSummary>> summaries_;  // By column, then block.
};

}  // namespace howdah
