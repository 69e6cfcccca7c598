#include "http/statement_source.h"

#include "sql/lexer.h"

namespace howdah::http {
namespace {

constexpr std::size_t max_statement_bytes = std::size_t{256} << 20;
/// A statement whose data starts later than this is read whole.
constexpr std::size_t max_head_bytes = std::size_t{1} << 20;

/// Null unless `sql` is a whole statement that asks for data.
StatementPointer statement_taking_input(const Session& session, std::string_view sql) {
    try {
        const auto statements = session.parse(sql);
        return statements.size() == 1 && Session::takes_input(statements.front()) ? statements.front() : nullptr;
    } catch (const Error&) {
        return nullptr;  // What follows may complete it.
    }
}

}  // namespace

StatementPointer StatementSource::read_statement(Session& session) {
    if (StatementPointer loader = statement_taking_input(session, sql_)) {
        return loader;
    }
    std::size_t searched_bytes = 0;
    for (bool is_first = true; const auto piece = body_(); is_first = false) {
        sql_.append(is_first && !sql_.empty() ? "\n" : "").append(*piece);
        if (searched_bytes < max_head_bytes && sql_.size() >= 2 * searched_bytes) {
            searched_bytes = sql_.size();
            if (StatementPointer loader = cut_before_data(session)) {
                return loader;
            }
        }
        if (sql_.size() > max_statement_bytes) {
            throw Error(SqlState::program_limit_exceeded, "a statement may have up to {} bytes", max_statement_bytes)
                .with_hint("The data of INSERT ... FORMAT may have any size.");
        }
    }
    const auto statements = session.parse(sql_);
    if (statements.size() != 1) {
        throw Error(SqlState::syntax_error, "a request must have one statement, and this has {}", statements.size())
            .with_hint("Send each in a request of its own. Requests with the same session_id share a session.");
    }
    return statements.front();
}

StatementPointer StatementSource::cut_before_data(Session& session) {
    const ParserOptions options{session.settings().standard_conforming_strings};
    const auto after = [&](const Token& token) { return scan_token(sql_, token.end(), options); };
    Token token = after({});
    if (!token.is("INSERT")) {
        return nullptr;
    }
    for (; token.kind != TokenKind::end && !token.is("VALUES") && !token.is("SELECT"); token = after(token)) {
        if (!token.is("FORMAT")) {
            continue;
        }
        const std::size_t end = after(token).end();
        const std::size_t data = sql_.find_first_not_of(" \t\r", end);
        if (data == std::string::npos || sql_[data] == ';') {
            return nullptr;
        }
        if (StatementPointer loader = statement_taking_input(session, std::string_view(sql_).substr(0, end))) {
            first_data_ = sql_.substr(data + (sql_[data] == '\n' ? 1 : 0));
            sql_.resize(end);
            return loader;
        }
    }
    return nullptr;
}

std::optional<std::string_view> StatementSource::read_data() {
    return std::exchange(has_given_first_data_, true) || first_data_.empty() ? body_() : std::string_view(first_data_);
}

}  // namespace howdah::http
