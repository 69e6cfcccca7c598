#include "exec/operators/spill/sorted_runs.h"

#include <algorithm>

#include "exec/operators/sources.h"
#include "exec/operators/spill/pieces.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

/// A merge holds a few blocks of each run, and these two keep that within a tenth of the memory limit.
constexpr std::size_t most_runs_merged = 64;
constexpr std::size_t blocks_per_limit = 4096;
constexpr std::size_t most_block_bytes = 128 << 10;
constexpr std::size_t blocks_per_write = 8;

}  // namespace

SortedRuns::SortedRuns(std::vector<SortKey> keys, const SpillGauge& gauge, const QueryContext& context)
    : keys_(std::move(keys)), gauge_(gauge), context_(context) {}

void SortedRuns::add(std::vector<Chunk> chunks) {
    if (chunks.empty()) {
        return;
    }
    const Chunk whole = concatenate(chunks);
    chunks.clear();
    runs_.starts.push_back(runs_.blocks.size());
    write(whole, sorted_order(whole, keys_, {}, context_.threads()));
}

void SortedRuns::add_all(std::vector<Chunk> first, Collector& input) {
    add(std::move(first));
    while (!input.has_ended()) {
        add(input.next());
    }
}

void SortedRuns::write(const Chunk& rows, Selection order) {
    if (order.empty()) {
        return;
    }
    const std::size_t block_bytes = std::min(gauge_.limit() / blocks_per_limit, most_block_bytes);
    const std::size_t block_rows = 1 + block_bytes / (rows.byte_size() / rows.rows + sort_bytes_per_row);
    CountedVector<std::uint32_t> first_rows;
    for (std::size_t place = 0; place < order.size(); place += block_rows) {
        first_rows.push_back(order[place]);
    }
    runs_.first_keys.push_back(key_columns(rows, keys_).take(first_rows).compact());

    const std::size_t first_block = runs_.blocks.size();
    runs_.blocks.resize(first_block + first_rows.size());
    const auto write_some = [&](std::size_t job) {
        context_.check_cancelled();
        std::vector<Chunk> chunks;
        Selection rest = order.subspan(job * blocks_per_write * block_rows);
        while (!rest.empty() && chunks.size() < blocks_per_write) {
            chunks.push_back(rows.take(rest.first(std::min(block_rows, rest.size()))));
            rest = rest.subspan(chunks.back().rows);
        }
        std::ranges::copy(runs_.store->write(chunks), &runs_.blocks[first_block + job * blocks_per_write]);
    };
    parallel_for((first_rows.size() + blocks_per_write - 1) / blocks_per_write, write_some, context_.threads());
}

void SortedRuns::shorten() {
    const Runs all = std::exchange(runs_, {});
    const Chunk first_keys = concatenate(all.first_keys);
    for (std::size_t run = 0; run < all.starts.size(); run += most_runs_merged) {
        const std::size_t end_run = std::min(run + most_runs_merged, all.starts.size());
        const std::size_t begin = all.starts[run];
        const std::size_t end = end_run < all.starts.size() ? all.starts[end_run] : all.blocks.size();
        Runs some{.store = all.store,
                  .blocks = {all.blocks.data() + begin, all.blocks.data() + end},
                  .first_keys = {first_keys.slice(begin, end - begin)}};
        for (std::size_t index = run; index < end_run; ++index) {
            some.starts.push_back(all.starts[index] - begin);
        }
        const RunMerge merge(std::move(some), keys_, 0);
        runs_.starts.push_back(runs_.blocks.size());
        for (std::size_t range = 0; range < merge.ranges(); ++range) {
            const Chunk rows = merge.read(range);
            write(rows, sorted_order(rows, keys_, {}, context_.threads()));
        }
    }
}

std::shared_ptr<const RunMerge> SortedRuns::merge(std::size_t group_keys) {
    while (runs_.starts.size() > most_runs_merged) {
        shorten();
    }
    return std::make_shared<RunMerge>(std::move(runs_), keys_, group_keys);
}

OperatorPointer SortedRuns::read() {
    const std::shared_ptr<const RunMerge> merged = merge(0);
    const auto read_range = [merged, keys = keys_](std::size_t range) {
        Chunk rows = merged->read(range);
        CountedVector<std::uint32_t> order = sorted_order(rows, keys);
        return make_rows(rows_of(std::move(rows), std::move(order)));
    };
    return make_pieces(merged->ranges(), 2 * merged->range_weight(sort_bytes_per_row), read_range, gauge_, context_);
}

}  // namespace howdah
