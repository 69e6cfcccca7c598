#include "exec/operators/scan/skip_filter.h"

#include <algorithm>
#include <limits>

#include "core/error.h"
#include "exec/query_context.h"
#include "storage/part/part_rows.h"
#include "storage/part/skip_index.h"

namespace howdah {
namespace {

/// Stands for the indexed expression.
constexpr ColumnId subject = std::numeric_limits<ColumnId>::max() / 2;
/// Reading a smaller part is quicker than asking about it.
constexpr std::size_t least_indexed_rows = 64;

ExpressionPointer with_subject(const ExpressionPointer& condition, std::span<const ScanColumn> columns,
                               const Expression& indexed) {
    const ExpressionPointer by_position = rewrite(condition, [&](const ExpressionPointer& part) {
        return part->is_column() ? make_column(columns[part->column].position, part->type, part->name) : nullptr;
    });
    return rewrite(by_position, [&](const ExpressionPointer& part) {
        return same_expression(*part, indexed) ? make_column(subject, part->type, "") : nullptr;
    });
}

}  // namespace

SkipFilter::SkipFilter(const TableSource& table, std::span<const ScanColumn> columns,
                       std::span<const ScanCondition> conditions, const QueryContext& context)
    : context_(context) {
    if (!table.skip_indexes || conditions.empty() || !context.settings.use_skip_indexes) {
        return;
    }
    for (const TableIndex& index : table.skip_indexes()) {
        ByteWriter key;
        write_skip_index(key, index.index);
        Use use{index, key.finish() + describe(*index.expression)};
        for (const ScanCondition& condition : conditions) {
            const ExpressionPointer rewritten = with_subject(condition.expression, columns, *index.expression);
            if (EntryCondition made = make_entry_condition(rewritten, index.index, subject)) {
                use.conditions.push_back(std::move(made));
            }
        }
        if (!use.conditions.empty()) {
            uses_.push_back(std::move(use));
        }
    }
}

std::vector<RowRange> SkipFilter::narrow(const Part& part, std::vector<RowRange> ranges) const {
    for (const Use& use : uses_) {
        if (ranges.empty() || part.rows() < least_indexed_rows) {
            break;
        }
        const Vector entries = part.skip_index(use.key, [&] { return load_entries(part, use.index); });
        const std::size_t step = use.index.index.rows_per_entry;
        for (const RowRange& range : std::exchange(ranges, {})) {
            for (std::size_t entry = range.begin / step; entry * step < range.end; ++entry) {
                const auto may_hold = [&](const EntryCondition& condition) { return condition(entries, entry); };
                if (entry < entries.size() && !std::ranges::all_of(use.conditions, may_hold)) {
                    continue;
                }
                const RowRange rows{std::max(range.begin, entry * step), std::min(range.end, (entry + 1) * step)};
                if (rows.begin > range.begin && !ranges.empty() && ranges.back().end == rows.begin) {
                    ranges.back().end = rows.end;
                } else {
                    ranges.push_back(rows);
                }
            }
        }
    }
    return ranges;
}

/// No entries, if the expression fails for a row: that is no fault of a query which may never look at that row.
Vector SkipFilter::load_entries(const Part& part, const TableIndex& index) const {
    const Expression& expression = *index.expression;
    if (auto stored = expression.is_column() ? part.stored_skip_index(expression.column, index.index) : std::nullopt) {
        return *std::move(stored);
    }
    const std::vector<ColumnId> ids = columns_of(expression);
    const std::vector<std::size_t> positions(ids.begin(), ids.end());
    const Evaluator evaluator({index.expression}, ids);
    SkipIndexBuilder builder(index.index, expression.type);
    for (std::size_t row = 0; row < part.rows(); row += block_rows) {
        context_.check_cancelled();
        const Chunk inputs = read_rows(part, positions, row, std::min(block_rows, part.rows() - row));
        try {
            builder.append(evaluator.evaluate(inputs).columns[0]);
        } catch (const Error&) {
            return {};
        }
    }
    return builder.finish();
}

}  // namespace howdah
