// Making JSON from values, and from other JSON.

#include "core/ascii.h"
#include "core/escaping.h"
#include "exec/functions/arrays/elements.h"
#include "exec/functions/json/document.h"
#include "exec/functions/json/families.h"
#include "exec/functions/string_writer.h"

namespace howdah {
namespace {

/// Writes the rows of one vector. The text of its scalars is made for all rows at once.
class JsonWriter {
public:
    JsonWriter(const Vector& values, const TextOptions& options)
        : values_(values.flatten()), shape_(shape_of(values.type())) {
        if (shape_ == Shape::tuple) {
            for (const Vector& field : values_.fields()) {
                parts_.emplace_back(field, options);
            }
        } else if (shape_ == Shape::array || shape_ == Shape::map) {
            values_ = without_gaps(values_).with_nulls(values_.null_buffer());
            parts_.emplace_back(values_.elements(), options);
        } else {
            texts_ = to_text(values_, options);
        }
    }

    void append(StringWriter& out, std::size_t row) {
        if (values_.is_null(row)) {
            return out.append("null");
        }
        switch (shape_) {
            case Shape::number: return out.append(texts_.string_at(row));
            case Shape::real:
                return out.append(is_ascii_digit(texts_.string_at(row).back()) ? texts_.string_at(row) : "null");
            case Shape::string: return append_string(out, texts_.string_at(row));
            case Shape::tuple: return append_tuple(out, row);
            case Shape::array:
            case Shape::map: return append_elements(out, slices_of(values_)[row]);
        }
    }

private:
    enum class Shape : std::uint8_t { number, real, string, tuple, array, map };

    static Shape shape_of(const Type& type) {
        switch (type.id()) {
            case TypeId::tuple: return Shape::tuple;
            case TypeId::array: return Shape::array;
            case TypeId::map: return Shape::map;
            default: return type.is_float() ? Shape::real : type.is_number() ? Shape::number : Shape::string;
        }
    }

    /// ClickHouse escapes slashes, so that the text is safe inside a script element.
    void append_string(StringWriter& out, std::string_view text) {
        scratch_.clear();
        append_json_string(scratch_, text);
        std::string_view rest = scratch_;
        for (std::size_t slash = 0; (slash = rest.find('/')) != std::string_view::npos; rest.remove_prefix(slash + 1)) {
            out.append(rest.substr(0, slash));
            out.append("\\/");
        }
        out.append(rest);
    }

    void append_tuple(StringWriter& out, std::size_t row) {
        const std::span<const std::string> names = values_.type().field_names();
        out.append(names.empty() ? '[' : '{');
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            if (i > 0) {
                out.append(',');
            }
            if (!names.empty()) {
                append_string(out, names[i]);
                out.append(':');
            }
            parts_[i].append(out, row);
        }
        out.append(names.empty() ? ']' : '}');
    }

    void append_entry(StringWriter& out, std::size_t row) {
        JsonWriter& keys = parts_[0];
        if (keys.shape_ < Shape::tuple) {
            append_string(out, keys.texts_.string_at(row));
        } else {
            append_string(out, to_literal(keys.values_, row));
        }
        out.append(':');
        parts_[1].append(out, row);
    }

    /// Makes room once, and copies whole blocks: past a number's end into the next one's place or into padding.
    static void append_numbers(StringWriter& out, std::span<const std::string_view> numbers) {
        constexpr std::size_t block = 48;  // The longest is a Decimal of 41 characters.
        const std::size_t room = numbers.size() * block + 2;
        char* const start = out.extend(room);
        char* next = start;
        for (const std::string_view number : numbers) {
            *next++ = ',';
            std::memcpy(next, number.data(), block);
            next += number.size();
        }
        *start = '[';
        next += numbers.empty() ? 1 : 0;
        *next++ = ']';
        out.give_back(start + room - next);
    }

    void append_elements(StringWriter& out, Slice slice) {
        constexpr std::size_t max_at_once = 1 << 16;
        if (const JsonWriter& part = parts_[0]; part.shape_ == Shape::number && part.values_.nulls() == nullptr &&
                                                part.texts_.is_flat() && slice.size <= max_at_once) {
            return append_numbers(out, {part.texts_.values<std::string_view>() + slice.begin, slice.size});
        }
        const bool is_map = shape_ == Shape::map;
        out.append(is_map ? '{' : '[');
        for (const std::uint32_t i : positions_in(slice)) {
            if (i > slice.begin) {
                out.append(',');
            }
            is_map ? parts_[0].append_entry(out, i) : parts_[0].append(out, i);
        }
        out.append(is_map ? '}' : ']');
    }

    Vector values_;
    Shape shape_;
    Vector texts_;
    std::vector<JsonWriter> parts_;
    std::string scratch_;
};

BoundFunction bind_to_json(const CallSite& call) {
    call.require_count(1);
    const auto write = [zone = call.settings().time_zone](const Vector& values) {
        JsonWriter writer(values, {.zone = zone});
        StringWriter out(values.size());
        for (std::size_t row = 0; row < values.size(); ++row) {
            writer.append(out, row);
            out.end_row();
        }
        return out.finish();
    };
    return {.result = TypeId::string, .kernel = on_first(write), .may_throw = true};
}

/// Of the versions of one value, the last wins, but a last run of objects is merged member by member.
void append_merged(std::string& out, std::span<const Json> versions) {
    const auto objects = versions.last(
        std::find_if_not(versions.rbegin(), versions.rend(), std::mem_fn(&Json::is_object)) - versions.rbegin());
    if (objects.size() <= 1) {
        return append_json(out, versions.back());
    }
    std::vector<std::string_view> keys;
    std::unordered_map<std::string_view, std::vector<Json>> members;
    for (const Json object : objects) {
        for (const auto [key, value] : members_of(object)) {
            if (members[key].empty()) {
                keys.push_back(key);
            }
            members[key].push_back(value);
        }
    }
    out += '{';
    for (const std::string_view key : keys) {
        out += out.back() == '{' ? "" : ",";
        append_json_string(out, key);
        out += ':';
        append_merged(out, members[key]);
    }
    out += '}';
}

Vector merge_objects(Arguments arguments, std::size_t rows) {
    std::vector<JsonParser> parsers(arguments.size());
    std::vector<Json> objects(arguments.size());
    StringWriter out(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            const std::optional<Json> root = parsers[i].parse(arguments[i].string_at(row));
            if (!root || !root->is_object()) {
                throw Error(SqlState::invalid_text_representation, "JSONMergePatch takes JSON objects, not {}",
                            quote_for_message(arguments[i].string_at(row)));
            }
            objects[i] = *root;
        }
        std::string merged;
        append_merged(merged, objects);
        out.append(merged);
        out.end_row();
    }
    return out.finish();
}

BoundFunction bind_merge(const CallSite& call) {
    call.require(call.size() > 0 && std::ranges::all_of(call.types(), &Type::is_string));
    return {.result = TypeId::string,
            .parameters = std::vector<Type>(call.size(), TypeId::string),
            .kernel = merge_objects,
            .may_throw = true};
}

}  // namespace

void register_json_writing_functions(FunctionRegistry& registry) {
    registry.add({.name = "toJSONString",
                  .takes = "value",
                  .summary = "The value as JSON. Maps and named tuples are objects.",
                  .example = {"toJSONString(map('a', [1, NULL]))", R"({"a":[1,null]})"},
                  .bind = bind_to_json});
    registry.add({.name = "JSONMergePatch",
                  .takes = "json, ...",
                  .summary = "Merges objects, to any depth. Of other values under one key, the last wins.",
                  .example = {R"(JSONMergePatch('{"a": 1, "b": 2}', '{"a": 3}'))", R"({"a":3,"b":2})"},
                  .bind = bind_merge});
}

}  // namespace howdah
