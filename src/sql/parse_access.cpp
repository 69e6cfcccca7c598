// Users, roles, GRANT and REVOKE, in the words of both dialects.
#include <algorithm>
#include <cctype>

#include "sql/grammar.h"

namespace howdah::grammar {

using namespace ast;

namespace {

using Kind = GrantTarget::Kind;

Name role_name(TokenCursor& in) {
    const std::size_t offset = in.offset();
    return in.at(TokenKind::string) ? Name{in.expect_string(), true, offset} : in.expect_name("a user or role");
}

bool accept_password(TokenCursor& in, RoleOptions& options) {
    if (in.accept_any({"PASSWORD NULL", "NOT IDENTIFIED", "IDENTIFIED WITH NO_PASSWORD"})) {
        options.password = "";
    } else if (in.accept_any({"PASSWORD", "ENCRYPTED PASSWORD", "IDENTIFIED BY", "IDENTIFIED WITH SHA256_PASSWORD BY",
                              "IDENTIFIED WITH SCRAM_SHA256_PASSWORD BY", "IDENTIFIED WITH PLAINTEXT_PASSWORD BY",
                              "IDENTIFIED WITH DOUBLE_SHA1_PASSWORD BY", "IDENTIFIED WITH BCRYPT_PASSWORD BY"})) {
        options.password = in.expect_string();
    } else {
        return false;
    }
    return true;
}

bool accept_attribute(TokenCursor& in, RoleOptions& options) {
    for (const auto& [word, attribute] : {std::pair{"LOGIN", &RoleOptions::login},
                                          {"SUPERUSER", &RoleOptions::superuser},
                                          {"CREATEDB", &RoleOptions::create_database},
                                          {"CREATEROLE", &RoleOptions::create_role}}) {
        if (const bool granted = in.accept(word); granted || in.accept(std::string("NO") + word)) {
            options.*attribute = granted;
            return true;
        }
    }
    // These say what holds for every role.
    return in.accept_any({"INHERIT", "NOREPLICATION", "NOBYPASSRLS", "HOST ANY"});
}

bool accept_settings(TokenCursor& in, RoleOptions& options) {
    if (in.accept_any({"RESET ALL", "SETTINGS NONE"})) {
        options.reset_settings = true;
    } else if (in.accept("RESET")) {
        options.settings.push_back({in.expect_name("a setting's name")});
    } else if (in.accept_any({"SETTINGS", "SET"})) {
        std::ranges::move(in.comma_list(setting), std::back_inserter(options.settings));
    } else {
        return false;
    }
    return true;
}

RoleOptions role_options(TokenCursor& in) {
    RoleOptions options;
    in.accept("WITH");
    while (!in.at_statement_end()) {
        if (in.accept_any({"IN ROLE", "IN GROUP", "DEFAULT ROLE"})) {
            options.member_of = in.comma_list(role_name);
        } else if (!accept_password(in, options) && !accept_attribute(in, options) && !accept_settings(in, options) &&
                   !in.accept_cluster()) {
            in.refuse({"IDENTIFIED WITH", "VALID UNTIL", "CONNECTION LIMIT", "NOINHERIT", "REPLICATION", "BYPASSRLS",
                       "HOST", "IN DATABASE", "DEFAULT DATABASE"},
                      "a user or role with");
            throw in.unexpected("PASSWORD, LOGIN, SUPERUSER or SETTINGS");
        }
    }
    return options;
}

/// What stands where a password might is never quoted in an error.
template <typename Rule>
auto without_quoting(TokenCursor& in, Rule rule) {
    try {
        return rule(in);
    } catch (const Error& error) {
        if (error.state() != SqlState::syntax_error) {
            throw;
        }
        throw Error(SqlState::syntax_error, "syntax error in the options of a user or role")
            .with_hint("{}", error.hint())
            .at(error.offset().value_or(in.offset()));
    }
}

CreateRole create_role(TokenCursor& in, bool or_replace) {
    CreateRole create{.is_user = in.advance().is("USER")};
    create.or_replace = or_replace || in.accept("OR REPLACE");
    create.if_not_exists = in.accept("IF NOT EXISTS");
    create.name = role_name(in);
    in.accept_cluster();
    create.options = without_quoting(in, role_options);
    return create;
}

AlterRole alter_role(TokenCursor& in) {
    AlterRole alter{.if_exists = in.accept("IF EXISTS")};
    alter.name = role_name(in);
    in.accept_cluster();
    if (in.accept("RENAME TO")) {
        alter.new_name = role_name(in);
    }
    alter.options = without_quoting(in, role_options);
    return alter;
}

/// A privilege of one or more words, or a role.
Name privilege_or_role(TokenCursor& in) {
    Name name = role_name(in);
    while (in.at(TokenKind::word) && !in.at("ON") && !in.at("TO") && !in.at("FROM")) {
        if (!in.accept("PRIVILEGES")) {
            name.text += " " + std::string(in.advance().text);
        }
    }
    if (in.at("(")) {
        throw in.unsupported("a privilege on single columns");
    }
    return name;
}

GrantTarget table_target(TokenCursor& in) {
    if (in.accept("* . *")) {
        return {.kind = Kind::everything};
    }
    if (in.accept("*")) {
        return {.kind = Kind::database_tables};
    }
    if (in.peek().is(".") && in.after(in.peek()).is("*")) {
        GrantTarget target{Kind::database_tables, {in.expect_name("a database name")}};
        in.expect(". *");
        return target;
    }
    return {Kind::table, table_name(in)};
}

std::vector<GrantTarget> grant_targets(TokenCursor& in) {
    for (const auto& [phrase, kind] : {std::pair{"DATABASE", Kind::database},
                                       {"SCHEMA", Kind::schema},
                                       {"ALL TABLES IN SCHEMA", Kind::schema_tables},
                                       {"ALL SEQUENCES IN SCHEMA", Kind::schema_sequences}}) {
        if (in.accept(phrase)) {
            return in.comma_list([kind](TokenCursor& item) { return GrantTarget{kind, {item.expect_name("a name")}}; });
        }
    }
    if (in.accept("SEQUENCE")) {
        return in.comma_list([](TokenCursor& item) { return GrantTarget{Kind::sequence, table_name(item)}; });
    }
    in.refuse({"ALL", "FUNCTION"}, "a privilege ON");
    in.accept("TABLE");
    return in.comma_list(table_target);
}

Names grantees(TokenCursor& in, bool revoke) {
    in.expect(revoke ? "FROM" : "TO");
    Names names = in.comma_list(role_name);
    in.refuse({"WITH GRANT OPTION", "WITH ADMIN OPTION", "WITH REPLACE OPTION", "GRANTED BY"});
    in.accept_cluster();
    in.accept_any({"CASCADE", "RESTRICT"});  // No grant depends on another.
    return names;
}

StatementNode grant_statement(TokenCursor& in, bool revoke) {
    in.accept_cluster();
    in.refuse({"GRANT OPTION FOR", "ADMIN OPTION FOR"});
    Names granted = in.comma_list(privilege_or_role);
    if (!in.accept("ON")) {
        return GrantRole{revoke, std::move(granted), grantees(in, revoke)};
    }
    for (Name& privilege : granted) {
        std::ranges::transform(privilege.text, privilege.text.begin(), [](unsigned char c) { return std::toupper(c); });
    }
    return Grant{revoke, std::move(granted), grant_targets(in), grantees(in, revoke)};
}

}  // namespace

std::optional<StatementNode> access_statement(TokenCursor& in) {
    if (in.at("CREATE USER") || in.at("CREATE ROLE") || in.at("CREATE OR REPLACE USER") ||
        in.at("CREATE OR REPLACE ROLE")) {
        in.advance();
        return create_role(in, in.accept("OR REPLACE"));
    }
    if (in.at("ALTER DEFAULT PRIVILEGES")) {
        throw in.unsupported("ALTER DEFAULT PRIVILEGES").with_hint("GRANT ... ON database.* covers later tables too.");
    }
    if (in.accept_any({"ALTER USER", "ALTER ROLE"})) {
        return alter_role(in);
    }
    if (in.accept_any({"DROP USER", "DROP ROLE"})) {
        const bool if_exists = in.accept("IF EXISTS");
        DropRole drop{in.comma_list(role_name), if_exists};
        in.accept_cluster();
        return drop;
    }
    if (const bool revoke = in.accept("REVOKE"); revoke || in.accept("GRANT")) {
        return grant_statement(in, revoke);
    }
    if (in.accept("SHOW GRANTS")) {
        return in.accept("FOR") ? ShowGrants{role_name(in)} : ShowGrants{};
    }
    return std::nullopt;
}

}  // namespace howdah::grammar
