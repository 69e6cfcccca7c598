#pragma once
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sql/access.h"
#include "sql/query.h"

namespace howdah::ddl {
struct AlterTable;
struct CreateTable;
struct Statement;
}  // namespace howdah::ddl

namespace howdah::ast {

// Reading and writing rows.

struct SelectStatement {
    QueryPtr query;
};

struct Explain {
    QueryPtr query;
    Settings options;  ///< `(FORMAT xml, ANALYZE)`, as in Copy. Bare ANALYZE and VERBOSE are among them.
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

struct Assignment {
    Name column;
    ExpressionPtr value;
};

/// What INSERT, UPDATE and DELETE have in common.
struct WriteClauses {
    std::vector<CommonTable> common_tables;
    bool recursive = false;
    std::optional<Name> alias;
    Expressions returning;
};

struct OnConflict {
    /// The unique key is given by its name, by its elements, or not at all, which stands for any.
    std::optional<Name> constraint;
    Expressions keys;
    ExpressionPtr key_predicate;
    std::vector<Assignment> assignments;  ///< None for DO NOTHING.
    ExpressionPtr where;
    std::size_t offset = 0;
};

/// DEFAULT VALUES is one row of no values.
struct Insert {
    TableName table;
    Names columns;  ///< Empty for all of them.
    Settings settings;
    std::variant<ValueRows, QueryPtr, FormattedData> source;
    Names except;                           ///< `(* EXCEPT (a, b))` in place of the columns.
    std::optional<TableFunction> function;  ///< INSERT INTO FUNCTION, in place of the table.
    bool overrides_identity = false;
    std::optional<OnConflict> on_conflict;
    WriteClauses clauses;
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

struct Update {
    TableName table;
    std::vector<Assignment> assignments;
    ExpressionPtr where;  ///< Null for every row.
    std::optional<Partition> partition;
    std::optional<Select> others;  ///< The tables after FROM, as a SELECT that has only that clause.
    WriteClauses clauses;
};

struct Delete {
    TableName table;
    ExpressionPtr where;  ///< Null for every row.
    std::optional<Partition> partition;
    std::optional<Select> others;  ///< The tables after USING.
    WriteClauses clauses;
};

struct LockTables {
    std::vector<TableName> tables;
    bool excludes_writers = true;
    bool waits = true;
};

struct SetConstraints {
    Names names;  ///< Empty for ALL.
    bool deferred = false;
};

// Definitions.

/// `ENGINE = name(arguments) SETTINGS ...` of a database.
struct DatabaseEngine {
    Name name;
    Expressions arguments;
    Settings settings;
};

struct CreateDatabase {
    Name name;
    bool if_not_exists = false;
    std::optional<DatabaseEngine> engine;
};

enum class DefaultKind : std::uint8_t { none, default_value, materialized, alias, ephemeral };

/// `Nested(a T, b U)` is a type with labelled arguments. Wherever a column is named, `n.a` is the one name "n.a".
struct ColumnDeclaration {
    Name name;
    std::optional<TypeName> type;  ///< Absent only with a default expression, or in MODIFY COLUMN.
    std::optional<bool> nullable;  ///< NULL or NOT NULL.
    DefaultKind default_kind = DefaultKind::none;
    ExpressionPtr default_expression;
    std::string comment;
    Expressions codecs;  ///< `CODEC(Delta, ZSTD(3))`: identifiers and calls.
    ExpressionPtr ttl;
};

/// `INDEX name expression TYPE type(arguments) GRANULARITY n`.
struct IndexDeclaration {
    Name name;
    ExpressionPtr expression;
    Name type;
    Expressions arguments;
    std::uint64_t granularity = 1;
};

/// `CONSTRAINT name CHECK condition`.
struct CheckDeclaration {
    Name name;
    ExpressionPtr condition;
};

/// `PROJECTION name (query)`.
struct ProjectionDeclaration {
    Name name;
    std::string query;  ///< A SELECT without FROM, as text.
};

/// `TTL expiry [DELETE] [WHERE condition]`.
struct TtlRule {
    ExpressionPtr expiry;
    ExpressionPtr where;
};

/// ENGINE and the clauses that go with it. A key is one expression, or null: see `key_elements`.
struct Storage {
    std::optional<Name> engine;
    Expressions engine_arguments;  ///< Words such as ANY and LEFT are identifiers.
    ExpressionPtr partition_by;
    ExpressionPtr primary_key;  ///< Also when it was written among the columns.
    ExpressionPtr order_by;
    std::vector<TtlRule> ttl;
    Settings settings;
    /// These three are written among the columns, so the printer gives them with a CREATE, and not with a Storage.
    std::vector<IndexDeclaration> indexes;
    std::vector<CheckDeclaration> checks;
    std::vector<ProjectionDeclaration> projections;
    ExpressionPtr sample_by;
};

struct CreateTable {
    TableName table;
    bool temporary = false;
    bool or_replace = false;
    bool if_not_exists = false;
    std::vector<ColumnDeclaration> columns;
    Storage storage;
    std::optional<TableName> as_table;  ///< `AS other`: its shape without its rows.
    QueryPtr as_query;
    std::string comment;
    bool empty = false;  ///< `EMPTY AS query`: its columns without its rows.
    bool clone = false;  ///< `CLONE AS other`: its rows too.
    /// Set if PostgreSQL's grammar reads it too. If only that one does, there are neither `columns` nor `as_query`.
    std::shared_ptr<const ddl::CreateTable> postgres;
};

/// Whose rights a view reads its tables with.
enum class SqlSecurity : std::uint8_t { unspecified, invoker, definer, none };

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
    Names column_names;  ///< In place of `columns`, if they have no types.
    std::optional<Name> definer;
    SqlSecurity security = SqlSecurity::unspecified;
    std::string comment;
    bool temporary = false;
    bool with_data = true;  ///< False after WITH NO DATA.
};

/// `LAYOUT(name(option value ...))` or `SOURCE(...)`.
struct DictionaryClause {
    struct Option {
        Name name;
        ExpressionPtr value;
    };
    Name name;
    std::vector<Option> options;
};

struct CreateDictionary {
    TableName dictionary;
    bool or_replace = false;
    bool if_not_exists = false;
    /// An attribute's EXPRESSION is here as an alias.
    std::vector<ColumnDeclaration> columns;
    Names primary_key;
    std::optional<Name> parent;  ///< The attribute that is HIERARCHICAL.
    Names range;                 ///< The columns of `RANGE(MIN a MAX b)`, or none.
    DictionaryClause source;
    DictionaryClause layout;
    std::uint64_t min_lifetime = 0;  ///< In seconds.
    std::uint64_t max_lifetime = 0;
    std::string comment;
};

/// `CREATE FUNCTION name AS (x, y) -> body`.
struct CreateFunction {
    Name name;
    bool or_replace = false;
    bool if_not_exists = false;
    ExpressionPtr lambda;
};

struct DropFunction {
    Name name;
    bool if_exists = false;
};

struct DropDictionary {
    TableName dictionary;
    bool if_exists = false;
};

struct DropDatabase {
    Name name;
    bool if_exists = false;
};

struct DropTable {
    std::vector<TableName> tables;
    bool temporary = false;
    bool view = false;  ///< DROP [MATERIALIZED] VIEW.
    bool if_exists = false;
    bool if_empty = false;
    bool cascade = false;
    bool materialized = false;
};

struct Rename {
    struct Pair {
        TableName from;
        TableName to;
    };
    /// `ALTER TABLE a RENAME TO b` gives one pair, and its `to` has the database of its `from`.
    std::vector<Pair> pairs;
    bool databases = false;  ///< RENAME DATABASE: each `table` names a database.
};

/// `EXCHANGE TABLES a AND b`.
struct Exchange {
    TableName first;
    TableName second;
};

struct DetachTable {
    TableName table;
    bool if_exists = false;
    bool permanently = false;
};

struct AttachTable {
    TableName table;
    bool if_not_exists = false;
};

/// `[NOT] LIKE | ILIKE 'pattern'`.
struct NamePattern {
    std::string pattern;
    bool negated = false;
    bool ignore_case = false;
};

struct Truncate {
    std::vector<TableName> tables;
    bool if_exists = false;
    std::optional<Name> database;  ///< `TRUNCATE TABLES FROM database`, in place of `tables`.
    std::optional<NamePattern> like;
    bool restart_identity = false;
    bool cascade = false;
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
        add_column,         ///< declaration; perhaps first or after
        drop_column,        ///< column
        modify_column,   ///< declaration, with only what changes, or else its name and removed; perhaps first or after
        rename_column,   ///< column, new_name
        comment_column,  ///< column, comment
        materialize_column,  ///< column; perhaps partition
        modify_order_by,     ///< storage.order_by
        modify_setting,      ///< storage.settings, where RESET SETTING gives names without values
        modify_ttl,          ///< storage.ttl, which is empty for REMOVE TTL
        materialize_ttl,     ///< perhaps partition
        add_index,           ///< storage.indexes has the one
        drop_index,          ///< column is the index's name
        materialize_index,   ///< column is the index's name; perhaps partition
        add_constraint,      ///< storage.checks has the one
        drop_constraint,     ///< column is the constraint's name
        modify_comment,      ///< comment
        modify_query,        ///< query
        modify_sample_by,    ///< storage.sample_by, which is null for REMOVE SAMPLE BY
        add_projection,      ///< storage.projections has the one
        drop_projection,     ///< column is the projection's name
        refresh_projection,  ///< CLEAR or MATERIALIZE; column is the projection's name; perhaps partition
        clear_index,         ///< column is the index's name; perhaps partition
        tune,                ///< Statistics, and applying masks or patches: nothing that Howdah leaves undone
    };
    Kind kind = Kind::update;
    std::vector<Assignment> assignments;
    ExpressionPtr where;
    Name column;
    bool if_exists = false;
    bool if_not_exists = false;
    ColumnDeclaration declaration;
    /// After `MODIFY COLUMN name REMOVE`: `DEFAULT`, `MATERIALIZED`, `ALIAS`, `CODEC`, `COMMENT` or `TTL`.
    std::string removed;
    bool first = false;
    std::optional<Name> after;
    Name new_name;
    std::string comment;
    Storage storage;
    QueryPtr query;
    std::optional<Partition> partition;
    std::optional<TableName> other_table;
    std::size_t offset = 0;
};

struct AlterTable {
    TableName table;
    std::vector<AlterCommand> commands;
    /// Set if PostgreSQL's grammar reads it too. If only that one does, there are no `commands`.
    std::shared_ptr<const ddl::AlterTable> postgres;
};

/// One of the statements in ddl.h, which only PostgreSQL has.
struct Definition {
    std::shared_ptr<const ddl::Statement> statement;
};

// Upkeep.

struct Optimize {
    TableName table;
    std::optional<Partition> partition;
    bool final = false;
    bool deduplicate = false;
    Expressions deduplicate_by;  ///< Columns and stars. Empty for all.
    bool cleanup = false;
};

struct CheckTable {
    TableName table;
    std::optional<Partition> partition;
};

struct System {
    enum class Action : std::uint8_t {
        stop_merges,
        start_merges,
        no_effect,
        sync_replica,
        restore_replica,
        drop_replica
    };
    Action action = Action::stop_merges;
    std::optional<TableName> table;
    std::string replica;
    std::string path;  ///< Of DROP REPLICA.
};

/// `SYSTEM RELOAD DICTIONARY name`, or `SYSTEM RELOAD DICTIONARIES`.
struct ReloadDictionaries {
    std::optional<TableName> dictionary;
};

/// `KILL QUERY WHERE condition`, which is on the columns of `system.processes`.
struct KillQuery {
    ExpressionPtr where;
    bool test = false;  ///< Only lists what it would stop.
};

/// `BACKUP what TO Disk('disk', 'name')`, or `RESTORE what FROM Disk('disk', 'name')`.
struct Backup {
    struct Place {
        std::string disk;
        std::string name;
    };
    /// `TABLE name [AS new_name]` or `DATABASE name [AS new_name]`. A database's name is in `table`.
    struct Item {
        bool is_database = false;
        TableName name;
        std::optional<TableName> new_name;
    };
    bool is_restore = false;
    std::vector<Item> items;  ///< Empty for ALL.
    Place place;
    std::optional<Place> base;  ///< The setting `base_backup`.
    Settings settings;          ///< The others.
};

// Looking around.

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

struct Statement;

/// `PREPARE name (types) AS statement`.
struct Prepare {
    Name name;
    std::vector<TypeName> parameter_types;
    std::shared_ptr<const Statement> statement;
};

struct Execute {
    Name name;
    Expressions arguments;
};

struct DeclareCursor {
    Name name;
    bool binary = false;
    bool scroll = false;
    bool with_hold = false;
    std::shared_ptr<const Statement> statement;  ///< A SelectStatement.
};

/// FETCH or MOVE, forward. The other directions are refused.
struct Fetch {
    Name cursor;
    std::optional<std::uint64_t> count;  ///< Nothing stands for ALL.
    bool move = false;
};

struct CloseCursor {
    std::optional<Name> name;  ///< Nothing stands for ALL.
};

struct Discard {
    enum class Target : std::uint8_t { all, plans, sequences, temporary };
    Target target = Target::all;
};

struct Unlisten {};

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

/// ON CLUSTER name, and where those words lie in the text.
struct OnCluster {
    Name cluster;
    std::size_t offset = 0;
};

struct Statement {
    std::variant<SelectStatement, Explain, Insert, Copy, Update, Delete, LockTables, SetConstraints, CreateDatabase,
                 CreateTable, CreateView, DropDatabase, DropTable, Rename, Truncate, AlterTable, Optimize, Backup,
                 CheckTable, System, ShowDatabases, ShowTables, ShowCreateDatabase, ShowCreateTable, Describe,
                 ExistsDatabase, ExistsTable, Use, Set, Reset, ShowSetting, Deallocate, TransactionControl, Exchange,
                 DetachTable, AttachTable, Prepare, Execute, DeclareCursor, Fetch, CloseCursor, Discard, Unlisten,
                 CreateRole, AlterRole, DropRole, Grant, GrantRole, ShowGrants, CreateDictionary, DropDictionary,
                 ReloadDictionaries, CreateFunction, DropFunction, KillQuery, Definition>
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
    std::optional<OnCluster> on_cluster;

    /// The node if it is a `Node`, or else null.
    template <typename Node>
    const Node* as() const {
        return std::get_if<Node>(&node);
    }
};

}  // namespace howdah::ast
