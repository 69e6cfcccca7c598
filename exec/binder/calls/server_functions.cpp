#include "exec/binder/calls/server_functions.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>

#include "core/ascii.h"
#include "exec/binder/expression_binder.h"
#include "exec/planner/remote_table.h"

namespace howdah::binder {
namespace {

constexpr auto names =
    std::to_array<std::string_view>({"hostName", "tcpPort", "uptime", "getMacro", "shardNum", "shardCount"});

const auto process_start = std::chrono::steady_clock::now();

const std::string_view* find_name(std::string_view written) {
    return std::ranges::find_if(names, [&](std::string_view name) { return equal_ignoring_case(name, written); });
}

std::string macro_call(std::string_view name) {
    return fmt::format("getMacro('{}')", name);
}

std::string host_name() {
    std::array<char, HOST_NAME_MAX + 1> name{};
    gethostname(name.data(), HOST_NAME_MAX);
    return name.data();
}

ServerFacts& configured_facts() {
    static ServerFacts facts = {{"hostName()", make_constant(TypeId::string, Value::string(host_name()))},
                                {"tcpPort()", make_constant(TypeId::uint16, Value::integer(0))}};
    return facts;
}

}  // namespace

void set_server_port(int port) {
    configured_facts()["tcpPort()"] = make_constant(TypeId::uint16, Value::integer(port));
}

void set_server_macro(const std::string& name, const std::string& value) {
    configured_facts()[macro_call(name)] = make_constant(TypeId::string, Value::string(value));
}

ServerFacts server_facts(ShardPlace place) {
    ServerFacts facts = configured_facts();
    const auto uptime = duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - process_start);
    facts.emplace("uptime()", make_constant(TypeId::uint32, Value::integer(uptime.count())));
    facts.emplace(shard_number_call, make_constant(TypeId::uint32, Value::integer(place.number)));
    facts.emplace("shardCount()", make_constant(TypeId::uint32, Value::integer(place.count)));
    return facts;
}

bool is_server_function(std::string_view name) {
    return find_name(name) != names.end();
}

ExpressionPointer bind_server_function(const ast::Call& call, const Expressions& arguments, const Scope& scope) {
    const std::string_view name = *find_name(call.name);
    const bool takes_macro = name == "getMacro";
    check_argument_count(name, arguments.size(), takes_macro ? 1 : 0);
    const std::string macro = takes_macro ? constant_string(*arguments[0], "a macro's name") : "";
    const std::string text = takes_macro ? macro_call(macro) : fmt::format("{}()", name);
    const ServerFacts facts = server_facts();
    if (!facts.contains(text)) {
        throw Error(SqlState::undefined_object, "macro \"{}\" does not exist", macro)
            .with_hint("system.macros lists those of the configuration file.");
    }
    const auto column = std::ranges::find_if(scope.columns(), [&](const ScopeColumn& one) {
        return one.table_number == 0 && one.reach == ScopeColumn::Reach::name && one.name == text;
    });
    return column != scope.columns().end() ? column->value : facts.at(text);
}

ExpressionPointer own_server_fact(const Expression& column, const Binding& binding) {
    const auto [table, position] = binding.origin_of(column);
    return table && table->remote ? server_facts()[table->columns[position].name] : nullptr;
}

}  // namespace howdah::binder
