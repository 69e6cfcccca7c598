// Statements that change or look after what exists: ALTER, DROP, RENAME, TRUNCATE, OPTIMIZE, CHECK and SYSTEM.
#include "sql/grammar.h"

namespace howdah::grammar {

using namespace ast;

namespace {

using Kind = AlterCommand::Kind;

Partition partition(TokenCursor& in) {
    Partition result{.offset = in.offset()};
    if (in.accept("PART")) {
        result.kind = Partition::Kind::part;
        result.text = in.expect_string();
        return result;
    }
    in.expect("PARTITION");
    if (in.accept("ID")) {
        result.kind = Partition::Kind::id;
        result.text = in.expect_string();
    } else if (in.accept("ALL")) {
        result.kind = Partition::Kind::all;
    } else {
        result.value = expression(in);
    }
    return result;
}

std::optional<Partition> optional_partition(TokenCursor& in) {
    return in.at("PARTITION") || in.at("PART") ? std::optional(partition(in)) : std::nullopt;
}

bool accept_mutation(TokenCursor& in, AlterCommand& command) {
    if (in.accept("CLEAR COLUMN")) {
        command.kind = Kind::clear_column;
        command.if_exists = in.accept("IF EXISTS");
        command.column = dotted_column(in);
        command.partition = in_partition(in);
        return true;
    }
    if (in.accept("UPDATE")) {
        command.kind = Kind::update;
        command.assignments = assignments(in);
    } else if (in.accept("DELETE")) {
        command.kind = Kind::delete_rows;
    } else {
        return false;
    }
    command.partition = in_partition(in);
    in.expect("WHERE");
    command.where = expression(in);
    return true;
}

bool accept_partition_command(TokenCursor& in, AlterCommand& command) {
    for (const auto& [phrase, kind] : {std::pair{"DETACH", Kind::detach_partition},
                                       {"ATTACH", Kind::attach_partition},
                                       {"DROP DETACHED", Kind::drop_detached},
                                       {"DROP", Kind::drop_partition},
                                       {"REPLACE", Kind::replace_partition},
                                       {"MOVE", Kind::move_partition}}) {
        if (!in.accept(phrase)) {
            continue;
        }
        command.kind = kind;
        command.partition = partition(in);
        if (kind == Kind::move_partition) {
            in.refuse({"TO DISK", "TO VOLUME"}, "MOVE PARTITION");
            in.expect("TO TABLE");
            command.other_table = table_name(in);
        } else if (kind == Kind::replace_partition || (kind == Kind::attach_partition && in.at("FROM"))) {
            in.expect("FROM");
            command.other_table = table_name(in);
        }
        return true;
    }
    return false;
}

AlterCommand alter_command(TokenCursor& in) {
    const bool parenthesized = in.accept("(");
    in.refuse({"FREEZE", "UNFREEZE", "FETCH", "OWNER TO"}, "ALTER TABLE ...");
    AlterCommand command{.offset = in.offset()};
    if (!accept_mutation(in, command) && !accept_schema_change(in, command) && !accept_partition_command(in, command)) {
        if (in.at("ADD") || in.at("MODIFY") || in.at("MATERIALIZE")) {
            throw in.unsupported(fmt::format("ALTER TABLE ... {} {}", in.current().text, in.peek().text));
        }
        throw in.unexpected("UPDATE, DELETE, or a command on a column or partition");
    }
    if (parenthesized) {
        in.expect(")");
    }
    return command;
}

StatementNode alter_table(TokenCursor& in) {
    in.refuse({"SYSTEM", "EXTENSION"}, "ALTER");
    in.accept("TEMPORARY");
    in.expect("TABLE");
    TableName table = target_table(in);
    if (in.accept("RENAME TO")) {
        return Rename{{{table, {table.database, in.expect_name("a table name")}}}};
    }
    return AlterTable{std::move(table), in.comma_list(alter_command)};
}

/// Gives whether it says CASCADE. A drop has always finished when it returns.
bool drop_behaviour(TokenCursor& in) {
    return !in.accept_any({"SYNC", "NO DELAY", "RESTRICT"}) && in.accept("CASCADE");
}

AlterTable drop_index(TokenCursor& in) {
    AlterCommand command{.kind = Kind::drop_index, .if_exists = in.accept("IF EXISTS"), .offset = in.offset()};
    command.column = in.expect_name("an index's name");
    if (!in.accept("ON")) {
        throw in.unsupported("DROP INDEX without ON and a table");
    }
    return {target_table(in), {std::move(command)}};
}

StatementNode drop_statement(TokenCursor& in) {
    if (in.accept("DATABASE")) {
        const bool if_exists = in.accept("IF EXISTS");
        DropDatabase drop{target_database(in), if_exists};
        drop_behaviour(in);
        return drop;
    }
    if (in.accept("INDEX")) {
        return drop_index(in);
    }
    DropTable drop{.temporary = in.accept("TEMPORARY"), .materialized = in.accept("MATERIALIZED VIEW")};
    drop.view = drop.materialized || in.accept("VIEW");
    if (!drop.view && !in.accept("TABLE")) {
        throw in.unexpected("DATABASE, TABLE or VIEW");
    }
    drop.if_exists = in.accept("IF EXISTS");
    drop.if_empty = in.accept("IF EMPTY");
    drop.tables = in.comma_list(target_table);
    drop.cascade = drop_behaviour(in);
    return drop;
}

Rename rename_statement(TokenCursor& in) {
    if (in.accept("DATABASE")) {
        Name from = in.expect_name("a database name");
        in.expect("TO");
        return {.pairs = {{{.table = std::move(from)}, {.table = target_database(in)}}}, .databases = true};
    }
    in.accept_any({"TABLE", "DICTIONARY"});
    return {in.comma_list([](TokenCursor& item) {
        TableName from = table_name(item);
        item.expect("TO");
        return Rename::Pair{std::move(from), target_table(item)};
    })};
}

Truncate truncate_statement(TokenCursor& in) {
    if (in.accept_any({"ALL TABLES FROM", "TABLES FROM"})) {
        Truncate truncate{.if_exists = in.accept("IF EXISTS")};
        truncate.database = target_database(in);
        truncate.like = name_pattern(in);
        return truncate;
    }
    in.accept_any({"TEMPORARY TABLE", "TABLE"});
    const bool if_exists = in.accept("IF EXISTS");
    in.accept("ONLY");
    Truncate truncate{in.comma_list(target_table), if_exists};
    truncate.restart_identity = !in.accept("CONTINUE IDENTITY") && in.accept("RESTART IDENTITY");
    truncate.cascade = drop_behaviour(in);
    return truncate;
}

Optimize optimize_statement(TokenCursor& in) {
    in.expect("TABLE");
    Optimize optimize{target_table(in), optional_partition(in), in.accept("FINAL")};
    optimize.final = optimize.final || in.accept("FORCE");
    optimize.deduplicate = in.accept("DEDUPLICATE");
    if (optimize.deduplicate && in.accept("BY")) {
        optimize.deduplicate_by = in.comma_list(expression);
    }
    optimize.cleanup = in.accept("CLEANUP");
    return optimize;
}

System drop_replica(TokenCursor& in) {
    System system{.action = System::Action::drop_replica, .replica = in.expect_string()};
    in.refuse({"FROM DATABASE"}, "SYSTEM DROP REPLICA");
    if (in.accept("FROM TABLE")) {
        system.table = table_name(in);
    } else if (in.accept("FROM ZKPATH")) {
        system.path = in.expect_string();
    }
    return system;
}

System system_statement(TokenCursor& in) {
    if (in.accept("DROP REPLICA")) {
        return drop_replica(in);
    }
    System system;
    if (const bool restores = in.accept("RESTORE REPLICA");
        restores || in.accept_any({"SYNC REPLICA", "RESTART REPLICA"})) {
        system.action = restores ? System::Action::restore_replica : System::Action::sync_replica;
        in.accept_cluster();
        system.table = target_table(in);
        in.accept_any({"STRICT", "LIGHTWEIGHT", "PULL"});
        return system;
    }
    if (in.accept("START MERGES")) {
        system.action = System::Action::start_merges;
    } else if (in.accept_any({"DROP MARK CACHE", "DROP UNCOMPRESSED CACHE", "DROP QUERY CACHE",
                              "DROP QUERY CONDITION CACHE", "DROP DNS CACHE", "DROP COMPILED EXPRESSION CACHE",
                              "DROP PRIMARY INDEX CACHE", "DROP INDEX MARK CACHE", "FLUSH ASYNC INSERT QUEUE",
                              "FLUSH DISTRIBUTED", "FLUSH LOGS", "LOAD PRIMARY KEY", "UNLOAD PRIMARY KEY"})) {
        system.action = System::Action::no_effect;
    } else if (!in.accept("STOP MERGES")) {
        if (!in.at(TokenKind::word)) {
            throw in.unexpected("STOP MERGES or START MERGES");
        }
        const Token next = in.peek();
        throw in.unsupported(
            fmt::format("SYSTEM {} {}", in.current().text, next.kind == TokenKind::word ? next.text : "..."));
    }
    in.accept_cluster();
    if (in.at_name()) {
        system.table = target_table(in);
    }
    return system;
}

}  // namespace

std::optional<NamePattern> name_pattern(TokenCursor& in) {
    const bool negated = in.accept("NOT");
    const bool ignore_case = in.accept("ILIKE");
    if (!ignore_case && !negated && !in.at("LIKE")) {
        return std::nullopt;
    }
    if (!ignore_case) {
        in.expect("LIKE");
    }
    return NamePattern{in.expect_string(), negated, ignore_case};
}

std::optional<Partition> in_partition(TokenCursor& in) {
    return in.accept("IN") ? std::optional(partition(in)) : std::nullopt;
}

std::optional<StatementNode> alter_statement(TokenCursor& in) {
    if (in.accept("ALTER")) {
        return alter_table(in);
    }
    if (in.accept("DROP")) {
        return drop_statement(in);
    }
    if (in.accept("RENAME")) {
        return rename_statement(in);
    }
    if (in.accept_any({"EXCHANGE TABLES", "EXCHANGE DICTIONARIES"})) {
        TableName first = table_name(in);
        in.expect("AND");
        return Exchange{std::move(first), target_table(in)};
    }
    if (in.accept_any({"DETACH TABLE", "DETACH VIEW", "DETACH DICTIONARY"})) {
        const bool if_exists = in.accept("IF EXISTS");
        DetachTable detach{target_table(in), if_exists, in.accept("PERMANENTLY")};
        drop_behaviour(in);
        return detach;
    }
    if (in.accept_any({"ATTACH TABLE", "ATTACH VIEW", "ATTACH DICTIONARY", "ATTACH MATERIALIZED VIEW"})) {
        const bool if_not_exists = in.accept("IF NOT EXISTS");
        AttachTable attach{target_table(in), if_not_exists};
        in.refuse({"(", "FROM", "UUID", "ENGINE"}, "ATTACH TABLE with");
        return attach;
    }
    in.refuse({"ATTACH DATABASE", "DETACH DATABASE"});
    if (in.accept("TRUNCATE")) {
        return truncate_statement(in);
    }
    if (in.accept("OPTIMIZE")) {
        return optimize_statement(in);
    }
    if (in.accept("CHECK TABLE")) {
        return CheckTable{table_name(in), optional_partition(in)};
    }
    if (in.accept("SYSTEM")) {
        return system_statement(in);
    }
    return std::nullopt;
}

}  // namespace howdah::grammar
