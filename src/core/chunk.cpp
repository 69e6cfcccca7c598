#include "core/chunk.h"

#include "core/error.h"

namespace howdah {
namespace {

template <typename Operation>
Chunk map_columns(const Chunk& chunk, std::size_t rows, Operation operation) {
    Chunk result{.rows = rows};
    result.columns.reserve(chunk.columns.size());
    for (const Vector& column : chunk.columns) {
        result.columns.push_back(operation(column));
    }
    return result;
}

}  // namespace

Chunk Chunk::slice(std::size_t begin, std::size_t count) const {
    return map_columns(*this, count, [&](const Vector& column) { return column.slice(begin, count); });
}

Chunk Chunk::take(Selection selection) const {
    return map_columns(*this, selection.size(), [&](const Vector& column) { return column.take(selection); });
}

Chunk Chunk::compact() const {
    return map_columns(*this, rows, [](const Vector& column) { return column.compact(); });
}

std::size_t Chunk::byte_size() const {
    std::size_t bytes = 0;
    for (const Vector& column : columns) {
        bytes += column.byte_size();
    }
    return bytes;
}

Chunk concatenate(std::span<const Chunk> chunks) {
    HOWDAH_ASSERT(!chunks.empty());
    Chunk result;
    for (const Chunk& chunk : chunks) {
        result.rows += chunk.rows;
    }
    std::vector<Vector> pieces(chunks.size());
    for (std::size_t column = 0; column < chunks[0].columns.size(); ++column) {
        for (std::size_t i = 0; i < chunks.size(); ++i) {
            pieces[i] = chunks[i].columns[column];
        }
        result.columns.push_back(concatenate(pieces[0].type(), pieces));
    }
    return result;
}

}  // namespace howdah
