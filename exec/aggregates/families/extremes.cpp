// The functions that choose one row of a group: min, max, argMin, argMax, any and anyLast.
#include <cmath>
#include <limits>
#include <optional>

#include "core/chunk.h"
#include "core/physical.h"
#include "exec/aggregates/combinators.h"
#include "exec/aggregates/fold.h"
#include "exec/aggregates/held_values.h"
#include "exec/aggregates/registry.h"

namespace howdah {
namespace {

/// `min` and `max` of integers, which need no more than a SIMD loop.
template <typename T, Extreme extreme>
struct ExtremeInteger {
    using Input = T;
    struct State {
        T best = extreme == Extreme::least ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
        T has_rows = 0;
    };

    static T better(T left, T right) {
        return extreme == Extreme::least ? std::min(left, right) : std::max(left, right);
    }
    static void add(State& state, Input value) { state = {better(state.best, value), 1}; }
    static void add_repeated(State& state, Input value, std::size_t /*times*/) { add(state, value); }
    static void merge(State& state, const State& other) {
        if (other.has_rows != 0) {
            add(state, other.best);
        }
    }
    T result(const State& state) const { return state.has_rows != 0 ? state.best : of_no_rows; }

    T of_no_rows = 0;
};

/// Holds the arguments of one row for each group, and gives the first of them. Subclasses choose the row, in `add`.
class ChosenRows : public States {
public:
    explicit ChosenRows(std::vector<Type> types) : types_(std::move(types)) {
        for (const Type& type : types_) {
            columns_.push_back(HeldValues::make(type));
        }
    }

    void resize(std::size_t groups) override {
        is_empty_.resize(groups, 1);
        for (const auto& column : columns_) {
            column->resize(groups);
        }
    }

    void merge(const States& other, Selection from, Selection to) override {
        const auto& source = static_cast<const ChosenRows&>(other);
        CountedVector<std::uint32_t> sources;
        CountedVector<std::uint32_t> targets;
        for (std::size_t index = 0; index < from.size(); ++index) {
            if (source.is_empty_[from[index]] == 0) {
                sources.push_back(from[index]);
                targets.push_back(to[index]);
            }
        }
        merge_rows(source, sources, targets);
    }

    Vector results(Selection groups) const override { return columns_[0]->get(groups); }

    /// The row's values, and a flag that is 1 if there is no row.
    Vector serialize(Selection groups) const override {
        std::vector<Vector> rows(columns_.size());
        std::ranges::transform(columns_, rows.begin(), [&](const auto& column) { return column->get(groups); });
        Buffer is_empty(groups.size());
        std::ranges::transform(groups, is_empty.as<std::uint8_t>(),
                               [&](std::uint32_t group) { return is_empty_[group]; });
        rows.push_back(Vector::from_buffer(TypeId::uint8, groups.size(), std::move(is_empty)));
        return encode_rows(rows, stored_types());
    }

    void merge_serialized(std::span<const std::string_view> states, Selection groups) override {
        Chunk rows{.columns = decode_rows(states, stored_types()), .rows = states.size()};
        CountedVector<std::uint32_t> chosen;
        CountedVector<std::uint32_t> targets;
        for (std::uint32_t row = 0; row < rows.rows; ++row) {
            if (rows.columns.back().values<std::uint8_t>()[row] == 0) {
                chosen.push_back(row);
                targets.push_back(groups[row]);
            }
        }
        rows.columns.pop_back();
        add((chosen.size() == rows.rows ? rows : rows.take(chosen)).columns, {.ids = targets});
    }

protected:
    /// Requires: none of `sources` is empty.
    virtual void merge_rows(const ChosenRows& source, Selection sources, Selection targets) {
        add(rows_of(source, sources), {.ids = targets});
    }

    static std::vector<Vector> rows_of(const ChosenRows& source, Selection groups) {
        std::vector<Vector> rows(source.columns_.size());
        std::ranges::transform(source.columns_, rows.begin(), [&](const auto& column) { return column->get(groups); });
        return rows;
    }

    /// Chooses by the last argument a column at a time, if its type allows that.
    bool choose_extremes(std::span<const Vector> arguments, const Groups& groups, Extreme extreme) {
        const auto winners = last_column().hold_extremes(arguments.back(), groups, extreme, is_empty_.data());
        for (std::size_t column = 0; winners && column + 1 < columns_.size(); ++column) {
            columns_[column]->set_each(winners->groups, arguments[column], winners->rows);
        }
        return winners.has_value();
    }

    /// The same for a merge. Requires: the last argument is held as an integer.
    void merge_extremes(const ChosenRows& source, Selection sources, Selection targets, Extreme extreme) {
        auto winners =
            last_column()
                .hold_extremes(source.columns_.back()->get(sources), {.ids = targets}, extreme, is_empty_.data())
                .value();
        std::ranges::transform(winners.rows, winners.rows.begin(), [&](std::uint32_t row) { return sources[row]; });
        for (std::size_t column = 0; column + 1 < columns_.size(); ++column) {
            columns_[column]->copy_each(winners.groups, *source.columns_[column], winners.rows);
        }
    }

    void choose(std::uint32_t group, std::span<const Vector> arguments, std::size_t row) {
        is_empty_[group] = 0;
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            columns_[column]->set(group, arguments[column], row);
        }
    }
    const std::uint8_t* is_empty() const { return is_empty_.data(); }
    HeldValues& last_column() { return *columns_.back(); }

private:
    std::vector<Type> stored_types() const {
        std::vector<Type> types = types_;
        types.emplace_back(TypeId::uint8);
        return types;
    }

    std::vector<Type> types_;
    std::vector<std::unique_ptr<HeldValues>> columns_;
    CountedVector<std::uint8_t> is_empty_;
};

class FirstRows final : public ChosenRows {
public:
    using ChosenRows::ChosenRows;

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        groups.for_each_run([&](std::uint32_t group, std::size_t begin, std::size_t /*end*/) {
            if (is_empty()[group] != 0) {
                choose(group, arguments, begin);
            }
        });
    }
};

class LastRows final : public ChosenRows {
public:
    using ChosenRows::ChosenRows;

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        groups.for_each_run(
            [&](std::uint32_t group, std::size_t /*begin*/, std::size_t end) { choose(group, arguments, end - 1); });
    }
};

/// Chooses the first row in which the last argument is most extreme. A NaN is chosen only if there is nothing else.
class ExtremeRows final : public ChosenRows {
public:
    ExtremeRows(const std::vector<Type>& types, Extreme extreme)
        : ChosenRows(types),
          extreme_(extreme),
          has_integer_key_(range_of(types.back().physical()) && !types.back().is_nullable()) {
        if (extreme == Extreme::greatest && types.back().is_float()) {
            nan_ = Vector::constant(types.back(), Value::real(NAN), 1);
        }
    }

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        if (choose_extremes(arguments, groups, extreme_)) {
            return;
        }
        const Vector& keys = arguments.back();
        last_column().for_each_contender(keys, groups, extreme_, is_empty(), [&](std::uint32_t group, std::size_t row) {
            if (is_empty()[group] != 0 || beats(keys, row, group)) {
                choose(group, arguments, row);
            }
        });
    }

private:
    /// Threads merge different groups at once, so this cannot go through `add`, whose search for contenders keeps
    /// state.
    void merge_rows(const ChosenRows& source, Selection sources, Selection targets) override {
        if (has_integer_key_) {
            return merge_extremes(source, sources, targets, extreme_);
        }
        const std::vector<Vector> rows = rows_of(source, sources);
        for (std::size_t row = 0; row < targets.size(); ++row) {
            if (is_empty()[targets[row]] != 0 || beats(rows.back(), row, targets[row])) {
                choose(targets[row], rows, row);
            }
        }
    }

    bool beats(const Vector& keys, std::size_t row, std::uint32_t group) {
        const int order = last_column().compare(keys, row, group);
        if (nan_ && order != 0) {
            return order > 0 ? !std::isnan(keys.value_at(row).as_real()) : last_column().compare(*nan_, 0, group) == 0;
        }
        return extreme_ == Extreme::least ? order < 0 : order > 0;
    }

    Extreme extreme_;
    bool has_integer_key_;
    std::optional<Vector> nan_;  // Set where the order of values, which puts NaN last, would choose it.
};

template <typename Rows>
Aggregator bind_by_position(UnboundCall& call) {
    return aggregator_of<Rows>(call.arguments[0], std::vector{call.arguments[0]});
}

template <Extreme extreme>
Aggregator bind_extreme_row(UnboundCall& call) {
    return aggregator_of<ExtremeRows>(call.arguments[0], call.arguments, extreme);
}

/// Holds both arguments as one tuple, beside the second.
template <Extreme extreme>
Aggregator bind_extreme_pair(UnboundCall& call) {
    const Type pair = Type::tuple(call.arguments);
    const Aggregator of_pairs = aggregator_of<ExtremeRows>(pair, std::vector{pair, call.arguments[1]}, extreme);
    return preparing(of_pairs, [pair](std::span<const Vector> arguments) {
        return std::vector{
            Vector::from_fields(pair, arguments[0].size(), {arguments[0].flatten(), arguments[1].flatten()}),
            arguments[1]};
    });
}

Aggregator bind_single_value(UnboundCall& call) {
    const Aggregator range = side_by_side({{building_block("min", call.arguments), {0}},
                                           {building_block("max", call.arguments), {0}},
                                           {building_block("count", {}), {}}});
    return changing_values(range, call.arguments[0].nullable(), [](const Value& results) {
        const Value::List& fields = results.as_list();
        return fields[2].as_integer() > 0 && fields[0] == fields[1] ? fields[0] : Value();
    });
}

template <Extreme extreme>
Aggregator bind_extreme(UnboundCall& call) {
    const Type& type = call.arguments[0];
    if (!range_of(type.physical())) {
        return bind_extreme_row<extreme>(call);
    }
    return visit_integer(type.physical(), [&]<typename T>() {
        return fold_aggregator(type, ExtremeInteger<T, extreme>{Vector::defaults(type, 1).values<T>()[0]});
    });
}

template <Extreme extreme>
Aggregator bind_logical(UnboundCall& call) {
    if (!call.arguments[0].is_integer()) {
        throw call.wrong_argument("a condition");
    }
    call.arguments[0] = TypeId::boolean;
    return fold_aggregator(TypeId::boolean, ExtremeInteger<std::uint8_t, extreme>{extreme == Extreme::least});
}

}  // namespace

void register_extremes(AggregateRegistry& registry) {
    registry.push_back({.description = {"bool_and", "Whether every value is true.", "bool_and(number < 3)", "false"},
                        .aliases = {"every"},
                        .bind = bind_logical<Extreme::least>});
    registry.push_back({.description = {"bool_or", "Whether any value is true.", "bool_or(number < 3)", "true"},
                        .bind = bind_logical<Extreme::greatest>});
    registry.push_back(
        {.description = {"min", "The least value.", "min(number)", "0"}, .bind = bind_extreme<Extreme::least>});
    registry.push_back(
        {.description = {"max", "The greatest value.", "max(number)", "3"}, .bind = bind_extreme<Extreme::greatest>});
    registry.push_back({.description = {"argMin", "The first argument, from a row in which the second is least.",
                                        "argMin(number, 10 - number)", "3"},
                        .aliases = {"min_by"},
                        .bind = bind_extreme_row<Extreme::least>,
                        .min_arguments = 2,
                        .max_arguments = 2});
    registry.push_back({.description = {"argMax", "The first argument, from a row in which the second is greatest.",
                                        "argMax(number, number % 3)", "2"},
                        .aliases = {"max_by"},
                        .bind = bind_extreme_row<Extreme::greatest>,
                        .min_arguments = 2,
                        .max_arguments = 2});
    registry.push_back(
        {.description = {"any", "The first value that is met. Threads may meet rows in any order.", "any(number)", "0"},
         .aliases = {"any_value", "first_value"},
         .bind = bind_by_position<FirstRows>});
    registry.push_back({.description = {"anyLast", "The last value that is met. Threads may meet rows in any order.",
                                        "anyLast(number)", "3"},
                        .aliases = {"last_value"},
                        .bind = bind_by_position<LastRows>});
    registry.push_back({.description = {"any_respect_nulls",
                                        "As any, where NULL is a value too. It is also written any(x) RESPECT NULLS.",
                                        "any(nullIf(number, 0)) RESPECT NULLS IS NULL", "1"},
                        .aliases = {"anyRespectNulls", "any_value_respect_nulls", "anyValueRespectNulls",
                                    "first_value_respect_nulls", "firstValueRespectNulls"},
                        .bind = bind_by_position<FirstRows>,
                        .keeps_nulls = KeepsNulls::always});
    registry.push_back({.description = {"anyLast_respect_nulls", "As anyLast, where NULL is a value too.",
                                        "anyLast_respect_nulls(nullIf(number, 3)) IS NULL", "1"},
                        .aliases = {"anyLastRespectNulls", "last_value_respect_nulls", "lastValueRespectNulls"},
                        .bind = bind_by_position<LastRows>,
                        .keeps_nulls = KeepsNulls::always});
    registry.push_back({.description = {"argAndMin", "Both arguments, from a row in which the second is least.",
                                        "argAndMin(number, 10 - number)", "(3,7)"},
                        .bind = bind_extreme_pair<Extreme::least>,
                        .min_arguments = 2,
                        .max_arguments = 2});
    registry.push_back({.description = {"argAndMax", "Both arguments, from a row in which the second is greatest.",
                                        "argAndMax(number, 10 - number)", "(0,10)"},
                        .bind = bind_extreme_pair<Extreme::greatest>,
                        .min_arguments = 2,
                        .max_arguments = 2});
    registry.push_back({.description = {"singleValueOrNull", "The value that all rows have, or else NULL.",
                                        "singleValueOrNull(intDiv(number, 4))", "0"},
                        .bind = bind_single_value});
}

}  // namespace howdah
