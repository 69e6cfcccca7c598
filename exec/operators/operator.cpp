#include "exec/operators/operator.h"

#include <algorithm>
#include <atomic>

#include "exec/query_context.h"

namespace howdah {

void drain(Operator& input, const QueryContext& context, const ChunkSink& sink) {
    const std::size_t morsels = input.prepare();
    if (morsels == 0) {
        return;
    }
    std::atomic<std::size_t> next_morsel = 0;
    run_lanes(std::min(context.threads(), morsels), [&](std::size_t lane) {
        try {
            const std::unique_ptr<Stream> stream = input.open();
            for (std::size_t morsel = next_morsel++; morsel < morsels; morsel = next_morsel++) {
                context.check_cancelled();
                stream->start(morsel);
                while (std::optional<Chunk> chunk = stream->next()) {
                    context.check_cancelled();
                    sink(lane, morsel, std::move(*chunk));
                }
            }
        } catch (...) {
            next_morsel = morsels;  // Stops the other lanes.
            throw;
        }
    });
}

std::vector<Chunk> collect(Operator& input, const QueryContext& context) {
    using Numbered = std::pair<std::size_t, Chunk>;
    std::vector<std::vector<Numbered>> lanes(context.threads());
    drain(input, context, [&](std::size_t lane, std::size_t morsel, Chunk chunk) {
        lanes[lane].emplace_back(morsel, std::move(chunk));
    });

    std::vector<Numbered> numbered;
    for (std::vector<Numbered>& lane : lanes) {
        std::ranges::move(lane, std::back_inserter(numbered));
    }
    std::ranges::stable_sort(numbered, {}, &Numbered::first);
    std::vector<Chunk> chunks;
    chunks.reserve(numbered.size());
    for (Numbered& entry : numbered) {
        chunks.push_back(std::move(entry.second));
    }
    return chunks;
}

Chunk collect_whole(Operator& input, std::span<const Type> types, const QueryContext& context) {
    const std::vector<Chunk> chunks = collect(input, context);
    Chunk whole{.columns = std::vector<Vector>(types.size())};
    for (const Chunk& chunk : chunks) {
        whole.rows += chunk.rows;
    }
    for (std::size_t column = 0; column < types.size(); ++column) {
        std::vector<Vector> pieces;
        pieces.reserve(chunks.size());
        for (const Chunk& chunk : chunks) {
            pieces.push_back(chunk.columns[column]);
        }
        whole.columns[column] =
            pieces.empty() ? Vector::defaults(types[column], 0).flatten() : concatenate(types[column], pieces);
    }
    return whole;
}

}  // namespace howdah
