#include "exec/operators/limit_by.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "exec/operators/cursor.h"
#include "exec/operators/key_index.h"
#include "exec/operators/sort.h"
#include "exec/operators/sources.h"
#include "exec/operators/spill/countdown.h"
#include "exec/operators/spill/gauge.h"
#include "exec/operators/transforms.h"
#include "exec/operators/window/window.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

using Positions = CountedVector<std::uint32_t>;

constexpr std::size_t batch_rows = 16 * chunk_rows;
constexpr std::size_t batch_share_of_limit = 64;
/// About what a row's key and its place in the order take.
constexpr std::size_t bytes_per_row = 48;

KeyIndex index_keys(const Chunk& rows, const LimitBySpec& spec) {
    std::vector<Vector> columns(spec.keys.size());
    std::ranges::transform(spec.keys, columns.begin(), [&](std::size_t key) { return rows.columns[key]; });
    return {std::move(columns), rows.rows};
}

std::uint64_t end_rank(const LimitBySpec& spec) {
    return spec.offset + std::min(spec.count, UINT64_MAX - spec.offset);
}

/// In sorted order, the rows whose rank among those of their key is from `begin` to the last that `spec` keeps.
Positions rows_ranked(const Chunk& rows, const KeyIndex& index, const LimitBySpec& spec, std::uint64_t begin) {
    const std::span<const SortKey> order = spec.order;
    const std::uint64_t end = end_rank(spec);
    Positions positions = order.empty() ? Positions(rows.rows) : sorted_order(rows, order);
    if (order.empty()) {
        std::iota(positions.begin(), positions.end(), 0);
    }
    Positions seen(index.distinct_keys(), 0);
    const std::span<const std::uint32_t> keys = index.row_keys();
    // For each key: its last row that was kept, until one that differs has come.
    Positions last(spec.with_ties ? index.distinct_keys() : 0, KeyIndex::not_found);
    std::size_t kept = 0;
    for (const std::uint32_t row : positions) {
        const std::uint64_t rank = seen[keys[row]]++;
        bool is_kept = rank < end;
        if (spec.with_ties) {
            std::uint32_t& previous = last[keys[row]];
            is_kept =
                is_kept || (previous != KeyIndex::not_found && compare_rows(rows, previous, rows, row, order) == 0);
            previous = is_kept ? row : KeyIndex::not_found;
        }
        positions[kept] = row;
        kept += rank >= begin && is_kept ? 1 : 0;
    }
    positions.resize(kept);
    return positions;
}

/// Drops the rows that have lost within their batch. Rows that tie keep their order.
class ContenderStream final : public Stream {
public:
    ContenderStream(std::unique_ptr<Stream> input, const LimitBySpec& spec, std::size_t batch_bytes)
        : input_(std::move(input)), spec_(spec), batch_bytes_(batch_bytes) {}

    void start(std::size_t morsel) override {
        input_->start(morsel);
        has_ended_ = false;
    }

    std::optional<Chunk> next() override {
        if (!pays_) {
            return has_ended_ ? std::nullopt : input_->next();
        }
        std::vector<Chunk> batch;
        for (std::size_t rows = 0, bytes = 0; rows < batch_rows && bytes < batch_bytes_ && !has_ended_;) {
            std::optional<Chunk> chunk = input_->next();
            has_ended_ = !chunk;
            if (chunk) {
                rows += chunk->rows;
                bytes += chunk->byte_size() + chunk->rows * bytes_per_row;
                batch.push_back(std::move(*chunk));
            }
        }
        return batch.empty() ? std::nullopt : std::optional(contenders(concatenate(batch)));
    }

private:
    Chunk contenders(const Chunk& rows) {
        const KeyIndex index = index_keys(rows, spec_);
        if (rows.rows / index.distinct_keys() / 2 < end_rank(spec_)) {
            pays_ = has_ended_;
            return rows;
        }
        return rows.take(rows_ranked(rows, index, spec_, 0)).compact();
    }

    std::unique_ptr<Stream> input_;
    const LimitBySpec& spec_;
    std::size_t batch_bytes_;
    bool has_ended_ = false;
    /// Until a whole batch has had too many keys.
    bool pays_ = true;
};

class Contenders final : public Operator {
public:
    Contenders(OperatorPointer input, LimitBySpec spec, std::size_t batch_bytes)
        : input_(std::move(input)), spec_(std::move(spec)), batch_bytes_(batch_bytes) {}

    std::size_t prepare() override { return input_->prepare(); }
    std::unique_ptr<Stream> open() override {
        return std::make_unique<ContenderStream>(input_->open(), spec_, batch_bytes_);
    }
    std::string describe() const override {
        return fmt::format("Keep each morsel's first {} for each key", end_rank(spec_));
    }
    std::vector<const Operator*> inputs() const override { return {input_.get()}; }

private:
    OperatorPointer input_;
    LimitBySpec spec_;
    std::size_t batch_bytes_;
};

RowSequence winners(std::span<const Chunk> chunks, const LimitBySpec& spec) {
    if (chunks.empty()) {
        return {};
    }
    Chunk whole = concatenate(chunks);
    Positions kept = rows_ranked(whole, index_keys(whole, spec), spec, spec.offset);
    return rows_of(std::move(whole), std::move(kept));
}

/// Reads only as far as `spec.limit` needs, which it checks whenever the rows have doubled.
RowSequence first_winners(Operator& input, const LimitBySpec& spec, const QueryContext& context) {
    Cursor cursor(input, context);
    std::vector<Chunk> chunks;
    std::size_t rows = 0;
    std::size_t next_check = 0;
    while (std::optional<Chunk> chunk = cursor.next()) {
        rows += chunks.emplace_back(std::move(*chunk)).rows;
        if (rows < next_check) {
            continue;
        }
        if (RowSequence found = winners(chunks, spec); found.rows >= *spec.limit) {
            return found;
        }
        next_check = 2 * rows;
    }
    return winners(chunks, spec);
}

/// The same rows as `winners`, by way of a window and a sort, which spill. Column `number` is the last of `rows`.
OperatorPointer winners_by_window(OperatorPointer rows, std::size_t number, const LimitBySpec& spec,
                                  const QueryContext& context) {
    const WindowPointer rank = bind_window(spec.with_ties ? "rank" : "row_number", {}, {}, false, context.settings);
    rows = make_window(std::move(rows), {spec.keys, spec.order, {{rank}}}, context);
    rows = make_transform(std::move(rows), {}, [&spec](Chunk chunk) {
        const Vector ranks = std::move(chunk.columns.back());
        chunk.columns.pop_back();
        Positions kept;
        for (std::uint32_t row = 0; row < chunk.rows; ++row) {
            if (const std::uint64_t place = ranks.values<std::uint64_t>()[row];
                place > spec.offset && place <= end_rank(spec)) {
                kept.push_back(row);
            }
        }
        return chunk.take(kept).compact();
    });
    SortSpec sort{spec.order};
    sort.keys.push_back({.column = number, .descending = true});
    return make_transform(make_sort(std::move(rows), std::move(sort), context), {}, [](Chunk chunk) {
        chunk.columns.pop_back();
        return chunk;
    });
}

OperatorPointer all_winners(Operator& input, const LimitBySpec& spec, const QueryContext& context) {
    const SpillGauge gauge(context.settings, "max_bytes_before_external_sort");
    auto collector = std::make_shared<Collector>(input, context, gauge.capacity(bytes_per_row));
    std::vector<Chunk> chunks = collector->next();
    while (chunks.empty() && !collector->has_ended()) {
        chunks = collector->next();
    }
    if (collector->has_ended()) {
        return make_rows(winners(chunks, spec));
    }
    const std::size_t columns = chunks[0].columns.size();
    return winners_by_window(make_countdown(make_resumed(std::move(chunks), std::move(collector)), context), columns,
                             spec, context);
}

}  // namespace

OperatorPointer make_contenders(OperatorPointer input, LimitBySpec spec, const QueryContext& context) {
    return std::make_unique<Contenders>(std::move(input), std::move(spec),
                                        statement_memory_limit(context.settings) / batch_share_of_limit);
}

OperatorPointer make_limit_by(OperatorPointer input, LimitBySpec spec, const QueryContext& context) {
    std::string description =
        fmt::format("{} {} offset {} for each key", spec.order.empty() ? "Limit" : "Top", spec.count, spec.offset);
    input = make_contenders(std::move(input), spec, context);
    return make_blocking(std::move(description), std::move(input), [spec = std::move(spec), &context](Operator* rows) {
        if (spec.count == 0) {
            return make_rows({});
        }
        return spec.limit && spec.order.empty() ? make_rows(first_winners(*rows, spec, context))
                                                : all_winners(*rows, spec, context);
    });
}

}  // namespace howdah
