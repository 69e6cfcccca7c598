#include "exec/aggregates/registry.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "core/text.h"

namespace howdah {
namespace {

struct LessIgnoringCase {
    bool operator()(std::string_view left, std::string_view right) const {
        const auto lower = [](unsigned char letter) { return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter; };
        return std::ranges::lexicographical_compare(left, right, {}, lower, lower);
    }
};

}  // namespace

std::string_view lasting(std::string text) {
    static std::deque<std::string> texts;
    return texts.emplace_back(std::move(text));
}

Aggregator building_block(std::string_view name, const std::vector<Type>& arguments) {
    return *bind_aggregate(name, arguments, {}, false, {})->aggregator;
}

const AggregateRegistry& aggregate_registry() {
    static const AggregateRegistry entries = [] {
        AggregateRegistry all;
        for (const auto add :
             {register_counts, register_distinct_counts, register_frequent_values, register_sequences, register_series,
              register_bitmaps, register_drawings, register_hypothesis_tests, register_sums, register_variances,
              register_bit_aggregates, register_extremes, register_group_arrays, register_quantiles,
              register_ordered_sets, register_map_aggregates}) {
            add(all);
        }
        std::ranges::sort(all, {}, [](const AggregateEntry& entry) { return entry.description.name; });
        return all;
    }();
    return entries;
}

const AggregateEntry* find_aggregate(std::string_view name) {
    static const auto by_name = [] {
        std::map<std::string_view, const AggregateEntry*, LessIgnoringCase> names;
        for (const AggregateEntry& entry : aggregate_registry()) {
            names[entry.description.name] = &entry;
            for (const std::string_view alias : entry.aliases) {
                names[alias] = &entry;
            }
        }
        return names;
    }();
    const auto found = by_name.find(name);
    return found == by_name.end() ? nullptr : found->second;
}

std::vector<AggregateDescription> describe_aggregates() {
    std::vector<AggregateDescription> descriptions(aggregate_registry().size());
    std::ranges::transform(aggregate_registry(), descriptions.begin(), &AggregateEntry::description);
    return descriptions;
}

Error UnboundCall::wrong_argument(std::string_view wanted) const {
    return {SqlState::undefined_function, "aggregate function {} takes {}, not {}", name, wanted, arguments[0].name()};
}

double UnboundCall::number_constant(std::size_t index) const {
    const Vector& constant = constants[index];
    if (constant.type().id() == TypeId::numeric && !constant.is_null(0)) {
        return from_text(to_text(constant, {}), TypeId::float64, {}).value_at(0).as_real();
    }
    if (!constant.type().is_number() || constant.is_null(0)) {
        throw Error(SqlState::invalid_parameter_value,
                    "the parameter of aggregate function {} must be a number, not {}", name, constant.type().name());
    }
    const Value value = constant.value_at(0);
    return value.is_real() ? value.as_real()
                           : static_cast<double>(value.as_integer()) / std::pow(10.0, constant.type().scale());
}

double UnboundCall::level_constant(std::size_t index) const {
    const double level = number_constant(index);
    if (!(level >= 0 && level <= 1)) {
        throw Error(SqlState::invalid_parameter_value, "the level for {} must be from 0 to 1, not {}", name, level);
    }
    return level;
}

std::int64_t UnboundCall::integer_constant(std::size_t index, std::int64_t least, std::int64_t most) const {
    const Vector& constant = constants[index];
    if (!constant.type().is_integer() || constant.is_null(0) ||
        !IntegerRange{least, most}.contains(constant.value_at(0).as_integer())) {
        throw Error(SqlState::invalid_parameter_value,
                    "parameter {} of aggregate function {} must be an integer from {} to {}, not {}", index + 1, name,
                    least, most, to_literal(constant, 0));
    }
    return static_cast<std::int64_t>(constant.value_at(0).as_integer());
}

std::string_view UnboundCall::string_constant(std::size_t index) const {
    const Vector& constant = constants[index];
    if (!constant.type().is_string() || constant.is_null(0)) {
        throw Error(SqlState::invalid_parameter_value, "parameter {} of aggregate function {} must be a string, not {}",
                    index + 1, name, to_literal(constant, 0));
    }
    return constant.string_at(0);
}

std::size_t UnboundCall::word_constant(std::size_t index, std::initializer_list<std::string_view> words) const {
    const std::string_view word = string_constant(index);
    const auto* found = std::ranges::find(words, word);
    if (found == words.end()) {
        throw Error(SqlState::invalid_parameter_value, "aggregate function {} has no option '{}'", name, word)
            .with_hint("It has '{}'.", fmt::join(words, "', '"));
    }
    return found - words.begin();
}

void UnboundCall::take_reals(std::size_t count) {
    for (Type& type : std::span(arguments).first(std::min(count, arguments.size()))) {
        if (!type.is_number() && !type.is_date() && !type.is_date_time()) {
            throw Error(SqlState::undefined_function, "aggregate function {} takes numbers, not {}", name, type.name());
        }
        type = TypeId::float64;
    }
}

void UnboundCall::take_integer(std::size_t index, TypeId type, std::string_view what) {
    if (!arguments[index].is_integer()) {
        throw Error(SqlState::undefined_function, "argument {} of aggregate function {} is {}, and cannot be {}",
                    index + 1, name, what, arguments[index].name());
    }
    arguments[index] = type;
}

}  // namespace howdah
