// Guessing the columns of data from its rows, by ClickHouse's rules.
#include "formats/inference.h"

#include <charconv>

#include "formats/record_cursor.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// What the values seen so far at one place have in common.
class Guess {
public:
    void see(RecordCursor& cursor, std::size_t depth) {
        constexpr std::size_t deepest = 100;
        if (depth > deepest) {
            cursor.fail("values are nested too deeply");
        }
        if (cursor.take_null()) {
            return;
        }
        const char first = cursor.peek();
        if (first == '[') {
            widen(Kind::array);
            children_.resize(std::max<std::size_t>(children_.size(), 1));
            cursor.read_list('[', [&](std::size_t /*index*/) { children_[0].see(cursor, depth + 1); });
        } else if (first == '(' || (first == '{' && cursor.is_json())) {
            see_fields(cursor, first, depth);
        } else {
            const Text text = cursor.read_text();
            widen(first == '"' || first == '\'' ? kind_of_string(text) : kind_of_word(text, cursor));
        }
    }

    void see_fields(RecordCursor& cursor, char opener, std::size_t depth) {
        widen(Kind::tuple);
        cursor.read_list(opener, [&](std::size_t index) {
            if (opener == '{') {
                const Text key = cursor.read_text();
                cursor.expect(':');
                index = std::ranges::find(names_, key) - names_.begin();
                names_.resize(std::max(names_.size(), index + 1), std::string(key));
            }
            children_.resize(std::max(children_.size(), index + 1));
            children_[index].see(cursor, depth + 1);
        });
    }

    /// A field of CSV or TabSeparated, which is a string unless it reads as something else.
    void see_field(Text text, bool is_quoted) {
        if (text.empty() || (!is_quoted && text == "\\N")) {
            return;
        }
        const bool is_plain_number = text.find_first_not_of("-.0123456789") == Text::npos &&
                                     !(text.size() > 1 && text[0] == '0' && text[1] != '.');
        const bool is_literal =
            text[0] == '[' || (!is_quoted && (is_plain_number || text == "true" || text == "false"));
        if (!is_literal || !sees_whole_literal(text)) {
            widen(kind_of_string(text));
        }
    }

    bool is_string() const { return kind_ == Kind::string || kind_ == Kind::unknown; }

    /// Those without names are `c1`, `c2` and so on.
    Schema fields() const {
        Schema columns;
        for (std::size_t i = 0; i < children_.size(); ++i) {
            columns.push_back({i < names_.size() ? names_[i] : fmt::format("c{}", i + 1), children_[i].type()});
        }
        return columns;
    }

    Type type() const {
        switch (kind_) {
            case Kind::boolean: return Type(TypeId::boolean).nullable();
            case Kind::integer: return Type(TypeId::int64).nullable();
            case Kind::large_integer: return Type(TypeId::uint64).nullable();
            case Kind::real: return Type(TypeId::float64).nullable();
            case Kind::date: return Type(TypeId::date).nullable();
            case Kind::time: return Type(TypeId::date_time).nullable();
            case Kind::precise_time: return Type::date_time64(9).nullable();
            case Kind::array: return Type::array(children_[0].type());
            case Kind::tuple: return tuple_type();
            default: return Type(TypeId::string).nullable();
        }
    }

private:
    /// Within the numbers and within the times, a later kind holds the earlier ones.
    enum class Kind : std::uint8_t {
        unknown,
        boolean,
        integer,
        large_integer,
        real,
        date,
        time,
        precise_time,
        array,
        tuple,
        string
    };

    static bool reads_as(Text text, const Type& type) {
        return !from_text(Vector::constant(TypeId::string, Value::string(std::string(text)), 1), type, {},
                          OnBadText::give_null)
                    .is_null(0);
    }

    static Kind kind_of_string(Text text) {
        if (text.size() < 10 || text[4] != '-' || text[7] != '-') {
            return Kind::string;
        }
        return text.size() == 10 && reads_as(text, TypeId::date)        ? Kind::date
               : text.size() == 19 && reads_as(text, TypeId::date_time) ? Kind::time
               : reads_as(text, Type::date_time64(9))                   ? Kind::precise_time
                                                                        : Kind::string;
    }

    static Kind kind_of_word(Text word, const RecordCursor& cursor) {
        const auto fits = [&](auto number) {
            const auto [end, failure] = std::from_chars(word.begin(), word.end(), number);
            return end == word.end() && failure == std::errc();
        };
        if (word != "true" && word != "false" && !fits(0.0)) {
            cursor.fail("expected a literal");
        }
        return fits(std::int64_t{0})    ? Kind::integer
               : fits(std::uint64_t{0}) ? Kind::large_integer
               : fits(0.0)              ? Kind::real
                                        : Kind::boolean;
    }

    void widen(Kind seen) {
        const auto [low, high] = std::minmax(kind_, seen);
        const bool is_compatible = low == Kind::unknown || low == high || high <= Kind::real ||
                                   (low >= Kind::date && high <= Kind::precise_time);
        kind_ = is_compatible ? Kind{high} : Kind::string;
    }

    Type tuple_type() const {
        Schema columns = fields();
        if (!names_.empty()) {
            std::ranges::sort(columns, {}, &NamedType::name);
        }
        std::vector<Type> types;
        std::vector<std::string> names;
        for (const NamedType& column : columns) {
            types.push_back(column.type);
            names.push_back(column.name);
        }
        return types.empty() ? Type(TypeId::string).nullable() : Type::tuple(types, names_.empty() ? names_ : names);
    }

    bool sees_whole_literal(Text text) {
        const Segment segment = {.bytes = Buffer({}, text.data()), .size = text.size()};
        RecordCursor cursor(segment, {'('});
        try {
            Guess widened = *this;
            widened.see(cursor, 0);
            *this = cursor.position() == text.end() ? widened : *this;
            return cursor.position() == text.end();
        } catch (const Error&) {
            return false;
        }
    }

    Kind kind_ = Kind::unknown;
    std::vector<Guess> children_;  // The elements, or the fields.
    std::vector<std::string> names_;
};

struct Field {
    std::string text;
    bool is_quoted = false;
};

/// Drops one row from `rest`. Backslashes stay, since no escape makes a string anything else.
std::vector<Field> take_row(Text& rest, const DelimitedSyntax& syntax) {
    std::vector<Field> fields(1);
    for (bool is_in_quotes = false; !rest.empty();) {
        const char byte = rest[0];
        rest.remove_prefix(1);
        if (syntax.is_csv && byte == syntax.quote) {
            is_in_quotes = !is_in_quotes;
            fields.back().text.append(is_in_quotes && fields.back().is_quoted ? 1 : 0, byte);
            fields.back().is_quoted = true;
        } else if (is_in_quotes || (byte != syntax.delimiter && byte != '\n' && byte != '\r')) {
            fields.back().text += byte;
        } else if (byte == syntax.delimiter) {
            fields.emplace_back();
        } else if (byte == '\n') {
            break;
        }
    }
    return fields;
}

void see_row(const std::vector<Field>& fields, const DelimitedSyntax& syntax, std::vector<Guess>& columns) {
    for (std::size_t i = 0; i < std::min(fields.size(), columns.size()); ++i) {
        columns[i].see_field(syntax.is_csv && !fields[i].is_quoted ? trim_spaces(fields[i].text) : fields[i].text,
                             fields[i].is_quoted);
    }
}

}  // namespace

Schema infer_delimited_schema(Text data, const DelimitedSyntax& syntax) {
    if (data.empty() || syntax.header == Header::names_and_types) {
        return {};
    }
    const std::vector<Field> first = take_row(data, syntax);
    std::vector<Guess> columns(first.size());
    while (!data.empty()) {
        see_row(take_row(data, syntax), syntax, columns);
    }
    if (syntax.header == Header::none) {
        std::vector<Guess> of_first(first.size());
        see_row(first, syntax, of_first);
        if (std::ranges::all_of(of_first, &Guess::is_string) && !std::ranges::all_of(columns, &Guess::is_string)) {
            throw Error(SqlState::feature_not_supported, "the first row looks like the names of the columns")
                .with_hint("Use the format's WithNames form, or give a structure.");
        }
        see_row(first, syntax, columns);
    }
    Schema schema;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        schema.push_back(
            {syntax.header == Header::none ? fmt::format("c{}", i + 1) : first[i].text, columns[i].type()});
    }
    return schema;
}

Schema infer_record_schema(Text data, RecordSyntax syntax) {
    if (syntax.header != Header::none) {
        return {};
    }
    const Segment segment = {.bytes = Buffer({}, data.data()), .size = data.size()};
    RecordCursor cursor(segment, syntax);
    Guess row;
    while (cursor.find_row()) {
        row.see_fields(cursor, syntax.opener, 0);
    }
    return row.fields();
}

}  // namespace howdah
