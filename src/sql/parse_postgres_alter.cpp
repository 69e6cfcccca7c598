// ALTER TABLE as PostgreSQL writes it.
#include "sql/ddl_grammar.h"

namespace howdah::grammar {

using namespace ddl;

namespace {

TableAction add_action(TokenCursor& in) {
    if (at_table_constraint(in)) {
        return table_constraint(in);
    }
    in.accept("COLUMN");
    AddColumn add{.if_not_exists = in.accept("IF NOT EXISTS")};
    add.column = postgres_column(in, add.constraints);
    return add;
}

TableAction drop_action(TokenCursor& in) {
    const bool is_constraint = in.accept("CONSTRAINT");
    in.accept("COLUMN");
    const bool if_exists = in.accept("IF EXISTS");
    Name name = folded_name(in, is_constraint ? "a constraint's name" : "a column name");
    if (is_constraint) {
        return DropConstraint{std::move(name), if_exists, cascades(in)};
    }
    return DropColumn{std::move(name), if_exists, cascades(in)};
}

TableAction rename_action(TokenCursor& in) {
    const bool is_constraint = in.accept("CONSTRAINT");
    in.accept("COLUMN");
    Name name = folded_name(in, is_constraint ? "a constraint's name" : "a column name");
    in.expect("TO");
    if (is_constraint) {
        return RenameConstraint{std::move(name), folded_name(in, "a new name")};
    }
    return RenameColumn{std::move(name), folded_name(in, "a new name")};
}

ChangeIdentity identity_change(TokenCursor& in, Name column) {
    ChangeIdentity change{.column = std::move(column)};
    if (in.accept("ADD GENERATED")) {
        change.identity = identity_kind(in);
        in.expect("AS IDENTITY");
        change.sequence = identity_options(in);
    } else if (in.accept("DROP IDENTITY")) {
        change.kind = ChangeIdentity::Kind::drop;
        change.if_exists = in.accept("IF EXISTS");
    } else {
        change.kind = ChangeIdentity::Kind::set;
        do {
            if (in.accept("SET GENERATED")) {
                change.identity = identity_kind(in);
            } else if ((!in.accept("SET") && !in.at("RESTART")) || !accept_sequence_option(in, change.sequence)) {
                throw in.unexpected("TYPE, SET DEFAULT, DROP DEFAULT, SET NOT NULL or DROP NOT NULL");
            }
        } while (in.at("SET") || in.at("RESTART"));
    }
    return change;
}

TableAction column_action(TokenCursor& in) {
    in.accept("COLUMN");
    Name column = folded_name(in, "a column name");
    if (in.accept_any({"TYPE", "SET DATA TYPE"})) {
        SetColumnType change{std::move(column), type_name(in)};
        accept_collation(in);
        change.conversion = in.accept("USING") ? expression(in) : nullptr;
        return change;
    }
    if (const bool sets = in.accept("SET DEFAULT"); sets || in.accept("DROP DEFAULT")) {
        return SetDefault{std::move(column), sets ? expression(in) : nullptr};
    }
    if (const bool sets = in.accept("SET NOT NULL"); sets || in.accept("DROP NOT NULL")) {
        return SetNotNull{std::move(column), sets};
    }
    if (in.accept("DROP EXPRESSION")) {
        return DropExpression{std::move(column), in.accept("IF EXISTS")};
    }
    if (in.accept_any({"SET STATISTICS", "SET STORAGE", "SET COMPRESSION"})) {
        setting_value(in);
        return StorageHint();
    }
    if (in.at("SET (") || in.at("RESET (")) {
        in.advance();
        skip_option_list(in);
        return StorageHint();
    }
    return identity_change(in, std::move(column));
}

SetDeferral constraint_action(TokenCursor& in) {
    SetDeferral change{folded_name(in, "a constraint's name")};
    while (!in.at(",") && !in.at_statement_end()) {
        if (!accept_deferral(in, change.deferral)) {
            throw in.unexpected("DEFERRABLE or INITIALLY");
        }
    }
    return change;
}

TableAction table_action(TokenCursor& in) {
    if (const auto action = object_action(in)) {
        return std::visit([](const auto& node) { return TableAction(node); }, *action);
    }
    for (const auto& [phrase, rule] :
         {std::pair{"ADD", &add_action}, {"DROP", &drop_action}, {"RENAME", &rename_action}}) {
        if (in.accept(phrase)) {
            return rule(in);
        }
    }
    if (in.accept("VALIDATE CONSTRAINT")) {
        return ValidateConstraint{folded_name(in, "a constraint's name")};
    }
    if (in.accept("ALTER")) {
        return in.accept("CONSTRAINT") ? constraint_action(in) : column_action(in);
    }
    in.refuse({"ENABLE ROW LEVEL SECURITY", "FORCE ROW LEVEL SECURITY", "ENABLE TRIGGER", "DISABLE TRIGGER", "ENABLE",
               "DISABLE", "INHERIT", "NO INHERIT", "OF", "REPLICA IDENTITY", "SET ACCESS METHOD"},
              "ALTER TABLE ...");
    throw in.unexpected("ADD, DROP, ALTER or RENAME");
}

bool accept_storage_hint(TokenCursor& in) {
    if (in.at("SET (") || in.at("RESET (")) {
        in.advance();
        skip_option_list(in);
    } else if (in.at("SET TABLESPACE")) {
        in.advance();
        skip_storage_hints(in);
    } else if (in.accept("CLUSTER ON")) {
        in.expect_name("an index's name");
    } else {
        return in.accept_any({"SET WITHOUT CLUSTER", "SET WITHOUT OIDS", "SET LOGGED", "SET UNLOGGED",
                              "REPLICA IDENTITY DEFAULT", "DISABLE ROW LEVEL SECURITY"});
    }
    return true;
}

}  // namespace

bool cascades(TokenCursor& in) {
    return !in.accept("RESTRICT") && in.accept("CASCADE");
}

std::optional<decltype(AlterObject::action)> object_action(TokenCursor& in) {
    if (in.accept("OWNER TO")) {
        return in.accept_any({"CURRENT_USER", "CURRENT_ROLE", "SESSION_USER"}) ? SetOwner()
                                                                               : SetOwner{in.expect_name("a role")};
    }
    if (in.accept("RENAME TO")) {
        return RenameTo{folded_name(in, "a new name")};
    }
    if (in.accept("SET SCHEMA")) {
        return SetSchema{folded_name(in, "a schema")};
    }
    if (accept_storage_hint(in)) {
        return StorageHint();
    }
    return std::nullopt;
}

ast::AlterTable postgres_alter_table(TokenCursor& in, std::string tag) {
    AlterTable alter{.if_exists = in.accept("IF EXISTS"), .tag = std::move(tag)};
    in.accept("ONLY");  // No table inherits from another.
    TableName table = table_name(in);
    alter.actions = in.comma_list(table_action);
    return {.table = std::move(table), .postgres = std::make_shared<const AlterTable>(std::move(alter))};
}

}  // namespace howdah::grammar
