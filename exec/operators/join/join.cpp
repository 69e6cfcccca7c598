#include "exec/operators/join/join.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "exec/operators/evaluator.h"
#include "exec/operators/join/join_table.h"
#include "exec/operators/sources.h"
#include "exec/operators/transforms.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

/// Rows of a probe chunk, which ascend, and the row of the table that each is joined with.
struct Pairs {
    CountedVector<std::uint32_t> probe_rows;
    CountedVector<std::uint32_t> table_rows;

    std::size_t size() const { return probe_rows.size(); }
    void resize(std::size_t size) {
        probe_rows.resize(size);
        table_rows.resize(size);
    }
    void add(std::uint32_t probe_row, std::uint32_t table_row) {
        probe_rows.push_back(probe_row);
        table_rows.push_back(table_row);
    }
    void copy(std::size_t from, std::size_t to) {
        probe_rows[to] = probe_rows[from];
        table_rows[to] = table_rows[from];
    }
};

class Join final : public Operator {
public:
    Join(JoinSpec spec, const QueryContext& context) : spec_(std::move(spec)), context_(context) {
        Expressions held = spec_.build.columns;
        held.insert(held.end(), spec_.build.keys.begin(), spec_.build.keys.end());
        held_types_ = types_of(held);
        spec_.build.rows = make_projection(std::move(spec_.build.rows), ids_of(spec_.build.columns), std::move(held));
        if (spec_.residual) {
            residual_.emplace(Expressions{spec_.residual}, ids_of(columns()));
        }
    }

    std::size_t prepare() override {
        table_.emplace(collect_whole(*spec_.build.rows, held_types_, context_), spec_.build.keys.size());
        if (table_->rows() == 0 && !keeps_unmatched()) {
            return 0;
        }
        key_numbers_.emplace(Expressions{table_->key_number(spec_.probe.keys)}, ids_of(spec_.probe.columns));
        if (spec_.kind == JoinKind::full || is_one_row_per_key()) {
            used_rows_.assign(table_->rows(), 0);
        }
        return spec_.probe.rows->prepare();
    }

    std::unique_ptr<Stream> open() override { return std::make_unique<Probe>(*this); }

    std::string describe() const override {
        constexpr std::array kinds = {"inner", "left", "right", "full"};
        constexpr std::array strictnesses = {"", " any", " semi", " anti"};
        std::string text = fmt::format("Join {}{}", kinds[static_cast<std::size_t>(spec_.kind)],
                                       strictnesses[static_cast<std::size_t>(spec_.strictness)]);
        if (!spec_.probe.keys.empty()) {
            text += fmt::format(" on {} = {}", howdah::describe(spec_.probe.keys), howdah::describe(spec_.build.keys));
        }
        return spec_.residual ? text + " where " + howdah::describe(*spec_.residual) : text;
    }

    std::vector<const Operator*> inputs() const override { return {spec_.probe.rows.get(), spec_.build.rows.get()}; }

    Expressions columns() const {
        Expressions columns = spec_.probe.columns;
        columns.insert(columns.end(), spec_.build.columns.begin(), spec_.build.columns.end());
        return columns;
    }

    /// What a full join adds at its end. Requires: every morsel is finished.
    Chunk unmatched_table_rows() const {
        CountedVector<std::uint32_t> rows;
        for (std::size_t row = 0; row < used_rows_.size(); ++row) {
            if (used_rows_[row] == 0) {
                rows.push_back(row);
            }
        }
        Chunk chunk{.rows = rows.size()};
        for (const ExpressionPointer& column : spec_.probe.columns) {
            chunk.columns.push_back(Vector::defaults(column->type, rows.size()));
        }
        table_->append_columns(rows, chunk);
        return chunk;
    }

private:
    /// Joins each probe chunk in batches of pairs, so that keys with many rows take bounded memory.
    class Probe final : public Stream {
    public:
        explicit Probe(Join& join) : join_(join), table_(*join.table_), input_(join.spec_.probe.rows->open()) {}

        void start(std::size_t morsel) override { input_->start(morsel); }

        std::optional<Chunk> next() override {
            while (row_ < chunk_.rows || take_chunk()) {
                join_.context_.check_cancelled();
                const std::size_t first_row = row_;
                Pairs pairs = table_.has_unique_keys() ? all_candidates() : some_candidates();
                apply_residual(pairs);
                apply_strictness(pairs);
                if (join_.keeps_unmatched()) {
                    pairs = with_unmatched(pairs, first_row);
                }
                if (pairs.size() > 0) {
                    return joined(pairs);
                }
            }
            return std::nullopt;
        }

    private:
        bool take_chunk() {
            std::optional<Chunk> chunk = input_->next();
            if (!chunk) {
                return false;
            }
            chunk_ = std::move(*chunk);
            keys_ = join_.key_numbers_->evaluate(chunk_).columns[0].flatten();
            matched_.assign(chunk_.rows, 0);
            row_ = 0;
            return true;
        }

        Pairs all_candidates() {
            Pairs pairs;
            pairs.resize(chunk_.rows);
            const auto* keys = keys_.values<std::uint32_t>();
            std::size_t count = 0;
            for (std::size_t row = 0; row < chunk_.rows; ++row) {
                pairs.probe_rows[count] = row;
                pairs.table_rows[count] = keys[row];
                count += keys[row] != KeyIndex::not_found ? 1 : 0;
            }
            row_ = chunk_.rows;
            pairs.resize(count);
            return pairs;
        }

        Pairs some_candidates() {
            const bool first_is_enough = join_.spec_.strictness != JoinStrictness::all && !join_.residual_;
            Pairs pairs;
            pairs.resize(chunk_rows);
            std::size_t count = 0;
            while (row_ < chunk_.rows && count < chunk_rows) {
                const std::uint32_t key = keys_.values<std::uint32_t>()[row_];
                Selection rows = key == KeyIndex::not_found ? Selection() : table_.rows_with(key);
                rows = first_is_enough && !rows.empty() ? rows.first(1) : rows;
                for (; candidate_ < rows.size() && count < chunk_rows; ++count) {
                    pairs.probe_rows[count] = row_;
                    pairs.table_rows[count] = rows[candidate_++];
                }
                if (candidate_ == rows.size()) {
                    candidate_ = 0;
                    ++row_;
                }
            }
            pairs.resize(count);
            return pairs;
        }

        void apply_residual(Pairs& pairs) const {
            if (!join_.residual_ || pairs.size() == 0) {
                return;
            }
            const CountedVector<std::uint32_t> kept = true_rows(join_.residual_->evaluate(joined(pairs)).columns[0]);
            for (std::size_t i = 0; i < kept.size(); ++i) {
                pairs.copy(kept[i], i);
            }
            pairs.resize(kept.size());
        }

        /// Notes which rows have a match, and drops the pairs that are not wanted.
        void apply_strictness(Pairs& pairs) {
            const JoinStrictness strictness = join_.spec_.strictness;
            if (strictness == JoinStrictness::all && join_.spec_.kind == JoinKind::inner) {
                return;
            }
            std::size_t kept = 0;
            for (std::size_t i = 0; i < pairs.size(); ++i) {
                const bool is_first = std::exchange(matched_[pairs.probe_rows[i]], 1) == 0;
                bool keep = strictness == JoinStrictness::all || (is_first && strictness != JoinStrictness::anti);
                if (keep && !join_.used_rows_.empty()) {
                    const bool was_used = std::atomic_ref(join_.used_rows_[pairs.table_rows[i]]).exchange(1) != 0;
                    keep = !was_used || !join_.is_one_row_per_key();
                }
                pairs.copy(i, kept);
                kept += keep ? 1 : 0;
            }
            pairs.resize(kept);
        }

        /// Adds, in their places, the rows from `first_row` on that have been through all their candidates in vain.
        Pairs with_unmatched(const Pairs& pairs, std::size_t first_row) const {
            Pairs all;
            std::size_t next = 0;
            for (std::size_t row = first_row; row <= row_; ++row) {
                for (; next < pairs.size() && pairs.probe_rows[next] == row; ++next) {
                    all.add(row, pairs.table_rows[next]);
                }
                if (row < row_ && matched_[row] == 0) {
                    all.add(row, table_.default_row());
                }
            }
            return all;
        }

        Chunk joined(const Pairs& pairs) const {
            const bool is_each_row_once = table_.has_unique_keys() && pairs.size() == chunk_.rows;
            Chunk chunk = is_each_row_once ? chunk_ : chunk_.take(pairs.probe_rows);
            table_.append_columns(pairs.table_rows, chunk);
            return chunk;
        }

        Join& join_;
        const JoinTable& table_;
        std::unique_ptr<Stream> input_;
        Chunk chunk_;
        Vector keys_;                          // The number of each row's key.
        CountedVector<std::uint8_t> matched_;  // For each row.
        std::size_t row_ = 0;                  // The next row to join,
        std::size_t candidate_ = 0;            // and how many of its key's rows it has had.
    };

    bool keeps_unmatched() const { return spec_.kind != JoinKind::inner && spec_.strictness != JoinStrictness::semi; }
    bool is_one_row_per_key() const { return spec_.kind == JoinKind::inner && spec_.strictness == JoinStrictness::any; }

    JoinSpec spec_;
    const QueryContext& context_;
    std::vector<Type> held_types_;
    std::optional<Evaluator> residual_;
    std::optional<JoinTable> table_;
    std::optional<Evaluator> key_numbers_;
    CountedVector<std::uint8_t> used_rows_;  // For each row of the table, in the joins that need to know.
};

}  // namespace

OperatorPointer make_join(JoinSpec spec, const QueryContext& context) {
    const bool is_full = spec.kind == JoinKind::full;
    auto join = std::make_unique<Join>(std::move(spec), context);
    if (!is_full) {
        return join;
    }
    auto complete = [&matches = *join, &context](Operator* /*input*/) {
        std::vector<Chunk> chunks = collect(matches, context);
        chunks.push_back(matches.unmatched_table_rows());
        return rows_of(concatenate(chunks));
    };
    return make_sequence("Add unmatched rows", std::move(join), complete);
}

}  // namespace howdah
