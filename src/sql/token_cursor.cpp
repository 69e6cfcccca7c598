#include "sql/token_cursor.h"

#include <algorithm>

namespace howdah {

namespace {

/// The start of a token that may be huge, cut between characters.
std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 60;
    if (text.size() <= longest) {
        return std::string(text);
    }
    std::size_t length = longest;
    while (length > 0 && (text[length] & 0xC0) == 0x80) {
        --length;
    }
    return std::string(text.substr(0, length)) + "...";
}

std::string_view unterminated_thing(std::string_view text) {
    if (text.starts_with("/*")) {
        return "comment";
    }
    return text.starts_with('"') || text.starts_with('`') || text.starts_with("“") ? "quoted name" : "quoted string";
}

}  // namespace

TokenCursor::TokenCursor(std::string_view sql, ParserOptions options)
    : sql_(sql), options_(options), current_(scan_token(sql, 0, options)) {}

Token TokenCursor::advance() {
    previous_end_ = current_.end();
    return std::exchange(current_, peek());
}

void TokenCursor::skip_to_end() {
    current_ = scan_token(sql_, sql_.size(), options_);
}

bool TokenCursor::at_whole(std::string_view phrase) const {
    for (Token token = current_;; token = after(token)) {
        // A typeset minus has three bytes.
        const std::size_t length = token.kind == TokenKind::symbol && token.is("-") ? 1 : token.text.size();
        if (!token.is(phrase.substr(0, length))) {
            return false;
        }
        if (phrase.size() == length || phrase[length] != ' ') {
            return phrase.size() == length;
        }
        phrase.remove_prefix(length + 1);
    }
}

void TokenCursor::skip(std::string_view phrase) {
    for (auto tokens = std::ranges::count(phrase, ' ') + 1; tokens > 0; --tokens) {
        advance();
    }
}

bool TokenCursor::accept_any(std::initializer_list<std::string_view> phrases) {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) { return accept(phrase); });
}

void TokenCursor::expect(std::string_view phrase) {
    if (!accept(phrase)) {
        throw unexpected(phrase.size() == 1 ? fmt::format("\"{}\"", phrase) : std::string(phrase));
    }
}

ast::Name TokenCursor::expect_name(std::string_view what) {
    if (!at_name()) {
        throw unexpected(what);
    }
    if (at("{")) {
        return expect_name_parameter();
    }
    const Token token = advance();
    if (token.kind == TokenKind::word) {
        return {std::string(token.text), false, token.offset};
    }
    std::string text = unquote(token, options_);
    if (text.empty() || text.find('\0') != std::string::npos) {
        throw Error(SqlState::syntax_error, "a quoted name cannot be empty or hold a zero byte").at(token.offset);
    }
    return {std::move(text), true, token.offset};
}

const std::string* TokenCursor::find_setting(std::string_view name) const {
    const auto found = options_.settings ? options_.settings->find(name) : SettingValues::const_iterator();
    return options_.settings && found != options_.settings->end() ? &found->second : nullptr;
}

const std::string* TokenCursor::query_parameter(std::string_view name) const {
    return are_parameters_open_ ? nullptr : find_setting(fmt::format("param_{}", name));
}

bool TokenCursor::at_name_parameter() const {
    return current_.is("{") && after(peek()).is(":") && after(after(peek())).is("IDENTIFIER");
}

ast::Name TokenCursor::expect_name_parameter() {
    const std::size_t start = advance().offset;
    const std::string_view name = advance().text;
    expect(": IDENTIFIER }");
    const std::string* value = find_setting(fmt::format("param_{}", name));
    if (!value || value->empty() || value->find('\0') != std::string::npos) {
        throw Error(SqlState::undefined_parameter, "query parameter \"{}\" is not set to a name", name).at(start);
    }
    return {*value, true, start};
}

std::string TokenCursor::expect_string() {
    if (!at(TokenKind::string)) {
        throw unexpected("a quoted string");
    }
    return unquote(advance(), options_);
}

bool TokenCursor::accept_cluster() {
    const std::size_t start = offset();
    if (cluster_ || !accept("ON CLUSTER")) {
        return false;
    }
    ast::Name name = at(TokenKind::string) ? ast::Name{expect_string(), true, start} : expect_name("a cluster's name");
    cluster_ = {std::move(name), start};
    return true;
}

Error TokenCursor::unexpected(std::string_view expected) const {
    if (at(TokenKind::unterminated)) {
        return Error(SqlState::syntax_error, "unterminated {} at or near \"{}\"", unterminated_thing(current_.text),
                     excerpt(current_.text))
            .at(offset());
    }
    const std::string place =
        at(TokenKind::end) ? "at end of input" : fmt::format("at or near \"{}\"", excerpt(current_.text));
    return Error(SqlState::syntax_error, "syntax error {}", place).with_hint("Expected {}.", expected).at(offset());
}

Error TokenCursor::unsupported(std::string_view feature) const {
    return Error(SqlState::feature_not_supported, "{} is not supported", feature).at(offset());
}

void TokenCursor::refuse(std::initializer_list<std::string_view> phrases, std::string_view context) const {
    for (const std::string_view phrase : phrases) {
        if (at(phrase)) {
            throw unsupported(context.empty() ? std::string(phrase) : fmt::format("{} {}", context, phrase));
        }
    }
}

TokenCursor::Nesting::Nesting(TokenCursor& cursor, std::size_t levels) : cursor_(cursor), levels_(levels) {
    ast::check_nesting(cursor.depth_ + levels, cursor.offset());
    cursor.depth_ += levels;
}

}  // namespace howdah
