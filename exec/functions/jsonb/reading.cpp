// Finding values in a document, and listing them.
#include "core/ascii.h"
#include "exec/functions/jsonb/json_call.h"

namespace howdah::jsonb {
namespace {

using namespace json_text;
using Found = std::optional<std::string_view>;

/// Whether a value is given as JSON, or as its text.
enum class As : std::uint8_t { json, text };

Type result_type(const CallSite& call, As as) {
    return (as == As::json ? document_type(call) : TypeId::string).nullable();
}

Value result_of(Found json, As as) {
    if (!json || as == As::json) {
        return value_of(json);
    }
    const Kind kind = kind_of(*json);
    return kind == Kind::null ? Value()
                              : (kind == Kind::string ? Value::string(unquoted(*json)) : value_of(trim_spaces(*json)));
}

bool is_scalar(std::string_view json) {
    return kind_of(json) < Kind::array;
}

Found find_element(std::string_view json, std::optional<std::int64_t> subscript) {
    const std::vector<std::string_view> elements = elements_of(json);
    const std::optional<std::size_t> position = subscript ? position_of(*subscript, elements.size()) : std::nullopt;
    return position ? Found(elements[*position]) : std::nullopt;
}

Found follow(std::string_view document, std::span<const Value> path) {
    Found json = trim_spaces(document);
    for (const Value& step : path) {
        if (!json || step.is_null()) {
            return std::nullopt;
        }
        json = kind_of(*json) == Kind::array ? find_element(*json, subscript_of(step.as_string()))
                                             : find_member(*json, step.as_string());
    }
    return json;
}

BindFunction getting(As as) {
    return [as](const CallSite& call) {
        const Type step = call.type(1).is_integer() ? TypeId::int64 : TypeId::string;
        // PostgreSQL keeps a jsonb scalar as an array of one, and lets that show.
        const bool wraps_scalars = document_type(call) == jsonb_type();
        return value_kernel(result_type(call, as), checked_parameters(call, {document_type(call), step}),
                            [=](const Row& row) {
                                const std::string& json = row[0].as_string();
                                if (row[1].is_string()) {
                                    return result_of(find_member(json, row[1].as_string()), as);
                                }
                                const auto subscript = static_cast<std::int64_t>(row[1].as_integer());
                                const bool is_itself = wraps_scalars && is_scalar(json) && position_of(subscript, 1);
                                return result_of(is_itself ? json : find_element(json, subscript), as);
                            });
    };
}

/// The path is an array, or else the rest of the arguments.
BindFunction following(As as, bool takes_array) {
    return [=](const CallSite& call) {
        std::vector<Type> wanted = {document_type(call), texts_type()};
        if (!takes_array) {
            wanted.pop_back();
            wanted.resize(call.size(), TypeId::string);
        }
        return value_kernel(result_type(call, as), checked_parameters(call, wanted), [=](const Row& row) {
            return result_of(follow(row[0].as_string(), takes_array ? row[1].as_list() : std::span(row).subspan(1)),
                             as);
        });
    };
}

bool contains(std::string_view outer, std::string_view inner) {
    if (kind_of(outer) != kind_of(inner)) {
        return false;
    }
    if (kind_of(inner) == Kind::object) {
        return std::ranges::all_of(members_of(inner), [&](const Member& wanted) {
            const Found held = find_member(outer, wanted.key);
            return held && contains(*held, wanted.value);
        });
    }
    if (kind_of(inner) == Kind::array) {
        return std::ranges::all_of(elements_of(inner), [held = elements_of(outer)](std::string_view wanted) {
            return std::ranges::any_of(held, [&](std::string_view element) { return contains(element, wanted); });
        });
    }
    return outer == inner || (kind_of(inner) == Kind::number && order_key(outer) == order_key(inner));
}

BoundFunction bind_contains(const CallSite& call) {
    return value_kernel(predicate_type(), checked_parameters(call, {jsonb_type(), jsonb_type()}), [](const Row& row) {
        const std::string& outer = row[0].as_string();
        const std::string& inner = row[1].as_string();
        const bool seeks_element = kind_of(outer) == Kind::array && is_scalar(inner);
        return Value::integer(contains(outer, seeks_element ? normal_array({inner}) : inner) ? 1 : 0);
    });
}

bool has_key(std::string_view json, const std::string& key) {
    const auto is_key = [&](std::string_view value) {
        return kind_of(value) == Kind::string && unquoted(value) == key;
    };
    return is_key(json) || find_member(json, key) || std::ranges::any_of(elements_of(json), is_key);
}

BoundFunction bind_exists(const CallSite& call) {
    return value_kernel(predicate_type(), checked_parameters(call, {jsonb_type(), TypeId::string}), [](const Row& row) {
        return Value::integer(has_key(row[0].as_string(), row[1].as_string()) ? 1 : 0);
    });
}

BindFunction seeking_keys(bool needs_all) {
    return [needs_all](const CallSite& call) {
        return value_kernel(predicate_type(), checked_parameters(call, {jsonb_type(), texts_type()}),
                            [=](const Row& row) {
                                const bool is_decided = std::ranges::any_of(row[1].as_list(), [&](const Value& key) {
                                    return !key.is_null() && has_key(row[0].as_string(), key.as_string()) != needs_all;
                                });
                                return Value::integer(is_decided != needs_all ? 1 : 0);
                            });
    };
}

std::string_view name_of(Kind kind) {
    constexpr std::array names = {"null", "string", "number", "boolean", "array", "object"};
    return names[static_cast<std::size_t>(kind)];
}

/// A function of one document, which must be of that `kind` if one is given.
BoundFunction on_document(const CallSite& call, const Type& result, std::optional<Kind> kind,
                          std::function<Value(std::string_view)> compute) {
    return value_kernel(result, checked_parameters(call, {document_type(call)}),
                        [kind, compute = std::move(compute)](const Row& row) {
                            const std::string& json = row[0].as_string();
                            if (kind && kind_of(json) != *kind) {
                                throw Error(SqlState::invalid_parameter_value, "expected a JSON {}, not a JSON {}",
                                            name_of(*kind), name_of(kind_of(json)));
                            }
                            return compute(json);
                        });
}

template <typename Item, typename Convert>
Value list_of(const std::vector<Item>& items, Convert convert) {
    Value::List list(items.size());
    std::ranges::transform(items, list.begin(), convert);
    return Value::list(std::move(list));
}

BindFunction listing_elements(As as) {
    return [as](const CallSite& call) {
        return on_document(call, Type::array(result_type(call, as)), Kind::array, [as](std::string_view json) {
            return list_of(elements_of(json), [as](std::string_view element) { return result_of(element, as); });
        });
    };
}

BindFunction listing_members(As as) {
    return [as](const CallSite& call) {
        const Type pair = Type::tuple({TypeId::string, result_type(call, as)}, {"key", "value"});
        return on_document(call, Type::array(pair), Kind::object, [as](std::string_view json) {
            return list_of(members_of(json), [as](const Member& member) {
                return Value::list({Value::string(member.key), result_of(member.value, as)});
            });
        });
    };
}

BoundFunction bind_keys(const CallSite& call) {
    return on_document(call, Type::array(TypeId::string), Kind::object, [](std::string_view json) {
        return list_of(members_of(json), [](const Member& member) { return Value::string(member.key); });
    });
}

BoundFunction bind_type_of(const CallSite& call) {
    return on_document(call, TypeId::string, std::nullopt,
                       [](std::string_view json) { return value_of(name_of(kind_of(json))); });
}

BoundFunction bind_array_length(const CallSite& call) {
    return on_document(call, TypeId::int32, Kind::array,
                       [](std::string_view json) { return Value::integer(elements_of(json).size()); });
}

void register_operators(FunctionRegistry& registry) {
    registry.add({.name = "json_field",
                  .takes = "json, key or subscript",
                  .summary = "`a -> b`: the member, or the element counted from 0.",
                  .example = {R"(json_field('{"a": [1]}', 'a'))", "[1]"},
                  .bind = getting(As::json)});
    registry.add({.name = "json_field_text",
                  .takes = "json, key or subscript",
                  .summary = "`a ->> b`: the same as text.",
                  .example = {R"(json_field_text('["x", "y"]', -1))", "y"},
                  .bind = getting(As::text)});
    registry.add({.name = "json_at_path",
                  .takes = "json, array of steps",
                  .summary = "`a #> b`: the value at the end of the path.",
                  .example = {R"(json_at_path('{"a": ["x"]}', '{a,0}'))", R"("x")"},
                  .bind = following(As::json, true)});
    registry.add({.name = "json_at_path_text",
                  .takes = "json, array of steps",
                  .summary = "`a #>> b`: the same as text.",
                  .example = {R"(json_at_path_text('{"a": ["x"]}', '{a,0}'))", "x"},
                  .bind = following(As::text, true)});
    registry.add({.name = "jsonb_contains",
                  .takes = "jsonb, jsonb",
                  .summary = "`a @> b`: whether all that b has is in a, at the same place.",
                  .example = {R"(jsonb_contains('{"a": [1, 2]}', '{"a": [2]}'))", "1"},
                  .bind = bind_contains});
    registry.add({.name = "jsonb_exists",
                  .takes = "jsonb, key",
                  .summary = "`a ? b`: whether it is a key, or a string element.",
                  .example = {R"(jsonb_exists('{"a": 1}', 'a'))", "1"},
                  .bind = bind_exists});
    registry.add({.name = "jsonb_exists_any",
                  .takes = "jsonb, array of keys",
                  .summary = "`a ?| b`.",
                  .example = {R"(jsonb_exists_any('{"a": 1}', ['a', 'b']))", "1"},
                  .bind = seeking_keys(false)});
    registry.add({.name = "jsonb_exists_all",
                  .takes = "jsonb, array of keys",
                  .summary = "`a ?& b`.",
                  .example = {R"(jsonb_exists_all('{"a": 1}', ['a', 'b']))", "0"},
                  .bind = seeking_keys(true)});
}

void register_lists(FunctionRegistry& registry) {
    add_for_both_types(registry, {.name = "element_list",
                                  .takes = "json",
                                  .summary = "What `json_array_elements` gives, as an array.",
                                  .example = {"element_list('[1, [2]]')", "['1','[2]']"},
                                  .bind = listing_elements(As::json)});
    add_for_both_types(registry, {.name = "element_text_list",
                                  .takes = "json",
                                  .summary = "What `json_array_elements_text` gives, as an array.",
                                  .example = {R"(element_text_list('["a", null]'))", "['a',NULL]"},
                                  .bind = listing_elements(As::text)});
    add_for_both_types(registry, {.name = "member_list",
                                  .takes = "json",
                                  .summary = "What `json_each` gives, as an array.",
                                  .example = {R"(member_list('{"a": 1}'))", "[('a','1')]"},
                                  .bind = listing_members(As::json)});
    add_for_both_types(registry, {.name = "member_text_list",
                                  .takes = "json",
                                  .summary = "What `json_each_text` gives, as an array.",
                                  .example = {R"(member_text_list('{"a": "b"}'))", "[('a','b')]"},
                                  .bind = listing_members(As::text)});
    add_for_both_types(registry, {.name = "key_list",
                                  .takes = "json",
                                  .summary = "What `json_object_keys` gives, as an array.",
                                  .example = {R"(key_list('{"a": 1}'))", "['a']"},
                                  .bind = bind_keys});
}

}  // namespace

void register_reading_functions(FunctionRegistry& registry) {
    register_operators(registry);
    register_lists(registry);
    add_for_both_types(registry, {.name = "extract_path",
                                  .takes = "json, step...",
                                  .summary = "The value at the end of the path.",
                                  .example = {R"(extract_path('{"a": ["x"]}', 'a', '0'))", R"("x")"},
                                  .bind = following(As::json, false)});
    add_for_both_types(registry, {.name = "extract_path_text",
                                  .takes = "json, step...",
                                  .summary = "The text of the value at the end of the path.",
                                  .example = {R"(extract_path_text('{"a": ["x"]}', 'a', '0'))", "x"},
                                  .bind = following(As::text, false)});
    add_for_both_types(registry, {.name = "typeof",
                                  .takes = "json",
                                  .summary = "`object`, `array`, `string`, `number`, `boolean` or `null`.",
                                  .example = {"typeof('1.5')", "number"},
                                  .bind = bind_type_of});
    registry.add_postgres_meaning("json_array_length",
                                  {.name = "jsonb_array_length",
                                   .takes = "json",
                                   .summary = "The number of elements. All but an array is an error.",
                                   .example = {"jsonb_array_length('[1, 2]')", "2"},
                                   .bind = bind_array_length});
}

}  // namespace howdah::jsonb
