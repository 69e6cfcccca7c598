// Reads arrays, tuples and maps in ClickHouse's notation, as PostgreSQL's arrays, or as JSON. Each level cuts its rows
// into the texts of their items, which are then read as a column of the items' type.
#include <utf8proc.h>

#include <algorithm>
#include <charconv>

#include "core/ascii.h"
#include "core/escaping.h"
#include "core/nested_text.h"
#include "core/vector_builder.h"

namespace howdah {
namespace {

/// The text of an item without its quotes; nothing for NULL.
using Item = std::optional<std::string>;

/// The code unit of a `\uXXXX` at the start of `text`, which it removes.
std::optional<std::int32_t> take_code_unit(std::string_view& text) {
    std::uint16_t unit = 0;
    if (text.size() < 6 || !text.starts_with("\\u") ||
        std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr != text.data() + 6) {
        return std::nullopt;
    }
    text.remove_prefix(6);
    return unit;
}

void append_without_json_escapes(std::string& out, std::string_view text) {
    while (!text.empty()) {
        if (std::optional<std::int32_t> code = take_code_unit(text)) {
            if (*code >= 0xD800 && *code < 0xDC00) {
                code = 0x10000 + ((*code & 0x3FF) << 10 | (take_code_unit(text).value_or(0) & 0x3FF));
            }
            std::array<utf8proc_uint8_t, 4> bytes;
            out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(*code, bytes.data()));
        } else {
            const std::string_view piece = text.substr(0, text[0] == '\\' ? 2 : 1);
            append_without_backslashes(out, piece);
            text.remove_prefix(piece.size());
        }
    }
}

/// Cuts `[a, b]`, `(a, b)`, `{a, b}` or `{k: v}` into items. Keys and values alternate.
class ItemSplitter {
public:
    ItemSplitter(std::string_view text, const Type& type)
        : rest_(trim_spaces(text)),
          opener_(rest_.empty() ? '\0' : rest_[0]),
          is_postgres_array_(opener_ == '{' && type.id() == TypeId::array),
          has_nested_items_(type.id() == TypeId::array && type.element().is_nested()) {}

    bool has_keys() const { return opener_ == '{' && !is_postgres_array_; }

    /// False if the text is malformed.
    bool split(std::vector<Item>& items) {
        const std::size_t bracket = std::string_view("[({").find(opener_);
        if (bracket == std::string_view::npos || rest_.size() < 2 || rest_.back() != "])}"[bracket]) {
            return false;
        }
        rest_ = trim_spaces(rest_.substr(1, rest_.size() - 2));
        while (!rest_.empty()) {
            const char separator = has_keys() && items.size() % 2 == 0 ? ':' : ',';
            const std::size_t end = find_outside_nesting(separator);
            if (end == std::string_view::npos || !read_item(trim_spaces(rest_.substr(0, end)), items.emplace_back())) {
                return false;
            }
            if (end + 1 == rest_.size() && is_postgres_array_) {
                return false;
            }
            rest_ = rest_.substr(std::min(end + 1, rest_.size()));
        }
        return !has_keys() || items.size() % 2 == 0;
    }

private:
    bool is_quote(char c) const { return c == '"' || (c == '\'' && !is_postgres_array_); }

    /// The end of the text if there is no such separator; npos if a quote or a bracket is left open.
    std::size_t find_outside_nesting(char separator) const {
        const std::string_view openers = is_postgres_array_ && !has_nested_items_ ? "{" : "{[(";
        const std::string_view closers = is_postgres_array_ && !has_nested_items_ ? "}" : "}])";
        int depth = 0;
        char quote = 0;
        for (std::size_t i = 0; i < rest_.size() && depth >= 0; ++i) {
            const char c = rest_[i];
            if (c == '\\') {
                ++i;
            } else if (quote != 0) {
                quote = c == quote ? '\0' : quote;
            } else if (is_quote(c)) {
                quote = c;
            } else if (c == separator && depth == 0) {
                return i;
            } else {
                depth += (openers.find(c) != std::string_view::npos) - (closers.find(c) != std::string_view::npos);
            }
        }
        return depth == 0 && quote == 0 ? rest_.size() : std::string_view::npos;
    }

    bool read_item(std::string_view text, Item& item) const {
        if (text.empty() || equal_ignoring_case(text, "NULL")) {
            return !text.empty();
        }
        item.emplace();
        if (is_quote(text[0])) {
            return read_quoted(text, *item);
        }
        if (is_postgres_array_ && !has_nested_items_) {
            append_unescaped(*item, text, '"');
            return text.find_first_of("{\"") == std::string_view::npos;
        }
        *item = text;
        return true;
    }

    bool read_quoted(std::string_view text, std::string& out) const {
        const char quote = text[0];
        std::size_t begin = 1;
        for (std::size_t i = 1; i < text.size(); ++i) {
            if (text[i] == '\\') {
                ++i;
            } else if (text[i] == quote) {
                append_unescaped(out, text.substr(begin, i - begin), quote);
                if (i + 1 == text.size() || text[i + 1] != quote) {
                    return i + 1 == text.size();
                }
                begin = ++i;  // A doubled quote stands for one.
            }
        }
        return false;
    }

    void append_unescaped(std::string& out, std::string_view text, char quote) const {
        if (is_postgres_array_) {
            for (std::size_t i = 0; i < text.size(); ++i) {
                out += text[text[i] == '\\' && i + 1 < text.size() ? ++i : i];
            }
        } else if (quote == '"') {
            append_without_json_escapes(out, text);
        } else {
            append_without_backslashes(out, text);
        }
    }

    std::string_view rest_;
    char opener_;
    bool is_postgres_array_;
    bool has_nested_items_;
};

/// Turns the keys and values of a JSON object into the fields of a tuple. False unless the names agree.
bool order_by_names(std::vector<Item>& items, std::span<const std::string> names) {
    std::vector<Item> fields;
    for (const std::string& name : names) {
        for (std::size_t i = 0; i < items.size(); i += 2) {
            if (items[i] == name) {
                fields.push_back(items[i + 1]);
                break;
            }
        }
    }
    const bool agree = items.size() == 2 * fields.size();
    items = std::move(fields);
    return agree;
}

bool split_items(std::string_view text, const Type& type, std::vector<Item>& items) {
    if (type.has_flavour()) {  // An int2vector or an oidvector: numbers between spaces.
        for (text = trim_spaces(text); !text.empty(); text = trim_spaces(text.substr(items.back()->size()))) {
            items.emplace_back(text.substr(0, text.find(' ')));
        }
        return true;
    }
    ItemSplitter splitter(text, type);
    if (!splitter.split(items)) {
        return false;
    }
    if (type.id() != TypeId::tuple) {
        return splitter.has_keys() == (type.id() == TypeId::map);
    }
    return (!splitter.has_keys() || order_by_names(items, type.field_names())) && items.size() == type.fields().size();
}

/// The texts of an array's elements, of one field of a tuple, or of a map's keys or values.
class ItemColumn {
public:
    explicit ItemColumn(Type type) : type_(std::move(type)) {}

    std::size_t size() const { return texts_.size(); }

    void append(const Item& item, std::uint32_t parent_row) {
        parent_rows_.push_back(parent_row);
        if (item) {
            texts_.append_string(*item);
        } else {
            texts_.append_null();
        }
    }

    /// A bad item makes its parent's row bad.
    Vector parse(const TimeZone& zone, std::vector<BadRow>& bad_parents) {
        const Vector texts = texts_.finish();
        const ParsedValues parsed = parse_values(texts, type_, zone, true);
        for (const BadRow bad : parsed.bad_rows) {
            bad_parents.push_back({parent_rows_[bad.row], bad.verdict});
        }
        return type_.is_nullable() ? parsed.values.with_nulls(texts.null_buffer()) : parsed.values;
    }

    bool accepts(const Item& item) const { return item.has_value() || type_.is_nullable(); }

private:
    Type type_;
    VectorBuilder texts_{Type(TypeId::string).nullable()};
    CountedVector<std::uint32_t> parent_rows_;
};

std::vector<ItemColumn> item_columns(const Type& type) {
    const std::span<const Type> types = type.id() == TypeId::array
                                            ? std::span(&type.element(), 1)
                                            : (type.id() == TypeId::map ? type.element() : type).fields();
    return {types.begin(), types.end()};
}

}  // namespace

ParsedValues parse_nested(const Vector& texts, const Type& type, const TimeZone& zone) {
    const bool is_tuple = type.id() == TypeId::tuple;
    std::vector<ItemColumn> columns = item_columns(type);
    std::vector<BadRow> bad_rows;
    const Buffer slices(texts.size() * sizeof(Slice));
    std::vector<Item> items;
    for (std::uint32_t row = 0; row < texts.size(); ++row) {
        items.clear();
        bool is_good = !texts.is_null(row) && split_items(texts.string_at(row), type, items);
        for (std::size_t i = 0; i < items.size() && is_good; ++i) {
            is_good = columns[i % columns.size()].accepts(items[i]);
        }
        if (!is_good) {
            items.assign(is_tuple ? columns.size() : 0, std::nullopt);
            if (!texts.is_null(row)) {
                bad_rows.push_back({row, TextVerdict::malformed});
            }
        }
        if (!is_tuple) {
            slices.as<Slice>()[row] = {static_cast<std::uint32_t>(columns[0].size()),
                                       static_cast<std::uint32_t>(items.size() / columns.size())};
        }
        for (std::size_t i = 0; i < items.size(); ++i) {
            columns[i % columns.size()].append(items[i], row);
        }
    }
    std::vector<Vector> children;
    children.reserve(columns.size());
    for (ItemColumn& column : columns) {
        children.push_back(column.parse(zone, bad_rows));
    }
    if (is_tuple) {
        return {Vector::from_fields(type, texts.size(), std::move(children)), std::move(bad_rows)};
    }
    const Vector elements =
        type.id() == TypeId::map ? Vector::from_fields(type.element(), children[0].size(), children) : children[0];
    return {Vector::from_slices(type, texts.size(), slices, elements), std::move(bad_rows)};
}

}  // namespace howdah
