#include "exec/aggregates/aggregate.h"

#include <algorithm>
#include <array>

#include "exec/aggregates/aggregate_name.h"
#include "exec/aggregates/combinators.h"

namespace howdah {
namespace {

using Kind = AggregateName::Kind;

/// What a layer of a call is bound with. Binding changes the `parameters` that it wants cast.
struct Binding {
    std::span<Type> parameters;
    std::span<const Vector> constants;
    bool null_for_empty = false;
    bool postgres_meaning = false;
};

Aggregator bind_layer(const AggregateName& name, const Binding& binding);

/// Without what only says how a column is stored or sent.
Type plain(const Type& type) {
    return type.bare().nullable(type.is_nullable());
}

void check_counts(const AggregateName& name, const Binding& binding) {
    const AggregateEntry& entry = *name.entry;
    const bool merges = std::ranges::count(name.layers, Kind::merge, &AggregateName::Layer::kind) > 0;
    std::size_t conditions = 0;
    for (const AggregateName::Layer& layer : name.layers) {
        conditions += layer.conditional && (!merges || layer.kind >= Kind::merge) ? 1 : 0;
    }
    const std::size_t least = merges ? 1 : entry.min_arguments;
    const std::size_t most = merges ? 1 : entry.max_arguments;
    const std::size_t given = binding.parameters.size();
    const bool too_few = given < least + conditions;
    if (too_few || given - conditions > most) {
        const std::size_t wanted = (too_few ? least : most) + conditions;
        const std::string_view limit = too_few ? "at least " : "at most ";
        throw Error(SqlState::undefined_function, "aggregate function {} takes {}{} argument{}, not {}",
                    name.canonical(), least == most ? "" : limit, wanted, wanted == 1 ? "" : "s", given);
    }
    if (binding.constants.size() > entry.max_constants) {
        throw Error(SqlState::undefined_function, "aggregate function {} takes {} parameter", name.canonical(),
                    entry.max_constants == 0 ? "no" : "at most one");
    }
}

/// Repeats are told by their arguments, the condition among them, so with -Distinct it must have one true value.
Type condition_parameter(const AggregateName& name, const Type& given) {
    if (!given.is_integer() && given.id() != TypeId::nothing) {
        throw Error(SqlState::datatype_mismatch, "the condition of aggregate function {} must be Bool or UInt8, not {}",
                    name.canonical(), given.name());
    }
    const bool will_do = given.id() == TypeId::uint8 && !name.layers.back().distinct;
    return will_do ? given : Type(TypeId::boolean).nullable(given.is_nullable());
}

Aggregator bind_function_itself(const AggregateEntry& entry, const Binding& binding, bool keeps_nulls) {
    UnboundCall call{
        .name = entry.description.name, .constants = binding.constants, .postgres_meaning = binding.postgres_meaning};
    for (const Type& type : binding.parameters) {
        call.arguments.push_back(type.bare().marked(type.mark()).nullable(keeps_nulls && type.is_nullable()));
    }
    // A bare NULL suits every function. None of its rows is added, so `any` gives the right answer for them all.
    const bool of_null =
        !entry.is_count && !keeps_nulls && !call.arguments.empty() && call.arguments[0].id() == TypeId::nothing;
    Aggregator aggregator = (of_null ? *find_aggregate("any") : entry).bind(call);
    for (std::size_t index = 0; index < call.arguments.size(); ++index) {
        Type& parameter = binding.parameters[index];
        if (call.arguments[index].bare() != parameter.bare()) {
            parameter = call.arguments[index].nullable(parameter.is_nullable());
        }
    }
    return aggregator;
}

Aggregator bind_over_elements(const AggregateName& name, const Binding& binding) {
    std::vector<Type> elements;
    for (const Type& array : binding.parameters) {
        if (array.id() != TypeId::array) {
            throw Error(SqlState::undefined_function, "aggregate function {} takes arrays, not {}", name.canonical(),
                        array.name());
        }
        elements.push_back(array.element());
    }
    if (elements.empty()) {
        throw Error(SqlState::undefined_function, "aggregate function {} takes an array", name.canonical());
    }
    Binding of_elements = binding;
    of_elements.parameters = elements;
    const Aggregator inner = bind_layer(name.inner(), of_elements);
    std::ranges::transform(
        binding.parameters, elements, binding.parameters.begin(), [](const Type& array, const Type& element) {
            return array.element() == element ? array : Type::array(element).nullable(array.is_nullable());
        });
    return over_elements(inner);
}

/// The states' own type says how they were made, and so how to read them.
Aggregator bind_merge(const AggregateName& name, const Binding& binding) {
    const Type& type = binding.parameters[0];
    if (type.id() != TypeId::aggregate_function || AggregateName::resolve(type.signature().name).entry != name.entry) {
        throw Error(SqlState::datatype_mismatch, "aggregate function {} takes states of {}, not {}", name.canonical(),
                    name.inner().canonical(), type.name());
    }
    std::vector<Type> arguments = type.signature().arguments;
    return taking_states(bind_layer(AggregateName::resolve(type.signature().name), {arguments, binding.constants}));
}

/// A state's bytes depend on its type alone, and on no setting.
Aggregator bind_state(const AggregateName& name, const Binding& binding) {
    const AggregateName inner = name.inner();
    AggregateSignature signature{.name = inner.canonical()};
    std::ranges::transform(binding.parameters, std::back_inserter(signature.arguments), plain);
    for (const Vector& constant : binding.constants) {
        signature.constants.push_back({constant.type(), constant.value_at(0)});
    }
    const Aggregator aggregator = bind_layer(inner, {binding.parameters, binding.constants});
    const bool merges = inner.layers.back().kind == Kind::merge;
    return giving_states(aggregator, merges ? binding.parameters[0].bare() : Type::aggregate_function(signature));
}

Aggregator bind_simple_state(const AggregateName& name, const Binding& binding) {
    const Aggregator inner = bind_layer(name.inner(), {binding.parameters, binding.constants});
    const Type result = simple_aggregate_type(name.inner().canonical(), inner.result);
    return changing_results(inner, result, [result](const Vector& values) { return values.with_type(result); });
}

Aggregator bind_kind(const AggregateName& name, const Binding& binding, bool keeps_nulls) {
    switch (name.layers.back().kind) {
        case Kind::array: return bind_over_elements(name, binding);
        case Kind::merge: return bind_merge(name, binding);
        case Kind::state: return bind_state(name, binding);
        case Kind::simple_state: return bind_simple_state(name, binding);
        case Kind::function: break;
    }
    return bind_function_itself(*name.entry, binding, keeps_nulls);
}

Aggregator bind_layer(const AggregateName& name, const Binding& binding) {
    check_counts(name, binding);
    const AggregateName::Layer& layer = name.layers.back();
    Binding own = binding;
    if (layer.conditional) {
        binding.parameters.back() = condition_parameter(name, binding.parameters.back());
        own.parameters = binding.parameters.first(binding.parameters.size() - 1);
    }
    const bool gives_states = layer.kind >= Kind::state;
    const bool keeps_nulls =
        gives_states || (layer.kind == Kind::function && name.entry->keeps_nulls && binding.postgres_meaning);
    Aggregator aggregator = bind_kind(name, own, keeps_nulls);

    const bool skips_nulls = !keeps_nulls && std::ranges::any_of(own.parameters, &Type::is_nullable);
    const bool null_for_empty = (skips_nulls || binding.null_for_empty) && !name.entry->is_count && !gives_states;
    if ((layer.or_null || null_for_empty) && (!aggregator.result.is_nested() || binding.postgres_meaning)) {
        aggregator = null_if_no_rows(aggregator);
    }
    if (layer.conditional || skips_nulls) {
        aggregator = skipping_rows(aggregator, {.has_condition = layer.conditional, .skips_nulls = skips_nulls});
    }
    if (layer.distinct) {
        aggregator = skipping_repeats(aggregator, {binding.parameters.begin(), binding.parameters.end()});
    }
    return aggregator;
}

}  // namespace

bool is_aggregate_function(std::string_view name) {
    return AggregateName::parse(name).has_value();
}

AggregatePointer bind_aggregate(std::string_view name, std::span<const Type> arguments,
                                std::span<const Vector> constants, bool distinct, const Settings& settings,
                                bool postgres_meaning) {
    const AggregateName resolved = AggregateName::resolve(name, distinct);
    BoundAggregate bound{.name = resolved.canonical(), .parameters = {arguments.begin(), arguments.end()}};
    bound.aggregator = std::make_shared<Aggregator>(
        bind_layer(resolved, {.parameters = bound.parameters,
                              .constants = constants,
                              .null_for_empty = settings.aggregate_functions_null_for_empty || postgres_meaning,
                              .postgres_meaning = postgres_meaning}));
    bound.result = bound.aggregator->result;
    return std::make_shared<BoundAggregate>(std::move(bound));
}

AggregatePointer bind_merge_of(const Type& states, bool gives_states) {
    std::vector<Vector> constants;
    for (const auto& [type, value] : states.signature().constants) {
        constants.push_back(Vector::constant(type, value, 1));
    }
    const std::string name = states.signature().name + (gives_states ? "MergeState" : "Merge");
    return bind_aggregate(name, {&states, 1}, constants, false, {});
}

Type aggregate_state_type(std::string_view name, std::span<const Type> arguments, std::span<const Vector> constants) {
    if (AggregateName::resolve(name).layers.back().kind >= Kind::merge) {
        throw Error(SqlState::invalid_parameter_value, "AggregateFunction cannot hold states of {}", name)
            .with_hint("Name the function without -State and -Merge.");
    }
    return bind_aggregate(std::string(name) + "State", arguments, constants, false, {})->result;
}

Type simple_aggregate_type(std::string_view name, const Type& type) {
    static constexpr std::array<std::string_view, 16> functions = {"any",
                                                                   "anyLast",
                                                                   "min",
                                                                   "max",
                                                                   "sum",
                                                                   "sumWithOverflow",
                                                                   "groupBitAnd",
                                                                   "groupBitOr",
                                                                   "groupBitXor",
                                                                   "groupArrayArray",
                                                                   "groupUniqArrayArray",
                                                                   "sumMap",
                                                                   "minMap",
                                                                   "maxMap",
                                                                   "bool_and",
                                                                   "bool_or"};
    const std::string canonical = AggregateName::resolve(name).canonical();
    if (std::ranges::count(functions, canonical) == 0) {
        throw Error(SqlState::invalid_parameter_value, "SimpleAggregateFunction cannot use {}", canonical)
            .with_hint("Use AggregateFunction({}, ...), whose values are states and not results.", canonical);
    }
    const Type result = bind_aggregate(canonical, {&type, 1}, {}, false, {})->result;
    if (plain(result) != plain(type)) {
        throw Error(SqlState::datatype_mismatch, "{} of {} gives {}, which the column could not hold", canonical,
                    type.name(), result.name())
            .with_hint("Use SimpleAggregateFunction({}, {}).", canonical, result.name());
    }
    return type.with_simple_aggregate(canonical);
}

bool states_are_compatible(const Type& from, const Type& to) {
    const AggregateSignature& source = from.signature();
    const AggregateSignature& target = to.signature();
    return source.name == target.name && (source.arguments == target.arguments || source.name == "count");
}

}  // namespace howdah
