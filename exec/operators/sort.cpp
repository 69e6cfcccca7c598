#include "exec/operators/sort.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "exec/operators/limit.h"
#include "exec/operators/sources.h"
#include "exec/operators/spill/sorted_runs.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

constexpr std::string_view spill_setting = "max_bytes_before_external_sort";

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
        bytes_ += chunk.byte_size();
        chunks_.push_back(std::move(chunk));
        if (rows_ / 2 >= wanted_ && (wanted_ <= chunk_rows || rows_ / 4 >= wanted_)) {
            keep_best();
        }
    }

    std::size_t weight() const { return bytes_ + rows_ * sort_bytes_per_row; }

    void move_to(std::vector<Chunk>& chunks) {
        std::ranges::move(chunks_, std::back_inserter(chunks));
        chunks_.clear();
        rows_ = bytes_ = 0;
    }

private:
    void keep_best() {
        const Chunk whole = concatenate(chunks_);
        Chunk best = whole.take(sorted_order(whole, keys_, {wanted_ - 1, wanted_}, 1)).compact();
        bound_.tighten(best.columns[keys_[0].column], wanted_ - 1);
        bytes_ = best.byte_size();
        chunks_.clear();
        chunks_.push_back(std::move(best));
        rows_ = wanted_;
    }

    std::span<const SortKey> keys_;
    std::size_t wanted_;
    TopBound& bound_;
    std::vector<Chunk> chunks_;
    std::size_t rows_ = 0;
    std::size_t bytes_ = 0;
};

OperatorPointer sort_all(Operator& input, const std::vector<SortKey>& keys, const QueryContext& context) {
    const SpillGauge gauge(context.settings, spill_setting);
    Collector collector(input, context, gauge.capacity(sort_bytes_per_row));
    std::vector<Chunk> chunks = collector.next();
    if (collector.has_ended()) {
        return make_rows(sorted_rows(std::move(chunks), keys, {}, context.threads()));
    }
    SortedRuns runs(keys, gauge, context);
    runs.add_all(std::move(chunks), collector);
    return runs.read();
}

OperatorPointer sort_top(Operator& input, const std::vector<SortKey>& keys, SortWindow window, TopBound& bound,
                         const QueryContext& context) {
    std::vector<Candidates> lanes(context.threads(), Candidates(keys, window.end, bound));
    std::atomic<std::size_t> weight = 0;
    const auto add = [&](std::size_t lane, std::size_t /*morsel*/, Chunk chunk) {
        const std::size_t before = lanes[lane].weight();
        lanes[lane].add(std::move(chunk));
        weight += lanes[lane].weight() - before;
    };
    const auto take_all = [&] {
        std::vector<Chunk> chunks;
        std::ranges::for_each(lanes, [&](Candidates& lane) { lane.move_to(chunks); });
        weight = 0;
        return chunks;
    };

    const SpillGauge gauge(context.settings, spill_setting);
    std::optional<SortedRuns> runs;
    Drain rows(input, context);
    while (!rows.run(add, [&](std::size_t /*morsel*/) { return !gauge.is_full(weight); })) {
        (runs ? *runs : runs.emplace(keys, gauge, context)).add(take_all());
    }
    if (!runs) {
        return make_rows(sorted_rows(take_all(), keys, window, context.threads()));
    }
    runs->add(take_all());
    return make_limit(runs->read(), window.first, window.end - window.first, context);
}

}  // namespace

OperatorPointer make_sort(OperatorPointer input, SortSpec spec, const QueryContext& context) {
    return make_blocking(
        "Sort by " + spec.description, std::move(input),
        [keys = std::move(spec.keys), &context](Operator* rows) { return sort_all(*rows, keys, context); });
}

OperatorPointer make_top(OperatorPointer input, SortSpec spec, std::uint64_t offset, std::uint64_t count,
                         std::shared_ptr<TopBound> bound, const QueryContext& context) {
    const std::size_t wanted = count + std::min(offset, SIZE_MAX - count);
    auto compute = [keys = std::move(spec.keys), offset, wanted, bound = std::move(bound), &context](Operator* rows) {
        return sort_top(*rows, keys, {offset, wanted}, *bound, context);
    };
    return make_blocking(fmt::format("Top {} by {}", wanted, spec.description), std::move(input), std::move(compute));
}

}  // namespace howdah
