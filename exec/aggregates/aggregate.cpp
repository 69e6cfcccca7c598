#include "exec/aggregates/aggregate.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <optional>

#include "exec/aggregates/combinators.h"
#include "exec/aggregates/registry.h"

namespace howdah {
namespace {

const AggregateRegistry& registry() {
    static const AggregateRegistry entries = [] {
        AggregateRegistry all;
        for (const auto add : {register_counts, register_sums, register_variances, register_bit_aggregates,
                               register_extremes, register_group_arrays, register_quantiles}) {
            add(all);
        }
        std::ranges::sort(all, {}, [](const AggregateEntry& entry) { return entry.description.name; });
        return all;
    }();
    return entries;
}

std::string lower_case(std::string_view name) {
    std::string lower(name);
    std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return lower;
}

const AggregateEntry* find_entry(std::string_view lower_case_name) {
    static const auto by_name = [] {
        std::map<std::string, const AggregateEntry*, std::less<>> names;
        for (const AggregateEntry& entry : registry()) {
            names[lower_case(entry.description.name)] = &entry;
            for (const std::string_view alias : entry.aliases) {
                names[lower_case(alias)] = &entry;
            }
        }
        return names;
    }();
    const auto found = by_name.find(lower_case_name);
    return found == by_name.end() ? nullptr : found->second;
}

/// A function with its combinators, whose order makes no difference.
struct ParsedName {
    const AggregateEntry* entry = nullptr;
    bool distinct = false;
    bool conditional = false;
    bool or_null = false;

    std::string canonical() const {
        return fmt::format("{}{}{}{}", entry->description.name, distinct && !entry->is_distinct ? "Distinct" : "",
                           conditional ? "If" : "", or_null ? "OrNull" : "");
    }
};

std::optional<ParsedName> parse_name(std::string_view name) {
    std::string rest = lower_case(name);
    const auto strip = [&](std::string_view suffix, bool& seen) {
        if (seen || !rest.ends_with(suffix)) {
            return false;
        }
        rest.resize(rest.size() - suffix.size());
        seen = true;
        return true;
    };
    ParsedName parsed;
    do {
        parsed.entry = find_entry(rest);
        if (parsed.entry != nullptr) {
            return parsed;
        }
    } while (strip("if", parsed.conditional) || strip("distinct", parsed.distinct) || strip("ornull", parsed.or_null));
    return std::nullopt;
}

ParsedName resolve_name(std::string_view name, bool distinct) {
    std::optional<ParsedName> parsed = parse_name(name);
    if (!parsed) {
        std::vector<std::string> names;
        for (const AggregateEntry& entry : registry()) {
            names.emplace_back(entry.description.name);
        }
        throw Error(SqlState::undefined_function, "aggregate function {} does not exist", name).suggesting(name, names);
    }
    parsed->distinct = parsed->distinct || distinct || parsed->entry->is_distinct;
    if (parsed->distinct && parsed->entry == find_entry("count")) {
        parsed->entry = find_entry("uniqexact");
    }
    return *parsed;
}

void check_counts(const ParsedName& name, std::size_t arguments, std::size_t constants) {
    const AggregateEntry& entry = *name.entry;
    const std::size_t condition = name.conditional ? 1 : 0;
    const bool too_few = arguments < entry.min_arguments + condition;
    if (too_few || arguments - condition > entry.max_arguments) {
        const std::size_t wanted = (too_few ? entry.min_arguments : entry.max_arguments) + condition;
        const std::string_view limit = too_few ? "at least " : "at most ";
        throw Error(SqlState::undefined_function, "aggregate function {} takes {}{} argument{}, not {}",
                    name.canonical(), entry.min_arguments == entry.max_arguments ? "" : limit, wanted,
                    wanted == 1 ? "" : "s", arguments);
    }
    if (constants > entry.max_constants) {
        throw Error(SqlState::undefined_function, "aggregate function {} takes {} parameter", name.canonical(),
                    entry.max_constants == 0 ? "no" : "at most one");
    }
}

/// Repeats are told by their arguments, the condition among them, so with -Distinct it must have one true value.
Type condition_parameter(const ParsedName& name, const Type& given) {
    if (!given.is_integer() && given.id() != TypeId::nothing) {
        throw Error(SqlState::datatype_mismatch, "the condition of aggregate function {} must be Bool or UInt8, not {}",
                    name.canonical(), given.name());
    }
    return given.id() == TypeId::uint8 && !name.distinct ? given : Type(TypeId::boolean).nullable(given.is_nullable());
}

/// Binds the function itself, and changes the `parameters` that it wants cast.
Aggregator bind_plain(const AggregateEntry& entry, std::span<Type> parameters, std::span<const Vector> constants) {
    UnboundCall call{.name = entry.description.name, .constants = constants};
    for (const Type& type : parameters) {
        call.arguments.push_back(type.bare().marked(type.mark()));
    }
    // A bare NULL suits every function. None of its rows is added, so `any` gives the right answer for them all.
    const bool of_null = !entry.is_count && !parameters.empty() && parameters[0].id() == TypeId::nothing;
    Aggregator aggregator = (of_null ? *find_entry("any") : entry).bind(call);
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        if (call.arguments[index] != parameters[index].bare()) {
            parameters[index] = call.arguments[index].nullable(parameters[index].is_nullable());
        }
    }
    return aggregator;
}

}  // namespace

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

bool is_aggregate_function(std::string_view name) {
    return parse_name(name).has_value();
}

AggregatePointer bind_aggregate(std::string_view name, std::span<const Type> arguments,
                                std::span<const Vector> constants, bool distinct, const Settings& settings) {
    const ParsedName parsed = resolve_name(name, distinct);
    check_counts(parsed, arguments.size(), constants.size());

    std::vector<Type> parameters(arguments.begin(), arguments.end());
    if (parsed.conditional) {
        parameters.back() = condition_parameter(parsed, parameters.back());
    }
    const std::span<Type> own = std::span(parameters).first(parameters.size() - (parsed.conditional ? 1 : 0));
    Aggregator aggregator = bind_plain(*parsed.entry, own, constants);

    const bool has_nullable = std::ranges::any_of(own, &Type::is_nullable);
    const bool null_for_empty =
        (has_nullable || settings.aggregate_functions_null_for_empty) && !parsed.entry->is_count;
    if ((parsed.or_null || null_for_empty) && !aggregator.result.is_nested()) {
        aggregator = null_if_no_rows(aggregator);
    }
    if (parsed.conditional || has_nullable) {
        aggregator = skipping_rows(aggregator, parsed.conditional);
    }
    if (parsed.distinct) {
        aggregator = skipping_repeats(aggregator, parameters);
    }
    return std::make_shared<BoundAggregate>(BoundAggregate{.name = parsed.canonical(),
                                                           .result = aggregator.result,
                                                           .parameters = std::move(parameters),
                                                           .aggregator = std::make_shared<Aggregator>(aggregator)});
}

std::vector<AggregateDescription> describe_aggregates() {
    std::vector<AggregateDescription> descriptions;
    for (const AggregateEntry& entry : registry()) {
        descriptions.push_back(entry.description);
    }
    return descriptions;
}

}  // namespace howdah
