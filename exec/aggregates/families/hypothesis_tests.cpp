// Tests of hypotheses. Most take a value, and which of two samples it is from: 0, or any other number.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "exec/aggregates/by_key.h"
#include "exec/aggregates/combinators.h"
#include "exec/aggregates/families/distributions.h"
#include "exec/aggregates/registry.h"
#include "exec/aggregates/row_lists.h"

namespace howdah {
namespace {

using Reals = std::vector<double>;

/// `count` fields, of the statistic, the p-value and the ends of a confidence interval.
Type outcome_type(const char* statistic, std::size_t count = 2) {
    std::vector<std::string> names = {statistic, "p_value", "confidence_interval_low", "confidence_interval_high"};
    names.resize(count);
    return Type::tuple(std::vector<Type>(count, TypeId::float64), std::move(names));
}

Value list_of(const Reals& numbers) {
    Value::List values(numbers.size());
    std::ranges::transform(numbers, values.begin(), Value::real);
    return Value::list(std::move(values));
}

struct Summary {
    double count = 0;
    double mean = NAN;
    double squares = NAN;  // Of the distances from the mean.

    static Aggregator aggregator() {
        const std::vector<Type> real = {TypeId::float64};
        return side_by_side({{building_block("count", real), {0}},
                             {building_block("avg", real), {0}},
                             {building_block("varPop", real), {0}}});
    }
    static Summary of(const Value& result) {
        const Value::List& fields = result.as_list();
        const auto count = static_cast<double>(fields[0].as_integer());
        return {count, fields[1].as_real(), fields[2].as_real() * count};
    }

    double variance_of_mean() const { return squares / (count - 1) / count; }
};

/// `test` gets a summary of each sample, in the order of their numbers.
Aggregator comparing_samples(UnboundCall& call, TypeId sample, const Type& result,
                             const std::function<Reals(std::span<const Summary>)>& test) {
    call.take_reals();
    call.arguments[1] = sample;
    const Aggregator summaries =
        preparing(by_key(Summary::aggregator(), sample),
                  [](std::span<const Vector> arguments) { return std::vector{arguments[1], arguments[0]}; });
    return changing_values(summaries, result, [=](const Value& pairs) {
        std::vector<Summary> samples;
        for (const Value& pair : pairs.as_list()) {
            samples.push_back(Summary::of(pair.as_list()[1]));
        }
        return list_of(samples.size() < 2 ? Reals(result.fields().size(), NAN) : test(samples));
    });
}

/// How far a mean is from what the hypothesis says.
struct Difference {
    double size = 0;
    double variance = 0;
    double freedom = INFINITY;  // Infinite if the variance is known.

    /// The interval is around `centre`.
    Reals test(std::optional<double> confidence, double centre) const {
        const auto tails = [&](double statistic) {
            return std::isinf(freedom) ? 2 * normal_tail(std::abs(statistic)) : student_tails(statistic, freedom);
        };
        const double statistic = size / std::sqrt(variance);
        if (!confidence) {
            return {statistic, tails(statistic)};
        }
        const double margin = critical_value(tails, 1 - *confidence) * std::sqrt(variance);
        return {statistic, tails(statistic), centre - margin, centre + margin};
    }
};

std::optional<double> confidence_of(const UnboundCall& call, std::size_t index) {
    if (index >= call.constants.size()) {
        return std::nullopt;
    }
    const double level = call.level_constant(index);
    if (level == 0 || level == 1) {
        throw Error(SqlState::invalid_parameter_value, "the confidence level for {} cannot be 0 or 1", call.name);
    }
    return level;
}

Aggregator testing_means(UnboundCall& call, const char* statistic, std::optional<double> confidence,
                         const std::function<Difference(const Summary&, const Summary&)>& compare) {
    return comparing_samples(call, TypeId::boolean, outcome_type(statistic, confidence ? 4 : 2),
                             [=](std::span<const Summary> samples) {
                                 const Difference difference = compare(samples[0], samples[1]);
                                 return difference.test(confidence, difference.size);
                             });
}

Aggregator bind_student(UnboundCall& call) {
    return testing_means(call, "t_statistic", confidence_of(call, 0), [](const Summary& x, const Summary& y) {
        const double freedom = x.count + y.count - 2;
        return Difference{x.mean - y.mean, (x.squares + y.squares) / freedom * (1 / x.count + 1 / y.count), freedom};
    });
}

Aggregator bind_welch(UnboundCall& call) {
    return testing_means(call, "t_statistic", confidence_of(call, 0), [](const Summary& x, const Summary& y) {
        const auto share = [](const Summary& sample) {
            return std::pow(sample.variance_of_mean(), 2) / (sample.count - 1);
        };
        const double variance = x.variance_of_mean() + y.variance_of_mean();
        return Difference{x.mean - y.mean, variance, variance * variance / (share(x) + share(y))};
    });
}

Aggregator bind_z(UnboundCall& call) {
    const std::array variances = {call.number_constant(0), call.number_constant(1)};
    return testing_means(call, "z_statistic", confidence_of(call, 2), [variances](const Summary& x, const Summary& y) {
        return Difference{x.mean - y.mean, variances[0] / x.count + variances[1] / y.count};
    });
}

Aggregator bind_one_sample(UnboundCall& call) {
    call.take_reals();
    const std::optional<double> confidence = confidence_of(call, 0);
    const Aggregator both =
        side_by_side({{Summary::aggregator(), {0}}, {building_block("any", {TypeId::float64}), {1}}});
    return changing_values(both, outcome_type("t_statistic", confidence ? 4 : 2), [confidence](const Value& results) {
        const Summary sample = Summary::of(results.as_list()[0]);
        const Difference difference{sample.mean - results.as_list()[1].as_real(), sample.variance_of_mean(),
                                    sample.count - 1};
        return list_of(difference.test(confidence, sample.mean));
    });
}

Aggregator bind_anova(UnboundCall& call) {
    return comparing_samples(call, TypeId::int64, outcome_type("f_statistic"), [](std::span<const Summary> samples) {
        Summary all{0, 0, 0};
        for (const Summary& sample : samples) {
            all = {all.count + sample.count,
                   all.mean + (sample.mean - all.mean) * sample.count / (all.count + sample.count),
                   all.squares + sample.squares};
        }
        double between = 0;
        for (const Summary& sample : samples) {
            between += sample.count * std::pow(sample.mean - all.mean, 2);
        }
        const auto size = static_cast<double>(samples.size());
        const double f = between / (size - 1) / (all.squares / (all.count - size));
        return Reals{f, fisher_tail(f, size - 1, all.count - size)};
    });
}

/// How many of a run of equal values are from each sample.
using Ties = std::array<double, 2>;
enum class Alternative : std::uint8_t { two_sided, less, greater };

/// `test` gets the runs of equal values in order, and the sizes of the samples, neither of which is empty.
Aggregator comparing_ranks(UnboundCall& call, const Type& result,
                           const std::function<Reals(std::span<const Ties>, Ties)>& test) {
    call.take_reals();
    call.arguments[1] = TypeId::boolean;
    const auto finish = [=](const ListedRows& unsorted) {
        const ListedRows rows = unsorted.in_order();
        return rows.each_group(result, [&](std::size_t group) {
            const auto values = rows.values<double>(0, group);
            CountedVector<Ties> runs;
            Ties sizes{};
            for (std::size_t row = 0; row < values.size() && !std::isnan(values[row]); ++row) {
                if (row == 0 || values[row] != values[row - 1]) {
                    runs.push_back({0, 0});
                }
                const std::size_t sample = rows.values<std::uint8_t>(1, group)[row] != 0 ? 1 : 0;
                ++runs.back()[sample];
                ++sizes[sample];
            }
            return list_of(sizes[0] * sizes[1] == 0 ? Reals(2, NAN) : test(runs, sizes));
        });
    };
    return listing_rows({.parameters = call.arguments, .result = result, .finish = finish});
}

Alternative alternative_of(const UnboundCall& call) {
    return static_cast<Alternative>(call.constants.empty() ? 0
                                                           : call.word_constant(0, {"two-sided", "less", "greater"}));
}

Aggregator bind_mann_whitney(UnboundCall& call) {
    const Alternative alternative = alternative_of(call);
    const double continuity = call.constants.size() < 2 || call.integer_constant(1, 0) != 0 ? 0.5 : 0;
    return comparing_ranks(call, outcome_type("u_statistic"), [=](std::span<const Ties> runs, Ties sizes) {
        double u = 0;  // The pairs in which the first sample's value is greater.
        double lesser = 0;
        double tied = 0;
        for (const Ties& run : runs) {
            u += run[0] * (lesser + run[1] / 2);
            lesser += run[1];
            tied += std::pow(run[0] + run[1], 3) - (run[0] + run[1]);
        }
        const double pairs = sizes[0] * sizes[1];
        const double count = sizes[0] + sizes[1];
        const double deviation = std::sqrt(pairs / 12 * (count + 1 - tied / (count * (count - 1))));
        const auto z = [&](double statistic) { return (statistic - pairs / 2 - continuity) / deviation; };
        if (alternative == Alternative::two_sided) {
            return Reals{u, 2 * normal_tail(std::abs(z(std::max(u, pairs - u))))};
        }
        return Reals{u, normal_tail(z(alternative == Alternative::greater ? u : pairs - u))};
    });
}

/// The share of all orders of two samples in which their distribution functions come `distance` apart.
double exact_smirnov_tail(Ties sizes, double distance, bool is_two_sided) {
    const double limit = (std::floor(distance * sizes[0] * sizes[1] - 1e-7) + 0.5) / (sizes[0] * sizes[1]);
    Reals stayed(static_cast<std::size_t>(sizes[1]) + 1);  // Of the paths to (i, j), the share that has not.
    for (std::size_t i = 0; i <= static_cast<std::size_t>(sizes[0]); ++i) {
        for (std::size_t j = 0; j < stayed.size(); ++j) {
            const Ties taken = {static_cast<double>(i), static_cast<double>(j)};
            const double gap = taken[0] / sizes[0] - taken[1] / sizes[1];
            const double before =
                i + j == 0 ? 1
                           : (taken[0] * stayed[j] + (j == 0 ? 0 : taken[1] * stayed[j - 1])) / (taken[0] + taken[1]);
            stayed[j] = (is_two_sided ? std::abs(gap) : gap) >= limit ? 0 : before;
        }
    }
    return 1 - stayed.back();
}

/// The one-sided tail is Hodges's approximation.
double asymptotic_smirnov_tail(Ties sizes, double distance, bool is_two_sided) {
    const auto [n, m] = std::minmax(sizes[0], sizes[1]);
    const double z = std::sqrt(m * n / (m + n)) * distance;
    return is_two_sided ? kolmogorov_tail(z)
                        : std::exp(-2 * z * z - 2 * z * (m + 2 * n) / std::sqrt(m * n * (m + n)) / 3);
}

Aggregator bind_smirnov(UnboundCall& call) {
    constexpr double max_exact_size = 10'000;
    const Alternative alternative = alternative_of(call);
    const bool may_be_exact =
        call.constants.size() < 2 || call.word_constant(1, {"auto", "exact", "asymp", "asymptotic"}) < 2;
    return comparing_ranks(call, outcome_type("d_statistic"), [=](std::span<const Ties> runs, Ties sizes) {
        Ties seen{};
        double distance = 0;
        for (const Ties& run : runs) {
            seen = {seen[0] + run[0], seen[1] + run[1]};
            const double gap = seen[0] / sizes[0] - seen[1] / sizes[1];
            distance = std::max(
                {distance, alternative != Alternative::less ? gap : 0, alternative != Alternative::greater ? -gap : 0});
        }
        const auto tail = may_be_exact && std::max(sizes[0], sizes[1]) <= max_exact_size ? exact_smirnov_tail
                                                                                         : asymptotic_smirnov_tail;
        return Reals{distance, tail(sizes, distance, alternative == Alternative::two_sided)};
    });
}

/// Each row's rank within its group. Equal values share the mean of their ranks, and NaN has none.
CountedVector<double> ranks_in(const ListedRows& rows, std::size_t column) {
    const CountedVector<std::uint32_t> order = rows.sorted(false, column);
    const auto* values = rows.columns[column].values<double>();
    CountedVector<double> ranks(order.size());
    for (std::size_t group = 0; group < rows.groups(); ++group) {
        for (std::size_t first = rows.bounds[group], last = first; first < rows.bounds[group + 1]; first = last) {
            do {
                ++last;
            } while (last < rows.bounds[group + 1] && values[order[last]] == values[order[first]]);
            for (std::size_t index = first; index < last; ++index) {
                ranks[order[index]] = std::isnan(values[order[first]]) ? NAN : static_cast<double>(first + last) / 2;
            }
        }
    }
    return ranks;
}

Aggregator bind_rank_correlation(UnboundCall& call) {
    call.take_reals();
    const auto finish = [](const ListedRows& rows) {
        const std::array ranks = {ranks_in(rows, 0), ranks_in(rows, 1)};
        return rows.each_group(TypeId::float64, [&](std::size_t group) {
            double squares = 0;
            for (std::size_t row = rows.bounds[group]; row < rows.bounds[group + 1]; ++row) {
                squares += std::pow(ranks[0][row] - ranks[1][row], 2);
            }
            const double count = rows.bounds[group + 1] - rows.bounds[group];
            return Value::real(1 - 6 * squares / (count * (count * count - 1)));
        });
    };
    return listing_rows({.parameters = call.arguments, .result = TypeId::float64, .finish = finish});
}

/// The last argument is the outcome. Each of the others is whether a row is in one category.
Aggregator bind_information_value(UnboundCall& call) {
    const std::size_t categories = call.arguments.size() - 1;
    std::vector<SidePart> sums;
    for (std::size_t index = 0; index <= categories; ++index) {
        call.take_integer(index, TypeId::boolean, "a condition");
        const std::vector<Type> types(index < categories ? 1 : 0, TypeId::boolean);
        sums.push_back({building_block(index < categories ? "sum" : "count", types), {index}});
    }
    const Aggregator by_outcome =
        preparing(by_key(side_by_side(sums), TypeId::boolean), [](std::span<const Vector> arguments) {
            std::vector<Vector> prepared = {arguments.back()};
            prepared.insert(prepared.end(), arguments.begin(), arguments.end());
            return prepared;
        });
    return changing_values(by_outcome, Type::array(TypeId::float64), [categories](const Value& pairs) {
        Reals values(categories, NAN);
        for (std::size_t index = 0; index < categories && pairs.as_list().size() == 2; ++index) {
            const auto share = [&](std::size_t outcome) {
                const Value::List& counts = pairs.as_list()[outcome].as_list()[1].as_list();
                return static_cast<double>(counts[index].as_integer()) /
                       static_cast<double>(counts.back().as_integer());
            };
            values[index] = (share(0) - share(1)) * (std::log(share(0)) - std::log(share(1)));
        }
        return list_of(values);
    });
}

}  // namespace

void register_hypothesis_tests(AggregateRegistry& registry) {
    const auto add = [&](AggregateEntry entry) {
        entry.min_arguments = 2;
        entry.max_arguments = std::max<std::size_t>(entry.max_arguments, 2);
        registry.push_back(std::move(entry));
    };
    add({.description = {"studentTTest",
                         "Student's t and its p-value for two samples of equal variance. With a confidence level as "
                         "parameter, also the interval of the difference.",
                         "round(studentTTest(number, number % 2).2, 3)", "0.553"},
         .bind = bind_student,
         .max_constants = 1});
    add({.description = {"welchTTest", "As studentTTest, for samples whose variances may differ.",
                         "round(welchTTest(number, number > 1).1, 3)", "-2.828"},
         .bind = bind_welch,
         .max_constants = 1});
    add({.description = {"studentTTestOneSample",
                         "As studentTTest, for one sample and the mean that the second argument gives.",
                         "studentTTestOneSample(number, 1.5)", "(0,1)"},
         .bind = bind_one_sample,
         .max_constants = 1});
    add({.description =
             {"meanZTest",
              "The z-test for two samples. The parameters are their known variances, and a confidence level.",
              "meanZTest(1, 1, 0.95)(number, number % 2).1", "-1"},
         .bind = bind_z,
         .min_constants = 3,
         .max_constants = 3});
    add({.description = {"analysisOfVariance",
                         "Fisher's F and its p-value, for values and the numbers of their samples.",
                         "analysisOfVariance(number, number > 1).1", "8"},
         .aliases = {"anova"},
         .bind = bind_anova});
    add({.description = {"mannWhitneyUTest",
                         "The U statistic and its p-value. The parameters are 'two-sided', 'less' or 'greater', and "
                         "whether to correct for continuity.",
                         "mannWhitneyUTest(number, number % 2).1", "1"},
         .bind = bind_mann_whitney,
         .max_constants = 2});
    add({.description = {"kolmogorovSmirnovTest",
                         "The greatest distance between two samples' distributions, and its p-value. The parameters "
                         "are the alternative, and 'auto', 'exact' or 'asymptotic'.",
                         "kolmogorovSmirnovTest(number, number % 2)", "(0.5,1)"},
         .bind = bind_smirnov,
         .max_constants = 2});
    add({.description = {"rankCorr", "Spearman's correlation of ranks.", "rankCorr(number, number * number)", "1"},
         .bind = bind_rank_correlation});
    add({.description = {"categoricalInformationValue",
                         "For each category, given as a condition, how well it predicts the last argument.",
                         "categoricalInformationValue(number < 2, number % 2)", "[0]"},
         .bind = bind_information_value,
         .max_arguments = any_number});
}

}  // namespace howdah
