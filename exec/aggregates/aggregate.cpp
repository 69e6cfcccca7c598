#include "exec/aggregates/aggregate.h"

#include <algorithm>
#include <array>

#include "exec/aggregates/aggregate_name.h"
#include "exec/aggregates/by_key.h"
#include "exec/aggregates/combinators.h"
#include "exec/aggregates/row_choices.h"
#include "exec/recipes.h"

namespace howdah {
namespace {

using Kind = AggregateName::Kind;

/// What a layer of a call is bound with. Binding changes the `parameters` that it wants cast.
struct Binding {
    std::span<Type> parameters;
    std::span<const Vector> constants;
    bool null_for_empty = false;
    bool postgres_meaning = false;

    Binding with(std::span<Type> others) const { return {others, constants, null_for_empty, postgres_meaning}; }
};

constexpr std::size_t interval_constants = 3;
constexpr std::size_t max_intervals = 1 << 20;

Aggregator bind_layer(const AggregateName& name, const Binding& binding);

/// Without what only says how a column is stored or sent.
Type plain(const Type& type) {
    return type.bare().nullable(type.is_nullable());
}

/// From `least` to `most`, or with `any_number`, no most.
struct Count {
    std::size_t least = 0;
    std::size_t most = 0;

    void add(std::size_t more) { *this = {least + more, most == any_number ? most : most + more}; }

    void check(std::size_t given, const AggregateName& name, std::string_view what) const {
        if (given < least || given > most) {
            const std::size_t wanted = given < least ? least : most;
            const std::string_view limit = given < least ? "at least " : "at most ";
            throw Error(SqlState::undefined_function, "aggregate function {} takes {}{} {}{}, not {}", name.canonical(),
                        least == most ? "" : limit, wanted, what, wanted == 1 ? "" : "s", given);
        }
    }
};

void check_counts(const AggregateName& name, const Binding& binding) {
    Count arguments{name.entry->min_arguments, name.entry->max_arguments};
    Count constants{name.entry->min_constants, name.entry->max_constants};
    for (const AggregateName::Layer& layer : name.layers) {
        switch (layer.kind) {
            case Kind::merge: constants.least = 0; [[fallthrough]];
            case Kind::map: arguments = {1, 1}; break;
            case Kind::array:
            case Kind::for_each: arguments.least = std::max<std::size_t>(arguments.least, 1); break;
            case Kind::resample: constants.add(interval_constants); [[fallthrough]];
            case Kind::arg_min:
            case Kind::arg_max: arguments.add(1); break;
            default: break;
        }
        arguments.add(layer.conditional ? 1 : 0);
    }
    arguments.check(binding.parameters.size(), name, "argument");
    constants.check(binding.constants.size(), name, "parameter");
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

/// A function that takes no numeric is given a Float64 for each.
Aggregator bind_entry(const AggregateEntry& entry, UnboundCall& call) {
    const auto is_numeric = [](const Type& type) { return type.id() == TypeId::numeric; };
    try {
        return entry.bind(call);
    } catch (const Error&) {
        if (std::ranges::none_of(call.arguments, is_numeric)) {
            throw;
        }
    }
    std::ranges::replace_if(call.arguments, is_numeric, TypeId::float64);
    return entry.bind(call);
}

Aggregator bind_function_itself(const AggregateEntry& entry, const Binding& binding, bool keeps_nulls) {
    UnboundCall call{
        .name = entry.description.name, .constants = binding.constants, .postgres_meaning = binding.postgres_meaning};
    for (const Type& type : binding.parameters) {
        call.arguments.push_back(type.bare().marked(type.mark()).nullable(keeps_nulls && type.is_nullable()));
    }
    // A bare NULL suits every function. None of its rows is added, so `any` gives the right answer for them all.
    if (!entry.is_count && !keeps_nulls && std::ranges::count(call.arguments, TypeId::nothing, &Type::id) > 0) {
        UnboundCall of_null{.arguments = {TypeId::nothing}};
        return find_aggregate("any")->bind(of_null);
    }
    Aggregator aggregator = bind_entry(entry, call);
    for (std::size_t index = 0; index < call.arguments.size(); ++index) {
        Type& parameter = binding.parameters[index];
        if (call.arguments[index].bare() != parameter.bare()) {
            parameter = call.arguments[index].nullable(parameter.is_nullable());
        }
    }
    return aggregator;
}

/// Binds the inner function to the elements of the arguments.
Aggregator bind_to_elements(const AggregateName& name, const Binding& binding) {
    std::vector<Type> elements;
    for (const Type& array : binding.parameters) {
        if (array.id() != TypeId::array) {
            throw Error(SqlState::undefined_function, "aggregate function {} takes arrays, not {}", name.canonical(),
                        array.name());
        }
        elements.push_back(array.element());
    }
    Aggregator inner = bind_layer(name.inner(), binding.with(elements));
    std::ranges::transform(
        binding.parameters, elements, binding.parameters.begin(), [](const Type& array, const Type& element) {
            return array.element() == element ? array : Type::array(element).nullable(array.is_nullable());
        });
    return inner;
}

Aggregator bind_over_map(const AggregateName& name, const Binding& binding) {
    Type& map = binding.parameters[0];
    if (map.id() != TypeId::map) {
        throw Error(SqlState::undefined_function, "aggregate function {} takes a Map, not {}", name.canonical(),
                    map.name());
    }
    const Type key = map.element().fields()[0];
    Type value = map.element().fields()[1];
    const Aggregator inner = bind_layer(name.inner(), binding.with({&value, 1}));
    map = Type::map(key, value).nullable(map.is_nullable());
    return over_map_values(inner, key);
}

Aggregator bind_resample(const AggregateName& name, const Binding& binding) {
    const std::string canonical = name.canonical();
    const UnboundCall call{.name = canonical, .constants = binding.constants};
    const std::size_t first = binding.constants.size() - interval_constants;
    const Intervals intervals{call.integer_constant(first, INT64_MIN), call.integer_constant(first + 1, INT64_MIN),
                              call.integer_constant(first + 2, 1)};
    if (intervals.count() > max_intervals) {
        throw Error(SqlState::program_limit_exceeded, "{} cannot have more than {} intervals", canonical,
                    max_intervals);
    }
    Type& key = binding.parameters.back();
    if (!key.is_integer() && !key.is_date() && !key.is_date_time() && !key.is_enum()) {
        throw Error(SqlState::undefined_function, "the last argument of {} must be an integer, not {}", canonical,
                    key.name());
    }
    key = Type(TypeId::int64).nullable(key.is_nullable());
    Binding own = binding.with(binding.parameters.first(binding.parameters.size() - 1));
    own.constants = binding.constants.first(first);
    return over_intervals(bind_layer(name.inner(), own), intervals);
}

Aggregator bind_over_extremes(const AggregateName& name, const Binding& binding, Extreme extreme) {
    std::vector<Type> types(binding.parameters.size());
    std::ranges::transform(binding.parameters, types.begin(), &Type::bare);
    const Aggregator inner = bind_layer(name.inner(), binding.with(std::span(types).first(types.size() - 1)));
    std::ranges::transform(types, binding.parameters, binding.parameters.begin(),
                           [](const Type& type, const Type& given) { return type.nullable(given.is_nullable()); });
    return over_extreme_rows(inner, types, extreme);
}

std::vector<Vector> constants_of(const AggregateSignature& signature) {
    std::vector<Vector> constants;
    constants.reserve(signature.constants.size());
    for (const auto& [type, value] : signature.constants) {
        constants.push_back(Vector::constant(type, value, 1));
    }
    return constants;
}

bool are_one_family(const AggregateEntry& left, const AggregateEntry& right) {
    return &left == &right || (!left.family.empty() && left.family == right.family);
}

/// The states' own type says how they were made, and so how to read them.
Aggregator bind_merge(const AggregateName& name, const Binding& binding) {
    const Type& type = binding.parameters[0];
    const auto mismatch = [&] {
        return Error(SqlState::datatype_mismatch, "aggregate function {} takes states of {}, not {}", name.canonical(),
                     name.inner().canonical(), type.name());
    };
    if (type.id() != TypeId::aggregate_function) {
        throw mismatch();
    }
    AggregateName stored = AggregateName::resolve(type.signature().name);
    if (!are_one_family(*stored.entry, *name.entry) || stored.shape() != name.inner().shape()) {
        throw mismatch();
    }
    stored.entry = name.entry;
    const std::vector<Vector> stored_constants = constants_of(type.signature());
    const bool has_own_constants =
        !name.entry->family.empty() && std::ranges::count(stored.shape(), Kind::resample) == 0;
    const auto value_of = [](const Vector& constant) { return constant.value_at(0); };
    if (!has_own_constants && !binding.constants.empty() &&
        !std::ranges::equal(binding.constants, stored_constants, {}, value_of, value_of)) {
        throw mismatch().with_hint("The parameters must be those that the states were made with.");
    }
    std::vector<Type> arguments = type.signature().arguments;
    return taking_states(bind_layer(stored, {arguments, has_own_constants ? binding.constants : stored_constants}));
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
        case Kind::array: return over_elements(bind_to_elements(name, binding));
        case Kind::for_each: return over_positions(bind_to_elements(name, binding));
        case Kind::map: return bind_over_map(name, binding);
        case Kind::resample: return bind_resample(name, binding);
        case Kind::arg_min: return bind_over_extremes(name, binding, Extreme::least);
        case Kind::arg_max: return bind_over_extremes(name, binding, Extreme::greatest);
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
    const KeepsNulls enough = binding.postgres_meaning ? KeepsNulls::with_postgres_meaning : KeepsNulls::always;
    const bool keeps_nulls = gives_states || (layer.kind == Kind::function && name.entry->keeps_nulls >= enough);
    Aggregator aggregator = bind_kind(name, own, keeps_nulls);

    const bool skips_nulls = !keeps_nulls && std::ranges::any_of(own.parameters, &Type::is_nullable);
    const bool null_for_empty = (skips_nulls || binding.null_for_empty) && !name.entry->is_count && !gives_states;
    if (layer.or_default) {
        aggregator = default_if_no_rows(aggregator);
    }
    const bool can_be_null = !aggregator.result.is_nested() || binding.postgres_meaning ||
                             (skips_nulls && aggregator.result.id() == TypeId::tuple);
    if ((layer.or_null || null_for_empty) && can_be_null) {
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

/// Whether the same bytes are the same value of both types.
bool are_stored_alike(const Type& left, const Type& right) {
    if (left.id() != right.id() || left.is_nullable() != right.is_nullable() || left.physical() != right.physical()) {
        return false;
    }
    switch (left.id()) {
        case TypeId::array:
        case TypeId::map: return are_stored_alike(left.element(), right.element());
        case TypeId::tuple: return std::ranges::equal(left.fields(), right.fields(), are_stored_alike);
        case TypeId::decimal:
        case TypeId::date_time:
        case TypeId::date_time64: return left.scale() == right.scale();
        default: return left.bare() == right.bare();
    }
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
    AggregatePointer function = std::make_shared<BoundAggregate>(std::move(bound));
    if (keeps_recipes()) {
        return with_recipe(function, {std::string(name),
                                      {arguments.begin(), arguments.end()},
                                      {constants.begin(), constants.end()},
                                      distinct,
                                      settings,
                                      postgres_meaning});
    }
    return function;
}

AggregatePointer bind_merge_of(const Type& states, bool gives_states) {
    const std::string name = states.signature().name + (gives_states ? "MergeState" : "Merge");
    return bind_aggregate(name, {&states, 1}, constants_of(states.signature()), false, {});
}

Type aggregate_state_type(std::string_view name, std::span<const Type> arguments, std::span<const Vector> constants) {
    if (AggregateName::resolve(name).layers.back().kind >= Kind::merge) {
        throw Error(SqlState::invalid_parameter_value, "AggregateFunction cannot hold states of {}", name)
            .with_hint("Name the function without -State and -Merge.");
    }
    return bind_aggregate(std::string(name) + "State", arguments, constants, false, {})->result;
}

Type simple_aggregate_type(std::string_view name, const Type& type) {
    static constexpr auto functions = std::to_array<std::string_view>(
        {"any", "anyLast", "any_respect_nulls", "anyLast_respect_nulls", "min", "max", "sum", "sumWithOverflow",
         "groupBitAnd", "groupBitOr", "groupBitXor", "groupArrayArray", "groupUniqArrayArray", "groupUniqArrayArrayMap",
         "sumMap", "minMap", "maxMap", "bool_and", "bool_or"});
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
    AggregateName renamed = AggregateName::resolve(source.name);
    const AggregateEntry* wanted = AggregateName::resolve(target.name).entry;
    if (!are_one_family(*renamed.entry, *wanted)) {
        return false;
    }
    renamed.entry = wanted;
    return renamed.canonical() == target.name && (!wanted->family.empty() || source.constants == target.constants) &&
           (std::ranges::equal(source.arguments, target.arguments, are_stored_alike) || source.name == "count");
}

}  // namespace howdah
