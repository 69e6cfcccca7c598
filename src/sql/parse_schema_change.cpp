// The commands of ALTER TABLE that change a table's definition.
#include "sql/grammar.h"

namespace howdah::grammar {

using namespace ast;

namespace {

using Kind = AlterCommand::Kind;

void column_position(TokenCursor& in, AlterCommand& command) {
    command.first = in.accept("FIRST");
    if (!command.first && in.accept("AFTER")) {
        command.after = dotted_column(in);
    }
}

void modify_column(TokenCursor& in, AlterCommand& command) {
    command.declaration.name = dotted_column(in);
    for (const char* property : {"DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL", "CODEC", "COMMENT", "TTL"}) {
        if (in.accept(std::string("REMOVE ") + property)) {
            command.removed = property;
            return;
        }
    }
    if (in.accept("MODIFY SETTING")) {
        in.comma_list(setting);  // A column's settings size ClickHouse's blocks, and are not kept.
        return;
    }
    if (in.accept("REMOVE SETTINGS")) {
        return;
    }
    if (in.accept("RESET SETTING")) {
        in.comma_list(dotted_column);
        return;
    }
    in.refuse({"SET", "DROP"}, "ALTER COLUMN ...");
    in.accept("TYPE");
    column_properties(in, command.declaration);
    column_position(in, command);
}

/// Names between commas, up to a comma that the next command follows.
void skip_names(TokenCursor& in) {
    const auto has_another = [&] {
        const Token beyond = in.after(in.peek());
        return in.at(",") && (beyond.kind != TokenKind::word || beyond.is("TYPE") || beyond.is("SETTINGS"));
    };
    do {
        dotted_column(in);
    } while (has_another() && in.accept(","));
}

bool accept_tuning(TokenCursor& in, AlterCommand& command) {
    if (in.accept_any({"APPLY DELETED MASK", "APPLY PATCHES", "REWRITE PARTS"})) {
        command.partition = in_partition(in);
        return true;
    }
    if (!in.accept_any(
            {"ADD STATISTICS", "MODIFY STATISTICS", "DROP STATISTICS", "CLEAR STATISTICS", "MATERIALIZE STATISTICS"})) {
        return false;
    }
    in.accept_any({"IF EXISTS", "IF NOT EXISTS"});
    skip_names(in);
    if (in.accept("TYPE")) {
        skip_names(in);
    }
    return true;
}

/// Reads what follows the words of `command.kind`.
void command_operands(TokenCursor& in, AlterCommand& command) {
    switch (command.kind) {
        case Kind::add_column:
            command.declaration = column_declaration(in);
            column_position(in, command);
            break;
        case Kind::modify_column: modify_column(in, command); break;
        case Kind::rename_column:
            command.column = dotted_column(in);
            in.expect("TO");
            command.new_name = dotted_column(in);
            break;
        case Kind::comment_column:
            command.column = dotted_column(in);
            command.comment = in.expect_string();
            break;
        case Kind::modify_order_by: command.storage.order_by = expression(in); break;
        case Kind::modify_setting: command.storage.settings = in.comma_list(setting); break;
        case Kind::modify_ttl: command.storage.ttl = ttl_rules(in); break;
        case Kind::add_index:
            command.storage.indexes = {index_declaration(in)};
            column_position(in, command);
            break;
        case Kind::add_constraint: command.storage.checks = {check_declaration(in)}; break;
        case Kind::modify_comment: command.comment = in.expect_string(); break;
        case Kind::modify_query: command.query = query(in); break;
        case Kind::modify_sample_by: command.storage.sample_by = expression(in); break;
        case Kind::add_projection:
            command.storage.projections = {projection_declaration(in)};
            column_position(in, command);
            break;
        case Kind::materialize_ttl: break;
        default: command.column = dotted_column(in);
    }
}

}  // namespace

bool accept_schema_change(TokenCursor& in, AlterCommand& command) {
    if (accept_tuning(in, command)) {
        command.kind = Kind::tune;
        return true;
    }
    if (in.accept("REMOVE SAMPLE BY")) {
        command.kind = Kind::modify_sample_by;
        return true;
    }
    if (in.accept("REMOVE TTL")) {
        command.kind = Kind::modify_ttl;
        return true;
    }
    if (in.accept("RESET SETTING")) {
        command.kind = Kind::modify_setting;
        command.storage.settings =
            in.comma_list([](TokenCursor& item) { return Setting{item.expect_name("a setting's name")}; });
        return true;
    }
    for (const auto& [phrase, kind] : {std::pair{"ADD COLUMN", Kind::add_column},
                                       {"DROP COLUMN", Kind::drop_column},
                                       {"MODIFY COLUMN", Kind::modify_column},
                                       {"ALTER COLUMN", Kind::modify_column},
                                       {"RENAME COLUMN", Kind::rename_column},
                                       {"COMMENT COLUMN", Kind::comment_column},
                                       {"MATERIALIZE COLUMN", Kind::materialize_column},
                                       {"MODIFY ORDER BY", Kind::modify_order_by},
                                       {"MODIFY SETTING", Kind::modify_setting},
                                       {"MODIFY TTL", Kind::modify_ttl},
                                       {"MATERIALIZE TTL", Kind::materialize_ttl},
                                       {"ADD INDEX", Kind::add_index},
                                       {"DROP INDEX", Kind::drop_index},
                                       {"MATERIALIZE INDEX", Kind::materialize_index},
                                       {"ADD CONSTRAINT", Kind::add_constraint},
                                       {"DROP CONSTRAINT", Kind::drop_constraint},
                                       {"MODIFY COMMENT", Kind::modify_comment},
                                       {"MODIFY SAMPLE BY", Kind::modify_sample_by},
                                       {"ADD PROJECTION", Kind::add_projection},
                                       {"DROP PROJECTION", Kind::drop_projection},
                                       {"CLEAR PROJECTION", Kind::refresh_projection},
                                       {"MATERIALIZE PROJECTION", Kind::refresh_projection},
                                       {"CLEAR INDEX", Kind::clear_index},
                                       {"MODIFY QUERY", Kind::modify_query}}) {
        if (in.accept(phrase)) {
            command.kind = kind;
            command.if_exists = in.accept("IF EXISTS");
            command.if_not_exists = in.accept("IF NOT EXISTS");
            command_operands(in, command);
            if (const std::string_view words = phrase; words.starts_with("MATERIALIZE") || words.starts_with("CLEAR")) {
                command.partition = in_partition(in);
            }
            return true;
        }
    }
    return false;
}

}  // namespace howdah::grammar
