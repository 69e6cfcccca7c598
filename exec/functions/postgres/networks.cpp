// Functions of PostgreSQL's inet and cidr.
#include "core/network.h"
#include "core/postgres_types.h"
#include "exec/functions/kernel.h"
#include "exec/functions/postgres/families.h"

namespace howdah {
namespace {

using Net = const Network&;

/// A function of `count` networks. With only one, `compute` is given it twice.
BindFunction on_networks(std::size_t count, const Type& result, Value (*compute)(Net, Net)) {
    return [=](const CallSite& call) {
        call.require(call.size() == count && std::ranges::all_of(call.types(), [](const Type& type) {
                         return type.is_string() || type.id() == TypeId::inet || travels_as(type) == Oid::inet;
                     }));
        return value_kernel(result, std::vector<Type>(count, TypeId::inet), [compute](const Value::List& row) {
            return compute(Network::unpack(row.front().as_string()), Network::unpack(row.back().as_string()));
        });
    };
}

Value truth(bool holds) {
    return Value::integer(holds ? 1 : 0);
}

bool is_strictly_within(Net inner, Net outer) {
    return inner.prefix_bits > outer.prefix_bits && outer.contains(inner);
}

void add_test(FunctionRegistry& registry, const std::string& name, const char* summary, Value (*test)(Net, Net),
              const char* example_result) {
    registry.add({.name = name,
                  .takes = "inet, inet",
                  .summary = summary,
                  .example = {name + "('10.1.2.3', '10.0.0.0/8')", example_result},
                  .bind = on_networks(2, predicate_type(), test)});
}

}  // namespace

void register_postgres_network_functions(FunctionRegistry& registry) {
    add_test(
        registry, "network_sub", "`a << b`: whether a lies strictly within b.",
        [](Net a, Net b) { return truth(is_strictly_within(a, b)); }, "1");
    add_test(
        registry, "network_sup", "`a >> b`: whether b lies strictly within a.",
        [](Net a, Net b) { return truth(is_strictly_within(b, a)); }, "0");
    add_test(
        registry, "network_subeq", "`a <<= b`: whether a lies within b.",
        [](Net a, Net b) { return truth(b.contains(a)); }, "1");
    add_test(
        registry, "network_supeq", "`a >>= b`: whether b lies within a.",
        [](Net a, Net b) { return truth(a.contains(b)); }, "0");
    add_test(
        registry, "network_overlap", "`a && b`: whether either lies within the other.",
        [](Net a, Net b) { return truth(a.contains(b) || b.contains(a)); }, "1");
    registry.add({.name = "host",
                  .takes = "inet",
                  .summary = "The address as text, without its prefix.",
                  .example = {"host('10.1.2.3/8')", "10.1.2.3"},
                  .bind = on_networks(1, TypeId::string, [](Net a, Net) { return Value::string(a.host()); })});
    registry.add({.name = "masklen",
                  .takes = "inet",
                  .summary = "The bits of the prefix.",
                  .example = {"masklen('10.1.2.3/8')", "8"},
                  .bind = on_networks(1, TypeId::int32, [](Net a, Net) { return Value::integer(a.prefix_bits); })});
    registry.add({.name = "family",
                  .takes = "inet",
                  .summary = "4 or 6.",
                  .example = {"family('::1')", "6"},
                  .bind = on_networks(1, TypeId::int32,
                                      [](Net a, Net) { return Value::integer(a.address.size() == 4 ? 4 : 6); })});
    registry.add({.name = "network",
                  .takes = "inet",
                  .summary = "The network, as a cidr.",
                  .example = {"network('10.1.2.3/8')", "10.0.0.0/8"},
                  .bind = on_networks(1, type_of_oid(Oid::cidr),
                                      [](Net a, Net) { return Value::string(a.masked(a.prefix_bits).pack()); })});
}

}  // namespace howdah
