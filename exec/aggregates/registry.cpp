#include "exec/aggregates/registry.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace howdah {
namespace {

struct LessIgnoringCase {
    bool operator()(std::string_view left, std::string_view right) const {
        const auto lower = [](unsigned char letter) { return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter; };
        return std::ranges::lexicographical_compare(left, right, {}, lower, lower);
    }
};

}  // namespace

const AggregateRegistry& aggregate_registry() {
    static const AggregateRegistry entries = [] {
        AggregateRegistry all;
        for (const auto add :
             {register_counts, register_sums, register_variances, register_bit_aggregates, register_extremes,
              register_group_arrays, register_quantiles, register_ordered_sets, register_map_aggregates}) {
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

}  // namespace howdah
