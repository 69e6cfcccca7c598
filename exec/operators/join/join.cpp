#include "exec/operators/join/join.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "core/paged_memory.h"
#include "exec/operators/evaluator.h"
#include "exec/operators/join/join_table.h"
#include "exec/operators/join/spilled_join.h"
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
    void set(std::size_t index, std::uint32_t probe_row, std::uint32_t table_row) {
        probe_rows[index] = probe_row;
        table_rows[index] = table_row;
    }
    void copy(std::size_t from, std::size_t to) { set(to, probe_rows[from], table_rows[from]); }
};

/// Some columns of a pair of rows, by their positions in the probe side and in the table.
struct Picked {
    std::vector<std::size_t> of_probe;
    std::vector<std::size_t> of_table;
    std::vector<ColumnId> ids;
};

class Join final : public Operator {
public:
    Join(JoinSpec spec, const QueryContext& context) : spec_(std::move(spec)), context_(context) {
        results_ = pick(ids_of(spec_.results));
        if (spec_.residual) {
            tested_ = pick(columns_of(*spec_.residual));
            residual_.emplace(Expressions{spec_.residual}, tested_.ids);
        }
        Expressions held = spec_.held.columns;
        held.insert(held.end(), spec_.held.keys.begin(), spec_.held.keys.end());
        if (spec_.held.position) {
            held.push_back(spec_.held.position);
        }
        spec_.held.rows = make_projection(std::move(spec_.held.rows), ids_of(spec_.held.columns), std::move(held));
    }

    std::size_t prepare() override {
        const SpillGauge gauge =
            spec_.gauge ? *spec_.gauge : SpillGauge(context_.settings, "max_bytes_before_external_join");
        Collector held(*spec_.held.rows, context_, gauge.capacity(join_bytes_per_row, spec_.held.columns.size()));
        std::vector<Chunk> chunks = held.next();
        const bool fits = held.has_ended();
        if (!fits && !spec_.held.keys.empty() && gauge.may_partition()) {
            spilled_ = spec_.order_column ? join_in_order(spec_, std::move(chunks), held, gauge, context_)
                                          : join_by_partitions(spec_, std::move(chunks), held, gauge, context_);
            return spilled_->prepare();
        }
        build_table(fits ? std::move(chunks) : page_out(std::move(chunks), held), !fits);
        if (table_->rows() == 0 && !spec_.probe.is_kept) {
            return 0;
        }
        Expressions sought = {table_->key_number(spec_.probe.keys)};
        if (nearest_) {
            sought.push_back(spec_.probe.position);
        }
        sought_.emplace(sought, ids_of(spec_.probe.columns));
        probe_morsels_ = spec_.probe.rows->prepare();
        // The rows of the table that are kept need a morsel to come in.
        return unfinished_morsels_ = std::max<std::size_t>(probe_morsels_, spec_.held.is_kept ? 1 : 0);
    }

    std::unique_ptr<Stream> open() override { return spilled_ ? spilled_->open() : std::make_unique<Probe>(*this); }

    std::string describe() const override {
        constexpr std::array kinds = {"inner", "left", "right", "full"};
        constexpr std::array strictnesses = {"", " any", " semi", " anti", " asof"};
        std::string text = fmt::format("Join {}{}", kinds[(spec_.probe.is_kept ? 1 : 0) + (spec_.held.is_kept ? 2 : 0)],
                                       strictnesses[static_cast<std::size_t>(spec_.strictness)]);
        if (!spec_.probe.keys.empty()) {
            text += fmt::format(" on {} = {}", howdah::describe(spec_.probe.keys), howdah::describe(spec_.held.keys));
        }
        return spec_.residual ? text + " where " + howdah::describe(*spec_.residual) : text;
    }

    std::vector<const Operator*> inputs() const override { return {spec_.probe.rows.get(), spec_.held.rows.get()}; }

private:
    /// Joins each probe chunk in batches of pairs, so that keys with many rows take bounded memory.
    /// The stream that finishes the last morsel also gives the kept rows of the table that found no match.
    class Probe final : public Stream {
    public:
        explicit Probe(Join& join) : join_(join), table_(*join.table_), unchecked_row_(table_.rows()) {
            input_ = join.probe_morsels_ > 0 ? join.spec_.probe.rows->open() : nullptr;
        }

        void start(std::size_t morsel) override {
            is_finished_ = false;
            if (input_) {
                input_->start(morsel);
            }
        }

        std::optional<Chunk> next() override {
            if (!is_finished_) {
                if (std::optional<Chunk> chunk = input_ ? next_matches() : std::nullopt) {
                    return chunk;
                }
                is_finished_ = true;
                if (--join_.unfinished_morsels_ == 0 && join_.spec_.held.is_kept) {
                    unchecked_row_ = 0;
                }
            }
            return next_unused_rows();
        }

    private:
        std::optional<Chunk> next_matches() {
            while (row_ < chunk_.rows || take_chunk()) {
                join_.context_.check_cancelled();
                const std::size_t first_row = row_;
                Pairs pairs = join_.has_one_candidate() ? all_candidates() : some_candidates();
                apply_residual(pairs);
                apply_strictness(pairs);
                if (join_.spec_.probe.is_kept) {
                    pairs = with_unmatched(pairs, first_row);
                }
                if (pairs.size() > 0) {
                    return joined(pairs, join_.results_);
                }
            }
            return std::nullopt;
        }

        std::optional<Chunk> next_unused_rows() {
            CountedVector<std::uint32_t> rows;
            for (; unchecked_row_ < table_.rows() && rows.size() < chunk_rows; ++unchecked_row_) {
                if (join_.used_rows_[unchecked_row_] == 0) {
                    rows.push_back(unchecked_row_);
                }
            }
            if (rows.empty()) {
                return std::nullopt;
            }
            Chunk chunk{.rows = rows.size()};
            for (const std::size_t position : join_.results_.of_probe) {
                chunk.columns.push_back(Vector::defaults(join_.spec_.probe.columns[position]->type, rows.size()));
            }
            append_table_columns(rows, join_.results_, chunk);
            return chunk;
        }

        bool take_chunk() {
            std::optional<Chunk> chunk = input_->next();
            if (!chunk) {
                return false;
            }
            chunk_ = std::move(*chunk);
            const Chunk sought = join_.sought_->evaluate(chunk_);
            keys_ = sought.columns[0].flatten();
            if (join_.nearest_) {
                keys_ = keys_.compact();
                join_.nearest_->find(sought.columns[1], keys_.mutable_values<std::uint32_t>());
            }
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
            const Chunk verdicts = join_.residual_->evaluate(joined(pairs, join_.tested_));
            const CountedVector<std::uint32_t> kept = true_rows(verdicts.columns[0]);
            for (std::size_t i = 0; i < kept.size(); ++i) {
                pairs.copy(kept[i], i);
            }
            pairs.resize(kept.size());
        }

        /// Notes which rows have a match, and drops the pairs that are not wanted.
        void apply_strictness(Pairs& pairs) {
            const JoinStrictness strictness = join_.spec_.strictness;
            if (join_.spec_.held.is_kept) {
                std::ranges::for_each(pairs.table_rows, [&](std::uint32_t row) { join_.mark_used(row); });
            }
            if (strictness == JoinStrictness::all && !join_.spec_.probe.is_kept) {
                return;
            }
            std::size_t kept = 0;
            for (std::size_t i = 0; i < pairs.size(); ++i) {
                const bool is_first = std::exchange(matched_[pairs.probe_rows[i]], 1) == 0;
                bool keep = strictness == JoinStrictness::all || (is_first && strictness != JoinStrictness::anti);
                keep = keep && (!join_.is_one_row_per_key() || join_.mark_used(pairs.table_rows[i]));
                pairs.copy(i, kept);
                kept += keep ? 1 : 0;
            }
            pairs.resize(kept);
        }

        /// Adds, in their places, the rows from `first_row` on that have been through all their candidates in vain.
        Pairs with_unmatched(const Pairs& pairs, std::size_t first_row) const {
            Pairs all;
            all.resize(pairs.size() + row_ - first_row + 1);
            std::size_t count = 0;
            std::size_t next = 0;
            for (std::size_t row = first_row; row <= row_; ++row) {
                for (; next < pairs.size() && pairs.probe_rows[next] == row; ++next) {
                    all.set(count++, row, pairs.table_rows[next]);
                }
                all.set(count, row, table_.default_row());
                count += row < row_ && matched_[row] == 0 ? 1 : 0;
            }
            all.resize(count);
            return all;
        }

        Chunk joined(const Pairs& pairs, const Picked& picked) const {
            const bool is_each_row_once = join_.has_one_candidate() && pairs.size() == chunk_.rows;
            Chunk chunk{.rows = pairs.size()};
            chunk.columns.reserve(picked.ids.size());
            for (const std::size_t position : picked.of_probe) {
                const Vector& column = chunk_.columns[position];
                chunk.columns.push_back(is_each_row_once ? column : column.take(pairs.probe_rows));
            }
            append_table_columns(pairs.table_rows, picked, chunk);
            return chunk;
        }

        void append_table_columns(Selection rows, const Picked& picked, Chunk& chunk) const {
            for (const std::size_t position : picked.of_table) {
                chunk.columns.push_back(table_.column(position).take(rows));
            }
        }

        Join& join_;
        const JoinTable& table_;
        std::unique_ptr<Stream> input_;  // Null if the probe side has no morsels.
        bool is_finished_ = false;       // With the probe side's morsel.
        std::size_t unchecked_row_;      // The next row of the table to give if it is unused.
        Chunk chunk_;
        Vector keys_;                          // The number of each row's key, or its one candidate.
        CountedVector<std::uint8_t> matched_;  // For each row.
        std::size_t row_ = 0;                  // The next row to join,
        std::size_t candidate_ = 0;            // and how many of its key's rows it has had.
    };

    /// Finds columns in the two sides, and adds those of the held side to the table's.
    Picked pick(std::vector<ColumnId> ids) {
        const auto find = [](const Expressions& columns, ColumnId id) -> std::size_t {
            return std::ranges::find(columns, id, &Expression::column) - columns.begin();
        };
        const auto is_of_probe = [&](ColumnId id) {
            return find(spec_.probe.columns, id) < spec_.probe.columns.size();
        };
        std::ranges::stable_partition(ids, is_of_probe);
        Picked picked;
        for (const ColumnId id : ids) {
            if (is_of_probe(id)) {
                picked.of_probe.push_back(find(spec_.probe.columns, id));
                continue;
            }
            const std::size_t position = find(spec_.held.columns, id);
            picked.of_table.push_back(std::ranges::find(table_columns_, position) - table_columns_.begin());
            if (picked.of_table.back() == table_columns_.size()) {
                table_columns_.push_back(position);
            }
        }
        picked.ids = std::move(ids);
        return picked;
    }

    /// The chunks have the held side's columns, then its keys, and then its position.
    void build_table(std::vector<Chunk> chunks, bool is_paged) {
        const PagedMemory paged(is_paged);
        const JoinSide& held = spec_.held;
        Chunk rows;
        for (const Chunk& chunk : chunks) {
            rows.rows += chunk.rows;
        }
        for (const std::size_t position : table_columns_) {
            rows.columns.push_back(whole_column(chunks, position, held.columns[position]->type));
        }
        std::vector<Vector> keys(held.keys.size());
        for (std::size_t i = 0; i < keys.size(); ++i) {
            keys[i] = whole_column(chunks, held.columns.size() + i, held.keys[i]->type);
            if (spec_.filters[i]) {
                spec_.filters[i]->fill(keys[i]);
            }
        }
        const Vector positions =
            held.position ? whole_column(chunks, held.columns.size() + keys.size(), held.position->type) : Vector();
        chunks.clear();

        table_.emplace(std::move(rows), std::move(keys), spec_.probe.is_kept);
        if (held.position) {
            nearest_.emplace(*table_, positions, spec_.inequality);
        }
        if (held.is_kept || is_one_row_per_key()) {
            used_rows_.assign(table_->rows(), 0);
        }
    }

    /// Returns whether it was unused until now.
    bool mark_used(std::uint32_t row) {
        const std::atomic_ref is_used(used_rows_[row]);
        return is_used.load(std::memory_order_relaxed) == 0 && is_used.exchange(1) == 0;
    }

    bool has_one_candidate() const { return table_->has_unique_keys() || nearest_; }
    bool is_one_row_per_key() const { return !spec_.probe.is_kept && spec_.strictness == JoinStrictness::any; }

    JoinSpec spec_;
    const QueryContext& context_;
    std::vector<std::size_t> table_columns_;  // Positions in the held side.
    Picked results_;
    Picked tested_;
    std::optional<Evaluator> residual_;  // Over `tested_`.

    OperatorPointer spilled_;  // If set, it gives the rows, and the rest is unused.
    std::optional<JoinTable> table_;
    std::optional<NearestRows> nearest_;
    std::optional<Evaluator> sought_;        // Each probe row's key number, and its position.
    CountedVector<std::uint8_t> used_rows_;  // For each row of the table, in the joins that need to know.
    std::size_t probe_morsels_ = 0;
    std::atomic<std::size_t> unfinished_morsels_ = 0;
};

}  // namespace

OperatorPointer make_join(JoinSpec spec, const QueryContext& context) {
    return std::make_unique<Join>(std::move(spec), context);
}

}  // namespace howdah
