// Tells the kinds of statements apart.
#include "mysql/schema/grammar.h"

namespace howdah::mysql {
namespace {

class StatementParser {
public:
    StatementParser(std::string_view sql, const std::string& database, SqlMode mode)
        : in_(sql, mode), database_(database) {}

    SourceStatement parse() {
        try {
            return statement();
        } catch (const Fault& fault) {
            if (!subject_) {
                throw;
            }
            return ObscureDefinition{*subject_, fault};
        }
    }

private:
    SourceStatement statement() {
        if (in_.accept("SET STATEMENT")) {
            while (!in_.at_end() && !in_.accept("FOR")) {
                in_.skip();
            }
        }
        if (in_.accept("CREATE")) {
            return create();
        }
        if (in_.accept("ALTER")) {
            return alter();
        }
        if (in_.accept("DROP")) {
            return drop();
        }
        if (in_.accept_any({"RENAME TABLE", "RENAME TABLES"})) {
            return rename();
        }
        if (in_.accept_any({"TRUNCATE TABLE", "TRUNCATE"})) {
            return TruncateTable{table_name()};
        }
        if (in_.accept_any({"REPAIR TABLE", "REPAIR TABLES"})) {
            return RepairTables{table_names()};
        }
        if (in_.at_end() ||
            in_.at_any({"GRANT", "REVOKE", "SET PASSWORD", "SET DEFAULT ROLE", "RENAME USER", "FLUSH", "ANALYZE TABLE",
                        "ANALYZE TABLES", "OPTIMIZE", "REPAIR", "INSTALL", "UNINSTALL"})) {
            return Irrelevant{};
        }
        return obscure_write();
    }

    QualifiedName table_name() { return qualified_name(in_, database_); }

    /// The table that a Fault from here on is about.
    QualifiedName subject() {
        QualifiedName name = table_name();
        subject_ = name;
        skip_wait();
        return name;
    }

    void skip_wait() {
        if (!in_.accept("NOWAIT") && in_.peek(1).kind == Token::Kind::number && in_.accept("WAIT")) {
            in_.take();
        }
    }

    std::vector<QualifiedName> table_names() {
        std::vector<QualifiedName> names;
        do {
            names.push_back(table_name());
        } while (in_.accept(","));
        return names;
    }

    SourceStatement create() {
        const bool replaces = in_.accept("OR REPLACE");
        if (in_.accept_any({"DATABASE", "SCHEMA"})) {
            return change_database(replaces ? ChangeDatabase::Action::replace : ChangeDatabase::Action::create);
        }
        if (in_.at_any({"TABLE", "SEQUENCE"})) {
            return create_table();
        }
        if (in_.accept_any({"TEMPORARY TABLE IF NOT EXISTS", "TEMPORARY TABLE"})) {
            subject();
            throw Fault("a temporary table has hidden it from statements that the binlog has");
        }
        if (in_.at_any({"INDEX", "UNIQUE", "FULLTEXT", "SPATIAL", "VECTOR"})) {
            return create_index(replaces);
        }
        return create_program();
    }

    SourceStatement create_program() {
        while (!in_.at_end() && !in_.at_any({"EVENT", "USER", "ROLE"})) {
            const bool is_procedure = in_.at("PROCEDURE");
            if (in_.accept_any({"TRIGGER", "FUNCTION", "PROCEDURE", "VIEW", "PACKAGE BODY"})) {
                in_.accept("IF NOT EXISTS");
                return CreateProgram{in_.peek().is_name() ? table_name().database : database_, is_procedure};
            }
            in_.skip();
        }
        return Irrelevant{};
    }

    CreateTable create_table() {
        CreateTable create{
            .is_sequence = in_.take().is("SEQUENCE"), .if_not_exists = in_.accept("IF NOT EXISTS"), .name = subject()};
        if (in_.accept_any({"LIKE", "( LIKE"})) {
            create.like = table_name();
        } else if (!create.is_sequence) {
            table_definition(in_, create);
        }
        return create;
    }

    AlterTable create_index(bool replaces) {
        Index index{.is_unique = in_.at("UNIQUE")};
        in_.accept_any({"UNIQUE", "FULLTEXT", "SPATIAL", "VECTOR"});
        in_.expect("INDEX");
        in_.accept("IF NOT EXISTS");
        index.name = in_.name();
        while (!in_.at_end() && !in_.accept("ON")) {
            in_.take();
        }
        AlterTable alter{.name = subject()};
        index.columns = index_columns(in_);
        if (replaces) {
            alter.edit.dropped_indexes = {index.name};
        }
        alter.edit.indexes = {std::move(index)};
        return alter;
    }

    SourceStatement alter() {
        if (in_.accept_any({"DATABASE", "SCHEMA"})) {
            return change_database(ChangeDatabase::Action::alter);
        }
        bool drops_duplicates = false;
        while (in_.at_any({"ONLINE", "IGNORE"})) {
            drops_duplicates = in_.take().is("IGNORE") || drops_duplicates;
        }
        if (!in_.accept_any({"TABLE IF EXISTS", "TABLE"})) {
            return in_.at_any({"ALGORITHM", "DEFINER", "SQL SECURITY", "VIEW"}) ? create_program() : Irrelevant{};
        }
        AlterTable alter{.name = subject()};
        alter_clauses(in_, alter, database_);
        if (drops_duplicates) {
            alter.edit.fault = Fault("ALTER IGNORE TABLE may have dropped rows, and the binlog does not show which");
        }
        return alter;
    }

    SourceStatement drop() {
        if (in_.accept_any({"DATABASE", "SCHEMA"})) {
            return change_database(ChangeDatabase::Action::drop);
        }
        if (in_.accept_any({"TABLE", "TABLES", "SEQUENCE"})) {
            in_.accept("IF EXISTS");
            return DropTables{table_names()};
        }
        if (!in_.accept_any({"INDEX IF EXISTS", "INDEX"})) {
            return Irrelevant{};
        }
        const std::string index = in_.name();
        in_.expect("ON");
        return AlterTable{.name = subject(), .edit = {.dropped_indexes = {index}}};
    }

    RenameTables rename() {
        RenameTables rename;
        in_.accept("IF EXISTS");
        do {
            QualifiedName from = table_name();
            skip_wait();
            in_.expect("TO");
            rename.pairs.emplace_back(std::move(from), table_name());
        } while (in_.accept(","));
        return rename;
    }

    ChangeDatabase change_database(ChangeDatabase::Action action) {
        in_.accept_any({"IF EXISTS", "IF NOT EXISTS"});
        const bool lacks_name = action == ChangeDatabase::Action::alter &&
                                in_.at_any({"DEFAULT", "CHARACTER", "CHARSET", "COLLATE", "READ ONLY", "ENCRYPTION"});
        ChangeDatabase change{.action = action, .name = lacks_name ? database_ : in_.name()};
        while (!in_.at_end()) {
            if (!accept_charset(in_, change.charset)) {
                in_.take();
            }
        }
        return change;
    }

    ObscureWrite obscure_write() {
        ObscureWrite write;
        if (in_.accept_any({"INSERT", "REPLACE"})) {
            while (in_.accept_any({"LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "INTO"})) {
            }
            return {{table_name()}};  // Any others it only reads.
        }
        while (!in_.at_end()) {
            if (in_.peek().is_name() && (!in_.peek(1).is(".") || in_.peek(2).is_name())) {
                write.names.push_back(table_name());
            } else {
                in_.take();
            }
        }
        return write;
    }

    Tokens in_;
    const std::string& database_;
    std::optional<QualifiedName> subject_;
};

}  // namespace

QualifiedName qualified_name(Tokens& in, const std::string& database) {
    std::string first = in.name();
    return in.accept(".") ? QualifiedName{std::move(first), in.name()} : QualifiedName{database, std::move(first)};
}

SourceStatement parse_statement(std::string_view sql, const std::string& database, SqlMode mode) {
    return StatementParser(sql, database, mode).parse();
}

}  // namespace howdah::mysql
