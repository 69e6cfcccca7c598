#include "exec/operators/window/frames.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/text.h"
#include "exec/functions/call_site.h"

namespace howdah {
namespace {

using Kind = FrameBound::Kind;
using Unit = WindowFrame::Unit;
using Positions = CountedVector<std::uint32_t>;

/// Which edge of the frame a bound gives: its first row, or the row after its last.
enum class Edge : std::uint8_t { begin, end };

std::uint32_t edge_of(RowInterval range, Edge edge) {
    return edge == Edge::begin ? range.begin : range.end;
}
bool has_offset(const FrameBound& bound) {
    return bound.kind == Kind::preceding || bound.kind == Kind::following;
}

/// For each row, the run that it is in. `continues[i]` says that row i + 1 is in the run of row i.
CountedVector<RowInterval> runs_of(std::span<const std::uint8_t> continues) {
    CountedVector<RowInterval> runs(continues.size() + 1);
    for (std::uint32_t begin = 0, end = 1; end <= runs.size(); ++end) {
        if (end == runs.size() || continues[end - 1] == 0) {
            std::fill(runs.begin() + begin, runs.begin() + end, RowInterval{begin, end});
            begin = end;
        }
    }
    return runs;
}

void check_offset(const Vector& offset, Unit unit) {
    const Type& type = offset.type();
    if (offset.is_null(0)) {
        throw Error(SqlState::invalid_parameter_value, "a frame's offset cannot be NULL");
    }
    const bool is_interval = type.id() == TypeId::interval || type.id() == TypeId::postgres_interval;
    if (unit == Unit::range ? !type.is_number() && !is_interval : !type.is_integer()) {
        throw Error(SqlState::datatype_mismatch, "a frame's offset must be {}, not {}",
                    unit == Unit::range ? "a number or an interval" : "an integer", type.name());
    }
    const Value value = offset.value_at(0);
    if (value.is_real() ? !(value.as_real() >= 0) : value.as_integer() < 0) {
        throw Error(SqlState::invalid_parameter_value, "a frame's offset cannot be {}", to_literal(offset, 0));
    }
}

/// Rows or peer groups from the current one. No window has enough rows to reach the limit.
std::int64_t signed_offset(const FrameBound& bound) {
    const auto offset = static_cast<std::int64_t>(std::min(bound.offset.value_at(0).as_integer(), Int128{1} << 40));
    return bound.kind == Kind::preceding ? -offset : offset;
}

void count_rows(const SortedWindow& window, std::int64_t offset, Edge edge, std::span<std::uint32_t> edges) {
    for (std::uint32_t row = 0; row < edges.size(); ++row) {
        edges[row] = std::clamp<std::int64_t>(row + offset + (edge == Edge::end ? 1 : 0), window.partitions[row].begin,
                                              window.partitions[row].end);
    }
}

void count_groups(const SortedWindow& window, std::int64_t offset, Edge edge, std::span<std::uint32_t> edges) {
    Positions starts;  // Of the peer groups, and then the end of the last.
    for (std::uint32_t row = 0; row < edges.size(); row = window.peers[row].end) {
        starts.push_back(row);
    }
    starts.push_back(edges.size());
    for (std::int64_t group = 0; group + 1 < std::ssize(starts); ++group) {
        const std::int64_t target =
            std::clamp<std::int64_t>(group + offset + (edge == Edge::end ? 1 : 0), 0, std::ssize(starts) - 1);
        const RowInterval partition = window.partitions[starts[group]];
        std::fill(edges.begin() + starts[group], edges.begin() + starts[group + 1],
                  std::clamp(starts[target], partition.begin, partition.end));
    }
}

/// The order key in a type in which adding the offset cannot wrap around.
Vector widened(const Vector& keys, const Type& offset, const Settings& settings) {
    const Type& type = keys.type();
    const auto cast = [&](const Vector& values, const Type& to) {
        return cast_vector(values, to.nullable(type.is_nullable()), CastMode::convert, settings);
    };
    const bool is_time = type.is_date() || type.is_date_time();
    if (!offset.is_number()) {
        const bool is_narrow = type.id() == TypeId::date_time;
        return type.is_date() ? cast(keys, TypeId::date32)
                              : (is_narrow ? cast(keys, Type::date_time64(0, type.zone())) : keys);
    }
    if (!type.is_number() && !is_time) {
        throw Error(SqlState::datatype_mismatch, "a RANGE frame cannot add a number to an order key of type {}",
                    type.name());
    }
    // Dates count in days, and times in seconds.
    const Type stored = type.id() == TypeId::date_time64
                            ? Type::decimal(18, type.scale())
                            : Type::integer(type.id() == TypeId::date32, type.id() == TypeId::date ? 2 : 4);
    const Vector numbers = is_time ? keys.with_type(stored.nullable(type.is_nullable())) : keys;
    return cast(numbers, type.is_float() || offset.is_float() ? Type(TypeId::float64)
                                                              : Type::decimal(max_decimal_digits, type.scale()));
}

/// Each edge is near the previous row's, so the search walks from there.
void search_range(const SortedWindow& window, const FrameBound& bound, Edge edge, const Settings& settings,
                  std::span<std::uint32_t> edges) {
    const SortKey order{0, window.order[0].descending, window.order[0].nulls_first};
    const Vector keys = widened(window.rows.columns[window.order[0].column], bound.offset.type(), settings);
    const InnerCall move((bound.kind == Kind::following) != order.descending ? "plus" : "minus",
                         {{keys.type()}, {bound.offset.type(), bound.offset}}, settings);
    const Chunk targets{{move({keys, bound.offset.repeat(0, edges.size())})}, edges.size()};
    const Chunk values{{cast_vector(keys, move.result(), CastMode::convert, settings)}, edges.size()};

    const int passing = edge == Edge::end ? 1 : 0;
    std::uint32_t position = 0;
    for (std::uint32_t row = 0; row < edges.size(); ++row) {
        const auto is_before_edge = [&](std::uint32_t other) {
            return compare_rows(values, other, targets, row, {&order, 1}) < passing;
        };
        const RowInterval partition = window.partitions[row];
        if (row == window.peers[row].begin) {
            position = std::max(position, partition.begin);
            while (position > partition.begin && !is_before_edge(position - 1)) {
                --position;
            }
            while (position < partition.end && is_before_edge(position)) {
                ++position;
            }
        }
        edges[row] = position;
    }
}

Positions find_edges(const SortedWindow& window, Unit unit, const FrameBound& bound, Edge edge,
                     const Settings& settings) {
    Positions edges(window.rows.rows);
    if (bound.kind == Kind::unbounded_preceding || bound.kind == Kind::unbounded_following) {
        std::ranges::transform(window.partitions, edges.begin(),
                               [&](RowInterval partition) { return edge_of(partition, edge); });
    } else if (unit == Unit::rows) {
        count_rows(window, has_offset(bound) ? signed_offset(bound) : 0, edge, edges);
    } else if (!has_offset(bound)) {
        std::ranges::transform(window.peers, edges.begin(), [&](RowInterval peers) { return edge_of(peers, edge); });
    } else if (unit == Unit::groups) {
        count_groups(window, signed_offset(bound), edge, edges);
    } else {
        search_range(window, bound, edge, settings, edges);
    }
    return edges;
}

}  // namespace

SortedWindow::SortedWindow(Chunk sorted, std::span<const SortKey> keys, std::size_t partition_keys)
    : rows(std::move(sorted)), order(keys.subspan(partition_keys)) {
    Positions all(rows.rows);
    std::iota(all.begin(), all.end(), 0);
    CountedVector<std::uint8_t> continues(rows.rows - 1, 1);
    const auto split_by = [&](std::span<const SortKey> some) {
        for (const SortKey& key : some) {
            const Vector& column = rows.columns[key.column];
            keep_equal(column, Selection(all).first(continues.size()), column, Selection(all).subspan(1),
                       continues.data());
        }
        return runs_of(continues);
    };
    partitions = split_by(keys.first(partition_keys));
    peers = split_by(order);
}

void check_frame(const WindowFrame& frame, std::size_t order_keys) {
    if (frame.start.kind == Kind::unbounded_following || frame.end.kind == Kind::unbounded_preceding ||
        frame.start.kind > frame.end.kind) {
        throw Error(SqlState::windowing_error, "a window's frame cannot start after its end");
    }
    for (const FrameBound& bound : {frame.start, frame.end}) {
        if (!has_offset(bound)) {
            continue;
        }
        check_offset(bound.offset, frame.unit);
        if (frame.unit == Unit::range && order_keys != 1) {
            throw Error(SqlState::windowing_error, "a RANGE frame with an offset needs exactly one ORDER BY key");
        }
    }
}

CountedVector<RowInterval> find_frames(const SortedWindow& window, const WindowFrame& frame, const Settings& settings) {
    const Positions begins = find_edges(window, frame.unit, frame.start, Edge::begin, settings);
    const Positions ends = find_edges(window, frame.unit, frame.end, Edge::end, settings);
    CountedVector<RowInterval> frames(begins.size());
    std::ranges::transform(begins, ends, frames.begin(), [](std::uint32_t begin, std::uint32_t end) {
        return RowInterval{begin, std::max(begin, end)};
    });
    return frames;
}

}  // namespace howdah
