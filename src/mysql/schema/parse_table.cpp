// The body of CREATE TABLE, and the clauses of ALTER TABLE.
#include <set>

#include "core/ascii.h"
#include "mysql/schema/grammar.h"

namespace howdah::mysql {
namespace {

Fault hidden_change(std::string_view clause) {
    return Fault("{} has changed its rows, and the binlog does not show how", clause);
}

Fault system_versioning() {
    return Fault("it has system versioning, which is not supported");
}

ForeignKey::Action referential_action(Tokens& in) {
    if (in.accept("CASCADE")) {
        return ForeignKey::Action::cascade;
    }
    if (in.accept("SET NULL")) {
        return ForeignKey::Action::set_null;
    }
    if (!in.accept_any({"RESTRICT", "NO ACTION", "SET DEFAULT"})) {  // InnoDB takes the last as the first.
        throw in.unexpected();
    }
    return ForeignKey::Action::none;
}

/// The name of an index, if it has one, and its method.
std::string index_name(Tokens& in, std::string otherwise) {
    in.accept("IF NOT EXISTS");
    std::string name = in.at_any({"(", "USING"}) ? std::move(otherwise) : in.name();
    if (in.accept_any({"USING", "TYPE"})) {
        in.take();
    }
    return name;
}

/// Passes an index or a constraint, if one comes next.
bool accept_constraint(Tokens& in, TableEdit& edit, const std::string& database) {
    std::string name;
    if (in.accept_any({"CONSTRAINT IF NOT EXISTS", "CONSTRAINT"}) &&
        !in.at_any({"PRIMARY", "UNIQUE", "FOREIGN", "CHECK"})) {
        name = in.name();
    }
    if (in.accept("FOREIGN KEY")) {
        const std::string index = index_name(in, "");
        std::vector<std::string> columns = index_columns(in);
        in.expect("REFERENCES");
        ForeignKey& key = edit.foreign_keys.emplace_back(reference(in, database));
        key.name = name.empty() ? index : name;
        key.columns = std::move(columns);
    } else if (in.at_any({"PRIMARY", "UNIQUE", "INDEX", "KEY", "FULLTEXT", "SPATIAL", "VECTOR INDEX", "VECTOR KEY"})) {
        const bool is_primary = in.at("PRIMARY");
        Index& index = edit.indexes.emplace_back(Index{.is_unique = is_primary || in.at("UNIQUE")});
        in.take();
        in.accept_any({"INDEX", "KEY"});
        const bool is_conditional = in.at("IF NOT EXISTS");
        name = index_name(in, name);
        index.columns = index_columns(in);
        // The condition is about the name that it would get first.
        index.name = is_primary ? primary_index_name : is_conditional && name.empty() ? index.columns[0] : name;
    } else if (in.at("PERIOD FOR SYSTEM_TIME")) {
        throw system_versioning();
    } else if (!in.at_any({"CHECK", "PERIOD FOR", "PERIOD IF NOT EXISTS"})) {
        return false;
    }
    in.skip_item();
    return true;
}

/// Columns and constraints, up to the parenthesis that closes them.
void table_elements(Tokens& in, TableEdit& edit, const std::string& database, bool is_conditional) {
    do {
        if (!accept_constraint(in, edit, database)) {
            ColumnDeclaration column = column_declaration(in, edit, database);
            column.is_conditional = is_conditional;
            edit.columns.push_back(std::move(column));
        }
    } while (in.accept(","));
    in.expect(")");
}

/// Passes one option of a table, if one comes next.
bool accept_table_option(Tokens& in, TableEdit& edit) {
    in.accept("DEFAULT");
    if (accept_charset(in, edit.charset)) {
        return true;
    }
    if (in.accept_any({"ENGINE", "STORAGE ENGINE"})) {
        in.accept("=");
        edit.engine = ascii_lower(in.name());
        return true;
    }
    if (in.at_any({"WITH SYSTEM VERSIONING", "ADD SYSTEM VERSIONING"})) {
        throw system_versioning();
    }
    if (in.peek(1).is("=")) {
        in.take();
    } else if (!in.accept_any({"AUTO_INCREMENT",   "AUTOEXTEND_SIZE",
                               "AVG_ROW_LENGTH",   "CHECKSUM",
                               "COMMENT",          "COMPRESSION",
                               "DATA DIRECTORY",   "INDEX DIRECTORY",
                               "DELAY_KEY_WRITE",  "ENCRYPTION",
                               "KEY_BLOCK_SIZE",   "MAX_ROWS",
                               "MIN_ROWS",         "PACK_KEYS",
                               "ROW_FORMAT",       "STATS_AUTO_RECALC",
                               "STATS_PERSISTENT", "STATS_SAMPLE_PAGES",
                               "STORAGE",          "TABLESPACE",
                               "ALGORITHM",        "LOCK"})) {
        return false;
    }
    in.accept("=");
    in.skip();
    return true;
}

/// Reads the clauses of one ALTER TABLE.
class AlterParser {
public:
    AlterParser(Tokens& in, AlterTable& alter, const std::string& current_database)
        : in_(in), alter_(alter), edit_(alter.edit), current_database_(current_database) {}

    void clause() {
        if (accept_partitioning()) {
            skip_rest();
        } else if (accept_table_option(in_, edit_) ||
                   in_.accept_any({"FORCE", "ENABLE KEYS", "DISABLE KEYS", "WITH VALIDATION", "WITHOUT VALIDATION"})) {
            return;
        } else if (in_.accept("ADD")) {
            add();
        } else if (in_.accept("DROP")) {
            drop();
        } else if (in_.at_any({"MODIFY", "CHANGE"})) {
            change();
        } else if (in_.accept("RENAME")) {
            rename();
        } else if (in_.accept("ALTER")) {
            alter();
        } else if (in_.accept("CONVERT TO")) {
            edit_.converts_columns = true;
        } else {
            in_.expect("ORDER BY");
            skip_rest();
        }
    }

private:
    void skip_rest() {
        while (!in_.at_end()) {
            if (in_.accept("TABLE")) {
                alter_.partner = qualified_name(in_, current_database_);
            } else {
                in_.skip();
            }
        }
    }

    bool lists_values() const {
        for (std::size_t ahead = 0; in_.peek(ahead).kind != Token::Kind::end; ++ahead) {
            if (in_.peek(ahead).is("VALUES") && in_.peek(ahead + 1).is("IN")) {
                return true;
            }
        }
        return false;
    }

    bool accept_partitioning() {
        for (const std::string_view words : {"DROP PARTITION", "TRUNCATE PARTITION", "EXCHANGE PARTITION",
                                             "CONVERT PARTITION", "CONVERT TABLE", "DISCARD", "IMPORT"}) {
            if (in_.at(words)) {
                edit_.fault = hidden_change(words);
                return true;
            }
        }
        if (in_.at("REORGANIZE PARTITION") && lists_values()) {  // Rows whose value is no longer listed are dropped.
            edit_.fault = hidden_change("REORGANIZE PARTITION");
        }
        return in_.at_any({"PARTITION BY", "REMOVE PARTITIONING", "ADD PARTITION", "COALESCE PARTITION",
                           "REORGANIZE PARTITION", "ANALYZE PARTITION", "CHECK PARTITION", "OPTIMIZE PARTITION",
                           "REBUILD PARTITION", "REPAIR PARTITION"});
    }

    void add() {
        const std::string& database = alter_.name.database;
        if (accept_constraint(in_, edit_, database)) {
            return;
        }
        in_.accept("COLUMN");
        const bool is_conditional = in_.accept("IF NOT EXISTS");
        if (in_.accept("(")) {
            table_elements(in_, edit_, database, is_conditional);
        } else {
            edit_.columns.emplace_back(column_declaration(in_, edit_, database)).is_conditional = is_conditional;
        }
    }

    std::string existing_name() {
        in_.accept("IF EXISTS");
        return in_.name();
    }

    void drop() {
        if (in_.accept("PRIMARY KEY")) {
            edit_.dropped_indexes.emplace_back(primary_index_name);
        } else if (in_.accept_any({"INDEX", "KEY"})) {
            edit_.dropped_indexes.push_back(existing_name());
        } else if (in_.accept("FOREIGN KEY")) {
            edit_.dropped_foreign_keys.push_back(existing_name());
        } else if (in_.accept("CONSTRAINT")) {
            edit_.dropped_constraints.push_back(existing_name());
        } else if (in_.accept_any({"CHECK", "PERIOD FOR", "PERIOD IF EXISTS FOR"})) {
            in_.skip_item();
        } else {
            in_.accept("COLUMN");
            edit_.dropped_columns.push_back(existing_name());
            in_.accept_any({"RESTRICT", "CASCADE"});
        }
    }

    void change() {
        const bool renames = in_.take().is("CHANGE");
        in_.accept("COLUMN");
        const bool is_conditional = in_.accept("IF EXISTS");
        std::string old_name = renames ? in_.name() : in_.peek().text;
        ColumnDeclaration& declaration =
            edit_.columns.emplace_back(column_declaration(in_, edit_, alter_.name.database));
        declaration.replaces = std::move(old_name);
        declaration.is_conditional = is_conditional;
    }

    NewName new_name() {
        std::string from = existing_name();
        in_.expect("TO");
        return {std::move(from), in_.name()};
    }

    void rename() {
        if (in_.accept("COLUMN")) {
            edit_.renamed_columns.push_back(new_name());
        } else if (in_.accept_any({"INDEX", "KEY"})) {
            edit_.renamed_indexes.push_back(new_name());
        } else {
            in_.accept_any({"TO", "AS", "="});
            alter_.new_name = qualified_name(in_, current_database_.empty() ? alter_.name.database : current_database_);
        }
    }

    void alter() {
        if (!in_.at_any({"INDEX", "KEY", "CHECK", "CONSTRAINT"})) {
            in_.accept("COLUMN");
            std::string column = existing_name();
            if (in_.accept("SET DEFAULT")) {
                edit_.defaults.push_back({std::move(column), initial_value(in_)});
            } else if (in_.accept("DROP DEFAULT")) {
                edit_.defaults.push_back({std::move(column)});
            }
        }
        in_.skip_item();
    }

    Tokens& in_;
    AlterTable& alter_;
    TableEdit& edit_;
    const std::string& current_database_;
};

}  // namespace

std::vector<std::string> index_columns(Tokens& in) {
    std::vector<std::string> columns;
    in.expect("(");
    do {
        columns.push_back(in.at("(") ? "" : in.name());
        in.skip_item();
    } while (in.accept(","));
    in.expect(")");
    return columns;
}

ForeignKey reference(Tokens& in, const std::string& database) {
    ForeignKey key{.parent = qualified_name(in, database)};
    if (in.at("(")) {
        key.parent_columns = index_columns(in);
    }
    in.accept_any({"MATCH FULL", "MATCH PARTIAL", "MATCH SIMPLE"});
    while (in.at_any({"ON DELETE", "ON UPDATE"})) {
        in.take();
        ForeignKey::Action& action = in.take().is("DELETE") ? key.on_delete : key.on_update;
        action = referential_action(in);
    }
    return key;
}

void table_definition(Tokens& in, CreateTable& create) {
    if (!in.at("( SELECT") && in.accept("(")) {
        table_elements(in, create.edit, create.name.database, false);
    }
    while (!in.at_end()) {
        if (in.at_any({"SELECT", "( SELECT", "AS SELECT", "AS (", "AS WITH", "TABLE", "VALUES"})) {
            throw Fault("it was filled by a statement, which the binlog has in place of its rows")
                .advising("Set binlog_format = ROW in all sessions of the source.");
        }
        create.is_sequence = create.is_sequence || in.at("SEQUENCE =");
        if (!accept_table_option(in, create.edit)) {
            in.skip();
        }
    }
}

void alter_clauses(Tokens& in, AlterTable& alter, const std::string& current_database) {
    AlterParser parser(in, alter, current_database);
    std::set<std::string> charsets;
    while (!in.at_end()) {
        if (!in.accept(",")) {
            parser.clause();
            charsets.insert(alter.edit.charset);
        }
    }
    charsets.erase("");
    if (alter.edit.converts_columns && charsets.size() > 1) {
        throw Fault("one statement has converted it to a character set, and given it another as its default")
            .advising("Do that in two statements.");
    }
}

}  // namespace howdah::mysql
