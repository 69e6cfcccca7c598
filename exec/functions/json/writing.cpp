// Making JSON from values, and from other JSON.
#include <cmath>

#include "core/escaping.h"
#include "exec/functions/arrays/elements.h"
#include "exec/functions/json/document.h"
#include "exec/functions/json/families.h"
#include "exec/functions/string_writer.h"

namespace howdah {
namespace {

/// The text of a vector's scalars, made for all rows at once, in the shape of its type.
class JsonWriter {
public:
    JsonWriter(const Vector& values, const TextOptions& options) : values_(values.flatten()) {
        if (values_.type().id() == TypeId::tuple) {
            for (const Vector& field : values_.fields()) {
                parts_.emplace_back(field, options);
            }
        } else if (values_.type().is_nested()) {
            values_ = without_gaps(values_).with_nulls(values_.null_buffer());
            parts_.emplace_back(values_.elements(), options);
        } else {
            texts_ = to_text(values_, options);
        }
    }

    void append(std::string& out, std::size_t row) const {
        const Type& type = values_.type();
        if (values_.is_null(row) || (type.is_float() && !std::isfinite(values_.value_at(row).as_real()))) {
            out += "null";
        } else if (type.id() == TypeId::tuple) {
            append_tuple(out, row);
        } else if (type.is_nested()) {
            append_elements(out, slices_of(values_)[row]);
        } else if (type.is_number()) {
            out += texts_.string_at(row);
        } else {
            append_string(out, texts_.string_at(row));
        }
    }

private:
    /// ClickHouse escapes slashes, so that the text is safe inside a script element.
    static void append_string(std::string& out, std::string_view text) {
        if (text.find('/') == std::string_view::npos) {
            return append_json_string(out, text);
        }
        std::string quoted;
        append_json_string(quoted, text);
        for (const char c : quoted) {
            out.append(c == '/' ? 1 : 0, '\\') += c;
        }
    }

    void append_tuple(std::string& out, std::size_t row) const {
        const std::span<const std::string> names = values_.type().field_names();
        out += names.empty() ? '[' : '{';
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            out += i > 0 ? "," : "";
            if (!names.empty()) {
                append_string(out, names[i]);
                out += ':';
            }
            parts_[i].append(out, row);
        }
        out += names.empty() ? ']' : '}';
    }

    void append_elements(std::string& out, Slice slice) const {
        const bool is_map = values_.type().id() == TypeId::map;
        out += is_map ? '{' : '[';
        for (const std::uint32_t i : positions_in(slice)) {
            out += i > slice.begin ? "," : "";
            if (is_map) {
                std::string key;
                parts_[0].parts_[0].append(key, i);
                key.starts_with('"') ? void(out += key) : append_json_string(out, key);
                out += ':';
            }
            (is_map ? parts_[0].parts_[1] : parts_[0]).append(out, i);
        }
        out += is_map ? '}' : ']';
    }

    Vector values_;
    Vector texts_;
    std::vector<JsonWriter> parts_;
};

Vector write_each(std::size_t rows, const std::function<void(std::string& out, std::size_t row)>& write) {
    StringWriter writer(rows);
    std::string text;
    for (std::size_t row = 0; row < rows; ++row) {
        text.clear();
        write(text, row);
        writer.append(text);
        writer.end_row();
    }
    return writer.finish();
}

BoundFunction bind_to_json(const CallSite& call) {
    call.require_count(1);
    const auto write = [zone = call.settings().time_zone](const Vector& values) {
        const JsonWriter writer(values, {.zone = zone});
        return write_each(values.size(), [&](std::string& out, std::size_t row) { writer.append(out, row); });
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
    return write_each(rows, [&](std::string& out, std::size_t row) {
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            const std::optional<Json> root = parsers[i].parse(arguments[i].string_at(row));
            if (!root || !root->is_object()) {
                throw Error(SqlState::invalid_text_representation, "JSONMergePatch takes JSON objects, not {}",
                            quote_for_message(arguments[i].string_at(row)));
            }
            objects[i] = *root;
        }
        append_merged(out, objects);
    });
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
