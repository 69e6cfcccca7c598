// The door to PostgreSQL's definitions: the statements that both dialects have, those that are refused, and DO.
#include <algorithm>
#include <array>
#include <cctype>

#include "sql/ddl_grammar.h"

namespace howdah::grammar {

using namespace ddl;

namespace {

std::string upper_case(std::string_view word) {
    std::string upper(word);
    std::ranges::transform(upper, upper.begin(), [](unsigned char letter) { return std::toupper(letter); });
    return upper;
}

/// What one dialect's grammar makes of a statement.
struct Reading {
    template <typename Rule>
    Reading(const TokenCursor& in, Rule rule) : end(in) {
        try {
            node = rule(end);
            if (!end.at_statement_end() && !end.at("SETTINGS") && !end.at("FORMAT")) {
                throw end.unexpected("the end of the statement");
            }
        } catch (const Error& failure) {
            error = failure;
        }
    }

    bool is_refused() const { return error && error->state() == SqlState::feature_not_supported; }

    TokenCursor end;
    StatementNode node;
    std::optional<Error> error;
};

/// Which table is meant, and so which reading counts, is known only when the statement runs. So both are kept.
template <typename Node>
StatementNode with_both_readings(TokenCursor& in, Reading postgres, Reading clickhouse) {
    if (postgres.error && clickhouse.error) {
        const bool got_further = postgres.is_refused() || postgres.error->offset() > clickhouse.error->offset();
        throw Error(got_further ? *postgres.error : *clickhouse.error);
    }
    auto* shared = std::get_if<Node>(&clickhouse.node);
    if (!postgres.error && !clickhouse.error && shared != nullptr) {
        shared->postgres = std::get<Node>(postgres.node).postgres;
    }
    Reading& chosen = clickhouse.error ? postgres : clickhouse;
    in = chosen.end;
    return std::move(chosen.node);
}

std::optional<StatementNode> create_table(TokenCursor& in) {
    TokenCursor rest = in;
    const bool temporary =
        rest.accept_any({"CREATE TEMP TABLE", "CREATE TEMPORARY TABLE", "CREATE LOCAL TEMP TABLE",
                         "CREATE LOCAL TEMPORARY TABLE", "CREATE GLOBAL TEMP TABLE", "CREATE GLOBAL TEMPORARY TABLE"});
    if (!temporary && !rest.accept_any({"CREATE TABLE", "CREATE UNLOGGED TABLE"})) {
        return std::nullopt;
    }
    const std::vector<Token> words = outer_tokens(rest, "AS");
    const auto starts_engine = [](const Token& first, const Token& second) {
        return (first.is("ENGINE") && !second.is("(") && !second.is(".")) || (first.is("ORDER") && second.is("BY"));
    };
    if (std::ranges::adjacent_find(words, starts_engine) != words.end()) {
        return std::nullopt;
    }
    Reading postgres(rest, [&](TokenCursor& cursor) { return postgres_create_table(cursor, temporary); });
    if (postgres.error && postgres.is_refused()) {
        throw Error(*postgres.error);
    }
    return with_both_readings<ast::CreateTable>(
        in, std::move(postgres), Reading(in, [](TokenCursor& cursor) { return create_statement(cursor).value(); }));
}

std::optional<StatementNode> alter_table(TokenCursor& in) {
    for (const char* tag : {"ALTER VIEW", "ALTER MATERIALIZED VIEW"}) {
        if (in.accept(tag)) {
            return postgres_alter_table(in, tag);
        }
    }
    TokenCursor rest = in;
    if (!rest.accept("ALTER TABLE")) {
        return std::nullopt;
    }
    return with_both_readings<ast::AlterTable>(
        in, Reading(rest, [](TokenCursor& cursor) { return postgres_alter_table(cursor, "ALTER TABLE"); }),
        Reading(in, [](TokenCursor& cursor) { return alter_statement(cursor).value(); }));
}

void refuse_unbuilt_objects(const TokenCursor& in) {
    TokenCursor rest = in;
    if (rest.accept_any({"CREATE OR REPLACE", "CREATE", "ALTER", "DROP"})) {
        rest.refuse({"TRIGGER",
                     "CONSTRAINT TRIGGER",
                     "EVENT TRIGGER",
                     "PROCEDURE",
                     "ROUTINE",
                     "AGGREGATE",
                     "OPERATOR",
                     "CAST",
                     "DOMAIN",
                     "RULE",
                     "POLICY",
                     "LANGUAGE",
                     "PROCEDURAL LANGUAGE",
                     "COLLATION",
                     "CONVERSION",
                     "STATISTICS",
                     "PUBLICATION",
                     "SUBSCRIPTION",
                     "SERVER",
                     "FOREIGN TABLE",
                     "FOREIGN DATA WRAPPER",
                     "TABLESPACE",
                     "TEXT SEARCH",
                     "ACCESS METHOD",
                     "RECURSIVE VIEW",
                     "OWNED BY",
                     "ROW POLICY",
                     "SETTINGS PROFILE",
                     "QUOTA",
                     "NAMED COLLECTION",
                     "LIVE VIEW",
                     "WINDOW VIEW"},
                    upper_case(in.current().text));
    }
    if (rest.accept("FUNCTION") && !in.at("DROP") && (rest.peek().is("(") || rest.peek().is("."))) {
        throw in.unsupported("a function with a body in a language")
            .with_hint("CREATE FUNCTION name AS (x) -> expression makes a function of one expression.");
    }
}

Maintain maintenance(TokenCursor& in) {
    Maintain maintain{in.at("ANALYSE") ? "ANALYZE" : upper_case(in.current().text)};
    in.advance();
    if (in.at("(")) {
        skip_option_list(in);
    }
    const bool names_tables = maintain.tag != "REINDEX" || in.at("TABLE");
    for (const char* word :
         {"TABLE", "INDEX", "SCHEMA", "DATABASE", "CONCURRENTLY", "FULL", "FREEZE", "VERBOSE", "ANALYZE", "ANALYSE"}) {
        in.accept(word);
    }
    while (in.at_name()) {
        TableName table = table_name(in);
        if (in.at("(")) {
            folded_list(in);
        }
        if (names_tables) {
            maintain.tables.push_back(std::move(table));
        }
        in.accept(",");
    }
    return maintain;
}

Refresh refresh(TokenCursor& in) {
    in.accept("CONCURRENTLY");  // Readers never wait for a refresh.
    return {table_name(in), with_data(in)};
}

std::string condition_state(TokenCursor& in) {
    for (const auto& [name, state] : {std::pair{"DUPLICATE_OBJECT", SqlState::duplicate_object},
                                      {"DUPLICATE_TABLE", SqlState::duplicate_table},
                                      {"DUPLICATE_COLUMN", SqlState::duplicate_column},
                                      {"DUPLICATE_SCHEMA", SqlState::duplicate_schema},
                                      {"UNDEFINED_OBJECT", SqlState::undefined_object},
                                      {"UNDEFINED_TABLE", SqlState::undefined_table},
                                      {"UNDEFINED_COLUMN", SqlState::undefined_column},
                                      {"UNIQUE_VIOLATION", SqlState::unique_violation}}) {
        if (in.accept(name)) {
            return std::string(sqlstate_code(state));
        }
    }
    throw in.unexpected("a condition");
}

Block block_body(TokenCursor& in) {
    Block block;
    in.expect("BEGIN");
    while (in.at("CREATE") || in.at("ALTER") || in.at("DROP") || in.at("COMMENT")) {
        block.statements.push_back(statement(in));
        in.expect(";");
    }
    for (in.accept("EXCEPTION"); in.accept("WHEN"); in.expect("THEN NULL ;")) {
        do {
            block.ignored.push_back(condition_state(in));
        } while (in.accept("OR"));
    }
    in.expect("END");
    in.accept(";");
    if (!in.at(TokenKind::end)) {
        throw in.unexpected("the end of the block");
    }
    return block;
}

Block block(TokenCursor& in) {
    in.accept("LANGUAGE PLPGSQL");
    const std::size_t offset = in.offset();
    const std::string text = in.expect_string();
    in.accept("LANGUAGE PLPGSQL");
    try {
        TokenCursor body(text, {.standard_conforming_strings = true});
        return block_body(body);
    } catch (const Error& error) {
        throw Error(SqlState::feature_not_supported, "procedural code in DO is not supported")
            .with_detail("In its text: {}.", error.message())
            .with_hint("DO takes only BEGIN, definitions, EXCEPTION WHEN condition THEN NULL, and END.")
            .at(offset);
    }
}

std::optional<Statement> own_statement(TokenCursor& in) {
    if (in.at("VACUUM") || in.at("ANALYZE") || in.at("ANALYSE") || in.at("REINDEX")) {
        return {{maintenance(in)}};
    }
    if (in.accept("CHECKPOINT")) {
        return {{Maintain{"CHECKPOINT"}}};
    }
    if (in.accept("REFRESH MATERIALIZED VIEW")) {
        return {{refresh(in)}};
    }
    return in.accept("DO") ? Statement{block(in)} : object_statement(in);
}

}  // namespace

std::vector<Token> outer_tokens(const TokenCursor& in, std::string_view last) {
    std::vector<Token> tokens;
    std::size_t depth = 0;
    for (Token token = in.current(); token.kind != TokenKind::end && !token.is(";") && (depth > 0 || !token.is(last));
         token = in.after(token)) {
        if (depth == 0) {
            tokens.push_back(token);
        }
        depth += token.is("(") ? 1 : 0;
        depth -= token.is(")") ? 1 : 0;
    }
    return tokens;
}

std::optional<StatementNode> postgres_definition(TokenCursor& in) {
    constexpr std::array verbs = {"CREATE",  "ALTER",   "DROP",    "COMMENT", "VACUUM",    "ANALYZE",
                                  "ANALYSE", "REINDEX", "REFRESH", "DO",      "CHECKPOINT"};
    if (std::ranges::none_of(verbs, [&](const char* verb) { return in.at(verb); })) {
        return std::nullopt;
    }
    refuse_unbuilt_objects(in);
    if (std::optional<Statement> own = own_statement(in)) {
        return ast::Definition{std::make_shared<const Statement>(std::move(*own))};
    }
    return in.at("CREATE") ? create_table(in) : alter_table(in);
}

}  // namespace howdah::grammar
