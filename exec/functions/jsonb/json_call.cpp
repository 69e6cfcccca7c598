#include "exec/functions/jsonb/json_call.h"

#include <charconv>

#include "exec/functions/postgres/families.h"

namespace howdah::jsonb {

Type document_type(const CallSite& call) {
    const bool is_plain =
        call.type(0).flavour() == Oid::json || (!is_json(call.type(0)) && call.name().starts_with("json_"));
    return type_of_oid(is_plain ? Oid::json : Oid::jsonb);
}

std::vector<Type> checked_parameters(const CallSite& call, std::vector<Type> wanted) {
    call.require_count(wanted.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        const Type& given = call.type(i);
        call.require(given.id() == TypeId::string || given.id() == wanted[i].id() ||
                     (given.is_integer() && wanted[i].is_integer()) ||
                     (given.is_enum() && wanted[i] == TypeId::string));
    }
    return wanted;
}

Value value_of(std::optional<std::string_view> text) {
    return text ? Value::string(std::string(*text)) : Value();
}

std::optional<std::int64_t> subscript_of(std::string_view step) {
    std::int32_t subscript = 0;
    const auto [end, failure] = std::from_chars(step.begin(), step.end(), subscript);
    return failure == std::errc() && end == step.end() ? std::optional(subscript) : std::nullopt;
}

std::optional<std::size_t> position_of(std::int64_t subscript, std::size_t size) {
    const std::size_t position = subscript < 0 ? size + subscript : subscript;
    return position < size ? std::optional(position) : std::nullopt;
}

void add_for_both_types(FunctionRegistry& registry, const FunctionEntry& entry) {
    for (const std::string prefix : {"json_", "jsonb_"}) {
        FunctionEntry named = entry;
        named.name.insert(0, prefix);
        named.example.sql.insert(0, prefix);
        registry.add(std::move(named));
    }
}

}  // namespace howdah::jsonb

void howdah::register_postgres_json_functions(FunctionRegistry& registry) {
    jsonb::register_reading_functions(registry);
    jsonb::register_editing_functions(registry);
    jsonb::register_making_functions(registry);
}
