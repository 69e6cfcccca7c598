// What PostgreSQL's JSON functions share.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "core/json_text.h"
#include "core/postgres_types.h"
#include "exec/functions/kernel.h"

namespace howdah::jsonb {

using Row = Value::List;

inline Type jsonb_type() {
    return type_of_oid(Oid::jsonb);
}

/// `text[]`: a path, or some keys.
inline Type texts_type() {
    return Type::array(Type(TypeId::string).nullable());
}

/// What the first argument is taken as: json if it is that, and jsonb if it is any other string.
Type document_type(const CallSite& call);

/// Refuses the call unless it has arguments of these kinds, or strings that may be read as them.
std::vector<Type> checked_parameters(const CallSite& call, std::vector<Type> wanted);

/// A text, or NULL.
Value value_of(std::optional<std::string_view> text);

/// A step of a path as a subscript. Nothing if it is no integer.
std::optional<std::int64_t> subscript_of(std::string_view step);

/// Counts from 0, and from the end if it is negative. Nothing if there is no such element.
std::optional<std::size_t> position_of(std::int64_t subscript, std::size_t size);

/// Adds the function as `json_NAME` and as `jsonb_NAME`. `entry` has NAME, also at the start of its example.
void add_for_both_types(FunctionRegistry& registry, const FunctionEntry& entry);

[[gnu::cold]] void register_reading_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_editing_functions(FunctionRegistry& registry);
[[gnu::cold]] void register_making_functions(FunctionRegistry& registry);

}  // namespace howdah::jsonb
