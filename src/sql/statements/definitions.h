#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sql/query.h"

namespace howdah::ddl {
struct CreateTable;
struct Statement;
}  // namespace howdah::ddl

/// The statements that create, rename and drop things.
namespace howdah::ast {

/// `ENGINE = name(arguments) SETTINGS ...` of a database.
struct DatabaseEngine {
    Name name;
    Expressions arguments;
    Settings settings;
};

struct CreateDatabase {
    Name name;
    bool if_not_exists = false;
    std::optional<Name> owner;
    std::optional<DatabaseEngine> engine;
    std::string comment;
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

/// One of the statements in ddl.h, which only PostgreSQL has.
struct Definition {
    std::shared_ptr<const ddl::Statement> statement;
};

}  // namespace howdah::ast
