#include "exec/operators/fill/fill.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/ordering.h"
#include "core/vector_builder.h"
#include "exec/operators/evaluator.h"
#include "exec/operators/fill/gap_walker.h"
#include "exec/operators/sources.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

constexpr std::uint64_t max_added_rows = 100'000'000;

/// Lays out the output as positions: those below the input's size are its rows, and the rest are added ones.
class Filler {
public:
    Filler(Chunk input, const FillSpec& spec, std::uint64_t limit, const QueryContext& context)
        : input_(std::move(input)), spec_(spec), limit_(limit), context_(context) {
        for (const FillKey& key : spec.keys) {
            added_keys_.emplace_back(spec.types[key.column]);
        }
    }

    Chunk fill() {
        if (input_.rows == 0 && spec_.prefix.empty()) {
            fill_run(0, 0);
        }
        for (std::size_t begin = 0, end = 0; begin < input_.rows && !is_done(); begin = end) {
            for (end = begin + 1; end < input_.rows && has_same_prefix(begin, end);) {
                ++end;
            }
            fill_run(begin, end);
        }
        Chunk output{.rows = positions_.size()};
        for (std::size_t column = 0; column < spec_.types.size(); ++column) {
            output.columns.push_back(output_column(column));
        }
        interpolate(output);
        return output;
    }

private:
    bool is_done() const { return positions_.size() >= limit_; }
    bool is_added(std::size_t row) const { return positions_[row] >= input_.rows; }

    bool has_same_prefix(std::size_t first, std::size_t second) const {
        return std::ranges::all_of(spec_.prefix, [&](std::size_t column) {
            return compare_rows(input_.columns[column], first, input_.columns[column], second) == 0;
        });
    }

    void fill_run(std::size_t begin, std::size_t end) {
        GapWalker walker(spec_.keys, [&](const FillRow& row, double ahead) { return add(row, ahead, begin); });
        FillRow original(spec_.keys.size());
        for (std::size_t row = begin; row < end && !is_done(); ++row) {
            std::ranges::transform(spec_.keys, original.begin(), [&](const FillKey& key) {
                return FillPoint::of(input_.columns[key.column].value_at(row), key.descending);
            });
            walker.reach(original);
            positions_.push_back(row);
        }
        walker.finish();
    }

    bool add(const FillRow& row, double steps_ahead, std::size_t run) {
        if (is_done()) {
            return false;
        }
        if (static_cast<double>(runs_.size()) + std::min(steps_ahead, static_cast<double>(limit_)) >= max_added_rows) {
            throw Error(SqlState::program_limit_exceeded, "WITH FILL would add more than {} rows", max_added_rows)
                .with_hint("Use a larger STEP, or narrow the range with FROM, TO or STALENESS.");
        }
        if (runs_.size() % chunk_rows == 0) {
            context_.check_cancelled();
        }
        for (std::size_t i = 0; i < row.size(); ++i) {
            VectorBuilder& values = added_keys_[i];
            row[i] ? values.append_value(row[i]->value(values.type(), spec_.keys[i].descending))
                   : values.append_default();
        }
        positions_.push_back(input_.rows + runs_.size());
        runs_.push_back(run);
        return true;
    }

    Vector output_column(std::size_t column) {
        const Type& type = spec_.types[column];
        Vector added = Vector::defaults(type, runs_.size());
        if (const auto key = std::ranges::find(spec_.keys, column, &FillKey::column); key != spec_.keys.end()) {
            added = added_keys_[key - spec_.keys.begin()].finish();
        } else if (std::ranges::count(spec_.prefix, column) > 0) {
            added = input_.columns[column].take(runs_);
        }
        return concatenate(type, std::array{input_.columns[column], added}).take(positions_);
    }

    /// Where a column only repeats itself, no row has to wait for the one before it.
    void interpolate(Chunk& output) const {
        std::vector<Interpolation> computed;
        CountedVector<std::uint32_t> sources(spec_.interpolations.empty() ? 0 : output.rows);
        for (std::size_t row = 0; row < sources.size(); ++row) {
            sources[row] = row > 0 && is_added(row) ? sources[row - 1] : row;
        }
        for (const Interpolation& one : spec_.interpolations) {
            if (one.value->is_column() && one.value->column == one.column) {
                output.columns[one.column] = output.columns[one.column].take(sources);
            } else {
                computed.push_back(one);
            }
        }
        if (!computed.empty()) {
            compute_row_by_row(computed, output);
        }
    }

    void compute_row_by_row(std::span<const Interpolation> interpolations, Chunk& output) const {
        Expressions values;
        std::vector<VectorBuilder> results;
        for (const auto& [column, value] : interpolations) {
            values.push_back(value);
            results.emplace_back(spec_.types[column]);
        }
        const Evaluator evaluator(values);
        Chunk previous{.rows = 1};
        std::ranges::transform(spec_.types, std::back_inserter(previous.columns),
                               [](const Type& type) { return Vector::defaults(type, 1); });
        for (std::size_t row = 0; row < output.rows; ++row) {
            context_.check_cancelled();
            Chunk current = output.slice(row, 1);
            const Chunk computed = is_added(row) ? evaluator.evaluate(previous) : Chunk();
            for (std::size_t i = 0; i < results.size(); ++i) {
                Vector& value = current.columns[interpolations[i].column];
                value = computed.columns.empty() ? value : computed.columns[i].compact();
                results[i].append_row(value, 0);
            }
            previous = std::move(current);
        }
        for (std::size_t i = 0; i < results.size(); ++i) {
            output.columns[interpolations[i].column] = results[i].finish();
        }
    }

    Chunk input_;
    const FillSpec& spec_;
    std::uint64_t limit_;
    const QueryContext& context_;
    CountedVector<std::uint32_t> positions_;
    // For each added row: its keys, and the first input row of its run.
    std::vector<VectorBuilder> added_keys_;
    CountedVector<std::uint32_t> runs_;
};

}  // namespace

OperatorPointer make_fill(OperatorPointer input, std::shared_ptr<const FillSpec> spec,
                          std::optional<std::uint64_t> limit, const QueryContext& context) {
    return make_sequence("Fill", std::move(input), [spec = std::move(spec), limit, &context](Operator* rows) {
        Chunk whole = collect_whole(*rows, spec->types, context);
        return rows_of(Filler(std::move(whole), *spec, limit.value_or(UINT64_MAX), context).fill());
    });
}

}  // namespace howdah
