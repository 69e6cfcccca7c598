#include "storage/merge/merger.h"

#include <numeric>

#include "core/parallel.h"
#include "storage/merge/column_gatherer.h"
#include "storage/part/part_writer.h"

namespace howdah {
namespace {

/// A merge into a part decides this many rows, then writes them one column at a time. So only the dictionaries of
/// the columns at hand need be in memory.
constexpr std::size_t batch_rows = std::size_t{1} << 21;
constexpr std::size_t batch_bytes = std::size_t{256} << 20;

std::vector<PartRange> whole_ranges(std::span<const PartView> parts) {
    std::vector<PartRange> ranges;
    ranges.reserve(parts.size());
    for (const PartView& view : parts) {
        ranges.push_back({view, 0, view.part->rows()});
    }
    return ranges;
}

class MergeReader {
public:
    MergeReader(const PartLayout& layout, MergeRulePtr rule, std::vector<PartRange> ranges,
                std::vector<std::size_t> columns)
        : rule_(std::move(rule)),
          ranges_(std::move(ranges)),
          columns_(std::move(columns)),
          reducer_(layout, *rule_),
          cursor_(reducer_, ranges_) {
        for (const std::size_t column : columns_) {
            gatherers_.emplace_back(ranges_, column, false);
        }
    }

    std::optional<Chunk> next() {
        std::optional<MergeStep> step = cursor_.next();
        while (step && step->origins.empty()) {
            step = cursor_.next();
        }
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

Batch decide_batch(MergeCursor& cursor, std::size_t sources, const Cancellation& cancellation) {
    Batch batch;
    for (std::size_t bytes = 0; batch.rows < batch_rows && bytes < batch_bytes;) {
        cancellation.check();
        const std::optional<MergeStep> step = cursor.next();
        if (!step) {
            break;
        }
        if (step->origins.empty()) {
            continue;
        }
        batch.plans.emplace_back(step->origins, sources);
        batch.decided.push_back(step->decided);
        batch.rows += step->origins.size();
        bytes += step->decided.byte_size();
    }
    return batch;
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
    MergeCursor cursor(reducer, ranges);
    while (true) {
        const Batch batch = decide_batch(cursor, ranges.size(), cancellation);
        if (batch.rows == 0) {
            return;
        }
        writer.write(batch.rows, [&](std::size_t column, const PartWriter::ColumnSink& sink) {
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
