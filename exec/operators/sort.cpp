#include "exec/operators/sort.h"

#include <fmt/core.h>

#include <algorithm>

#include "exec/operators/sources.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

RowSequence sorted_rows(std::vector<Chunk> chunks, std::span<const SortKey> keys, SortWindow window,
                        std::size_t threads) {
    if (chunks.empty()) {
        return {};
    }
    Chunk whole = concatenate(chunks);
    chunks.clear();
    CountedVector<std::uint32_t> order = sorted_order(whole, keys, window, threads);
    order.erase(order.begin(), order.begin() + std::min(window.first, order.size()));
    return rows_of(std::move(whole), std::move(order));
}

/// The rows that one lane has seen which may be among the first `wanted`.
class Candidates {
public:
    Candidates(std::span<const SortKey> keys, std::size_t wanted, TopBound& bound)
        : keys_(keys), wanted_(wanted), bound_(bound) {}

    void add(Chunk chunk) {
        if (const auto survivors = bound_.survivors(chunk.columns[keys_[0].column])) {
            if (survivors->empty()) {
                return;
            }
            // A few rows must not keep all the strings of their chunk alive.
            chunk = survivors->size() == chunk.rows ? chunk : chunk.take(*survivors).compact();
        }
        rows_ += chunk.rows;
        chunks_.push_back(std::move(chunk));
        if (rows_ / 2 >= wanted_ && (wanted_ <= chunk_rows || rows_ / 4 >= wanted_)) {
            keep_best();
        }
    }

    void move_to(std::vector<Chunk>& chunks) { std::ranges::move(chunks_, std::back_inserter(chunks)); }

private:
    void keep_best() {
        const Chunk whole = concatenate(chunks_);
        Chunk best = whole.take(sorted_order(whole, keys_, {wanted_ - 1, wanted_}, 1)).compact();
        bound_.tighten(best.columns[keys_[0].column], wanted_ - 1);
        chunks_.clear();
        chunks_.push_back(std::move(best));
        rows_ = wanted_;
    }

    std::span<const SortKey> keys_;
    std::size_t wanted_;
    TopBound& bound_;
    std::vector<Chunk> chunks_;
    std::size_t rows_ = 0;
};

}  // namespace

OperatorPointer make_sort(OperatorPointer input, SortSpec spec, const QueryContext& context) {
    return make_sequence("Sort by " + spec.description, std::move(input),
                         [keys = std::move(spec.keys), &context](Operator* rows) {
                             return sorted_rows(collect(*rows, context), keys, {}, context.threads());
                         });
}

OperatorPointer make_top(OperatorPointer input, SortSpec spec, std::uint64_t offset, std::uint64_t count,
                         std::shared_ptr<TopBound> bound, const QueryContext& context) {
    const std::size_t wanted = count + std::min(offset, SIZE_MAX - count);
    auto compute = [keys = std::move(spec.keys), offset, wanted, bound = std::move(bound), &context](Operator* rows) {
        std::vector<Candidates> lanes(context.threads(), Candidates(keys, wanted, *bound));
        drain(*rows, context,
              [&](std::size_t lane, std::size_t /*morsel*/, Chunk chunk) { lanes[lane].add(std::move(chunk)); });
        std::vector<Chunk> chunks;
        for (Candidates& lane : lanes) {
            lane.move_to(chunks);
        }
        return sorted_rows(std::move(chunks), keys, {offset, wanted}, context.threads());
    };
    return make_sequence(fmt::format("Top {} by {}", wanted, spec.description), std::move(input), std::move(compute));
}

}  // namespace howdah
