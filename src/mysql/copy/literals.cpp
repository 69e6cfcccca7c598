#include "mysql/copy/literals.h"

#include "core/ascii.h"
#include "core/text.h"
#include "mysql/schema/charset.h"

namespace howdah::mysql {
namespace {

/// The binlog then has the statement's mode, but the source has read the text in the session's.
bool sets_own_sql_mode(std::string_view sql) {
    Tokens in(sql, {});
    if (!in.accept("SET STATEMENT")) {
        return false;
    }
    for (; !in.at_end() && !in.at("FOR"); in.skip()) {
        if (equal_ignoring_case(in.peek().text, "sql_mode")) {
            return true;
        }
    }
    return false;
}

/// Whether a literal such as `_utf8mb4'é'` names a character set, and so escapes conversion from the client's.
bool has_introduced_text(std::string_view sql) {
    for (Tokens in(sql, {}); !in.at_end(); in.take()) {
        const bool is_introducer = in.at("N") || (in.peek().kind == Token::Kind::word && in.peek().text[0] == '_');
        if (is_introducer && in.peek(1).kind == Token::Kind::string && !is_ascii(in.peek(1).text)) {
            return true;
        }
    }
    return false;
}

/// The source converts a literal from the client's character set to the connection's, and then to the column's.
void require_sure_text(const std::string& column, std::string_view text, const QueryEvent& query) {
    const std::string client = charset_of_collation(query.client_collation);
    const std::string connection = charset_of_collation(query.connection_collation);
    const auto holds_text = [&](const std::string& charset) {
        return is_ascii(text) ? extends_ascii(charset)
                              : charset != "binary" && extends_ascii(charset) && has_characters(charset, text);
    };
    const bool is_plain = is_ascii(text) && connection == "binary";
    const bool is_mixed = !is_ascii(text) && !is_utf8_charset(client) && has_introduced_text(query.text);
    const bool survives = is_valid_utf8(text) && holds_text(client) && holds_text(connection) && !is_mixed;
    if (!text.empty() && !is_plain && !survives) {
        throw Fault(
            "column \"{}\" was declared with text that character_set_client {} and character_set_connection {} "
            "may have changed",
            column, client, connection)
            .advising("Run SET NAMES utf8mb4 before DDL, and send it in UTF-8.");
    }
}

}  // namespace

void require_sure_labels(const TableEdit& edit, const QueryEvent& query) {
    if (query.text.find('\\') != std::string_view::npos && sets_own_sql_mode(query.text)) {
        throw Fault("it was defined with a backslash under SET STATEMENT sql_mode, which hides whether that escapes")
            .advising("Set sql_mode for the session instead.");
    }
    for (const ColumnDeclaration& declaration : edit.columns) {
        for (const std::string& label : declaration.column.labels) {
            require_sure_text(declaration.column.name, label, query);
        }
    }
}

void require_sure_defaults(const TableEdit& edit, const QueryEvent& query) {
    for (const ColumnDeclaration& declaration : edit.columns) {
        if (!declaration.replaces.empty()) {
            continue;
        }
        const InitialValue* initial = &declaration.initial;
        for (const NewDefault& later : edit.defaults) {
            initial = is_same_name(later.column, declaration.column.name) ? &later.initial : initial;
        }
        if (initial->form == InitialValue::Form::string) {
            require_sure_text(declaration.column.name, initial->text, query);
        }
    }
}

}  // namespace howdah::mysql
