#include "storage/merge/merge_cursor.h"

#include <algorithm>
#include <ranges>

#include "storage/part/part_rows.h"
#include "storage/part/portions.h"

namespace howdah {
namespace {

/// The rows of all windows together: few enough that a step sorts within the processor's caches.
constexpr std::size_t usual_step_rows = 32'768;
constexpr std::size_t most_windows_per_step = 32;

std::size_t rows_per_step(const KeyReducer& reducer, const std::vector<PartRange>& ranges,
                          std::span<const std::vector<std::size_t>> gathered) {
    std::size_t rows = usual_step_rows;
    for (const PartRange& range : ranges) {
        const Part& part = *range.view.part;
        if (rows_at_once(part, rows) == rows) {
            continue;
        }
        rows = rows_at_once(part, reducer.columns(), rows);
        for (const std::vector<std::size_t>& columns : gathered) {
            rows = rows_at_once(part, columns, rows);
        }
    }
    return rows;
}

}  // namespace

MergeCursor::MergeCursor(const KeyReducer& reducer, const std::vector<PartRange>& ranges,
                         std::span<const std::vector<std::size_t>> gathered)
    : reducer_(reducer) {
    const std::size_t step_rows = rows_per_step(reducer, ranges, gathered);
    const std::size_t min_window_rows = std::max<std::size_t>(step_rows / most_windows_per_step, 2);
    std::size_t large_sources = 0;
    sources_.reserve(ranges.size());
    for (std::uint32_t number = 0; number < ranges.size(); ++number) {
        const PartRange& range = ranges[number];
        if (range.begin < range.end) {
            sources_.push_back({.range = &range, .number = number, .window_begin = range.begin});
        }
        large_sources += range.end - range.begin > min_window_rows ? 1 : 0;
    }
    window_rows_ = std::max(min_window_rows, step_rows / std::max<std::size_t>(large_sources, 1));
}

std::optional<MergeStep> MergeCursor::next() {
    if (sources_.empty()) {
        return std::nullopt;
    }
    for (Source& source : sources_) {
        fill_window(source);
    }
    const Source* bounding = find_bounding_source();

    CountedVector<RowOrigin> origins = std::move(carried_.origins);
    std::vector<Chunk> pieces;
    if (!origins.empty()) {
        pieces.push_back(std::move(carried_.decided));
    }
    carried_ = {};
    const std::size_t carried_pieces = pieces.size();
    for (Source& source : sources_) {
        const std::size_t end = bounding != nullptr ? end_of_safe_rows(source, *bounding) : source.window.rows;
        if (end == source.taken) {
            continue;
        }
        if (Chunk piece = take_rows(source, end, origins); piece.rows > 0) {
            pieces.push_back(std::move(piece));
        }
    }
    std::erase_if(sources_,
                  [](const Source& source) { return source.taken == source.window.rows && !source.has_unread_rows(); });
    if (pieces.empty()) {
        return MergeStep{};
    }

    const KeyReducer::Outcome outcome =
        reducer_.decide(pieces.size() == 1 ? pieces.front() : concatenate(pieces),
                        {.is_sorted = pieces.size() - carried_pieces <= 1, .last_run_is_open = !sources_.empty()});
    const auto cut_out = [&](std::size_t begin, std::size_t end) {
        MergeStep step{CountedVector<RowOrigin>(end - begin), outcome.values.slice(begin, end - begin)};
        for (std::size_t i = begin; i < end; ++i) {
            step.origins[i - begin] = origins[outcome.rows[i]];
        }
        return step;
    };
    const std::size_t settled = sources_.empty() ? outcome.rows.size() : outcome.before_last_run;
    if (settled < outcome.rows.size()) {
        carried_ = cut_out(settled, outcome.rows.size());
        carried_.decided = carried_.decided.compact();
        // A long run that the rule cannot shrink must not be copied once for each small window.
        window_rows_ = std::max(window_rows_, carried_.origins.size() / sources_.size());
    }
    return cut_out(0, settled);
}

/// Reads ahead once half of the window is taken, so that every step can take many rows of every source.
void MergeCursor::fill_window(Source& source) const {
    if (!source.has_unread_rows() || source.window.rows - source.taken >= window_rows_ / 2) {
        return;
    }
    source.window_begin += std::exchange(source.taken, 0);
    source.window = {.rows = std::min(window_rows_, source.range->end - source.window_begin)};
    for (std::size_t i = 0; i < reducer_.columns().size(); ++i) {
        if (i == source.readers.size()) {
            source.readers.push_back(source.range->view.part->read_column(reducer_.columns()[i]));
        }
        source.window.columns.push_back(read_rows(*source.readers[i], source.window_begin, source.window.rows));
    }
}

/// Of the sources with unread rows, the oldest whose window ends on the least key.
const MergeCursor::Source* MergeCursor::find_bounding_source() const {
    const Source* bounding = nullptr;
    for (const Source& source : sources_) {
        if (source.has_unread_rows() &&
            (bounding == nullptr || compare_rows(source.window, source.window.rows - 1, bounding->window,
                                                 bounding->window.rows - 1, reducer_.keys()) < 0)) {
            bounding = &source;
        }
    }
    return bounding;
}

/// A newer source's rows at the bound must wait, since the bounding source may have more of that key.
std::size_t MergeCursor::end_of_safe_rows(const Source& source, const Source& bounding) const {
    const auto is_safe = [&](std::size_t row) {
        const int order = compare_rows(source.window, row, bounding.window, bounding.window.rows - 1, reducer_.keys());
        return order < 0 || (order == 0 && source.number <= bounding.number);
    };
    if (!is_safe(source.taken)) {
        return source.taken;
    }
    const auto rows = std::views::iota(source.taken, source.window.rows);
    return source.taken + (std::ranges::partition_point(rows, is_safe) - rows.begin());
}

/// The window's rows up to `end`, but for hidden ones.
Chunk MergeCursor::take_rows(Source& source, std::size_t end, CountedVector<RowOrigin>& origins) {
    const std::size_t begin = std::exchange(source.taken, end);
    const auto* hidden = source.range->view.hidden_rows.as<const std::uint8_t>();
    const std::size_t first = origins.size();
    origins.resize(first + end - begin);
    std::size_t next = first;
    for (std::size_t row = source.window_begin + begin; row < source.window_begin + end; ++row) {
        origins[next] = {source.number, static_cast<std::uint32_t>(row)};
        next += hidden != nullptr && hidden[row] != 0 ? 0 : 1;
    }
    if (next == origins.size()) {
        return source.window.slice(begin, end - begin);
    }

    origins.resize(next);
    CountedVector<std::uint32_t> visible(next - first);
    for (std::size_t i = 0; i < visible.size(); ++i) {
        visible[i] = origins[first + i].row - source.window_begin;
    }
    return source.window.take(visible);
}

}  // namespace howdah
