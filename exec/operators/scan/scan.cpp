#include "exec/operators/scan/scan.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/error.h"
#include "exec/operators/scan/join_filters.h"
#include "exec/operators/scan/part_scanner.h"
#include "exec/operators/scan/pruning.h"
#include "exec/operators/scan/skip_filter.h"
#include "exec/query_context.h"
#include "exec/query_log.h"
#include "storage/part/portions.h"

namespace howdah {
namespace {

/// Rows in one block of one part, or else a merge for FINAL.
struct Piece {
    std::size_t part = 0;
    RowRange rows;
    std::vector<PartRange> merged;

    std::size_t row_count() const {
        std::size_t count = rows.end - rows.begin;
        for (const PartRange& range : merged) {
            count += range.end - range.begin;
        }
        return count;
    }
};

/// A guess at the work for each row, to put cheap conditions first. Those that can fail keep their order, at the end.
unsigned cost_of(const ExpressionPointer& condition) {
    if (may_throw(*condition)) {
        return std::numeric_limits<unsigned>::max();
    }
    unsigned cost = 0;
    any_part(*condition, [&](const Expression& part) {
        const bool reads_text = !part.arguments.empty() && part.arguments[0]->type.is_string();
        cost += !reads_text ? 1 : part.is_call("equals") || part.is_call("notEquals") ? 2 : 8;
        return false;
    });
    return cost;
}

std::vector<ScanCondition> prepare_conditions(Expressions conditions, std::span<const ScanColumn> columns) {
    std::ranges::stable_sort(conditions, {}, cost_of);
    const auto by_position = [&](const ExpressionPointer& part) -> ExpressionPointer {
        if (!part->is_column()) {
            return nullptr;
        }
        const auto column = std::ranges::find(columns, part->column, &ScanColumn::id);
        return make_column(column - columns.begin(), part->type, part->name);
    };
    std::vector<ScanCondition> prepared;
    for (const ExpressionPointer& condition : conditions) {
        prepared.emplace_back(rewrite(condition, by_position));
    }
    return prepared;
}

std::vector<ScanCondition> conditions_on_key(std::span<const ScanCondition> conditions, const ScanSpec& spec) {
    const auto is_key = [&](ColumnId id) {
        return std::ranges::count(spec.table->merge_key, spec.columns[id].position) > 0;
    };
    std::vector<ScanCondition> chosen;
    for (const ScanCondition& condition : conditions) {
        if (std::ranges::all_of(condition.columns, is_key)) {
            chosen.emplace_back(condition.expression);
        }
    }
    return chosen;
}

class Scan final : public Operator {
public:
    Scan(ScanSpec spec, QueryContext& context)
        : spec_(std::move(spec)),
          context_(context),
          conditions_(prepare_conditions(spec_.conditions, spec_.columns)),
          merge_conditions_(spec_.final ? conditions_on_key(conditions_, spec_) : std::vector<ScanCondition>()),
          pruner_(*spec_.table, spec_.columns, conditions_),
          merge_pruner_(*spec_.table, spec_.columns, merge_conditions_),
          skip_filter_(*spec_.table, spec_.columns, conditions_, context) {
        find_pieces();
        rows_to_read_ = spec_.is_sample ? keep_sample() : candidate_rows_;
        if (spec_.bound) {
            std::ranges::stable_sort(pieces_, {}, [&](const Piece& piece) { return promise_of(piece); });
        }
        group_into_morsels();
    }

    const TableSource& table() const { return *spec_.table; }
    std::uint64_t candidate_rows() const { return candidate_rows_; }
    std::uint64_t rows_to_read() const { return rows_to_read_; }

    std::size_t prepare() override {
        const std::uint64_t total = context_.rows_read += spec_.is_sample ? 0 : rows_to_read_;
        if (const std::uint64_t most = context_.settings.max_rows_to_read; most != 0 && total > most) {
            throw Error(SqlState::program_limit_exceeded, "the query would read {} rows, and max_rows_to_read is {}",
                        total, most)
                .with_hint("Filter by the table's partition or primary key, or raise the setting.");
        }
        if (context_.run != nullptr && !spec_.is_sample) {
            context_.run->rows_to_scan += rows_to_read_;
        }
        return first_pieces_.size() - 1;
    }

    std::unique_ptr<Stream> open() override { return std::make_unique<ScanStream>(*this); }

    std::string describe() const override {
        std::map<const Part*, std::set<std::size_t>> blocks;
        const auto add_blocks = [&](const PartView& view, std::size_t begin, std::size_t end) {
            for (std::size_t block = begin / block_rows; block * block_rows < end; ++block) {
                blocks[view.part.get()].insert(block);
            }
        };
        for (const Piece& piece : pieces_) {
            if (piece.merged.empty()) {
                add_blocks(spec_.parts[piece.part], piece.rows.begin, piece.rows.end);
            }
            for (const PartRange& range : piece.merged) {
                add_blocks(range.view, range.begin, range.end);
            }
        }
        std::size_t blocks_read = 0;
        std::size_t all_blocks = 0;
        for (const PartView& view : spec_.parts) {
            blocks_read += blocks.contains(view.part.get()) ? blocks[view.part.get()].size() : 0;
            all_blocks += view.part->blocks();
        }
        return fmt::format("Scan {}.{}{}{}{} ({} rows in {} of {} parts, {} of {} blocks)", spec_.table->database,
                           spec_.table->name, spec_.final ? " FINAL" : "", conditions_.empty() ? "" : " where ",
                           howdah::describe(spec_.conditions), candidate_rows_, blocks.size(), spec_.parts.size(),
                           blocks_read, all_blocks);
    }

    std::vector<const Operator*> inputs() const override { return {}; }

private:
    class ScanStream final : public Stream {
    public:
        explicit ScanStream(const Scan& scan) : scan_(scan), spec_(scan.spec_), filters_(spec_) {}

        void start(std::size_t morsel) override {
            next_piece_ = scan_.first_pieces_[morsel];
            end_piece_ = scan_.first_pieces_[morsel + 1];
        }

        std::optional<Chunk> next() override {
            while (merge_ || rows_.begin < rows_.end || next_piece_ < end_piece_) {
                if (!merge_ && rows_.begin == rows_.end) {
                    turn_to(scan_.pieces_[next_piece_++]);
                } else if (Chunk chunk = merge_ ? read_merged() : read_rows(); chunk.rows > 0) {
                    return chunk;
                }
            }
            return std::nullopt;
        }

    private:
        std::vector<std::size_t> positions() const {
            std::vector<std::size_t> in_parts(spec_.columns.size());
            std::ranges::transform(spec_.columns, in_parts.begin(), &ScanColumn::position);
            return in_parts;
        }

        void turn_to(const Piece& piece) {
            if (QueryRun* run = scan_.context_.run; run != nullptr && !spec_.is_sample) {
                run->rows_scanned += piece.row_count();
            }
            if (!piece.merged.empty()) {
                merge_ = spec_.table->open_merge(piece.merged, positions());
                return;
            }
            const PartView& view = spec_.parts[piece.part];
            if (!scanner_ || scanner_->part_number() != piece.part) {
                scanner_.emplace(view, piece.part, spec_.columns);
                longest_stride_ = rows_at_once(*view.part, positions(), 4 * chunk_rows);
            }
            rows_ = piece.rows;
            bounded_values_ = scan_.bounded_values(piece);
            tests_.clear();
            conditions_.clear();
            for (const ScanCondition& condition : scan_.conditions_) {
                if (scan_.pruner_.judge(condition, *view.part, rows_.begin / block_rows) == Verdict::always) {
                    continue;
                }
                if (const std::optional<RangeTest>& test = condition.ranges.as_range_test()) {
                    add_test(*test);
                } else {
                    conditions_.push_back(&condition);
                }
            }
        }

        /// The two ends of a BETWEEN become one test.
        void add_test(const RangeTest& test) {
            const auto twin = std::ranges::find_if(tests_, [&](const RangeTest& other) {
                return test.inside && other.inside && other.column == test.column;
            });
            if (twin == tests_.end()) {
                tests_.push_back(test);
            } else {
                twin->range = {std::max(twin->range.min, test.range.min), std::min(twin->range.max, test.range.max)};
                rows_.begin = twin->range.empty() ? rows_.end : rows_.begin;
            }
        }

        Chunk read_rows() {
            std::vector<RangeTest> tests = tests_;
            if (const std::optional<IntegerRange> wanted = bounded_values_ ? spec_.bound->range() : std::nullopt) {
                if (wanted->max < bounded_values_->min || bounded_values_->max < wanted->min) {
                    rows_.begin = rows_.end;
                    return {};
                }
                tests.push_back({static_cast<ColumnId>(spec_.bound_column), *wanted});
            }
            stride_ = std::min(stride_, longest_stride_);
            const std::size_t count = std::min(stride_ - rows_.begin % stride_, rows_.end - rows_.begin);
            const std::size_t begin = std::exchange(rows_.begin, rows_.begin + count);
            if (filters_.rule_out(*spec_.parts[scanner_->part_number()].part, {begin, rows_.begin})) {
                return {};
            }
            scanner_->select(begin, count, tests);
            filters_.narrow(*scanner_);
            for (std::size_t i = 0; i < conditions_.size() && scanner_->selected() > 0; ++i) {
                scanner_->narrow(*conditions_[i]);
            }
            // Where few rows pass, longer strides keep the chunks from being tiny.
            stride_ = scanner_->selected() * 4 < count && !spec_.bound ? 4 * chunk_rows : chunk_rows;
            return scanner_->selected() > 0 ? scanner_->read(spec_.outputs) : Chunk();
        }

        Chunk read_merged() {
            scan_.context_.check_cancelled();
            std::optional<Chunk> chunk = merge_();
            if (!chunk) {
                merge_ = nullptr;
                return {};
            }
            for (const ScanCondition& condition : scan_.conditions_) {
                Chunk inputs{.rows = chunk->rows};
                for (const ColumnId index : condition.columns) {
                    inputs.columns.push_back(chunk->columns[index]);
                }
                chunk = chunk->take(true_rows(condition.evaluator.evaluate(inputs).columns[0]));
            }
            chunk->columns.resize(spec_.outputs);
            return std::move(*chunk);
        }

        const Scan& scan_;
        const ScanSpec& spec_;
        JoinFilters filters_;
        std::size_t stride_ = chunk_rows;
        std::size_t longest_stride_ = chunk_rows;  // For the current part.
        std::size_t next_piece_ = 0;
        std::size_t end_piece_ = 0;

        // What is left of the current piece, and the conditions that its block's statistics leave open.
        ChunkReader merge_;
        RowRange rows_;
        std::optional<PartScanner> scanner_;
        std::optional<IntegerRange> bounded_values_;
        std::vector<RangeTest> tests_;
        std::vector<const ScanCondition*> conditions_;
    };

    void find_pieces() {
        if (!spec_.final) {
            for (std::size_t part = 0; part < spec_.parts.size(); ++part) {
                add_pieces(part, {0, spec_.parts[part].part->rows()});
            }
            return;
        }
        const bool across_partitions = !context_.settings.do_not_merge_across_partitions_select_final;
        for (const FinalShare& share : spec_.table->plan_final(spec_.parts, across_partitions)) {
            if (share.needs_merge) {
                add_merge(share);
            } else {
                add_pieces(share.rows[0].part, {share.rows[0].begin, share.rows[0].end});
            }
        }
    }

    /// Only conditions on the key may narrow a merge: the others judge its result.
    void add_merge(const FinalShare& share) {
        Piece piece;
        for (const auto& [part, begin, end] : share.rows) {
            const std::vector<RowRange> rows = merge_pruner_.candidates(*spec_.parts[part].part, {begin, end});
            if (!rows.empty()) {
                piece.merged.push_back({spec_.parts[part], rows.front().begin, rows.back().end});
                candidate_rows_ += rows.back().end - rows.front().begin;
            }
        }
        if (!piece.merged.empty()) {
            pieces_.push_back(std::move(piece));
        }
    }

    void add_pieces(std::size_t part, RowRange range) {
        const Part& stored = *spec_.parts[part].part;
        for (const RowRange& rows : skip_filter_.narrow(stored, pruner_.candidates(stored, range))) {
            pieces_.push_back({part, rows});
            candidate_rows_ += rows.end - rows.begin;
        }
    }

    /// Cuts the pieces down to a sample, and returns its size.
    std::uint64_t keep_sample() {
        constexpr std::size_t runs = 32;
        constexpr std::size_t run_rows = 32;
        const std::uint64_t spacing = std::max(candidate_rows_ / runs, run_rows);
        std::vector<Piece> sample;
        std::uint64_t rows = 0;
        std::uint64_t skip = 0;
        for (const Piece& piece : pieces_) {
            std::size_t begin = piece.rows.begin + skip;
            for (; begin < piece.rows.end; begin += spacing) {
                sample.push_back({piece.part, {begin, std::min(begin + run_rows, piece.rows.end)}});
                rows += sample.back().rows.end - begin;
            }
            skip = begin - piece.rows.end;
        }
        pieces_ = std::move(sample);
        return rows;
    }

    /// Small pieces share a morsel, so that a small table is read by one thread.
    void group_into_morsels() {
        constexpr std::size_t least_morsel_rows = block_rows / 4;
        std::size_t rows = least_morsel_rows;
        for (std::size_t i = 0; i < pieces_.size(); ++i) {
            if (rows >= least_morsel_rows) {
                first_pieces_.push_back(i);
                rows = 0;
            }
            rows += !pieces_[i].merged.empty() ? least_morsel_rows : pieces_[i].rows.end - pieces_[i].rows.begin;
        }
        first_pieces_.push_back(pieces_.size());
    }

    /// The values in a piece's block of the column that a top-N bounds.
    std::optional<IntegerRange> bounded_values(const Piece& piece) const {
        if (!spec_.bound || !piece.merged.empty()) {
            return std::nullopt;
        }
        const std::size_t position = spec_.columns[spec_.bound_column].position;
        return spec_.parts[piece.part].part->summary(position, piece.rows.begin / block_rows).range;
    }

    /// Lower for pieces whose rows are likelier to be at the top.
    Int128 promise_of(const Piece& piece) const {
        const IntegerRange values = bounded_values(piece).value_or(IntegerRange());
        return spec_.bound->is_descending() ? -values.max : values.min;
    }

    ScanSpec spec_;
    QueryContext& context_;
    std::vector<ScanCondition> conditions_;
    std::vector<ScanCondition> merge_conditions_;
    Pruner pruner_;
    Pruner merge_pruner_;
    SkipFilter skip_filter_;
    std::vector<Piece> pieces_;
    std::vector<std::size_t> first_pieces_;  // Of each morsel, and then their total.
    std::uint64_t candidate_rows_ = 0;
    std::uint64_t rows_to_read_ = 0;
};

}  // namespace

const TableSource* scanned_table(const Operator& step) {
    const auto* scan = dynamic_cast<const Scan*>(&step);
    return scan != nullptr ? &scan->table() : nullptr;
}

PlannedScan make_scan(ScanSpec spec, QueryContext& context) {
    auto scan = std::make_unique<Scan>(std::move(spec), context);
    const Scan& planned = *scan;
    return {std::move(scan), planned.candidate_rows(), planned.rows_to_read()};
}

}  // namespace howdah
