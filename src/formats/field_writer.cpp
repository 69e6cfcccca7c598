#include "formats/field_writer.h"

#include "core/ascii.h"
#include "core/escaping.h"
#include "formats/byte_search.h"

namespace howdah {
namespace {

using Text = std::string_view;

std::string null_text_of(Escaping escaping, const FormatOptions& options) {
    switch (escaping) {
        case Escaping::literal: return "NULL";
        case Escaping::json: return "null";
        case Escaping::json_string: return "\"ᴺᵁᴸᴸ\"";
        case Escaping::csv: return options.setting("format_csv_null_representation");
        default: return options.setting("format_tsv_null_representation");
    }
}

void append_with_doubled(std::string& out, Text text, char quote) {
    out += quote;
    for (const char byte : text) {
        out.append(byte == quote ? 2 : 1, byte);
    }
    out += quote;
}

void append_markdown(std::string& out, Text text) {
    for (const char byte : text) {
        out += std::ispunct(static_cast<unsigned char>(byte)) != 0 ? "\\" : "";
        out += byte;
    }
}

constexpr std::size_t longest_json_escape = Text("\\u001F").size();

char* write_json_escape(char* out, char byte) {
    *out++ = '\\';
    if (static_cast<unsigned char>(byte) >= ' ') [[likely]] {
        *out++ = byte;
    } else if (const std::size_t known = Text("\b\f\n\r\t").find(byte); known != Text::npos) {
        *out++ = "bfnrt"[known];
    } else {
        out = std::ranges::copy(fmt::format("u{:04X}", static_cast<int>(byte)), out).out;
    }
    return out;
}

/// JSON is always UTF-8, so each run of other bytes becomes U+FFFD.
std::string as_valid_utf8(Text text) {
    std::string valid;
    for (bool after_bad = false; !text.empty();) {
        const Text character = text.substr(0, std::max(std::countl_one(static_cast<unsigned char>(text[0])), 1));
        const bool is_bad = !is_valid_utf8(character);
        valid += !is_bad ? character : after_bad ? "" : "\uFFFD";
        after_bad = is_bad;
        text.remove_prefix(is_bad ? 1 : character.size());
    }
    return valid;
}

}  // namespace

FieldWriter::FieldWriter(const Vector& values, Escaping escaping, const FormatOptions& options, std::size_t depth)
    : values_(values), null_text_(null_text_of(escaping, options)), escaping_(escaping), depth_(depth) {
    const Type& type = values.type();
    if (type.is_string()) {
        texts_ = values;
    } else if (escaping != Escaping::json || !type.is_nested()) {
        texts_ = to_text(values, {.zone = options.zone});
    }
    if (escaping == Escaping::json || escaping == Escaping::json_string) {
        prepare_json(options);
    } else if (type.is_number() || type.id() == TypeId::interval || (type.is_nested() && escaping != Escaping::csv)) {
        shape_ = Shape::verbatim;
    }
    doubles_quotes_ = escaping == Escaping::literal && options.is_on("output_format_values_escape_quote_with_quote");
}

void FieldWriter::prepare_json(const FormatOptions& options) {
    const Type type = values_.type();
    escapes_slashes_ = options.is_on("output_format_json_escape_forward_slashes");
    if (escaping_ == Escaping::json_string) {
        return;
    }
    if (type.is_number()) {
        const bool is_long = width_of(type.physical()) >= 8;
        const bool is_quoted =
            type.id() == TypeId::decimal
                ? options.is_on("output_format_json_quote_decimals")
                : is_long && options.is_on(type.is_float() ? "output_format_json_quote_64bit_floats"
                                                           : "output_format_json_quote_64bit_integers");
        shape_ = is_quoted ? Shape::text : type.is_float() ? Shape::json_float : Shape::verbatim;
        quotes_denormals_ = options.is_on("output_format_json_quote_denormals");
    }
    if (!type.is_nested()) {
        return;
    }
    values_ = values_.compact();
    depth_ = type.id() == TypeId::array && !type.element().is_nested() ? 0 : depth_;
    shape_ = type.id() == TypeId::array ? Shape::json_array
             : type.id() == TypeId::map ? Shape::json_map
                                        : Shape::json_tuple;
    const auto items = shape_ == Shape::json_array
                           ? std::span(&values_.elements(), 1)
                           : (shape_ == Shape::json_map ? values_.elements() : values_).fields();
    for (const Vector& item : items) {
        const bool is_key = shape_ == Shape::json_map && children_.empty();
        children_.emplace_back(item, is_key ? Escaping::json_string : Escaping::json, options,
                               depth_ > 0 ? depth_ + 1 : 0);
    }
    if (shape_ == Shape::json_tuple && options.is_on("output_format_json_named_tuples_as_objects")) {
        std::ranges::transform(type.field_names(), std::back_inserter(keys_),
                               [&](const std::string& name) { return escaped(name, Escaping::json, options); });
    }
}

void FieldWriter::append(std::string& out, std::size_t row) const {
    if (values_.is_null(row)) {
        out += null_text_;
        return;
    }
    switch (shape_) {
        case Shape::verbatim: out += texts_.string_at(row); break;
        case Shape::text: append_text(out, texts_.string_at(row)); break;
        case Shape::json_float:
            if (const Text text = texts_.string_at(row); is_ascii_digit(text.back())) {
                out += text;
            } else {
                quotes_denormals_ ? append_json_text(out, text) : void(out += "null");
            }
            break;
        default: append_json_items(out, row);
    }
}

Cells FieldWriter::cells() const {
    const auto write = [this](std::string& out, std::size_t row) { append(out, row); };
    if (shape_ == Shape::verbatim) {
        return {texts_.flatten()};
    }
    if (shape_ == Shape::json_float) {
        return cells_of(texts_, 0, [](Text text) { return !is_ascii_digit(text.back()); }, write);
    }
    if (shape_ == Shape::text && (escaping_ == Escaping::json || escaping_ == Escaping::json_string)) {
        const auto is_special = [](Bytes32 b) { return b < ' ' || b > '~' || b == '"' || b == '\\' || b == '/'; };
        return cells_of(texts_, '"', [&](Text text) { return has_byte(text, is_special); }, write);
    }
    const Vector blanks = Vector::defaults(TypeId::string, values_.size());
    return cells_of(blanks, 0, [](Text /*text*/) { return true; }, write);
}

void FieldWriter::append_text(std::string& out, Text text) const {
    switch (escaping_) {
        case Escaping::raw: out += text; break;
        case Escaping::backslashes: append_with_backslashes(out, text); break;
        case Escaping::markdown: append_markdown(out, text); break;
        case Escaping::csv: append_with_doubled(out, text, '"'); break;
        case Escaping::literal:
            if (doubles_quotes_) {
                std::string unquoted;
                append_with_backslashes(unquoted, text, '\\');
                append_with_doubled(out, unquoted, '\'');
            } else {
                append_with_backslashes(out += '\'', text);
                out += '\'';
            }
            break;
        default:
            is_valid_utf8(text) ? append_json_text(out, text)
                                : append_json_text(out, Arena().store(as_valid_utf8(text)));
    }
}

/// Requires: padding follows `text`.
void FieldWriter::append_json_text(std::string& out, Text text) const {
    const unsigned char slash = escapes_slashes_ ? '/' : '"';
    out += '"';
    for (std::size_t offset = 0; offset < text.size(); offset += sizeof(Bytes32)) {
        std::array<char, (longest_json_escape + 1) * sizeof(Bytes32)> piece;
        const char* block = &text[offset];
        const std::size_t size = std::min(text.size() - offset, sizeof(Bytes32));
        std::uint64_t specials =
            mark_32_bytes(block, [&](Bytes32 b) { return b < ' ' || b == '"' || b == '\\' || b == slash; });
        specials = (specials & ((std::uint64_t{1} << size) - 1)) | std::uint64_t{1} << size;  // And the end.
        char* next = piece.data();
        for (std::size_t copied = 0; copied <= size; specials &= specials - 1) {
            const std::size_t special = std::countr_zero(specials);
            std::memcpy(next, block + copied, sizeof(Bytes32));
            next += special - copied;
            next = special < size ? write_json_escape(next, block[special]) : next;
            copied = special + 1;
        }
        out.append(piece.data(), next - piece.data());
    }
    out += '"';
}

void FieldWriter::append_line_break(std::string& out, std::size_t depth) const {
    if (depth_ > 0) {
        (out += '\n').append(depth, '\t');
    }
}

void FieldWriter::append_json_items(std::string& out, std::size_t row) const {
    const bool is_object = shape_ == Shape::json_map || !keys_.empty();
    const Slice slice = shape_ == Shape::json_tuple ? Slice{0, static_cast<std::uint32_t>(children_.size())}
                                                    : values_.values<Slice>()[row];
    out += is_object ? '{' : '[';
    for (std::uint32_t i = slice.begin; i < slice.begin + slice.size; ++i) {
        out += i == slice.begin ? "" : ",";
        append_line_break(out, depth_ + 1);
        if (is_object) {
            keys_.empty() ? children_[0].append(out, i) : void(out += keys_[i]);
            out += depth_ > 0 ? ": " : ":";
        }
        shape_ == Shape::json_tuple ? children_[i].append(out, row) : children_.back().append(out, i);
    }
    if (slice.size > 0) {
        append_line_break(out, depth_);
    }
    out += is_object ? '}' : ']';
}

std::string escaped(Text text, Escaping escaping, const FormatOptions& options) {
    std::string out;
    FieldWriter(Vector::constant(TypeId::string, Value::string(std::string(text)), 1), escaping, options)
        .append(out, 0);
    return out;
}

}  // namespace howdah
