#pragma once
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/ascii.h"
#include "core/error.h"
#include "sql/lexer.h"

namespace howdah {

/// A parser's place in the text. A *phrase* is upper-case words or symbols with a space between each: "ORDER BY".
class TokenCursor {
public:
    TokenCursor(std::string_view sql, ParserOptions options);

    std::string_view sql() const { return sql_; }
    const Token& current() const { return current_; }
    std::size_t offset() const { return current_.offset; }
    /// Where the token before the current one ended.
    std::size_t previous_end() const { return previous_end_; }

    Token after(const Token& token) const { return scan_token(sql_, token.end(), options_); }
    Token peek() const { return after(current_); }

    /// Moves on, and returns the token that was current.
    Token advance();
    void skip_to_end();

    bool at(TokenKind kind) const { return current_.kind == kind; }
    bool at(std::string_view phrase) const {
        // Nearly every question is answered by the first byte. A minus may be typeset, in other bytes.
        return !current_.text.empty() &&
               (ascii_lower(current_.text[0]) == ascii_lower(phrase[0]) || phrase[0] == '-') && at_whole(phrase);
    }
    bool at_name() const { return at(TokenKind::word) || at(TokenKind::quoted_name) || at_name_parameter(); }
    bool at_statement_end() const { return at(TokenKind::end) || at(";"); }

    /// Moves past `phrase` if it is next.
    bool accept(std::string_view phrase) {
        const bool is_next = at(phrase);
        if (is_next) {
            skip(phrase);
        }
        return is_next;
    }
    /// Moves past the first of `phrases` that is next.
    bool accept_any(std::initializer_list<std::string_view> phrases);
    void expect(std::string_view phrase);

    /// `what` describes the name for the error: "a column name".
    ast::Name expect_name(std::string_view what);
    std::string expect_string();

    /// One or more items between commas.
    template <typename Parse>
    auto comma_list(Parse parse_item) {
        std::vector<decltype(parse_item(*this))> items;
        do {
            items.push_back(parse_item(*this));
        } while (accept(","));
        return items;
    }

    /// A syntax error at the current token, with what was `expected` as its hint.
    Error unexpected(std::string_view expected) const;

    /// A feature_not_supported error at the current token.
    Error unsupported(std::string_view feature) const;

    /// Throws `unsupported` if one of `phrases` is next, naming it after `context`: "ALTER TABLE".
    void refuse(std::initializer_list<std::string_view> phrases, std::string_view context = {}) const;

    /// The value of `{name:Type}`. Null if it has none, or is left open.
    const std::string* query_parameter(std::string_view name) const;
    /// A view takes the values of its parameters from whoever reads it. Names are filled in all the same.
    void leave_parameters_open(bool is_open) { are_parameters_open_ = is_open; }

    void note_parameter(std::size_t number) { parameter_count_ = std::max(parameter_count_, number); }
    /// The highest parameter noted since the last call.
    std::size_t take_parameter_count() { return std::exchange(parameter_count_, 0); }

    /// Moves past `ON CLUSTER name`, if that is next. It belongs to the whole statement, wherever it stands.
    bool accept_cluster();
    /// The one accepted since the last call.
    std::optional<ast::OnCluster> take_cluster() { return std::exchange(cluster_, std::nullopt); }

    /// Held by each rule that recurses, to keep the parser's own stack within `ast::max_nesting`.
    class Nesting {
    public:
        explicit Nesting(TokenCursor& cursor, std::size_t levels = 1);
        ~Nesting() { cursor_.depth_ -= levels_; }
        Nesting(const Nesting&) = delete;
        Nesting& operator=(const Nesting&) = delete;

    private:
        TokenCursor& cursor_;
        std::size_t levels_;
    };

private:
    bool at_whole(std::string_view phrase) const;
    void skip(std::string_view phrase);
    /// `{name:Identifier}`.
    bool at_name_parameter() const;
    ast::Name expect_name_parameter();
    const std::string* find_setting(std::string_view name) const;

    std::string_view sql_;
    ParserOptions options_;
    Token current_;
    std::size_t previous_end_ = 0;
    std::size_t depth_ = 0;
    std::size_t parameter_count_ = 0;
    bool are_parameters_open_ = false;
    std::optional<ast::OnCluster> cluster_;
};

}  // namespace howdah
