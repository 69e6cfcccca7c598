#pragma once
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "mysql/fault.h"

namespace howdah::mysql {

/// The parts of `sql_mode` that change how a statement reads.
struct SqlMode {
    bool ansi_quotes = false;
    bool backslash_escapes = true;
    bool real_as_float = false;
};

struct Token {
    enum class Kind : std::uint8_t { end, word, quoted_name, string, number, bytes, symbol };

    /// Whether it is this keyword, in any case, or this symbol.
    bool is(std::string_view spelling) const;
    bool is_name() const { return kind == Kind::word || kind == Kind::quoted_name; }

    Kind kind = Kind::end;
    /// Without quotes and escapes. For `0x41` and `b'1000001'`, the bytes.
    std::string text;
};

/// A cursor over the tokens of a statement in MySQL's dialect. What versioned comments hold is part of the statement,
/// since the source blanks those that it has not run. `words` are keywords or symbols with spaces between them.
class Tokens {
public:
    Tokens(std::string_view sql, SqlMode mode);

    const SqlMode& mode() const { return mode_; }
    const Token& peek(std::size_t ahead = 0) const;
    const Token& take();
    bool at_end() const { return peek().kind == Token::Kind::end; }
    /// Whether a comma, a closing parenthesis or the end comes next.
    bool at_end_of_item() const { return at_end() || at(",") || at(")"); }

    bool at(std::string_view words) const { return matched(words) > 0; }
    bool at_any(std::initializer_list<std::string_view> choices) const;
    bool accept(std::string_view words);
    bool accept_any(std::initializer_list<std::string_view> choices);

    /// These throw `unexpected`.
    void expect(std::string_view words);
    std::string name();
    std::uint64_t number();

    /// Passes one token or, at a parenthesis, all up to its partner.
    void skip();
    void skip_item();

    Fault unexpected() const;

private:
    std::size_t matched(std::string_view words) const;

    SqlMode mode_;
    std::vector<Token> tokens_;  // The last is of the kind `end`.
    std::size_t next_ = 0;
};

}  // namespace howdah::mysql
