#include "storage/part/memory_part.h"

#include <algorithm>
#include <limits>

#include "core/physical.h"
#include "storage/part/column_reader.h"
#include "storage/part/key_index.h"

namespace howdah {
namespace {

/// The summaries of smaller parts are cheaper to work out again than to keep.
constexpr std::size_t min_rows_to_keep_summaries = 256;

class VectorReader final : public ColumnReader {
public:
    explicit VectorReader(const Vector& values) : values_(values) {}

    Vector read(std::size_t begin, std::size_t count) override { return values_.slice(begin, count); }
    Vector read(std::size_t begin, Selection offsets) override {
        return values_.slice(begin, offsets.back() + 1).take(offsets);
    }

private:
    const Vector& values_;
};

ColumnSummary summarize(const Vector& column, std::size_t block) {
    const std::size_t begin = block * block_rows;
    const std::size_t count = std::min(block_rows, column.size() - begin);
    const std::size_t step = column.is_constant() ? 0 : 1;
    ColumnSummary summary;
    for (std::size_t row = begin; column.nulls() != nullptr && row < begin + count; ++row) {
        summary.nulls += column.nulls()[row * step];
    }
    if (summary.nulls == count || !range_of(column.type().physical())) {
        return summary;
    }
    visit_integer(column.type().physical(), [&]<typename T>() {
        T min = std::numeric_limits<T>::max();
        T max = std::numeric_limits<T>::min();
        for (std::size_t row = begin * step; row <= (begin + count - 1) * step; ++row) {
            if (summary.nulls == 0 || column.nulls()[row] == 0) {
                min = std::min(min, column.values<T>()[row]);
                max = std::max(max, column.values<T>()[row]);
            }
        }
        summary.range = {min, max};
    });
    return summary;
}

}  // namespace

MemoryPart::MemoryPart(PartLayoutPtr layout, Chunk rows) : layout_(std::move(layout)), chunk_(std::move(rows)) {
    HOWDAH_ASSERT(chunk_.columns.size() == layout_->schema.size());
}

MemoryPart::MemoryPart(Schema schema, Chunk rows)
    : MemoryPart(std::make_shared<PartLayout>(PartLayout{.schema = std::move(schema)}), std::move(rows)) {}

ColumnSummary MemoryPart::summary(std::size_t column) const {
    ColumnSummary whole;
    for (std::size_t block = 0; block < blocks(); ++block) {
        whole.include(summary(column, block));
    }
    return whole;
}

ColumnSummary MemoryPart::summary(std::size_t column, std::size_t block) const {
    if (rows() < min_rows_to_keep_summaries) {
        return summarize(chunk_.columns[column], block);
    }
    const std::lock_guard lock(mutex_);
    summaries_.resize(chunk_.columns.size() * blocks());
    std::optional<ColumnSummary>& kept = summaries_[column * blocks() + block];
    if (!kept) {
        kept = summarize(chunk_.columns[column], block);
    }
    return *kept;
}

const Chunk& MemoryPart::primary_index() const {
    const std::lock_guard lock(mutex_);
    if (!index_) {
        Chunk keys;
        for (const std::size_t column : layout_->primary_key) {
            keys.columns.push_back(chunk_.columns[column]);
        }
        std::vector<std::uint32_t> entries;
        for (std::size_t row = 0; row < rows() && !keys.columns.empty(); row += granule_rows) {
            entries.push_back(row);
        }
        if (!entries.empty()) {
            entries.push_back(rows() - 1);
        }
        keys = keys.take(entries);
        for (Vector& column : keys.columns) {
            column = column.flatten();
        }
        index_ = std::move(keys);
    }
    return *index_;
}

bool MemoryPart::has_unique_keys() const {
    if (rows() < 2) {
        return true;
    }
    const std::lock_guard lock(mutex_);
    if (!has_unique_keys_) {
        CountedVector<std::uint8_t> repeats(rows() - 1, 1);
        for (const std::size_t column : layout_->sorting_key) {
            keep_repeats(chunk_.columns[column], repeats.data());
        }
        has_unique_keys_ = std::ranges::count(repeats, 1) == 0;
    }
    return *has_unique_keys_;
}

std::unique_ptr<ColumnReader> MemoryPart::read_column(std::size_t column) const {
    return std::make_unique<VectorReader>(chunk_.columns[column]);
}

}  // namespace howdah
