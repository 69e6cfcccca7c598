// hostName, tcpPort, uptime, getMacro, shardNum and shardCount: the functions that tell which server computes a row.
//
// A table on other servers has a virtual column for each, named as the call is written, which those servers fill.
// Anywhere else they are constants.
#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "exec/binder/binding.h"

namespace howdah::binder {

inline constexpr std::string_view shard_number_call = "shardNum()";

/// Both are 0 on a server that does not answer as a shard.
struct ShardPlace {
    std::uint32_t number = 0;
    std::uint32_t count = 0;
};

/// Requires: no statement runs yet.
void set_server_port(int port);
void set_server_macro(const std::string& name, const std::string& value);

/// This server's values, by the text of each call.
using ServerFacts = std::map<std::string, ExpressionPointer, std::less<>>;
ServerFacts server_facts(ShardPlace place = {});

bool is_server_function(std::string_view name);
/// Requires: `is_server_function(call.name)`.
ExpressionPointer bind_server_function(const ast::Call& call, const Expressions& arguments, const Scope& scope);

/// This server's own value if `column` is one of those virtual columns, and else null.
ExpressionPointer own_server_fact(const Expression& column, const Binding& binding);

}  // namespace howdah::binder
