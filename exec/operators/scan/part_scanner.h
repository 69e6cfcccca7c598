#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "exec/operators/scan/scan_condition.h"
#include "exec/planner/plan.h"
#include "storage/part/column_reader.h"

namespace howdah {

/// Where a row is among the parts that a scan was given.
struct RowAddress {
    static constexpr unsigned row_bits = 40;

    std::size_t part = 0;
    std::size_t row = 0;

    std::uint64_t packed() const { return (part << row_bits) | row; }
    static RowAddress unpack(std::uint64_t packed) { return {packed >> row_bits, packed & ((1ULL << row_bits) - 1)}; }
};

/// Reads the rows of one part that meet some conditions, for one thread. Each column is read only for the rows that
/// have passed all earlier conditions.
class PartScanner {
public:
    /// `view` and `columns` must outlive it. The ids in tests and conditions are positions in `columns`.
    PartScanner(const PartView& view, std::size_t part_number, std::span<const ScanColumn> columns);

    std::size_t part_number() const { return part_number_; }

    /// Selects those of `count` rows from `begin`, all in one block, that are not hidden and pass `tests`.
    void select(std::size_t begin, std::size_t count, std::span<const RangeTest> tests);
    /// Selects the rows `begin + offsets[i]`, which ascend within one block.
    void select(std::size_t begin, CountedVector<std::uint32_t> offsets);
    /// Requires: some rows are selected.
    void narrow(const ScanCondition& condition);
    /// Keeps these of the selected rows.
    void narrow(CountedVector<std::uint32_t> rows);

    std::size_t selected() const { return offsets_ ? offsets_->size() : count_; }
    /// The first `count` columns, for the selected rows. Requires: there are some.
    Chunk read(std::size_t count);
    /// Requires: some rows are selected.
    const Vector& column(std::size_t index);

private:
    ColumnReader& reader(std::size_t index);
    Vector read_column(std::size_t index);
    void forget_columns();

    const PartView& view_;
    std::size_t part_number_;
    std::span<const ScanColumn> columns_;
    std::vector<std::unique_ptr<ColumnReader>> readers_;
    std::vector<std::optional<Vector>> values_;  // For the selected rows.
    CountedVector<std::uint8_t> keep_;

    std::size_t begin_ = 0;
    std::size_t count_ = 0;
    std::optional<CountedVector<std::uint32_t>> offsets_;  // From begin_. Nothing if all count_ rows are selected.
};

}  // namespace howdah
