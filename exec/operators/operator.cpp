#include "exec/operators/operator.h"

#include "exec/operators/drain.h"

namespace howdah {

void drain(Operator& input, const QueryContext& context, const ChunkSink& sink) {
    Drain(input, context).run(sink, [](std::size_t /*morsel*/) { return true; });
}

std::vector<Chunk> collect(Operator& input, const QueryContext& context) {
    return Collector(input, context, {}).next();
}

Chunk collect_whole(Operator& input, std::span<const Type> types, const QueryContext& context) {
    return whole_chunk(collect(input, context), types);
}

Chunk whole_chunk(std::span<const Chunk> chunks, std::span<const Type> types) {
    Chunk whole;
    for (const Chunk& chunk : chunks) {
        whole.rows += chunk.rows;
    }
    for (const Type& type : types) {
        whole.columns.push_back(whole_column(chunks, whole.columns.size(), type));
    }
    return whole;
}

Vector whole_column(std::span<const Chunk> chunks, std::size_t column, const Type& type) {
    std::vector<Vector> pieces;
    pieces.reserve(chunks.size());
    for (const Chunk& chunk : chunks) {
        pieces.push_back(chunk.columns[column]);
    }
    return pieces.empty() ? Vector::defaults(type, 0).flatten() : concatenate(type, pieces);
}

}  // namespace howdah
