// Arrays, tuples and maps as text: the texts of their items, made column by column, and then joined.
#include <algorithm>

#include "core/ascii.h"
#include "core/escaping.h"
#include "core/nested_text.h"
#include "core/vector_builder.h"

namespace howdah {
namespace {

enum class Notation : std::uint8_t { literal, postgres_array, json };

void append_array_element(std::string& out, std::string_view text) {
    const bool is_plain = !text.empty() && !equal_ignoring_case(text, "NULL") &&
                          text.find_first_of("{},\"\\ \t\n\r\v\f") == std::string_view::npos;
    if (is_plain) {
        out += text;
        return;
    }
    out += '"';
    for (const char c : text) {
        out += c == '"' || c == '\\' ? "\\" : "";
        out += c;
    }
    out += '"';
}

/// Writes rows of one vector as items of a nested value. Requires: the vector is compact.
class ItemWriter {
public:
    ItemWriter(Vector values, Notation notation, const TimeZone* zone)
        : values_(std::move(values)), notation_(notation) {
        const Type& type = values_.type();
        if (type.id() == TypeId::array) {
            children_.emplace_back(values_.elements(), notation, zone);
        } else if (type.is_nested()) {
            for (const Vector& field : (type.id() == TypeId::map ? values_.elements() : values_).fields()) {
                children_.emplace_back(field, notation, zone);
            }
        } else if (notation == Notation::literal) {
            texts_ = type.is_string() ? values_ : to_text(values_, {TextStyle::clickhouse, zone});
        } else {
            texts_ = to_text(values_, {TextStyle::postgres, zone});
        }
    }

    void append(std::string& out, std::size_t row) const {
        if (values_.is_null(row)) {
            out += notation_ == Notation::json ? "null" : "NULL";
            return;
        }
        switch (values_.type().id()) {
            case TypeId::array: append_array(out, values_.values<Slice>()[row]); break;
            case TypeId::map: append_map(out, values_.values<Slice>()[row]); break;
            case TypeId::tuple: append_tuple(out, row); break;
            default: append_scalar(out, texts_.string_at(row));
        }
    }

private:
    void append_scalar(std::string& out, std::string_view text) const {
        const bool is_number = (values_.type().is_number() && values_.type().object_names() == nullptr) ||
                               values_.type().id() == TypeId::numeric ||
                               (values_.type().id() == TypeId::interval && notation_ == Notation::literal);
        if (notation_ == Notation::postgres_array) {
            append_array_element(out, text);
        } else if (notation_ == Notation::literal) {
            out += is_number ? std::string(text) : quote_with_backslashes(text);
        } else if (is_number && (text == "t" || text == "f")) {
            out += text == "t" ? "true" : "false";
        } else if (is_number && is_ascii_digit(text.back())) {
            out += text;
        } else {
            append_json_string(out, text);
        }
    }

    void append_array(std::string& out, Slice slice) const {
        if (values_.type().has_flavour()) {  // An int2vector or an oidvector.
            for (std::size_t i = 0; i < slice.size; ++i) {
                children_[0].append(out += i == 0 ? "" : " ", slice.begin + i);
            }
            return;
        }
        out += notation_ == Notation::postgres_array ? '{' : '[';
        for (std::size_t i = 0; i < slice.size; ++i) {
            out += i == 0 ? "" : ",";
            children_[0].append(out, slice.begin + i);
        }
        out += notation_ == Notation::postgres_array ? '}' : ']';
    }

    void append_map(std::string& out, Slice slice) const {
        out += '{';
        for (std::size_t i = 0; i < slice.size; ++i) {
            out += i == 0 ? "" : ",";
            std::string key;
            children_[0].append(key, slice.begin + i);
            if (notation_ == Notation::json && !key.starts_with('"')) {
                append_json_string(out, key);
            } else {
                out += key;
            }
            children_[1].append(out += ':', slice.begin + i);
        }
        out += '}';
    }

    void append_tuple(std::string& out, std::size_t row) const {
        const bool is_object = notation_ == Notation::json && !values_.type().field_names().empty();
        const std::string_view brackets = notation_ == Notation::literal ? "()" : (is_object ? "{}" : "[]");
        out += brackets[0];
        for (std::size_t i = 0; i < children_.size(); ++i) {
            out += i == 0 ? "" : ",";
            if (is_object) {
                append_json_string(out, values_.type().field_names()[i]);
                out += ':';
            }
            children_[i].append(out, row);
        }
        out += brackets[1];
    }

    Vector values_;
    Notation notation_;
    Vector texts_;                      // Of a scalar.
    std::vector<ItemWriter> children_;  // Elements, fields, or keys and values.
};

Notation notation_of(const Type& type, TextStyle style) {
    if (style == TextStyle::clickhouse) {
        return Notation::literal;
    }
    return type.id() == TypeId::array && !type.element().is_nested() ? Notation::postgres_array : Notation::json;
}

}  // namespace

Vector nested_to_text(const Vector& values, const TextOptions& options) {
    const ItemWriter writer(values.compact(), notation_of(values.type(), options.style), options.zone);
    VectorBuilder texts(TypeId::string);
    std::string text;
    for (std::size_t row = 0; row < values.size(); ++row) {
        text.clear();
        writer.append(text, row);
        texts.append_string(text);
    }
    return texts.finish();
}

std::string to_literal(const Vector& values, std::size_t row, const TextOptions& options) {
    std::string text;
    ItemWriter(values.repeat(row, 1).compact(), Notation::literal, options.zone).append(text, 0);
    return text;
}

}  // namespace howdah
