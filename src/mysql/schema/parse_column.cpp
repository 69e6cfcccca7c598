// A column's type, default and attributes.
#include <array>

#include "core/ascii.h"
#include "mysql/schema/charset.h"
#include "mysql/schema/grammar.h"

namespace howdah::mysql {
namespace {

constexpr std::uint64_t tiny = 0xff;
constexpr std::uint64_t plain = 0xffff;
constexpr std::uint64_t medium = 0xff'ffff;
constexpr std::uint64_t huge = 0xffff'ffff;

struct TypeName {
    std::string_view words;
    Kind kind;
    /// Unless the declaration gives one.
    std::uint64_t size = 0;
    Extent extent = Extent::varying;
};

/// A name comes before those that it begins with.
constexpr auto type_names = [] {
    using enum Kind;
    using enum Extent;
    return std::to_array<TypeName>({
        // clang-format off
        {"TINYINT", integer, 1}, {"INT1", integer, 1}, {"BOOL", integer, 1}, {"BOOLEAN", integer, 1},
        {"SMALLINT", integer, 2}, {"INT2", integer, 2},
        {"MEDIUMINT", integer, 3}, {"MIDDLEINT", integer, 3}, {"INT3", integer, 3},
        {"INT", integer, 4}, {"INTEGER", integer, 4}, {"INT4", integer, 4},
        {"BIGINT", integer, 8}, {"INT8", integer, 8}, {"SERIAL", integer, 8},
        {"DECIMAL", decimal, 10}, {"DEC", decimal, 10}, {"NUMERIC", decimal, 10}, {"FIXED", decimal, 10},
        {"FLOAT", float32}, {"FLOAT4", float32},
        {"DOUBLE PRECISION", float64}, {"DOUBLE", float64}, {"FLOAT8", float64}, {"REAL", float64},
        {"BIT", bit, 1}, {"YEAR", year},
        {"DATE", date}, {"DATETIME", date_time}, {"TIMESTAMP", timestamp}, {"TIME", time},
        {"VARCHAR", text}, {"VARCHARACTER", text}, {"CHAR VARYING", text}, {"CHARACTER VARYING", text},
        {"NVARCHAR", text}, {"NCHAR VARCHAR", text}, {"NCHAR VARYING", text},
        {"CHAR", text, 1, fixed}, {"CHARACTER", text, 1, fixed}, {"NCHAR", text, 1, fixed},
        {"VARBINARY", bytes}, {"BINARY", bytes, 1, fixed},
        {"TINYTEXT", text, tiny, large}, {"TEXT", text, plain, large}, {"MEDIUMTEXT", text, medium, large},
        {"LONGTEXT", text, huge, large},
        {"TINYBLOB", bytes, tiny, large}, {"BLOB", bytes, plain, large}, {"MEDIUMBLOB", bytes, medium, large},
        {"LONGBLOB", bytes, huge, large},
        {"LONG VARBINARY", bytes, medium, large}, {"LONG VARCHAR", text, medium, large}, {"LONG", text, medium, large},
        {"JSON", json, huge, large}, {"ENUM", enumeration}, {"SET", set},
        {"UUID", uuid, 16, fixed}, {"INET4", inet4, 4, fixed}, {"INET6", inet6, 16, fixed},
        {"GEOMETRY", bytes, huge, large}, {"POINT", bytes, huge, large}, {"LINESTRING", bytes, huge, large},
        {"POLYGON", bytes, huge, large}, {"MULTIPOINT", bytes, huge, large}, {"MULTILINESTRING", bytes, huge, large},
        {"MULTIPOLYGON", bytes, huge, large}, {"GEOMETRYCOLLECTION", bytes, huge, large},
        {"GEOMCOLLECTION", bytes, huge, large}, {"VECTOR", bytes, huge, large},
        // clang-format on
    });
}();

std::string label(Tokens& in) {
    if (in.peek().kind != Token::Kind::string && in.peek().kind != Token::Kind::bytes) {
        throw in.unexpected();
    }
    std::string text = in.take().text;
    text.erase(text.find_last_not_of(' ') + 1);
    return text;
}

void set_size(SourceColumn& column, std::uint64_t size, std::optional<std::uint64_t> scale) {
    constexpr std::uint64_t float_bits = 24;
    constexpr std::uint64_t most_digits_of_seconds = 6;
    switch (column.kind) {
        case Kind::integer: break;  // How wide it is shown.
        case Kind::year: column.size = size == 2 ? size : 0; break;
        case Kind::date_time:
        case Kind::timestamp:
        case Kind::time: column.scale = size; break;
        case Kind::float32:
        case Kind::float64:
            if (scale) {
                column.extent = Extent::fixed;
                column.size = size;
            } else if (size > float_bits) {
                column.kind = Kind::float64;
            }
            break;
        case Kind::decimal:
        case Kind::bit: column.size = size == 0 ? column.size : size; break;
        default:
            if (column.extent != Extent::large) {
                column.size = size;
            } else if (column.size == plain && size > 0) {
                column.size = std::max(size, tiny);  // The source picks a type that holds at least so much.
            }
    }
    column.scale = scale.value_or(column.scale);
    const bool has_digits =
        column.kind == Kind::decimal || column.kind == Kind::float32 || column.kind == Kind::float64;
    if (column.scale > (has_digits ? column.size : most_digits_of_seconds) || (column.kind == Kind::bit && size > 64)) {
        throw Fault("its column \"{}\" has a size that MySQL does not allow", column.name);
    }
}

void read_parameters(Tokens& in, SourceColumn& column) {
    if (column.kind == Kind::enumeration || column.kind == Kind::set) {
        do {
            column.labels.push_back(label(in));
        } while (in.accept(","));
    } else {
        const std::uint64_t size = in.number();
        set_size(column, size, in.accept(",") ? std::optional(in.number()) : std::nullopt);
    }
    in.expect(")");
}

void read_type(Tokens& in, SourceColumn& column) {
    if (in.accept("NATIONAL") || in.at_any({"NCHAR", "NVARCHAR"})) {
        column.charset = "utf8mb3";
    }
    const bool is_float = in.at("REAL") && in.mode().real_as_float;
    const auto* type = std::ranges::find_if(type_names, [&](const TypeName& one) { return in.accept(one.words); });
    if (type == type_names.end()) {
        throw Fault("column \"{}\" has type {}, which is not supported", column.name, in.peek().text);
    }
    column.kind = is_float ? Kind::float32 : type->kind;
    column.size = type->size;
    column.extent = type->extent;
    if (in.accept("(")) {
        read_parameters(in, column);
    }
}

bool accept_type_modifier(Tokens& in, SourceColumn& column) {
    if (in.at_any({"UNSIGNED", "ZEROFILL"})) {
        column.is_unsigned = true;
        column.is_zero_filled = in.take().is("ZEROFILL") || column.is_zero_filled;
    } else if (in.accept("ASCII")) {
        column.charset = "latin1";
    } else if (in.accept("UNICODE")) {
        column.charset = "ucs2";
    } else if (in.accept("BYTE")) {
        column.charset = "binary";
    } else {
        return accept_charset(in, column.charset) || in.accept_any({"SIGNED", "BINARY"});
    }
    return true;
}

/// Passes an attribute that has no bearing on the values that are stored.
bool skip_attribute(Tokens& in) {
    if (in.accept("ON UPDATE")) {
        initial_value(in);
    } else if (in.accept("CONSTRAINT")) {
        if (!in.at_any({"CHECK", "REFERENCES"})) {
            in.name();
        }
    } else if (in.at_any({"CHECK", "COMMENT", "COLUMN_FORMAT", "STORAGE", "SRID", "ENGINE_ATTRIBUTE",
                          "SECONDARY_ENGINE_ATTRIBUTE"}) ||
               in.peek(1).is("=")) {
        in.take();
        in.accept("=");
        in.skip();
    } else {
        return in.accept_any({"VIRTUAL", "STORED", "PERSISTENT", "VISIBLE", "INVISIBLE", "ENFORCED", "NOT ENFORCED",
                              "NOT SECONDARY", "ENABLE", "WITHOUT SYSTEM VERSIONING"});
    }
    return true;
}

void make_serial(SourceColumn& column, TableEdit& edit) {
    column.is_nullable = false;
    column.is_auto_increment = true;
    edit.indexes.push_back({.is_unique = true, .columns = {column.name}});
}

bool accept_key(Tokens& in, SourceColumn& column, TableEdit& edit, const std::string& database) {
    if (in.accept_any({"PRIMARY KEY", "KEY"})) {
        edit.indexes.push_back({std::string(primary_index_name), true, {column.name}});
    } else if (in.accept_any({"UNIQUE KEY", "UNIQUE"})) {
        edit.indexes.push_back({.is_unique = true, .columns = {column.name}});
    } else if (in.accept("SERIAL DEFAULT VALUE")) {
        make_serial(column, edit);
    } else if (in.accept("REFERENCES")) {
        edit.foreign_keys.emplace_back(reference(in, database)).columns = {column.name};
    } else {
        return false;
    }
    return true;
}

/// Passes an expression.
std::vector<std::string> names_in_parentheses(Tokens& in) {
    std::vector<std::string> names;
    int depth = 0;
    do {
        depth += in.at("(") ? 1 : in.at(")") ? -1 : 0;
        if (const Token& token = in.take(); token.is_name()) {
            names.push_back(token.text);
        }
    } while (depth > 0 && !in.at_end());
    return names;
}

bool accept_value_rule(Tokens& in, ColumnDeclaration& declaration) {
    SourceColumn& column = declaration.column;
    if (in.accept("NOT NULL")) {
        column.is_nullable = false;
    } else if (in.accept("NULL")) {
        column.is_nullable = declaration.says_null = true;
    } else if (in.accept("DEFAULT")) {
        declaration.initial = initial_value(in);
    } else if (in.accept("AUTO_INCREMENT")) {
        column.is_auto_increment = true;
        column.is_nullable = false;
    } else if (in.accept_any({"GENERATED ALWAYS AS", "AS"})) {
        if (!in.at("(")) {
            throw Fault("it has system versioning, which is not supported");
        }
        column.inputs = names_in_parentheses(in);
        declaration.is_generated = true;
    } else {
        return false;
    }
    return true;
}

/// Passes a name such as `_utf8mb4` or `DATE` before a literal. Returns whether the literal's text means what it says.
bool skip_introducer(Tokens& in) {
    const Token& literal = in.peek(1);
    const bool has_literal = literal.kind == Token::Kind::string || literal.kind == Token::Kind::bytes;
    if (in.peek().kind != Token::Kind::word || !has_literal) {
        return true;
    }
    const std::string introducer = ascii_lower(in.take().text);
    return (is_ascii(literal.text) && extends_ascii(std::string_view(introducer).substr(1))) ||
           (literal.kind == Token::Kind::string && (introducer.starts_with("_utf8") || introducer == "n"));
}

/// Nothing unless a literal comes next.
std::optional<InitialValue> literal_value(Tokens& in) {
    using enum InitialValue::Form;
    if (in.at_any({"NULL", "TRUE", "FALSE"})) {
        const Token& word = in.take();
        return word.is("NULL") ? InitialValue{null} : InitialValue{number, word.is("TRUE") ? "1" : "0"};
    }
    const std::string sign = in.accept("-") ? "-" : "";
    in.accept("+");
    if (in.peek().kind == Token::Kind::number) {
        return InitialValue{number, sign + in.take().text};
    }
    const bool is_plain = skip_introducer(in) && sign.empty();
    if (in.peek().kind == Token::Kind::bytes) {
        return InitialValue{is_plain ? bytes : expression, in.take().text};
    }
    std::optional<InitialValue> value;
    while (in.peek().kind == Token::Kind::string) {
        value = {is_plain ? string : expression, (value ? value->text : "") + in.take().text};
    }
    return value;
}

}  // namespace

bool accept_charset(Tokens& in, std::string& charset) {
    const bool is_collation = in.accept("COLLATE");
    if (!is_collation && !in.accept_any({"CHARACTER SET", "CHAR SET", "CHARSET"})) {
        return false;
    }
    in.accept("=");
    const std::string name = ascii_lower(in.name());
    if (!is_collation) {
        charset = name;
    } else if (const std::string implied = charset_of_collation(name); !implied.empty() && name != "default") {
        charset = implied;
    }
    return true;
}

InitialValue initial_value(Tokens& in) {
    if (in.accept("(")) {
        InitialValue inner = initial_value(in);
        if (!in.at(")")) {
            inner = {InitialValue::Form::expression};
        }
        while (!in.at(")") && !in.at_end()) {
            in.skip();
        }
        in.expect(")");
        return inner;
    }
    if (std::optional<InitialValue> literal = literal_value(in)) {
        return std::move(*literal);
    }
    if (in.accept_any({"CURRENT_TIMESTAMP", "NOW", "LOCALTIMESTAMP", "LOCALTIME"})) {
        InitialValue now{InitialValue::Form::now, "0"};
        if (in.accept("(") && !in.accept(")")) {
            now.text = std::to_string(in.number());
            in.expect(")");
        }
        return now;
    }
    in.accept_any({"NEXT VALUE FOR", "PREVIOUS VALUE FOR"});
    do {
        in.skip();
    } while (in.accept("."));
    if (in.at("(")) {
        in.skip();
    }
    return {InitialValue::Form::expression};
}

ColumnDeclaration column_declaration(Tokens& in, TableEdit& edit, const std::string& database) {
    ColumnDeclaration declaration{.column = {.name = in.name()}};
    SourceColumn& column = declaration.column;
    if (in.at("SERIAL")) {
        column.is_unsigned = true;
        make_serial(column, edit);
    }
    read_type(in, column);
    while (!in.at_end_of_item() && !in.at_any({"PARTITION BY", "REMOVE PARTITIONING"})) {
        if (in.accept("FIRST")) {
            declaration.is_first = true;
        } else if (in.accept("AFTER")) {
            declaration.after = in.name();
        } else if (in.at("COMPRESSED")) {
            throw Fault("column \"{}\" is COMPRESSED, which is not supported", column.name);
        } else if (!accept_type_modifier(in, column) && !accept_value_rule(in, declaration) &&
                   !accept_key(in, column, edit, database) && !skip_attribute(in)) {
            throw in.unexpected();
        }
    }
    return declaration;
}

}  // namespace howdah::mysql
