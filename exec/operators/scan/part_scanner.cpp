#include "exec/operators/scan/part_scanner.h"

#include <algorithm>
#include <cstring>

namespace howdah {

PartScanner::PartScanner(const PartView& view, std::size_t part_number, std::span<const ScanColumn> columns)
    : view_(view), part_number_(part_number), columns_(columns), readers_(columns.size()), values_(columns.size()) {}

void PartScanner::select(std::size_t begin, std::size_t count, std::span<const RangeTest> tests) {
    begin_ = begin;
    count_ = count;
    offsets_.reset();
    forget_columns();
    if (tests.empty() && !view_.hidden_rows) {
        return;
    }
    keep_.assign(count, 1);
    if (view_.hidden_rows) {
        const std::uint8_t* hidden = view_.hidden_rows.as<const std::uint8_t>() + begin;
        std::transform(hidden, hidden + count, keep_.data(), [](std::uint8_t flag) { return flag ^ 1; });
    }
    for (const RangeTest& test : tests) {
        reader(test.column).keep_in_range(begin, count, test.range, test.inside, keep_.data());
        if (std::memchr(keep_.data(), 1, count) == nullptr) {
            count_ = 0;
            return;
        }
    }
    if (std::memchr(keep_.data(), 0, count) != nullptr) {
        offsets_.emplace(count);
        offsets_->resize(select_flagged(keep_.data(), count, offsets_->data()));
    }
}

void PartScanner::select(std::size_t begin, CountedVector<std::uint32_t> offsets) {
    begin_ = begin;
    offsets_ = std::move(offsets);
    forget_columns();
}

void PartScanner::narrow(const ScanCondition& condition) {
    Chunk inputs{.rows = selected()};
    for (const ColumnId index : condition.columns) {
        inputs.columns.push_back(column(index));
    }
    narrow(true_rows(condition.evaluator.evaluate(inputs).columns[0]));
}

void PartScanner::narrow(CountedVector<std::uint32_t> rows) {
    if (rows.size() == selected()) {
        return;
    }
    for (std::optional<Vector>& values : values_) {
        if (values && !rows.empty()) {
            values = values->take(rows);
        }
    }
    if (offsets_) {
        std::ranges::transform(rows, rows.begin(), [&](std::uint32_t row) { return (*offsets_)[row]; });
    }
    offsets_ = std::move(rows);
}

Chunk PartScanner::read(std::size_t count) {
    Chunk chunk{.rows = selected()};
    chunk.columns.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
        chunk.columns.push_back(values_[index] ? *std::exchange(values_[index], std::nullopt) : read_column(index));
    }
    return chunk;
}

const Vector& PartScanner::column(std::size_t index) {
    if (!values_[index]) {
        values_[index] = read_column(index);
    }
    return *values_[index];
}

ColumnReader& PartScanner::reader(std::size_t index) {
    if (!readers_[index]) {
        readers_[index] = view_.part->read_column(columns_[index].position);
    }
    return *readers_[index];
}

Vector PartScanner::read_column(std::size_t index) {
    switch (columns_[index].position) {
        case ScanColumn::part_name: return Vector::constant(TypeId::string, Value::string(view_.name), selected());
        case ScanColumn::partition_id:
            return Vector::constant(TypeId::string, Value::string(view_.partition_id), selected());
        case ScanColumn::row_address: {
            Vector addresses = Vector::allocate(TypeId::uint64, selected());
            const std::uint64_t first = RowAddress{part_number_, begin_}.packed();
            for (std::size_t i = 0; i < addresses.size(); ++i) {
                addresses.mutable_values<std::uint64_t>()[i] = first + (offsets_ ? (*offsets_)[i] : i);
            }
            return addresses;
        }
        default: return offsets_ ? reader(index).read(begin_, *offsets_) : reader(index).read(begin_, count_);
    }
}

void PartScanner::forget_columns() {
    for (std::optional<Vector>& values : values_) {
        values.reset();
    }
}

}  // namespace howdah
