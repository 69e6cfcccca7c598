#include "storage/merge/merger.h"

#include <numeric>

#include "core/parallel.h"
#include "storage/merge/column_gatherer.h"
#include "storage/merge/merge_memory.h"
#include "storage/part/part_writer.h"

namespace howdah {
namespace {

/// A merge into a part decides this many rows, then writes them one column at a time. So only the dictionaries of
/// the columns at hand need be in memory.
constexpr std::size_t batch_rows = std::size_t{1} << 21;
constexpr std::size_t most_batch_bytes = std::size_t{256} << 20;

std::vector<PartRange> whole_ranges(std::span<const PartView> parts) {
    std::vector<PartRange> ranges;
    ranges.reserve(parts.size());
    for (const PartView& view : parts) {
        ranges.push_back({view, 0, view.part->rows()});
    }
    return ranges;
}

std::optional<MergeStep> next_with_rows(MergeCursor& cursor, const Cancellation& cancellation) {
    while (true) {
        cancellation.check();
        if (std::optional<MergeStep> step = cursor.next(); !step || !step->origins.empty()) {
            return step;
        }
    }
}

class MergeReader {
public:
    MergeReader(const PartLayout& layout, MergeRulePtr rule, std::vector<PartRange> ranges,
                std::vector<std::size_t> columns)
        : rule_(std::move(rule)),
          ranges_(std::move(ranges)),
          columns_(std::move(columns)),
          reducer_(layout, *rule_),
          cursor_(reducer_, ranges_, {&columns_, 1}) {
        for (const std::size_t column : columns_) {
            gatherers_.emplace_back(ranges_, column, false);
        }
    }

    std::optional<Chunk> next() {
        const std::optional<MergeStep> step = next_with_rows(cursor_, Cancellation());
        if (!step) {
            return std::nullopt;
        }
        std::optional<GatherPlan> plan;
        Chunk chunk{.rows = step->origins.size()};
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            const std::optional<std::size_t> decided = reducer_.find(columns_[i]);
            if (!decided && !plan) {
                plan.emplace(step->origins, ranges_.size());
            }
            chunk.columns.push_back(decided ? step->decided.columns[*decided] : gatherers_[i].gather(*plan));
        }
        return chunk;
    }

private:
    MergeRulePtr rule_;
    std::vector<PartRange> ranges_;
    std::vector<std::size_t> columns_;
    KeyReducer reducer_;
    MergeCursor cursor_;
    std::vector<ColumnGatherer> gatherers_;
};

struct Batch {
    std::vector<GatherPlan> plans;
    std::vector<Chunk> decided;  // For each plan.
    std::size_t rows = 0;
};

class Batcher {
public:
    Batcher(MergeCursor& cursor, std::size_t sources, const Cancellation& cancellation)
        : cursor_(cursor),
          sources_(sources),
          cancellation_(cancellation),
          step_(next_with_rows(cursor, cancellation)) {}

    bool has_ended() const { return !step_; }

    /// A batch ends with a block if it can, for then no column's writer is left holding part of one.
    Batch next() {
        const std::size_t batch_bytes = std::min(most_batch_bytes, memory_limit() / 12);
        Batch batch;
        for (std::size_t bytes = 0; step_ && bytes < batch_bytes;) {
            const bool is_ending = batch.rows + block_rows >= batch_rows || bytes > batch_bytes / 2;
            const std::size_t left_in_block = block_rows - rows_ % block_rows;
            bytes += take(is_ending ? left_in_block : SIZE_MAX, batch);
            if (is_ending && rows_ % block_rows == 0) {
                break;
            }
        }
        return batch;
    }

private:
    /// Moves up to `most` rows of the step into the batch, and returns their bytes.
    std::size_t take(std::size_t most, Batch& batch) {
        MergeStep& step = step_.value();
        const std::size_t count = std::min(most, step.origins.size() - taken_);
        batch.plans.emplace_back(std::span(step.origins).subspan(taken_, count), sources_);
        batch.decided.push_back(step.decided.slice(taken_, count));
        batch.rows += count;
        rows_ += count;
        taken_ += count;
        if (taken_ == step.origins.size()) {
            taken_ = 0;
            step_ = next_with_rows(cursor_, cancellation_);
        }
        return batch.decided.back().byte_size() + count * sizeof(RowOrigin);
    }

    MergeCursor& cursor_;
    std::size_t sources_;
    const Cancellation& cancellation_;
    std::optional<MergeStep> step_;
    std::size_t taken_ = 0;  // Of the step's rows.
    std::size_t rows_ = 0;
};

std::vector<std::vector<std::size_t>> each_alone(std::size_t columns) {
    std::vector<std::vector<std::size_t>> groups(columns);
    for (std::size_t column = 0; column < columns; ++column) {
        groups[column] = {column};
    }
    return groups;
}

}  // namespace

MergedChunks open_merge(const PartLayoutPtr& layout, MergeRulePtr rule, std::vector<PartRange> ranges,
                        std::vector<std::size_t> columns) {
    auto reader = std::make_shared<MergeReader>(*layout, std::move(rule), std::move(ranges), std::move(columns));
    return [reader] { return reader->next(); };
}

void merge_parts(std::span<const PartView> parts, const MergeRulePtr& rule, PartWriter& writer,
                 const Cancellation& cancellation) {
    const std::vector<PartRange> ranges = whole_ranges(parts);
    const KeyReducer reducer(*writer.layout(), *rule);
    const std::size_t columns_at_once = columns_that_fit(parts, reducer.columns());
    MergeCursor cursor(reducer, ranges, each_alone(writer.layout()->schema.size()));
    for (Batcher batcher(cursor, ranges.size(), cancellation); !batcher.has_ended();) {
        const Batch batch = batcher.next();
        const PartWriter::Rows rows{batch.rows, batcher.has_ended(), columns_at_once};
        writer.write(rows, [&](std::size_t column, const PartWriter::ColumnSink& sink) {
            const std::optional<std::size_t> decided = reducer.find(column);
            ColumnGatherer gatherer(ranges, column, batch.rows >= block_rows);
            for (std::size_t i = 0; i < batch.plans.size(); ++i) {
                cancellation.check();
                sink(decided ? batch.decided[i].columns[*decided] : gatherer.gather(batch.plans[i]));
            }
        });
    }
}

Chunk merge_parts(std::span<const PartView> parts, const MergeRulePtr& rule, const PartLayoutPtr& layout) {
    std::vector<std::size_t> columns(layout->schema.size());
    std::iota(columns.begin(), columns.end(), 0);
    MergeReader reader(*layout, rule, whole_ranges(parts), std::move(columns));
    std::vector<Chunk> chunks;
    while (std::optional<Chunk> chunk = reader.next()) {
        chunks.push_back(*std::move(chunk));
    }
    if (!chunks.empty()) {
        return concatenate(chunks);
    }

    Chunk empty;
    for (const NamedType& column : layout->schema) {
        empty.columns.push_back(Vector::from_values(column.type, {}));
    }
    return empty;
}

}  // namespace howdah
