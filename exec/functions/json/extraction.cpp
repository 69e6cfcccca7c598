// The JSONExtract family: a text, then keys and indexes that lead to a value in it.
#include "exec/binder/binder.h"
#include "exec/functions/json/families.h"
#include "exec/functions/json/reading.h"
#include "exec/functions/kernel.h"
#include "sql/parser.h"

namespace howdah {
namespace {

/// A value, and its key if it is a member of an object.
struct Found {
    Json value;
    std::string_view key;
};

/// Counted from 1, or from the end if negative.
std::optional<Found> child_at(Json json, std::int64_t index) {
    const auto size = static_cast<std::int64_t>(size_of(json));
    const std::int64_t offset = index < 0 ? size + index : index - 1;
    if (offset < 0 || offset >= size) {
        return std::nullopt;
    }
    if (json.is_array()) {
        return Found{items_of(json).at(offset).value_unsafe()};
    }
    auto member = members_of(json).begin();
    for (std::int64_t i = 0; i < offset; ++i) {
        ++member;
    }
    return Found{member.value(), member.key()};
}

std::optional<Found> follow(Json root, Arguments steps, std::size_t row, bool any_case) {
    std::optional<Found> found = Found{root};
    for (const Vector& step : steps) {
        if (step.type().id() == TypeId::int64) {
            found = child_at(found->value, Rows<std::int64_t>(step)[row]);
        } else {
            const std::optional<Json> member = member_named(found->value, step.string_at(row), any_case);
            found = member ? std::optional(Found{*member, step.string_at(row)}) : std::nullopt;
        }
        if (!found) {
            break;
        }
    }
    return found;
}

/// What to make of the value that a path leads to.
struct Extraction {
    Type result;
    /// Appends to a builder of the result's `gathering_type`, or else returns false, for the default.
    std::function<bool(const Found& found, JsonReader& reader, VectorBuilder& out)> append;
    /// How many of the last arguments are not part of the path.
    std::size_t other_arguments = 0;
};
using Extractor = std::function<Extraction(const CallSite& call)>;

BindFunction extracting(const Extractor& extractor, bool any_case = false) {
    return [=](const CallSite& call) -> BoundFunction {
        const Extraction extraction = extractor(call);
        call.require(call.size() > extraction.other_arguments && call.type(0).is_string());
        std::vector<Type> parameters;
        for (std::size_t i = 0; i < call.size(); ++i) {
            call.require(call.type(i).is_string() || call.type(i).is_integer());
            parameters.push_back(call.type(i).is_integer()                   ? TypeId::int64
                                 : call.type(i).id() == TypeId::fixed_string ? TypeId::string
                                                                             : call.type(i));
        }
        const auto kernel = [=, zone = call.settings().time_zone](Arguments arguments, std::size_t rows) {
            const Arguments steps = arguments.subspan(1, arguments.size() - 1 - extraction.other_arguments);
            JsonParser parser;
            JsonReader reader;
            VectorBuilder out(gathering_type(extraction.result));
            std::optional<Json> root;
            for (std::size_t row = 0; row < rows; ++row) {
                root = row > 0 && arguments[0].is_constant() ? root : parser.parse(arguments[0].string_at(row));
                const std::optional<Found> found = root ? follow(*root, steps, row, any_case) : std::nullopt;
                if (!found || !extraction.append(*found, reader, out)) {
                    out.append_default();
                }
            }
            return from_gathered(out.finish(), extraction.result, {.zone = zone});
        };
        return {.result = extraction.result, .parameters = parameters, .kernel = kernel};
    };
}

/// A number that any value has.
template <typename T>
Extractor measure(const Type& result, T (*compute)(Json json)) {
    return [=](const CallSite& /*call*/) -> Extraction {
        return {result, [compute](const Found& found, JsonReader& /*reader*/, VectorBuilder& out) {
                    out.append_number(compute(found.value));
                    return true;
                }};
    };
}

bool exists(Json /*json*/) {
    return true;
}

bool is_true(Json json) {
    return json.is_bool() ? json.get_bool().value_unsafe()
                          : json.type() == JsonKind::UINT64 ||
                                (json.type() == JsonKind::INT64 && json.get_int64().value_unsafe() != 0);
}

Type kind_type() {
    return Type::enumeration(TypeId::enum8, {{"Null", 0},
                                             {"String", '"'},
                                             {"Array", '['},
                                             {"Bool", 'b'},
                                             {"Double", 'd'},
                                             {"Int64", 'i'},
                                             {"UInt64", 'u'},
                                             {"Object", '{'}});
}

std::int8_t kind_of(Json json) {
    switch (json.type()) {
        case JsonKind::NULL_VALUE: return 0;
        case JsonKind::BOOL: return 'b';
        case JsonKind::INT64: return 'i';
        default: return static_cast<std::int8_t>(json.type());  // simdjson numbers the others as ClickHouse does.
    }
}

Extractor as(const Type& type) {
    return [type](const CallSite& /*call*/) -> Extraction {
        return {type, [type](const Found& found, JsonReader& reader, VectorBuilder& out) {
                    return (!found.value.is_bool() || type.is_string()) && reader.read(found.value, type, out);
                }};
    };
}

void check_keys(const Type& type) {
    if (type.id() == TypeId::map && type.element().fields()[0].id() != TypeId::string) {
        throw Error(SqlState::datatype_mismatch, "the keys of a map that is read from JSON must be String, not {}",
                    type.element().fields()[0].name());
    }
    if (type.id() == TypeId::tuple) {
        std::ranges::for_each(type.fields(), check_keys);
    } else if (type.is_nested()) {
        check_keys(type.element());
    }
}

Type type_named_last(const CallSite& call) {
    call.require(call.size() >= 2);
    Type type = bind_type(parse_type_name(call.constant_string(call.size() - 1)));
    check_keys(type);
    return type;
}

Extraction as_named_type(const CallSite& call) {
    const Type type = type_named_last(call);
    return {type,
            [type](const Found& found, JsonReader& reader, VectorBuilder& out) {
                return reader.read(found.value, type, out);
            },
            1};
}

Extraction as_typed_members(const CallSite& call) {
    const Type pair = Type::tuple({TypeId::string, type_named_last(call)});
    return {Type::array(pair),
            [pair](const Found& found, JsonReader& reader, VectorBuilder& out) {
                return reader.read_members(found.value, pair, out, true);
            },
            1};
}

Extraction as_key(const CallSite& /*call*/) {
    return {TypeId::string, [](const Found& found, JsonReader& /*reader*/, VectorBuilder& out) {
                out.append_string(found.key);
                return true;
            }};
}

Extraction as_raw(const CallSite& /*call*/) {
    return {TypeId::string, [](const Found& found, JsonReader& reader, VectorBuilder& out) {
                reader.read_raw(found.value, out);
                return true;
            }};
}

Extraction as_raw_items(const CallSite& /*call*/) {
    return {Type::array(TypeId::string), [](const Found& found, JsonReader& reader, VectorBuilder& out) {
                if (found.value.is_array()) {
                    for (const Json item : items_of(found.value)) {
                        reader.read_raw(item, out.child(0));
                    }
                }
                out.close_nested();
                return true;
            }};
}

Extractor as_keys(bool with_values) {
    const auto append = [with_values](const Found& found, JsonReader& reader, VectorBuilder& out) {
        if (!found.value.is_object()) {
            return false;
        }
        VectorBuilder& members = out.child(0);
        for (const auto [key, value] : members_of(found.value)) {
            (with_values ? members.child(0) : members).append_string(key);
            if (with_values) {
                reader.read_raw(value, members.child(1));
                members.close_nested();
            }
        }
        out.close_nested();
        return true;
    };
    return [=](const CallSite& /*call*/) -> Extraction {
        return {Type::array(with_values ? Type::tuple({TypeId::string, TypeId::string}) : TypeId::string), append};
    };
}

Extraction as_array_length(const CallSite& call) {
    call.require_count(1);
    return {count_type().nullable(), [](const Found& found, JsonReader& /*reader*/, VectorBuilder& out) {
                if (found.value.is_array()) {
                    out.append_number(size_of(found.value));
                }
                return found.value.is_array();
            }};
}

BoundFunction bind_is_valid(const CallSite& call) {
    call.require_count(1);
    return extracting(measure(predicate_type(), exists))(call);
}

/// `JSONExtract` + `name`, and the same with `CaseInsensitive`. Their examples find `value` under a key.
struct Member {
    std::string name;
    std::string summary;
    std::string value;
    std::string result;
    Extractor extractor;
    std::string type;
};

void register_member(FunctionRegistry& registry, const Member& member) {
    for (const bool any_case : {false, true}) {
        const std::string name = "JSONExtract" + member.name + (any_case ? "CaseInsensitive" : "");
        registry.add({.name = name,
                      .takes = member.type.empty() ? "json[, key or index, ...]" : "json[, key or index, ...], type",
                      .summary = any_case ? "The same, with keys that match in any ASCII case." : member.summary,
                      .example = {name + "('{\"a\": " + member.value + "}', " + (any_case ? "'A'" : "'a'") +
                                      (member.type.empty() ? ")" : ", '" + member.type + "')"),
                                  member.result},
                      .bind = extracting(member.extractor, any_case)});
    }
}

}  // namespace

void register_json_extraction_functions(FunctionRegistry& registry) {
    registry.add({.name = "isValidJSON",
                  .takes = "string",
                  .summary = "Whether it is JSON.",
                  .example = {"isValidJSON('[1, 2')", "0"},
                  .bind = bind_is_valid});
    registry.add({.name = "JSONHas",
                  .takes = "json[, key or index, ...]",
                  .summary = "Whether the path leads to a value. Indexes count from 1, or from the end if negative.",
                  .example = {R"(JSONHas('{"a": [5]}', 'a', 1))", "1"},
                  .bind = extracting(measure(predicate_type(), exists))});
    registry.add({.name = "JSONLength",
                  .takes = "json[, key or index, ...]",
                  .summary = "The size of the array or object there, or 0.",
                  .example = {R"(JSONLength('{"a": [5, 6]}', 'a'))", "2"},
                  .bind = extracting(measure(count_type(), size_of))});
    registry.add({.name = "JSONArrayLength",
                  .aliases = {"JSON_ARRAY_LENGTH"},
                  .takes = "json",
                  .summary = "The size of the outermost array, or NULL.",
                  .example = {"JSONArrayLength('[1, [2, 3]]')", "2"},
                  .bind = extracting(as_array_length)});
    registry.add({.name = "JSONType",
                  .takes = "json[, key or index, ...]",
                  .summary = "The kind of the value there.",
                  .example = {R"(JSONType('{"a": 1.5}', 'a'))", "Double"},
                  .bind = extracting(measure(kind_type(), kind_of))});
    registry.add({.name = "JSONKey",
                  .takes = "json, key or index, ...",
                  .summary = "The key of the member there.",
                  .example = {R"(JSONKey('{"a": 1, "b": 2}', -1))", "b"},
                  .bind = extracting(as_key)});
    const std::vector<Member> members = {
        {"", "The value there as that type. What is missing or does not fit gives the default.", "[1, 300]", "[1,NULL]",
         as_named_type, "Array(Nullable(UInt8))"},
        {"Int", "The value there as an Int64, or 0.", "-5", "-5", as(TypeId::int64)},
        {"UInt", "The value there as a UInt64, or 0.", "-5", "0", as(TypeId::uint64)},
        {"Float", "The value there as a Float64, or 0.", "1.5", "1.5", as(TypeId::float64)},
        {"Bool", "Whether the value there is true, or an integer other than 0.", "true", "1",
         measure(predicate_type(), is_true)},
        {"String", "The string there, unescaped. Other values but null give their JSON.", "\"b\"", "b",
         as(TypeId::string)},
        {"Raw", "The value there as JSON.", "[1, 2]", "[1,2]", as_raw},
        {"ArrayRaw", "The elements of the array there, each as JSON.", "[1, [2]]", "['1','[2]']", as_raw_items},
        {"Keys", "The keys of the object there.", "{\"b\": 1}", "['b']", as_keys(false)},
        {"KeysAndValuesRaw", "The keys of the object there, each with its value as JSON.", "{\"b\": 1}", "[('b','1')]",
         as_keys(true)},
        {"KeysAndValues", "The members of the object there whose values fit that type.", "{\"b\": 1, \"c\": []}",
         "[('b',1)]", as_typed_members, "Int8"},
    };
    for (const Member& member : members) {
        register_member(registry, member);
    }
}

}  // namespace howdah
