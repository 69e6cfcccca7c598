// Aggregate states, which users can write as bytes: a choice of a call, in two bytes, then its state.
#include "exec/aggregates/aggregate.h"
#include "exec/aggregates/aggregator.h"
#include "tests/fuzz/target.h"

namespace howdah::fuzz {
namespace {

std::vector<std::string> function_names() {
    std::vector<std::string> names = {"sumIf",       "maxArray",  "avgForEach", "sumMap",       "uniqMap",
                                      "sumDistinct", "anyOrNull", "sumArgMin",  "countResample"};
    for (const AggregateDescription& function : describe_aggregates()) {
        names.emplace_back(function.name);
    }
    return names;
}

std::vector<std::vector<Type>> argument_lists() {
    const Type text = TypeId::string;
    const Type byte = TypeId::uint8;
    const Type real = TypeId::float64;
    const Type bytes = Type::array(byte);
    return {{TypeId::uint32},
            {real.nullable()},
            {text},
            {Type::decimal(9, 2)},
            {bytes},
            {TypeId::numeric},
            {Type::array(Type::tuple({}))},
            {Type::fixed_string(2)},
            {Type::tuple({text, byte})},
            {Type::map(text, byte)},
            {real, byte},
            {text, byte},
            {bytes, bytes},
            {TypeId::date_time, byte, byte}};
}

std::vector<std::vector<Vector>> constant_lists() {
    const auto whole = [](int number) { return Vector::constant(TypeId::uint8, Value::integer(number), 1); };
    return {{},
            {whole(3)},
            {Vector::constant(TypeId::float64, Value::real(0.5), 1)},
            {Vector::constant(TypeId::string, Value::string("(?1)(?t<9)(?2)"), 1)},
            {whole(0), whole(4), whole(2)}};
}

/// Each function with each list of arguments that it takes.
std::vector<AggregatePointer> bind_calls() {
    const Settings settings;
    const auto constants = constant_lists();
    std::vector<AggregatePointer> calls;
    for (const std::string& name : function_names()) {
        for (const std::vector<Type>& arguments : argument_lists()) {
            for (const std::vector<Vector>& list : constants) {
                if (is_accepted([&] { calls.push_back(bind_aggregate(name, arguments, list, false, settings)); })) {
                    break;
                }
            }
        }
    }
    return calls;
}

const std::vector<AggregatePointer>& calls() {
    static const std::vector<AggregatePointer> all = bind_calls();
    return all;
}

constexpr std::array<std::uint32_t, 1> first = {0};

std::unique_ptr<States> state_after(const BoundAggregate& call, std::size_t rows) {
    std::vector<Vector> arguments;
    arguments.reserve(call.parameters.size());
    for (const Type& type : call.parameters) {
        arguments.push_back(sample_of(type, rows));
    }
    std::unique_ptr<States> state = call.aggregator->make_states();
    state->resize(1);
    if (rows > 0) {
        is_accepted([&] { state->add(arguments, {.ids = CountedVector<std::uint32_t>(rows, 0)}); });
    }
    return state;
}

}  // namespace

std::vector<std::string> make_seeds() {
    std::vector<std::string> seeds;
    for (std::size_t call = 0; call < calls().size(); ++call) {
        for (const std::size_t rows : {3, 80}) {
            const Vector state = state_after(*calls()[call], rows)->serialize(first);
            seeds.push_back(choices({call % 256, call / 256}).append(state.string_at(0)));
        }
    }
    return seeds;
}

void try_input(std::string_view input) {
    const std::size_t low = take_choice(input);
    const BoundAggregate& call = *calls()[(low + 256 * take_choice(input)) % calls().size()];
    const Vector padded = Vector::from_strings(TypeId::string, {&input, 1});
    const std::array bytes = {padded.string_at(0)};

    const std::unique_ptr<States> alone = state_after(call, 0);
    alone->merge_serialized(bytes, first);
    is_accepted([&] { touch(alone->results(first)); });

    const std::unique_ptr<States> joined = state_after(call, 2);
    joined->merge_serialized(bytes, first);
    joined->merge(*alone, first, first);
    joined->serialize(first);
    is_accepted([&] { touch(joined->results(first)); });
}

}  // namespace howdah::fuzz
