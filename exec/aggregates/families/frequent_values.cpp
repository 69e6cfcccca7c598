// The functions of how often each value comes: topK, entropy, and the measures of association between two columns.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/ordering.h"
#include "exec/aggregates/combinators.h"
#include "exec/aggregates/frequencies.h"
#include "exec/aggregates/registry.h"

namespace howdah {
namespace {

/// Fewer counters would save little, and cost both time and accuracy.
constexpr std::int64_t min_counters = 512;
constexpr std::int64_t max_counters = (1 << 24) - 1;

Vector most_frequent(const ListedRows& rows, std::uint32_t wanted, const Type& result, bool with_counts) {
    const CountedVector<std::uint32_t> order = rows.sorted(true, 1);
    CountedVector<std::uint32_t> chosen;
    ListedRows top{.bounds = {0}};
    for (std::size_t group = 0; group < rows.groups(); ++group) {
        const auto first = order.begin() + rows.bounds[group];
        chosen.insert(chosen.end(), first, first + std::min(wanted, rows.bounds[group + 1] - rows.bounds[group]));
        top.close_group(chosen.size());
    }
    const Vector all =
        with_counts ? Vector::from_fields(result.element(), order.size(), rows.columns) : rows.columns[0];
    return top.as_arrays(result, all.take(chosen));
}

Aggregator finding_top(UnboundCall& call, std::int64_t wanted, std::int64_t counters, bool with_counts) {
    if (call.arguments.size() > 1) {
        call.take_integer(1, TypeId::uint64, "a weight");
    }
    const Type& value = call.arguments[0];
    const Type result = Type::array(
        with_counts ? Type::tuple({value, TypeId::uint64, TypeId::uint64}, {"item", "count", "error"}) : value);
    return counting_rows(
        {.keys = {value},
         .result = result,
         .finish = [=](const ListedRows& rows) { return most_frequent(rows, wanted, result, with_counts); },
         .is_weighted = call.arguments.size() > 1,
         .capacity = static_cast<std::size_t>(std::max({wanted, counters, min_counters})),
         .least_kept = static_cast<std::size_t>(wanted)});
}

std::int64_t wanted_values(const UnboundCall& call) {
    return call.constants.empty() ? 10 : call.integer_constant(0, 1, max_counters);
}

Aggregator bind_top(UnboundCall& call) {
    const std::int64_t wanted = wanted_values(call);
    const std::int64_t factor = call.constants.size() > 1 ? call.integer_constant(1, 1, max_counters / wanted) : 3;
    return finding_top(call, wanted, wanted * factor,
                       call.constants.size() > 2 && call.word_constant(2, {"counts"}) == 0);
}

Aggregator bind_top_with_counts(UnboundCall& call) {
    const std::int64_t wanted = wanted_values(call);
    return finding_top(call, wanted, call.constants.size() > 1 ? call.integer_constant(1, 1, max_counters) : 3 * wanted,
                       true);
}

Aggregator bind_heavy(UnboundCall& call) {
    const Type type = call.arguments[0];
    const Value absent = Vector::defaults(type, 1).value_at(0);
    return changing_values(finding_top(call, 1, 1, false), type,
                           [absent](const Value& top) { return top.as_list().empty() ? absent : top.as_list()[0]; });
}

using Counts = std::span<const std::uint64_t>;

double total_of(Counts counts) {
    return std::accumulate(counts.begin(), counts.end(), 0.0);
}

double entropy_of(Counts counts) {
    const double total = total_of(counts);
    double bits = 0;
    for (const std::uint64_t count : counts) {
        const double share = static_cast<double>(count) / total;
        bits -= share * std::log2(share);
    }
    return bits;
}

Aggregator bind_entropy(UnboundCall& call) {
    const auto finish = [column = call.arguments.size()](const ListedRows& rows) {
        return rows.each_group(TypeId::float64, [&](std::size_t group) {
            return Value::real(entropy_of(rows.values<std::uint64_t>(column, group)));
        });
    };
    return counting_rows({.keys = call.arguments, .result = TypeId::float64, .finish = finish});
}

/// One side of a contingency table.
struct Margin {
    CountedVector<std::uint64_t> totals;    // Of each of its values.
    CountedVector<std::uint32_t> of_cells;  // Positions in `totals`.

    Margin(const Vector& values, Counts cells) : of_cells(cells.size()) {
        const SortKey key;
        std::uint32_t previous = 0;
        for (const std::uint32_t cell : sorted_order({{values}, cells.size()}, {&key, 1})) {
            if (totals.empty() || compare_rows(values, cell, values, previous) != 0) {
                totals.push_back(0);
            }
            totals.back() += cells[cell];
            of_cells[cell] = totals.size() - 1;
            previous = cell;
        }
    }

    double total_at(std::size_t cell) const { return static_cast<double>(totals[of_cells[cell]]); }
    double size() const { return static_cast<double>(totals.size()); }
};

/// Only the cells that are not empty.
struct ContingencyTable {
    Counts cells;
    Margin first;
    Margin second;

    /// Chi-squared, divided by the number of rows.
    double phi_squared() const {
        double sum = 0;
        for (std::size_t cell = 0; cell < cells.size(); ++cell) {
            sum += std::pow(static_cast<double>(cells[cell]), 2) / first.total_at(cell) / second.total_at(cell);
        }
        return std::max(sum - 1, 0.0);
    }
};

double cramers_v(const ContingencyTable& table) {
    return std::sqrt(table.phi_squared() / (std::min(table.first.size(), table.second.size()) - 1));
}

double corrected_cramers_v(const ContingencyTable& table) {
    const double freedom = total_of(table.cells) - 1;
    const auto corrected = [&](double size) { return size - std::pow(size - 1, 2) / freedom; };
    const double phi_squared =
        std::max(table.phi_squared() - (table.first.size() - 1) * (table.second.size() - 1) / freedom, 0.0);
    return std::sqrt(phi_squared / (std::min(corrected(table.first.size()), corrected(table.second.size())) - 1));
}

double contingency(const ContingencyTable& table) {
    const double phi_squared = table.phi_squared();
    return std::sqrt(phi_squared / (phi_squared + 1));
}

double theils_u(const ContingencyTable& table) {
    const double of_first = entropy_of(table.first.totals);
    return std::max(of_first + entropy_of(table.second.totals) - entropy_of(table.cells), 0.0) / of_first;
}

Aggregator measuring_association(const UnboundCall& call, double (*measure)(const ContingencyTable&)) {
    const auto finish = [measure](const ListedRows& rows) {
        return rows.each_group(TypeId::float64, [&](std::size_t group) {
            const Counts cells = rows.values<std::uint64_t>(2, group);
            const auto margin = [&](std::size_t column) {
                return Margin(rows.columns[column].slice(rows.bounds[group], cells.size()), cells);
            };
            return Value::real(total_of(cells) < 2 ? NAN : measure({cells, margin(0), margin(1)}));
        });
    };
    return counting_rows({.keys = call.arguments, .result = TypeId::float64, .finish = finish});
}

}  // namespace

void register_frequent_values(AggregateRegistry& registry) {
    registry.push_back(
        {.description =
             {"topK",
              "The k most frequent values, by default 10, most frequent first. It is exact below 1,024 distinct "
              "values. topK(k, f, 'counts') keeps k * f counters, and also gives each count and its error.",
              "topK(1)(intDiv(number + 2, 3))", "[1]"},
         .bind = bind_top,
         .max_constants = 3});
    registry.push_back(
        {.description = {"topKWeighted", "As topK, where each row counts as often as its second argument says.",
                         "topKWeighted(2)(number, number)", "[3,2]"},
         .bind = bind_top,
         .min_arguments = 2,
         .max_arguments = 2,
         .max_constants = 3});
    registry.push_back(
        {.description = {"approx_top_k", "As topK with counts. The second parameter is the number of counters.",
                         "approx_top_k(1)(number > 0)", "[(1,3,0)]"},
         .aliases = {"approx_top_count"},
         .bind = bind_top_with_counts,
         .max_constants = 2});
    registry.push_back({.description = {"approx_top_sum", "As approx_top_k, with a weight for each row.",
                                        "approx_top_sum(1)(number % 2, number)", "[(1,4,0)]"},
                        .bind = bind_top_with_counts,
                        .min_arguments = 2,
                        .max_arguments = 2,
                        .max_constants = 2});
    registry.push_back(
        {.description = {"anyHeavy", "A frequent value: the one that more than half of the rows have, if there is one.",
                         "anyHeavy(intDiv(number + 2, 3))", "1"},
         .bind = bind_heavy});
    registry.push_back({.description = {"entropy", "Shannon's entropy of the values, in bits.", "entropy(number)", "2"},
                        .bind = bind_entropy,
                        .max_arguments = any_number});
    const auto add_measure = [&](AggregateDescription description, double (*measure)(const ContingencyTable&)) {
        registry.push_back({.description = description,
                            .bind = [measure](UnboundCall& call) { return measuring_association(call, measure); },
                            .min_arguments = 2,
                            .max_arguments = 2});
    };
    add_measure({"cramersV", "Cramér's V: how closely two columns of categories go together, from 0 to 1.",
                 "cramersV(number % 2, number)", "1"},
                cramers_v);
    add_measure({"cramersVBiasCorrected", "Cramér's V with Bergsma's correction for small samples.",
                 "cramersVBiasCorrected(number % 2, number > 1)", "0"},
                corrected_cramers_v);
    add_measure({"contingency", "Pearson's contingency coefficient of two columns of categories.",
                 "round(contingency(number % 2, number), 3)", "0.707"},
                contingency);
    add_measure({"theilsU", "Theil's U: the share of the first column's entropy that the second explains.",
                 "theilsU(number, number % 2)", "0.5"},
                theils_u);
}

}  // namespace howdah
