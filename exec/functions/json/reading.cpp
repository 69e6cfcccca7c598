#include "exec/functions/json/reading.h"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>

#include "exec/functions/arrays/elements.h"

namespace howdah {
namespace {

bool is_read_from_text(const Type& type) {
    return !type.is_nested() && !type.is_integer() && !type.is_float() && !type.is_string() && !type.is_enum() &&
           type.id() != TypeId::nothing;
}

/// Also of a Bool, and of a string that holds a number.
std::optional<double> float_of(Json json) {
    double value = 0;
    if (json.is_string()) {
        const std::string_view text = string_of(json);
        const auto [end, error] = fast_float::from_chars(text.begin(), text.end(), value);
        return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
    }
    if (json.is_bool()) {
        return json.get_bool().value_unsafe() ? 1 : 0;
    }
    return json.get_double().get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
}

/// A fraction is dropped.
std::optional<Int128> integer_of(Json json) {
    if (json.type() == JsonKind::INT64) {
        return json.get_int64().value_unsafe();
    }
    if (json.type() == JsonKind::UINT64) {
        return json.get_uint64().value_unsafe();
    }
    if (json.is_string()) {
        const std::string_view text = string_of(json);
        Int128 value = 0;
        if (const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
            error == std::errc() && end == text.end()) {
            return value;
        }
    }
    const std::optional<double> value = float_of(json);
    return value && std::abs(*value) < 0x1p100 ? std::optional(static_cast<Int128>(*value)) : std::nullopt;
}

bool append_integer(std::optional<Int128> value, VectorBuilder& out) {
    return value && visit_integer(out.type().physical(), [&]<typename T>() {
               const bool fits = static_cast<T>(*value) == *value;
               if (fits) {
                   out.append_number(static_cast<T>(*value));
               }
               return fits;
           });
}

std::optional<Int128> enum_number_of(Json json, const Type& type) {
    if (json.is_string()) {
        return type.enum_number(string_of(json));
    }
    const std::optional<Int128> number = json.type() == JsonKind::INT64 ? integer_of(json) : std::nullopt;
    return number && range_of(Physical::i16)->contains(*number) && type.enum_name(static_cast<std::int16_t>(*number))
               ? number
               : std::nullopt;
}

}  // namespace

Type gathering_type(const Type& type) {
    if (type.id() == TypeId::tuple) {
        std::vector<Type> fields;
        std::ranges::transform(type.fields(), std::back_inserter(fields), gathering_type);
        return Type::tuple(fields).nullable(type.is_nullable());
    }
    if (type.is_nested()) {
        return Type::array(gathering_type(type.element())).nullable(type.is_nullable());
    }
    return is_read_from_text(type) ? Type(TypeId::string).nullable() : type;
}

Vector from_gathered(const Vector& gathered, const Type& type, const TextOptions& options) {
    if (is_read_from_text(type)) {
        const Vector values = from_text(gathered, type.bare(), options, OnBadText::give_null).flatten();
        return type.is_nullable()
                   ? values
                   : choose(null_flags(values), Vector::defaults(type, values.size()), values.without_nulls());
    }
    if (!type.is_nested()) {
        return gathered;
    }
    std::vector<Vector> parts;
    for (const Type& part : type.id() == TypeId::tuple ? type.fields() : std::span(&type.element(), 1)) {
        parts.push_back(from_gathered(
            type.id() == TypeId::tuple ? gathered.fields()[parts.size()] : gathered.elements(), part, options));
    }
    const Vector values =
        type.id() == TypeId::tuple ? tuples_of(parts, gathered.size()) : with_elements(gathered, parts[0]);
    return type.is_nullable() ? values.with_nulls(gathered.null_buffer()) : values;
}

bool JsonReader::read(Json json, const Type& type, VectorBuilder& out) {
    if (json.is_null()) {
        if (type.is_nullable()) {
            out.append_null();
        }
        return type.is_nullable();
    }
    switch (type.id()) {
        case TypeId::nothing: return false;
        case TypeId::array: return read_array(json, type.element(), out);
        case TypeId::tuple: return read_tuple(json, type, out);
        case TypeId::map: return read_members(json, type.element(), out, false);
        case TypeId::enum8:
        case TypeId::enum16: return append_integer(enum_number_of(json, type), out);
        case TypeId::boolean: {
            const std::optional<Int128> value = integer_of(json);
            return value && append_integer(*value != 0 ? 1 : 0, out);
        }
        case TypeId::float32:
        case TypeId::float64: {
            const std::optional<double> value = float_of(json);
            if (value) {
                type.id() == TypeId::float32 ? out.append_number(static_cast<float>(*value))
                                             : out.append_number(*value);
            }
            return value.has_value();
        }
        default: return type.is_integer() ? append_integer(integer_of(json), out) : read_text(json, type, out);
    }
}

bool JsonReader::read_text(Json json, const Type& type, VectorBuilder& out) {
    if (!json.is_string() && !type.is_string() && !(json.is_number() && (type.is_number() || type.is_date_time()))) {
        return false;
    }
    std::string_view text = plain_text(json, scratch_);
    if (type.id() == TypeId::fixed_string) {
        if (text.size() > type.fixed_length()) {
            return false;
        }
        text = (scratch_ = std::string(text)).append(type.fixed_length() - text.size(), '\0');
    } else if (json.type() == JsonKind::DOUBLE && type.is_wide_integer()) {
        // The fraction is dropped, and adding zero drops the sign of -0.
        text = scratch_ = fmt::format("{:.0f}", std::trunc(json.get_double().value_unsafe()) + 0.0);
    } else if (json.is_number() && type.is_date_time() && !text.starts_with('-')) {
        // With ten digits, a number of seconds cannot be taken for a date.
        constexpr std::size_t digits = 10;
        text = scratch_.insert(0, digits - std::min({digits, text.size(), text.find('.')}), '0');
    }
    out.append_string(text);
    return true;
}

void JsonReader::read_raw(Json json, VectorBuilder& out) {
    scratch_.clear();
    append_json(scratch_, json);
    out.append_string(scratch_);
}

void JsonReader::read_or_default(std::optional<Json> json, const Type& type, VectorBuilder& out) {
    if (!json || !read(*json, type, out)) {
        out.append_default();
    }
}

bool JsonReader::read_array(Json json, const Type& element, VectorBuilder& out) {
    if (!json.is_array()) {
        return false;
    }
    // An array of which no element fits does not fit. Those that come before the first that does are held back.
    VectorBuilder& elements = out.child(0);
    const auto items = items_of(json);
    auto next = items.begin();
    if (next != items.end() && read(*next, element, elements)) {
        ++next;
    } else if (next != items.end()) {
        VectorBuilder trial(elements.type());
        auto other = next;
        do {
            ++other;
        } while (other != items.end() && !read(*other, element, trial));
        if (other == items.end()) {
            return false;
        }
        elements.append_default();
        ++next;
    }
    for (; next != items.end(); ++next) {
        read_or_default(*next, element, elements);
    }
    out.close_nested();
    return true;
}

bool JsonReader::read_tuple(Json json, const Type& type, VectorBuilder& out) {
    const std::span<const Type> fields = type.fields();
    std::size_t done = 0;
    const auto read_next = [&](std::optional<Json> value) {
        if (done < fields.size()) {
            read_or_default(value, fields[done], out.child(done));
            ++done;
        }
    };
    if (json.is_array()) {
        for (const Json item : items_of(json)) {
            read_next(item);
        }
    } else if (!json.is_object()) {
        return false;
    } else if (type.field_names().empty()) {
        for (const auto member : members_of(json)) {
            read_next(member.value);
        }
    } else {
        for (const std::string& name : type.field_names()) {
            read_next(member_named(json, name));
        }
    }
    while (done < fields.size()) {
        read_next(std::nullopt);
    }
    out.close_nested();
    return true;
}

bool JsonReader::read_members(Json json, const Type& pair, VectorBuilder& out, bool skips) {
    if (!json.is_object()) {
        return false;
    }
    VectorBuilder& pairs = out.child(0);
    for (const auto [key, value] : members_of(json)) {
        if (!read(value, pair.fields()[1], pairs.child(1))) {
            if (skips) {
                continue;
            }
            pairs.child(1).append_default();
        }
        pairs.child(0).append_string(key);
        pairs.close_nested();
    }
    out.close_nested();
    return true;
}

}  // namespace howdah
