#include "storage/part/part_rows.h"

#include <algorithm>

#include "storage/part/column_reader.h"

namespace howdah {
namespace {

Vector join(const std::vector<Vector>& pieces) {
    return pieces.size() == 1 ? pieces.front() : concatenate(pieces.front().type(), pieces);
}

}  // namespace

Chunk read_rows(const Part& part, std::span<const std::size_t> columns, std::size_t begin, std::size_t count) {
    Chunk chunk{.rows = count};
    chunk.columns.reserve(columns.size());
    for (const std::size_t column : columns) {
        chunk.columns.push_back(count == 0 ? Vector::from_values(part.schema()[column].type, {})
                                           : read_rows(*part.read_column(column), begin, count));
    }
    return chunk;
}

Vector read_rows(ColumnReader& reader, std::size_t begin, std::size_t count) {
    if (begin % block_rows + count <= block_rows) {
        return reader.read(begin, count);
    }
    std::vector<Vector> pieces;
    for (std::size_t row = begin; row < begin + count; row += pieces.back().size()) {
        pieces.push_back(reader.read(row, std::min(block_rows - row % block_rows, begin + count - row)));
    }
    return join(pieces);
}

Vector read_rows(ColumnReader& reader, Selection positions) {
    if (positions.back() - positions.front() + 1 == positions.size()) {
        return read_rows(reader, positions.front(), positions.size());
    }
    std::vector<Vector> pieces;
    CountedVector<std::uint32_t> offsets;
    for (; !positions.empty(); positions = positions.subspan(offsets.size())) {
        const std::size_t begin = positions.front() / block_rows * block_rows;
        offsets.resize(std::ranges::lower_bound(positions, begin + block_rows) - positions.begin());
        for (std::size_t i = 0; i < offsets.size(); ++i) {
            offsets[i] = positions[i] - begin;
        }
        pieces.push_back(reader.read(begin, offsets));
    }
    return join(pieces);
}

}  // namespace howdah
