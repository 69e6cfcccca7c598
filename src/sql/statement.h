#pragma once
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sql/query.h"

namespace howdah::ast {

// Reading and writing rows.

struct SelectStatement {
    QueryPtr query;
};

struct Explain {
    QueryPtr query;
};

/// The rows of VALUES. They may differ in length, and an element may be a DefaultValue.
struct ValueRows {
    std::vector<Expressions> rows;
};

/// `FORMAT CSV` and the data after it, which runs to the end of the text and may be empty.
struct FormattedData {
    Name format;
    std::size_t data_offset = 0;
};

struct Insert {
    TableName table;
    Names columns;  ///< Empty for all of them.
    Settings settings;
    std::variant<ValueRows, QueryPtr, FormattedData> source;
};

struct Copy {
    enum class Direction : std::uint8_t { from_client, to_client };

    std::variant<TableName, QueryPtr> subject;  ///< A query only with `to_client`.
    Names columns;
    Direction direction = Direction::from_client;
    /// Both syntaxes give the newer one's options, named in lower case: `CSV HEADER` is format = csv, header = true.
    /// Each has a value: words are in lower case, and a list of columns is joined with ", ".
    Settings options;
};

struct Assignment {
    Name column;
    ExpressionPtr value;
};

struct Update {
    TableName table;
    std::vector<Assignment> assignments;
    ExpressionPtr where;  ///< Null for every row.
};

struct Delete {
    TableName table;
    ExpressionPtr where;  ///< Null for every row.
};

// Definitions.

struct CreateDatabase {
    Name name;
    bool if_not_exists = false;
    std::optional<Name> engine;
};

enum class DefaultKind : std::uint8_t { none, default_value, materialized, alias };

struct ColumnDeclaration {
    Name name;
    std::optional<TypeName> type;  ///< Absent only if there is a default expression.
    std::optional<bool> nullable;  ///< NULL or NOT NULL.
    DefaultKind default_kind = DefaultKind::none;
    ExpressionPtr default_expression;
    std::string comment;
};

/// ENGINE and the clauses that go with it. A key is one expression, or null: see `key_elements`.
struct Storage {
    std::optional<Name> engine;
    Expressions engine_arguments;  ///< Words such as ANY and LEFT are identifiers.
    ExpressionPtr partition_by;
    ExpressionPtr primary_key;  ///< Also when it was written among the columns.
    ExpressionPtr order_by;
    Settings settings;
};

struct CreateTable {
    TableName table;
    bool or_replace = false;
    bool if_not_exists = false;
    std::vector<ColumnDeclaration> columns;
    Storage storage;
    std::optional<TableName> as_table;  ///< `AS other`: its shape without its rows.
    QueryPtr as_query;
    std::string comment;
};

struct CreateView {
    TableName view;
    bool materialized = false;
    bool or_replace = false;
    bool if_not_exists = false;
    std::optional<TableName> to;
    std::vector<ColumnDeclaration> columns;
    Storage storage;
    bool populate = false;
    QueryPtr query;
};

struct DropDatabase {
    Name name;
    bool if_exists = false;
};

struct DropTable {
    std::vector<TableName> tables;
    bool view = false;  ///< DROP [MATERIALIZED] VIEW.
    bool if_exists = false;
};

struct Rename {
    struct Pair {
        TableName from;
        TableName to;
    };
    /// `ALTER TABLE a RENAME TO b` gives one pair, and its `to` has the database of its `from`.
    std::vector<Pair> pairs;
};

struct Truncate {
    std::vector<TableName> tables;
    bool if_exists = false;
};

/// What a partition command applies to.
struct Partition {
    enum class Kind : std::uint8_t {
        value,  ///< PARTITION expression
        id,     ///< PARTITION ID 'text'
        part,   ///< PART 'text'
        all,    ///< PARTITION ALL
    };
    Kind kind = Kind::value;
    ExpressionPtr value;
    std::string text;
    std::size_t offset = 0;
};

struct AlterCommand {
    enum class Kind : std::uint8_t {
        update,             ///< assignments, where; perhaps partition
        delete_rows,        ///< where; perhaps partition
        clear_column,       ///< column; perhaps partition
        detach_partition,   ///< partition
        attach_partition,   ///< partition; other_table if FROM
        drop_partition,     ///< partition
        drop_detached,      ///< partition
        replace_partition,  ///< partition, other_table (FROM)
        move_partition,     ///< partition, other_table (TO TABLE)
    };
    Kind kind = Kind::update;
    std::vector<Assignment> assignments;
    ExpressionPtr where;
    Name column;
    bool if_exists = false;  ///< CLEAR COLUMN IF EXISTS.
    std::optional<Partition> partition;
    std::optional<TableName> other_table;
    std::size_t offset = 0;
};

struct AlterTable {
    TableName table;
    std::vector<AlterCommand> commands;
};

// Upkeep.

struct Optimize {
    TableName table;
    std::optional<Partition> partition;
    bool final = false;
};

struct CheckTable {
    TableName table;
    std::optional<Partition> partition;
};

struct System {
    enum class Action : std::uint8_t { stop_merges, start_merges };
    Action action = Action::stop_merges;
    std::optional<TableName> table;
};

// Looking around.

/// `[NOT] LIKE | ILIKE 'pattern'` after SHOW.
struct NamePattern {
    std::string pattern;
    bool negated = false;
    bool ignore_case = false;
};

struct ShowDatabases {
    std::optional<NamePattern> like;
};

struct ShowTables {
    std::optional<Name> database;
    std::optional<NamePattern> like;
};

struct ShowCreateDatabase {
    Name name;
};

struct ShowCreateTable {
    TableName table;
};

struct Describe {
    TableReference subject;
};

struct ExistsDatabase {
    Name name;
};

struct ExistsTable {
    TableName table;
};

// The session.

struct Use {
    Name database;
};

/// `SET TIME ZONE x` sets `TimeZone`, and `SET NAMES x` sets `client_encoding`.
struct Set {
    Settings assignments;
    bool local = false;
};

struct Reset {
    std::optional<Name> name;  ///< Nothing stands for ALL.
};

/// `SHOW TIME ZONE` names `TimeZone`, and `SHOW TRANSACTION ISOLATION LEVEL` names `transaction_isolation`.
struct ShowSetting {
    std::optional<Name> name;  ///< Nothing stands for ALL.
};

struct Deallocate {
    std::optional<Name> name;  ///< Nothing stands for ALL.
};

enum class IsolationLevel : std::uint8_t { read_uncommitted, read_committed, repeatable_read, serializable };

struct TransactionControl {
    enum class Action : std::uint8_t {
        begin,
        commit,
        rollback,
        savepoint,
        release_savepoint,
        rollback_to_savepoint,
        set_transaction,
        set_session_characteristics,
    };
    Action action = Action::begin;
    std::optional<IsolationLevel> isolation;
    std::optional<bool> read_only;
    Name savepoint;
};

struct Statement {
    std::variant<SelectStatement, Explain, Insert, Copy, Update, Delete, CreateDatabase, CreateTable, CreateView,
                 DropDatabase, DropTable, Rename, Truncate, AlterTable, Optimize, CheckTable, System, ShowDatabases,
                 ShowTables, ShowCreateDatabase, ShowCreateTable, Describe, ExistsDatabase, ExistsTable, Use, Set,
                 Reset, ShowSetting, Deallocate, TransactionControl>
        node;
    /// `FORMAT name` at the end: how to write the result.
    std::optional<Name> format;
    /// SETTINGS at the end, where no query or storage clause takes them: after FORMAT, ALTER, OPTIMIZE, CHECK and so
    /// on.
    Settings settings;
    /// The highest `$n` in it.
    std::size_t parameter_count = 0;
    /// Where its text lies, without the semicolon or an INSERT's formatted data.
    std::size_t offset = 0;
    std::size_t length = 0;

    /// The node if it is a `Node`, or else null.
    template <typename Node>
    const Node* as() const {
        return std::get_if<Node>(&node);
    }
};

}  // namespace howdah::ast
