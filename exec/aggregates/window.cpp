#include "exec/aggregates/window.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <optional>

#include "core/error.h"
#include "core/interval.h"
#include "exec/aggregates/aggregate.h"
#include "exec/aggregates/aggregator.h"
#include "exec/aggregates/window_function.h"

namespace howdah {
namespace {

Type rank_type() {
    return Type(TypeId::uint64).marked(TypeMark::count);
}

BoundWindow window_of(Type result, std::vector<Type> parameters, WindowFunction function) {
    return {.result = std::move(result),
            .parameters = std::move(parameters),
            .function = std::make_shared<WindowFunction>(std::move(function))};
}

/// `number(rows, row, previous)` gives a row's result, from the result of the row before.
template <typename T, T (*number)(const WindowRows&, std::uint32_t, T)>
BoundWindow bind_numbering(std::span<const Type> arguments, bool /*postgres_meaning*/) {
    const Type result = std::is_integral_v<T> ? rank_type() : Type(TypeId::float64);
    const auto compute = [result](const WindowRows& rows) {
        Vector numbers = Vector::allocate(result, rows.size());
        T previous = 0;
        for (std::uint32_t row = 0; row < rows.size(); ++row) {
            previous = numbers.mutable_values<T>()[row] = number(rows, row, previous);
        }
        return numbers;
    };
    return window_of(result, std::vector<Type>(arguments.size(), TypeId::int64), {.compute = compute});
}

std::int64_t integer_at(const Vector& integers, std::uint32_t row) {
    return integers.values<std::int64_t>()[integers.is_constant() ? 0 : row];
}

std::int64_t positive_at(const Vector& integers, std::uint32_t row, std::string_view what) {
    const std::int64_t integer = integer_at(integers, row);
    if (integer <= 0) {
        throw Error(SqlState::invalid_parameter_value, "{} must be positive, not {}", what, integer);
    }
    return integer;
}

std::uint64_t row_number(const WindowRows& rows, std::uint32_t row, std::uint64_t /*previous*/) {
    return row - rows.partitions[row].begin + 1;
}

std::uint64_t rank(const WindowRows& rows, std::uint32_t row, std::uint64_t /*previous*/) {
    return rows.peers[row].begin - rows.partitions[row].begin + 1;
}

std::uint64_t dense_rank(const WindowRows& rows, std::uint32_t row, std::uint64_t previous) {
    return row == rows.partitions[row].begin ? 1 : previous + (row == rows.peers[row].begin ? 1 : 0);
}

double percent_rank(const WindowRows& rows, std::uint32_t row, double /*previous*/) {
    return static_cast<double>(rank(rows, row, 0) - 1) / std::max(rows.partitions[row].size() - 1, 1U);
}

double cumulative_share(const WindowRows& rows, std::uint32_t row, double /*previous*/) {
    return static_cast<double>(rows.peers[row].end - rows.partitions[row].begin) / rows.partitions[row].size();
}

/// The first tiles get a row more, where the rows do not divide evenly.
std::uint64_t tile(const WindowRows& rows, std::uint32_t row, std::uint64_t /*previous*/) {
    const RowInterval partition = rows.partitions[row];
    const std::uint64_t tiles = positive_at(rows.arguments[0], partition.begin, "the number of tiles");
    const std::uint64_t small_size = partition.size() / tiles;
    const std::uint64_t large_tiles = partition.size() % tiles;
    const std::uint64_t position = row - partition.begin;
    return 1 + (position < large_tiles * (small_size + 1) ? position / (small_size + 1)
                                                          : (position - large_tiles) / small_size);
}

enum class Position : std::uint8_t { before, after, first, last, nth };
enum class Within : std::uint8_t { partition, frame };

Int128 position_of(Position position, const WindowRows& rows, std::uint32_t row) {
    const auto offset = [&] { return Int128{rows.arguments.size() > 1 ? integer_at(rows.arguments[1], row) : 1}; };
    switch (position) {
        case Position::before: return row - offset();
        case Position::after: return row + offset();
        case Position::first: return rows.frames[row].begin;
        case Position::last: return Int128{rows.frames[row].end} - 1;
        case Position::nth: break;
    }
    return Int128{rows.frames[row].begin} + positive_at(rows.arguments[1], row, "the position of nth_value") - 1;
}

/// The first argument at another row. Where there is no such row, it is the third argument or the type's default.
Vector values_at(Position position, Within within, const Type& type, const WindowRows& rows) {
    const std::span<const RowInterval> ranges = within == Within::frame ? rows.frames : rows.partitions;
    const bool has_defaults = rows.arguments.size() > 2;
    const std::array pieces{rows.arguments[0], has_defaults ? rows.arguments[2] : Vector::defaults(type, 0),
                            Vector::defaults(type, 1)};
    const std::uint32_t type_default = rows.size() + pieces[1].size();
    CountedVector<std::uint32_t> sources(rows.size(), type_default);
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        if (rows.arguments.size() > 1 && rows.arguments[1].is_null(row)) {
            continue;
        }
        const Int128 source = position_of(position, rows, row);
        if (source >= ranges[row].begin && source < ranges[row].end) {
            sources[row] = source;
        } else if (has_defaults) {
            sources[row] = rows.size() + row;
        }
    }
    return concatenate(type, pieces).take(sources);
}

template <Position position, Within within>
BoundWindow bind_value_at(std::span<const Type> arguments, bool postgres_meaning) {
    const std::optional<Type> common = arguments.size() > 2 ? common_type(arguments[0], arguments[2]) : arguments[0];
    if (!common) {
        throw Error(SqlState::datatype_mismatch, "a default of type {} cannot stand for values of type {}",
                    arguments[2].name(), arguments[0].name());
    }
    const bool has_nullable_offset = arguments.size() > 1 && arguments[1].is_nullable();
    const Type result = common->bare()
                            .marked(common->mark())
                            .nullable(common->is_nullable() || has_nullable_offset || postgres_meaning);
    std::vector<Type> parameters(arguments.size(), result);
    if (arguments.size() > 1) {
        parameters[1] = Type(TypeId::int64).nullable(has_nullable_offset);
    }
    return window_of(result, parameters,
                     {.compute = [result](const WindowRows& rows) { return values_at(position, within, result, rows); },
                      .uses_frames = within == Within::frame});
}

BoundWindow over_frames(const AggregatePointer& aggregate) {
    return window_of(
        aggregate->result, aggregate->parameters,
        {.compute = [aggregate](const WindowRows& rows) { return aggregate_frames(*aggregate->aggregator, rows); },
         .uses_frames = true});
}

/// In ClickHouse these are `any` and `anyLast`, which pass over NULLs.
template <Position position>
BoundWindow bind_end_of_frame(std::span<const Type> arguments, bool postgres_meaning) {
    if (postgres_meaning || !arguments[0].is_nullable()) {
        return bind_value_at<position, Within::frame>(arguments, postgres_meaning);
    }
    return over_frames(bind_aggregate(position == Position::first ? "any" : "anyLast", arguments, {}, false, {}));
}

/// The rise from the row before, for each second between them or for each interval, and 0 where there is none.
BoundWindow bind_derivative(std::span<const Type> arguments, bool /*postgres_meaning*/) {
    const bool has_unit = arguments.size() > 2;
    if (!arguments[0].is_number() || !arguments[1].is_date_time() ||
        (has_unit &&
         (arguments[2].id() != TypeId::interval || Interval::of(1, arguments[2].interval_unit()).months != 0))) {
        throw Error(
            SqlState::undefined_function,
            "window function nonNegativeDerivative takes a number, a time, and perhaps an interval of weeks or less");
    }
    const unsigned scale = arguments[1].scale();
    std::vector<Type> parameters = {TypeId::float64, Type::date_time64(scale)};
    double ticks_per_unit = std::pow(10.0, scale);
    if (has_unit) {
        const Interval thousand = Interval::of(1000, arguments[2].interval_unit());
        ticks_per_unit *= static_cast<double>(thousand.days * microseconds_per_day + thousand.microseconds) / 1e9;
        parameters.push_back(arguments[2].bare());
    }
    const auto compute = [=](const WindowRows& rows) {
        const Vector values = rows.arguments[0].flatten();
        Vector slopes = Vector::allocate(TypeId::float64, rows.size());
        for (std::uint32_t row = 0; row < rows.size(); ++row) {
            const std::uint32_t before = row > rows.partitions[row].begin ? row - 1 : row;
            const double ticks =
                static_cast<double>(Int128{integer_at(rows.arguments[1], row)} - integer_at(rows.arguments[1], before));
            const double unit = ticks_per_unit * static_cast<double>(has_unit ? integer_at(rows.arguments[2], row) : 1);
            const double rise = values.values<double>()[row] - values.values<double>()[before];
            slopes.mutable_values<double>()[row] = ticks > 0 ? std::max(0.0, rise / ticks * unit) : 0;
        }
        return slopes;
    };
    return window_of(TypeId::float64, parameters, {.compute = compute});
}

struct WindowEntry {
    std::string_view name;
    BoundWindow (*bind)(std::span<const Type> arguments, bool postgres_meaning);
    std::size_t min_arguments = 0;
    std::size_t max_arguments = 0;
    /// The argument that must be an integer, if it is given.
    std::size_t integer_argument = 1;
};

constexpr std::array<WindowEntry, 16> entries = {{
    {"row_number", bind_numbering<std::uint64_t, row_number>},
    {"rank", bind_numbering<std::uint64_t, rank>},
    {"dense_rank", bind_numbering<std::uint64_t, dense_rank>},
    {"denseRank", bind_numbering<std::uint64_t, dense_rank>},
    {"percent_rank", bind_numbering<double, percent_rank>},
    {"percentRank", bind_numbering<double, percent_rank>},
    {"cume_dist", bind_numbering<double, cumulative_share>},
    {"ntile", bind_numbering<std::uint64_t, tile>, 1, 1, 0},
    {"lag", bind_value_at<Position::before, Within::partition>, 1, 3},
    {"lead", bind_value_at<Position::after, Within::partition>, 1, 3},
    {"lagInFrame", bind_value_at<Position::before, Within::frame>, 1, 3},
    {"leadInFrame", bind_value_at<Position::after, Within::frame>, 1, 3},
    {"first_value", bind_end_of_frame<Position::first>, 1, 1},
    {"last_value", bind_end_of_frame<Position::last>, 1, 1},
    {"nth_value", bind_value_at<Position::nth, Within::frame>, 2, 2},
    {"nonNegativeDerivative", bind_derivative, 2, 3, 3},
}};

const WindowEntry* find_entry(std::string_view name) {
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    const auto* found = std::ranges::find_if(
        entries, [&](const WindowEntry& entry) { return std::ranges::equal(entry.name, name, {}, lower, lower); });
    return found == entries.end() ? nullptr : found;
}

void check_arguments(const WindowEntry& entry, std::span<const Type> arguments) {
    if (arguments.size() < entry.min_arguments || arguments.size() > entry.max_arguments) {
        const std::string most =
            entry.max_arguments > entry.min_arguments ? fmt::format(" to {}", entry.max_arguments) : "";
        throw Error(SqlState::undefined_function, "window function {} takes {}{} argument{}, not {}", entry.name,
                    entry.min_arguments, most, entry.max_arguments == 1 ? "" : "s", arguments.size());
    }
    if (entry.integer_argument < arguments.size()) {
        const Type& type = arguments[entry.integer_argument];
        if (!type.is_integer() && type.id() != TypeId::nothing) {
            throw Error(SqlState::undefined_function, "argument {} of window function {} must be an integer, not {}",
                        entry.integer_argument + 1, entry.name, type.name());
        }
    }
}

}  // namespace

bool is_window_function(std::string_view name) {
    return find_entry(name) != nullptr;
}

WindowPointer bind_window(std::string_view name, std::span<const Type> arguments, std::span<const Vector> constants,
                          bool distinct, const Settings& settings, bool postgres_meaning) {
    const WindowEntry* entry = find_entry(name);
    if (entry == nullptr) {
        const AggregatePointer aggregate =
            bind_aggregate(name, arguments, constants, distinct, settings, postgres_meaning);
        BoundWindow bound = over_frames(aggregate);
        bound.name = aggregate->name;
        return std::make_shared<BoundWindow>(std::move(bound));
    }
    if (distinct || !constants.empty()) {
        throw Error(SqlState::undefined_function, "window function {} takes neither DISTINCT nor parameters",
                    entry->name);
    }
    check_arguments(*entry, arguments);
    BoundWindow bound = entry->bind(arguments, postgres_meaning);
    bound.name = entry->name;
    return std::make_shared<BoundWindow>(std::move(bound));
}

}  // namespace howdah
