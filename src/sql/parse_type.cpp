// Type names of both dialects. What they mean is the binder's business.
#include <algorithm>

#include "sql/grammar.h"

namespace howdah::grammar {

using namespace ast;

namespace {

using namespace std::string_view_literals;

/// The words that can continue a type's name.
std::optional<std::string_view> name_suffix(TokenCursor& in) {
    for (const auto phrase : {"PRECISION"sv, "VARYING"sv, "UNSIGNED"sv, "SIGNED"sv, "WITH TIME ZONE"sv,
                              "WITHOUT TIME ZONE"sv, "LARGE OBJECT"sv}) {
        if (in.accept(phrase)) {
            return phrase;
        }
    }
    return std::nullopt;
}

void extend_name(TokenCursor& in, TypeName& type) {
    if (lower_case(type.name) == "national" && (in.accept("CHARACTER") || in.accept("CHAR"))) {
        type.name = "nchar";
    }
    if (const auto suffix = name_suffix(in)) {
        type.name = lower_case(fmt::format("{} {}", type.name, *suffix));
    }
}

TypeArgument type_argument(TokenCursor& in) {
    TypeArgument argument;
    if (in.at(TokenKind::string) && in.peek().is("=")) {
        argument.label = in.expect_string();
        in.advance();
        if (!in.at(TokenKind::number) && !in.at("-") && !in.at("+")) {
            throw in.unexpected("a number");
        }
    } else if (in.at_name()) {
        TokenCursor ahead = in;
        ahead.advance();
        if (ahead.at_name() && !name_suffix(ahead)) {
            argument.label = in.expect_name("an element's name").text;
        }
    }
    if (auto value = in.at_name() ? std::nullopt : literal(in)) {
        argument.value = std::move(*value);
    } else {
        argument.value = type_name(in);
    }
    return argument;
}

std::size_t depth_of(const TypeName& type) {
    std::size_t depth = 0;
    for (const auto& argument : type.arguments) {
        if (const auto* inner = std::get_if<TypeName>(&argument.value)) {
            depth = std::max(depth, depth_of(*inner));
        }
    }
    return depth + 1;
}

/// PostgreSQL keeps no size that is written. After ClickHouse's own `Array(T)`, a number is a subscript.
bool accept_dimension(TokenCursor& in, bool takes_size) {
    const bool has_word = !in.at("ARRAY JOIN") && in.accept("ARRAY");
    if (takes_size && in.at("[") && in.peek().kind == TokenKind::number && in.after(in.peek()).is("]")) {
        in.advance();
        in.advance();
        return in.accept("]");
    }
    return in.accept("[ ]") || has_word;
}

}  // namespace

TypeName type_name(TokenCursor& in) {
    const TokenCursor::Nesting nesting(in, query_levels);
    in.accept("PG_CATALOG .");
    Name name = in.expect_name("a type");
    while (in.at(".") && (in.peek().kind == TokenKind::word || in.peek().kind == TokenKind::quoted_name)) {
        in.advance();
        name.text += "." + in.expect_name("a type").text;  // An enum, with its schema.
    }
    // PostgreSQL's one-byte type differs from `char` only by its quotes.
    TypeName type{.name = name.quoted && name.text == "char" ? "\"char\"" : std::move(name.text),
                  .offset = name.offset};
    extend_name(in, type);
    if (in.accept("(")) {
        while (!in.at(")") && (type.arguments.empty() || (in.accept(",") && !in.at(")")))) {
            type.arguments.push_back(type_argument(in));
        }
        in.expect(")");
        extend_name(in, type);
    }
    const bool takes_size = type.name != "Array";
    for (std::size_t depth = in.at("[") || in.at("ARRAY") ? depth_of(type) : 0; accept_dimension(in, takes_size);) {
        check_nesting(++depth * query_levels, name.offset);
        TypeName array{.name = "Array", .offset = name.offset};
        array.arguments.push_back({.value = std::move(type)});
        type = std::move(array);
    }
    return type;
}

}  // namespace howdah::grammar
