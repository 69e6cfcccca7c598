// Statements about the session: settings, transactions, and looking around.
#include "sql/grammar.h"

namespace howdah::grammar {

using namespace ast;

namespace {

using Action = TransactionControl::Action;

Name setting_name(TokenCursor& in) {
    const std::size_t offset = in.offset();
    for (const auto& [phrase, name] : {std::pair{"TIME ZONE", "TimeZone"},
                                       {"TRANSACTION ISOLATION LEVEL", "transaction_isolation"},
                                       {"SESSION AUTHORIZATION", "session_authorization"}}) {
        if (in.accept(phrase)) {
            return {name, false, offset};
        }
    }
    Name name = in.expect_name("a setting's name");
    while (in.accept(".")) {
        name.text += "." + in.expect_name("a setting's name").text;
    }
    return name;
}

std::optional<Name> setting_name_or_all(TokenCursor& in) {
    return in.accept("ALL") ? std::nullopt : std::optional(setting_name(in));
}

/// A name, or an offset, which it gives in POSIX's form. An interval or a number counts east, and POSIX west.
std::string time_zone_value(TokenCursor& in) {
    const bool counts_east = in.accept("INTERVAL") || !(in.at(TokenKind::string) || in.at_name());
    std::string zone = setting_value(in);
    in.accept("HOUR TO MINUTE");
    const bool is_negative = zone.starts_with('-');
    const bool has_sign = is_negative || zone.starts_with('+');
    if (!has_sign && !counts_east) {
        return zone;
    }
    return fmt::format("UTC{}{}", is_negative == counts_east ? '+' : '-', zone.substr(has_sign ? 1 : 0));
}

/// Whether a comma leads to another value, as in `search_path = a, b`, and not to another setting.
bool at_further_value(const TokenCursor& in) {
    const Token third = in.after(in.peek());
    return in.at(",") && !third.is("=") && third.kind != TokenKind::word;
}

IsolationLevel isolation_level(TokenCursor& in) {
    using enum IsolationLevel;
    for (const auto& [phrase, level] : {std::pair{"READ UNCOMMITTED", read_uncommitted},
                                        {"READ COMMITTED", read_committed},
                                        {"REPEATABLE READ", repeatable_read},
                                        {"SERIALIZABLE", serializable}}) {
        if (in.accept(phrase)) {
            return level;
        }
    }
    throw in.unexpected("READ COMMITTED, REPEATABLE READ or SERIALIZABLE");
}

TransactionControl transaction_modes(TokenCursor& in, Action action) {
    TransactionControl control{.action = action};
    while (!in.at_statement_end()) {
        if (in.accept("ISOLATION LEVEL")) {
            control.isolation = isolation_level(in);
        } else if (in.accept("READ ONLY")) {
            control.read_only = true;
        } else if (in.accept("READ WRITE")) {
            control.read_only = false;
        } else if (!in.accept_any({"DEFERRABLE", "NOT DEFERRABLE"})) {  // It matters only under SERIALIZABLE.
            throw in.unexpected("ISOLATION LEVEL, READ ONLY or READ WRITE");
        }
        in.accept(",");
    }
    return control;
}

TransactionControl with_savepoint(TokenCursor& in, Action action) {
    return {.action = action, .savepoint = in.expect_name("a savepoint's name")};
}

TransactionControl transaction_end(TokenCursor& in, Action action) {
    in.accept_any({"WORK", "TRANSACTION"});
    if (action == Action::rollback && in.accept_any({"TO SAVEPOINT", "TO"})) {
        return with_savepoint(in, Action::rollback_to_savepoint);
    }
    in.refuse({"AND CHAIN", "PREPARED"}, action == Action::commit ? "COMMIT" : "ROLLBACK");
    in.accept("AND NO CHAIN");
    return {.action = action};
}

std::optional<StatementNode> transaction_statement(TokenCursor& in) {
    if (in.accept_any({"BEGIN TRANSACTION", "BEGIN WORK", "BEGIN", "START TRANSACTION"})) {
        return transaction_modes(in, Action::begin);
    }
    if (in.accept_any({"COMMIT", "END"})) {
        return transaction_end(in, Action::commit);
    }
    if (in.accept_any({"ROLLBACK", "ABORT"})) {
        return transaction_end(in, Action::rollback);
    }
    if (in.accept("SAVEPOINT")) {
        return with_savepoint(in, Action::savepoint);
    }
    if (in.accept_any({"RELEASE SAVEPOINT", "RELEASE"})) {
        return with_savepoint(in, Action::release_savepoint);
    }
    if (in.accept("SET TRANSACTION")) {
        in.refuse({"SNAPSHOT"}, "SET TRANSACTION");
        return transaction_modes(in, Action::set_transaction);
    }
    if (in.accept("SET SESSION CHARACTERISTICS AS TRANSACTION")) {
        return transaction_modes(in, Action::set_session_characteristics);
    }
    return std::nullopt;
}

Set set_statement(TokenCursor& in) {
    Set set{.local = in.accept("LOCAL")};
    if (!in.at("SESSION AUTHORIZATION")) {
        in.accept("SESSION");
    }
    const std::size_t offset = in.offset();
    for (const auto& [phrase, name] : {std::pair{"TIME ZONE", "TimeZone"},
                                       {"NAMES", "client_encoding"},
                                       {"SCHEMA", "search_path"},
                                       {"ROLE", "role"},
                                       {"SESSION AUTHORIZATION", "session_authorization"}}) {
        if (!in.peek().is("=") && !in.peek().is("TO") && in.accept(phrase)) {
            const bool reset = in.accept_any({"DEFAULT", "LOCAL"});
            const auto read_value = std::string_view(name) == "TimeZone" ? time_zone_value : setting_value;
            set.assignments = {{{name, false, offset}, reset ? std::nullopt : std::optional(read_value(in))}};
            return set;
        }
    }
    set.assignments = in.comma_list(setting);
    return set;
}

std::optional<NamePattern> shown_names(TokenCursor& in) {
    in.refuse({"WHERE", "LIMIT"}, "SHOW with");
    return name_pattern(in);
}

void refuse_unbuilt_show(const TokenCursor& in) {
    in.refuse({"INDEX", "INDEXES", "INDICES", "KEYS", "ENGINES", "CLUSTER", "FULL COLUMNS", "TEMPORARY TABLES",
               "ACCESS", "PRIVILEGES", "PROFILES", "QUOTAS", "POLICIES"},
              "SHOW");
    const Token third = in.after(in.peek());
    if (third.kind == TokenKind::quoted_name || (third.kind == TokenKind::word && !third.is("FORMAT"))) {
        in.refuse({"CREATE USER", "CREATE ROLE"}, "SHOW");  // Alone, the word is a table's name.
    }
}

StatementNode show_statement(TokenCursor& in) {
    refuse_unbuilt_show(in);
    if (std::optional<StatementNode> query = listing(in)) {
        return std::move(*query);
    }
    if (in.accept("DATABASES")) {
        return ShowDatabases{shown_names(in)};
    }
    if (in.accept("TABLES")) {
        ShowTables show;
        if (in.accept_any({"FROM", "IN"})) {
            show.database = in.expect_name("a database name");
        }
        show.like = shown_names(in);
        return show;
    }
    if (in.accept("CREATE DATABASE")) {
        return ShowCreateDatabase{in.expect_name("a database name")};
    }
    if (in.accept_any({"CREATE TEMPORARY TABLE", "CREATE TABLE", "CREATE VIEW", "CREATE MATERIALIZED VIEW",
                       "CREATE DICTIONARY", "CREATE", "TABLE"})) {
        return ShowCreateTable{table_name(in)};
    }
    return ShowSetting{setting_name_or_all(in)};
}

Describe describe_statement(TokenCursor& in) {
    in.accept("TABLE");
    const std::size_t offset = in.offset();
    if (in.at("SELECT") || in.at("WITH")) {
        return {{.source = query(in), .offset = offset}};
    }
    return {table_reference(in)};
}

Explain explain_statement(TokenCursor& in) {
    Explain explain;
    if (in.at("(") && !at_query(in)) {
        explain.options = option_list(in);
    }
    while (in.at("ANALYZE") || in.at("VERBOSE")) {
        const Token word = in.advance();
        explain.options.push_back({{lower_case(word.text), false, word.offset}, "true"});
    }
    in.refuse({"AST", "SYNTAX", "PIPELINE", "ESTIMATE", "QUERY TREE", "INSERT", "UPDATE", "DELETE"}, "EXPLAIN");
    in.accept("PLAN");
    while (in.accept_any({"INDEXES =", "ACTIONS =", "DESCRIPTION ="})) {
        setting_value(in);  // A plan always shows these.
        in.accept(",");
    }
    if (in.peek().is("=")) {
        throw in.unsupported(fmt::format("EXPLAIN with {}", in.current().text));
    }
    explain.query = query(in);
    return explain;
}

}  // namespace

Setting setting(TokenCursor& in) {
    Setting result{.name = setting_name(in)};
    if (!in.accept("TO")) {
        in.expect("=");
    }
    if (in.accept("DEFAULT")) {
        return result;
    }
    result.value = setting_value(in);
    while (at_further_value(in)) {
        in.advance();
        *result.value += ", " + setting_value(in);
    }
    return result;
}

/// An array, a tuple or a map, as it is written.
static std::string bracketed_text(TokenCursor& in) {
    const std::size_t begin = in.offset();
    std::size_t depth = 0;
    do {
        if (in.at_statement_end()) {
            throw in.unexpected("a closing bracket");
        }
        depth += in.at("[") || in.at("(") || in.at("{") ? 1 : 0;
        depth -= in.at("]") || in.at(")") || in.at("}") ? 1 : 0;
        in.advance();
    } while (depth > 0);
    return std::string(in.sql().substr(begin, in.previous_end() - begin));
}

std::string setting_value(TokenCursor& in) {
    if (in.at("{") && in.after(in.peek()).is(":") && in.peek().kind == TokenKind::word && !in.at_name()) {
        const ExpressionPtr parameter = expression(in);
        const Expressions parts = children(*parameter);
        if (!as_call(*parameter, "queryParameter") || parts.size() < 3) {
            throw Error(SqlState::undefined_parameter, "the query parameter of a setting is not set")
                .at(parameter->offset);
        }
        return parts[2]->as<Literal>()->text;
    }
    if (in.at_name()) {
        return in.expect_name("a value").text;
    }
    if (auto value = literal(in)) {
        return std::move(value->text);
    }
    if (in.at("[") || in.at("(") || in.at("{")) {
        return bracketed_text(in);
    }
    throw in.unexpected("a value");
}

Settings settings_clause(TokenCursor& in) {
    return in.accept("SETTINGS") ? in.comma_list(setting) : Settings();
}

std::optional<StatementNode> session_statement(TokenCursor& in) {
    if (auto control = transaction_statement(in)) {
        return control;
    }
    if (in.accept("SET")) {
        return set_statement(in);
    }
    if (in.accept("RESET")) {
        return Reset{setting_name_or_all(in)};
    }
    if (in.accept("SHOW")) {
        return show_statement(in);
    }
    if (in.accept("USE")) {
        return Use{in.expect_name("a database name")};
    }
    if (in.accept_any({"DESCRIBE", "DESC"})) {
        return describe_statement(in);
    }
    if (in.accept("EXISTS DATABASE")) {
        return ExistsDatabase{in.expect_name("a database name")};
    }
    if (in.accept_any({"EXISTS TEMPORARY TABLE", "EXISTS TABLE", "EXISTS"})) {
        return ExistsTable{table_name(in)};
    }
    if (in.accept("EXPLAIN")) {
        return explain_statement(in);
    }
    if (in.accept_any({"DEALLOCATE PREPARE", "DEALLOCATE"})) {
        return in.accept("ALL") ? Deallocate{} : Deallocate{in.expect_name("a prepared statement's name")};
    }
    return std::nullopt;
}

}  // namespace howdah::grammar
