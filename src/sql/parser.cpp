#include "sql/parser.h"

#include <algorithm>

#include "sql/grammar.h"

namespace howdah {

namespace {

grammar::StatementNode statement_node(TokenCursor& in) {
    if ((grammar::at_query(in) || in.at("TABLE")) && !grammar::at_write(in)) {
        return ast::SelectStatement{grammar::query(in)};
    }
    for (const auto family :
         {grammar::write_statement, grammar::locking_statement, grammar::postgres_definition,
          grammar::dictionary_statement, grammar::access_statement, grammar::cursor_statement,
          grammar::session_statement, grammar::create_statement, grammar::alter_statement, grammar::backup_statement}) {
        if (auto node = family(in)) {
            return std::move(*node);
        }
    }
    in.refuse({"LISTEN", "NOTIFY", "CLUSTER", "SECURITY LABEL", "REASSIGN OWNED", "MERGE", "CALL", "KILL MUTATION",
               "KILL", "UNDROP"});
    throw in.unexpected("a statement, such as SELECT, INSERT or CREATE");
}

/// All statements are parsed before the first one runs, so a SET among them is foreseen.
void note_settings(const ast::Statement& statement, SettingValues& settings) {
    if (const auto* set = std::get_if<ast::Set>(&statement.node)) {
        for (const auto& [name, value] : set->assignments) {
            settings[name.text] = value.value_or("");
        }
    }
}

template <typename Rule>
auto parse_whole(std::string_view sql, ParserOptions options, Rule rule) {
    TokenCursor in(sql, options);
    auto result = rule(in);
    in.accept(";");
    if (!in.at(TokenKind::end)) {
        throw in.unexpected("the end of the text");
    }
    return result;
}

}  // namespace

ast::Statement grammar::statement(TokenCursor& in) {
    const std::size_t offset = in.offset();
    in.leave_parameters_open(in.at("CREATE VIEW") || in.at("CREATE OR REPLACE VIEW"));
    ast::Statement result{.node = statement_node(in), .settings = settings_clause(in), .offset = offset};
    if (in.accept("FORMAT")) {
        result.format = in.expect_name("a format's name");
        std::ranges::move(settings_clause(in), std::back_inserter(result.settings));
    }
    if (!in.at_statement_end()) {
        throw in.unexpected("the end of the statement");
    }
    result.on_cluster = in.take_cluster();
    result.parameter_count = in.take_parameter_count();
    result.length = in.previous_end() - offset;
    return result;
}

std::vector<ast::Statement> parse_statements(std::string_view sql, ParserOptions options) {
    SettingValues settings =
        options.settings && sql.find('{') != std::string_view::npos ? *options.settings : SettingValues();
    options.settings = &settings;
    TokenCursor in(sql, options);
    std::vector<ast::Statement> statements;
    while (!in.at(TokenKind::end)) {
        if (!in.accept(";")) {
            statements.push_back(grammar::statement(in));
            note_settings(statements.back(), settings);
        }
    }
    return statements;
}

ast::Statement parse_statement(std::string_view sql, ParserOptions options) {
    return parse_whole(sql, options, grammar::statement);
}

ast::QueryPtr parse_query(std::string_view sql, ParserOptions options) {
    return parse_whole(sql, options, grammar::query);
}

ast::ExpressionPtr parse_expression(std::string_view sql, ParserOptions options) {
    return parse_whole(sql, options, grammar::aliased_expression);
}

ast::TypeName parse_type_name(std::string_view sql, ParserOptions options) {
    return parse_whole(sql, options, grammar::type_name);
}

ast::TableName parse_table_name(std::string_view sql, ParserOptions options) {
    return parse_whole(sql, options, grammar::table_name);
}

}  // namespace howdah
