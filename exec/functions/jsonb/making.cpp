// SQL values as JSON. Each function lays out its json as PostgreSQL's does; its jsonb is that, normalized.
#include "core/ascii.h"
#include "exec/functions/jsonb/json_call.h"
#include "exec/functions/string_writer.h"

namespace howdah::jsonb {
namespace {

using namespace json_text;

/// Writes the rows of one vector.
class JsonWriter {
public:
    JsonWriter(const Vector& values, const TextOptions& options) : values_(values.compact()) {
        if (!type().is_nested()) {
            texts_ = to_text(values_, options);
        } else if (type().id() == TypeId::array) {
            children_.emplace_back(values_.elements(), options);
        } else {
            for (const Vector& field : (type().id() == TypeId::map ? values_.elements() : values_).fields()) {
                children_.emplace_back(field, options);
            }
        }
    }

    const Type& type() const { return values_.type(); }
    bool is_null(std::size_t row) const { return values_.is_null(row); }
    const std::vector<JsonWriter>& children() const { return children_; }
    Slice slice(std::size_t row) const { return is_null(row) ? Slice() : values_.values<Slice>()[row]; }

    void append(std::string& out, std::size_t row) const {
        if (is_null(row)) {
            out += "null";
        } else if (type().id() == TypeId::tuple) {
            append_fields(out, row);
        } else if (type().is_nested()) {
            append_elements(out, slice(row));
        } else {
            append_scalar(out, texts_.string_at(row));
        }
    }

    /// As a string, whatever its type.
    void append_key(std::string& out, std::size_t row) const {
        if (is_null(row)) {
            throw Error(SqlState::null_value_not_allowed, "the key of a JSON object cannot be null");
        }
        if (type().is_nested() || is_json(type())) {
            throw Error(SqlState::invalid_parameter_value, "key value must be scalar, not array, composite, or json");
        }
        std::string key;
        append(key, row);
        out += key.starts_with('"') ? key : '"' + key + '"';
    }

private:
    void append_scalar(std::string& out, std::string_view text) const {
        switch (travels_as(type())) {
            case Oid::boolean: out += text == "t" ? "true" : "false"; break;
            case Oid::json:
            case Oid::jsonb: out += text; break;
            case Oid::int2:
            case Oid::int4:
            case Oid::int8:
            case Oid::float4:
            case Oid::float8:
            case Oid::numeric: is_ascii_digit(text.back()) ? void(out += text) : append_quoted(out, text); break;
            case Oid::timestamp:
            case Oid::timestamptz: append_quoted(out, iso_time(text)); break;
            default: append_quoted(out, text);
        }
    }

    /// With a T before the time, and with the minutes of any offset.
    static std::string iso_time(std::string_view text) {
        std::string time(text);
        std::ranges::replace(time, ' ', 'T');
        return time.find_last_of("+-") + 3 == time.size() ? time + ":00" : time;
    }

    void append_fields(std::string& out, std::size_t row) const {
        out += '{';
        for (std::size_t i = 0; i < children_.size(); ++i) {
            append_quoted(out += i == 0 ? "" : ",",
                          type().field_names().empty() ? fmt::format("f{}", i + 1) : type().field_names()[i]);
            children_[i].append(out += ':', row);
        }
        out += '}';
    }

    void append_elements(std::string& out, Slice elements) const {
        const bool is_map = type().id() == TypeId::map;
        out += is_map ? '{' : '[';
        for (std::size_t i = 0; i < elements.size; ++i) {
            out += i == 0 ? "" : ",";
            if (is_map) {
                children_[0].append_key(out, elements.begin + i);
                out += ':';
            }
            children_.back().append(out, elements.begin + i);
        }
        out += is_map ? '}' : ']';
    }

    Vector values_;
    Vector texts_;                      // Of a scalar.
    std::vector<JsonWriter> children_;  // Elements, fields, or keys and values.
};

using Writers = std::vector<JsonWriter>;
/// Writes the json of one row of the arguments, or nothing for NULL.
using WriteRow = void (*)(std::string& out, const Writers& arguments, std::size_t row);

/// The function's name says whether it gives a jsonb.
BoundFunction writing(const CallSite& call, WriteRow write, bool may_be_null) {
    const bool normalizes = call.name().find("jsonb") != std::string::npos;
    const auto kernel = [=, options = call.postgres_text()](Arguments arguments, std::size_t rows) {
        Writers writers;
        std::ranges::transform(arguments, std::back_inserter(writers),
                               [&](const Vector& values) { return JsonWriter(values, options); });
        StringWriter texts(rows);
        std::string json;
        const Vector nulls = generate<bool>(rows, [&](std::size_t row) {
            json.clear();
            write(json, writers, row);
            texts.append(normalizes ? normalized(json) : json);
            texts.end_row();
            return json.empty();
        });
        return may_be_null ? texts.finish().with_nulls(nulls.buffer()) : texts.finish();
    };
    return {.result = type_of_oid(normalizes ? Oid::jsonb : Oid::json).nullable(may_be_null),
            .kernel = kernel,
            .may_throw = true};
}

void write_value(std::string& out, const Writers& arguments, std::size_t row) {
    if (!arguments[0].is_null(row)) {
        arguments[0].append(out, row);
    }
}

void write_array(std::string& out, const Writers& arguments, std::size_t row) {
    out += '[';
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        arguments[i].append(out += i == 0 ? "" : ", ", row);
    }
    out += ']';
}

void write_object(std::string& out, const Writers& arguments, std::size_t row) {
    out += '{';
    for (std::size_t i = 0; i < arguments.size(); i += 2) {
        arguments[i].append_key(out += i == 0 ? "" : ", ", row);
        arguments[i + 1].append(out += " : ", row);
    }
    out += '}';
}

/// Of an array of tuples: of one value each for a JSON array, or of a key and a value for an object.
void write_gathered(std::string& out, const Writers& arguments, std::size_t row) {
    const Slice rows = arguments[0].slice(row);
    const Writers& columns = arguments[0].children()[0].children();
    const bool is_object = columns.size() == 2;
    for (std::size_t i = rows.begin; i < rows.begin + rows.size; ++i) {
        out += i > rows.begin ? ", " : (is_object ? "{ " : "[");
        if (is_object) {
            columns[0].append_key(out, i);
            out += " : ";
        } else if (i > rows.begin && columns[0].type().is_nested() && !columns[0].is_null(i)) {
            out += "\n ";
        }
        columns.back().append(out, i);
    }
    out += rows.size == 0 ? "" : (is_object ? " }" : "]");
}

BoundFunction bind_to_json(const CallSite& call) {
    call.require_count(1);
    return writing(call, write_value, call.type(0).is_nullable());
}

BoundFunction bind_build_object(const CallSite& call) {
    if (call.size() % 2 != 0) {
        throw Error(SqlState::invalid_parameter_value, "argument list must have even number of elements")
            .with_hint("The arguments of {} are keys and values in turn.", call.name());
    }
    return writing(call, write_object, false);
}

BoundFunction bind_gathered(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).id() == TypeId::array);
    const std::size_t width = call.type(0).element().fields().size();
    call.require(width == 1 || width == 2);
    return writing(call, write_gathered, true);
}

}  // namespace

void register_making_functions(FunctionRegistry& registry) {
    registry.add({.name = "to_json",
                  .aliases = {"row_to_json", "array_to_json"},
                  .takes = "value",
                  .summary = "The value as json. A row, or a table's name, gives an object.",
                  .example = {"to_json([1, 2])", "[1,2]"},
                  .bind = bind_to_json,
                  .handles_nulls = true});
    registry.add({.name = "to_jsonb",
                  .takes = "value",
                  .summary = "The value as jsonb.",
                  .example = {"to_jsonb([1, 2])", "[1, 2]"},
                  .bind = bind_to_json,
                  .handles_nulls = true});
    add_for_both_types(registry, {.name = "build_array",
                                  .takes = "value...",
                                  .summary = "An array of the values.",
                                  .example = {"build_array(1, 'a', NULL)", R"([1, "a", null])"},
                                  .bind = [](const CallSite& call) { return writing(call, write_array, false); },
                                  .handles_nulls = true});
    add_for_both_types(registry, {.name = "build_object",
                                  .takes = "key, value, ...",
                                  .summary = "An object of the keys and values.",
                                  .example = {"build_object('a', 1) ->> 'a'", "1"},
                                  .bind = bind_build_object,
                                  .handles_nulls = true});
    add_for_both_types(registry,
                       {.name = "of_rows",
                        .takes = "array of tuples",
                        .summary = "What `json_agg` makes of rows of one value, and `json_object_agg` of rows of two.",
                        .example = {"of_rows([tuple(1), tuple(2)])", "[1, 2]"},
                        .bind = bind_gathered,
                        .handles_nulls = true});
}

}  // namespace howdah::jsonb
