#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/chunk.h"

namespace howdah {
class ColumnReader;
struct SkipIndex;

/// Rows are encoded, checksummed and summarised in blocks of this many. Only a part's last block has fewer.
inline constexpr std::size_t block_rows = 65'536;
/// The primary index has an entry for each run of this many rows.
inline constexpr std::size_t granule_rows = 512;

/// What is known about some values of a column without reading them.
struct ColumnSummary {
    /// The exact least and greatest value but for NULLs, in columns of integers of up to 64 bits (which includes
    /// dates, enums and short decimals) that have any such value.
    std::optional<IntegerRange> range;
    std::size_t nulls = 0;

    /// Makes this cover the values of `other` as well.
    void include(const ColumnSummary& other);
};

/// Immutable rows, sorted by a table's key: a folder of encoded columns, or a few rows in memory. Thread-safe.
/// It does not know its table or its name. Every read throws data_corrupted if the bytes are damaged.
class Part {
public:
    virtual ~Part() = default;

    virtual std::size_t rows() const = 0;
    /// The table's columns, then any key expressions that are not columns, under their SQL text.
    virtual const Schema& schema() const = 0;

    virtual ColumnSummary summary(std::size_t column) const = 0;
    virtual ColumnSummary summary(std::size_t column, std::size_t block) const = 0;
    /// The primary key of each granule's first row, and then of the part's last row. No columns if there is no key.
    virtual const Chunk& primary_index() const = 0;
    /// Whether no two rows have the same sorting key.
    virtual bool has_unique_keys() const = 0;

    /// Cheap. The part must outlive the reader; the vectors that it reads need neither.
    virtual std::unique_ptr<ColumnReader> read_column(std::size_t column) const = 0;

    /// The entries of a skip index, if they were stored with the column.
    virtual std::optional<Vector> stored_skip_index(std::size_t /*column*/, const SkipIndex& /*index*/) const {
        return std::nullopt;
    }
    /// The entries of the skip index that `key` stands for, from `load` the first time.
    Vector skip_index(const std::string& key, const std::function<Vector()>& load) const;

    std::size_t blocks() const { return (rows() + block_rows - 1) / block_rows; }

private:
    mutable std::mutex skip_indexes_mutex_;
    mutable std::map<std::string, Vector> skip_indexes_;
};

/// A part as a table sees it.
struct PartView {
    std::shared_ptr<const Part> part;
    std::string name;  // Such as `202105_1_3_1`.
    std::string partition_id;
    /// A byte for each row, 1 where the row is to be left out; or nothing.
    Buffer hidden_rows;
};

}  // namespace howdah
