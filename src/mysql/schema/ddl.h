// The source's statements, as far as they bear on a copy.
#pragma once
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "mysql/schema/source_table.h"
#include "mysql/schema/tokens.h"

namespace howdah::mysql {

/// What a new column holds in the rows that are there already.
struct InitialValue {
    enum class Form : std::uint8_t {
        none,  // There is no DEFAULT.
        null,
        number,
        string,
        bytes,
        now,
        expression,
    };
    Form form = Form::none;
    std::string text;
};

/// ADD, MODIFY or CHANGE of a column, or its line in CREATE TABLE.
struct ColumnDeclaration {
    /// Its `charset` is empty where the table's applies.
    SourceColumn column;
    InitialValue initial;
    bool says_null = false;
    bool is_generated = false;
    /// The column's name so far. Empty if it is new.
    std::string replaces;
    /// IF EXISTS, or IF NOT EXISTS.
    bool is_conditional = false;
    bool is_first = false;
    std::string after;
};

struct NewName {
    std::string from;
    std::string to;
};

struct NewDefault {
    std::string column;
    InitialValue initial;
};

/// The clauses of one ALTER TABLE, which take effect together. CREATE TABLE is such a change to an empty definition.
struct TableEdit {
    std::vector<ColumnDeclaration> columns;
    std::vector<std::string> dropped_columns;
    std::vector<NewName> renamed_columns;
    std::vector<NewDefault> defaults;

    /// The names of new indexes and foreign keys are empty where the source makes them up.
    std::vector<Index> indexes;
    std::vector<std::string> dropped_indexes;
    std::vector<NewName> renamed_indexes;
    std::vector<ForeignKey> foreign_keys;
    std::vector<std::string> dropped_foreign_keys;
    /// By DROP CONSTRAINT, which may mean a unique index, a foreign key or a check.
    std::vector<std::string> dropped_constraints;

    /// These are empty unless they are given.
    std::string engine;
    std::string charset;
    /// CONVERT TO: whether the columns take the table's character set.
    bool converts_columns = false;
    /// Set if the statement changes rows in a way that the binlog does not show.
    std::optional<Fault> fault;
};

struct CreateTable {
    bool is_sequence = false;
    bool if_not_exists = false;
    QualifiedName name;
    std::optional<QualifiedName> like;
    TableEdit edit;
};

struct AlterTable {
    QualifiedName name;
    TableEdit edit;
    std::optional<QualifiedName> new_name;
    /// The table that a partition is exchanged with, or made into or from.
    std::optional<QualifiedName> partner;
};

struct RenameTables {
    std::vector<std::pair<QualifiedName, QualifiedName>> pairs;
};

struct DropTables {
    std::vector<QualifiedName> names;
};

struct TruncateTable {
    QualifiedName name;
};

/// It may lose rows of tables that are not transactional.
struct RepairTables {
    std::vector<QualifiedName> names;
};

struct ChangeDatabase {
    enum class Action : std::uint8_t { create, replace, alter, drop };
    Action action = Action::create;
    std::string name;
    std::string charset;
};

/// A new trigger, routine or view. From then on a statement may write tables that it does not name.
struct CreateProgram {
    std::string database;
    bool is_procedure = false;
};

/// A statement about a table, which is not understood.
struct ObscureDefinition {
    QualifiedName name;
    Fault fault;
};

/// A statement that may change rows, where there should be rows events.
struct ObscureWrite {
    /// Whatever in it could be the name of a table.
    std::vector<QualifiedName> names;
};

/// One about users, events and the like.
struct Irrelevant {};

using SourceStatement = std::variant<Irrelevant, CreateTable, AlterTable, RenameTables, DropTables, TruncateTable,
                                     RepairTables, ChangeDatabase, CreateProgram, ObscureDefinition, ObscureWrite>;

/// `sql` is in UTF-8, and has run on the source. Names that lack a database get `database`. Throws a Fault only if it
/// cannot even tell which table a definition is about.
SourceStatement parse_statement(std::string_view sql, const std::string& database, SqlMode mode = {});

}  // namespace howdah::mysql
