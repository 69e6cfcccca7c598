// Constants and parameters.
#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>

#include "sql/grammar.h"

namespace howdah::grammar {

using namespace ast;

namespace {

/// The protocol counts parameters in 16 bits.
constexpr std::size_t max_parameters = 65535;

template <typename Integer>
bool read_whole(std::string_view text, Integer& value, int base = 10) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
    return error == std::errc() && end == text.end();
}

bool is_digits(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

Error invalid_number(const Token& token) {
    return Error(SqlState::syntax_error, "invalid number \"{}\"", token.text).at(token.offset);
}

/// `0x1.8p3`.
Literal hexadecimal_real(std::string_view text, const Token& token) {
    double value = 0;
    if (std::from_chars(text.begin() + 2, text.end(), value, std::chars_format::hex).ptr != text.end()) {
        throw invalid_number(token);
    }
    return {LiteralKind::real, fmt::format("{:#}", value)};
}

/// An underscore stands only between two digits.
bool has_stray_underscore(std::string_view number) {
    const bool is_hexadecimal = number.starts_with("0x") || number.starts_with("0X");
    const std::string_view digits = is_hexadecimal ? "0123456789abcdefABCDEF" : "0123456789";
    const auto has_digit_at = [&](std::size_t i) { return i < number.size() && digits.find(number[i]) != digits.npos; };
    for (std::size_t i = 1; i < number.size(); ++i) {
        if (number[i] == '_' && !(has_digit_at(i - 1) && has_digit_at(i + 1))) {
            return true;
        }
    }
    return false;
}

Literal unsigned_number(TokenCursor& in) {
    const Token token = in.advance();
    if (token.kind == TokenKind::number) {
        return number_literal(token);
    }
    return {LiteralKind::real, token.is("INF") ? "inf" : "nan"};
}

}  // namespace

Literal number_literal(const Token& token) {
    std::string text(token.text);
    if (is_digits(text)) {
        return {LiteralKind::integer, std::move(text)};
    }
    if (has_stray_underscore(text)) {
        throw invalid_number(token);
    }
    std::erase(text, '_');
    if (is_digits(text)) {
        return {LiteralKind::integer, std::move(text)};
    }
    const char radix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
    if (radix == 'x' && text.find_first_of(".pP") != std::string::npos) {
        return hexadecimal_real(text, token);
    }
    if (std::uint64_t value = 0;
        (radix == 'x' || radix == 'b') && read_whole(std::string_view(text).substr(2), value, radix == 'x' ? 16 : 2)) {
        return {LiteralKind::integer, std::to_string(value)};
    }
    double value = 0;
    const char* end = text.data() + text.size();
    if (fast_float::from_chars(text.data(), end, value).ptr != end) {
        throw invalid_number(token);
    }
    return {LiteralKind::real, std::move(text)};
}

bool is_number(const Token& token) {
    return token.kind == TokenKind::number || token.is("INF") || token.is("NAN");
}

ExpressionPtr parameter(TokenCursor& in) {
    const Token token = in.advance();
    std::size_t number = 0;
    if (!read_whole(token.text.substr(1), number) || number == 0 || number > max_parameters) {
        throw Error(SqlState::undefined_parameter, "there is no parameter {}", token.text).at(token.offset);
    }
    in.note_parameter(number);
    return make_expression(Parameter{number}, token.offset);
}

/// A subquery, a tuple, or an expression in parentheses.
std::uint64_t whole_number(TokenCursor& in) {
    std::uint64_t value = 0;
    if (!in.at(TokenKind::number) || !read_whole(in.current().text, value)) {
        throw in.unexpected("a whole number");
    }
    in.advance();
    return value;
}

std::optional<Literal> literal(TokenCursor& in) {
    if (in.at(TokenKind::string)) {
        return Literal{LiteralKind::string, in.expect_string()};
    }
    if (is_number(in.current())) {
        return unsigned_number(in);
    }
    if ((in.at("-") || in.at("+")) && is_number(in.peek())) {
        const bool negative = in.advance().is("-");
        Literal value = unsigned_number(in);
        value.text.insert(0, negative ? "-" : "");
        return value;
    }
    if (in.accept("NULL")) {
        return Literal{};
    }
    if (in.at("TRUE") || in.at("FALSE")) {
        return Literal{LiteralKind::boolean, in.advance().is("TRUE") ? "true" : "false"};
    }
    return std::nullopt;
}

}  // namespace howdah::grammar
