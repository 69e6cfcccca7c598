// The syntax of PostgreSQL's definitions. Unquoted names are folded to lower case here, except those of tables that
// exist already, which match as they do in queries.
#pragma once
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sql/constraint_options.h"
#include "sql/statement.h"

namespace howdah::ddl {

using ast::ExpressionPtr;
using ast::Name;
using ast::Names;
using ast::TableName;
using ast::TypeName;

// Parts of tables.

struct IndexElement {
    ExpressionPtr expression;
    bool descending = false;
    std::optional<bool> nulls_first;
    std::string operator_class;
};

/// One that was written on a column has that column as its `columns`.
struct Constraint {
    enum class Kind : std::uint8_t { check, primary_key, unique, foreign_key };

    Kind kind = Kind::check;
    std::optional<Name> name;
    Names columns;
    ExpressionPtr condition;
    Names included;
    bool nulls_are_distinct = true;
    std::optional<Name> using_index;
    TableName references;
    Names referenced_columns;  ///< Empty for the primary key's.
    ReferentialAction on_update = ReferentialAction::no_action;
    ReferentialAction on_delete = ReferentialAction::no_action;
    bool match_full = false;
    Deferral deferral = Deferral::not_deferrable;
    bool not_valid = false;
    std::size_t offset = 0;
};

/// A number that a statement may leave alone, give, or set back to its default.
struct SequenceNumber {
    bool is_given = false;
    std::optional<std::int64_t> value;
};

struct SequenceOptions {
    std::optional<TypeName> type;
    std::optional<std::int64_t> increment;
    std::optional<std::int64_t> start;
    std::optional<std::int64_t> cache;
    SequenceNumber minimum;
    SequenceNumber maximum;
    SequenceNumber restart;
    std::optional<bool> cycles;
    /// `OWNED BY table.column`. The table's name is empty for NONE.
    std::optional<TableName> owner_table;
    Name owner_column;
    std::optional<TableName> name;  ///< SEQUENCE NAME, of an identity column.
};

struct Column {
    Name name;
    TypeName type;
    bool not_null = false;
    ExpressionPtr default_expression;
    bool is_generated = false;  ///< `default_expression` is that of GENERATED ALWAYS AS.
    Identity identity = Identity::none;
    SequenceOptions sequence;
};

/// `LIKE table INCLUDING ...`.
struct Like {
    TableName table;
    bool comments = false;
    bool constraints = false;
    bool defaults = false;
    bool generated = false;
    bool identity = false;
    bool indexes = false;
};

/// How PostgreSQL reads an `ast::CreateTable`.
struct CreateTable {
    TableName table;
    std::vector<std::variant<Column, Like>> elements;
    std::vector<Constraint> constraints;
    ast::QueryPtr query;
    Names column_names;  ///< For the query's results.
    bool with_data = true;
};

// The actions of ALTER TABLE.

struct AddColumn {
    Column column;
    std::vector<Constraint> constraints;
    bool if_not_exists = false;
};

struct DropColumn {
    Name column;
    bool if_exists = false;
    bool cascade = false;
};

struct RenameColumn {
    Name column;
    Name new_name;
};

struct SetColumnType {
    Name column;
    TypeName type;
    ExpressionPtr conversion;  ///< USING, or null.
};

struct SetDefault {
    Name column;
    ExpressionPtr value;  ///< Null for DROP DEFAULT.
};

struct SetNotNull {
    Name column;
    bool not_null = true;
};

struct DropExpression {
    Name column;
    bool if_exists = false;
};

struct ChangeIdentity {
    enum class Kind : std::uint8_t { add, set, drop };

    Kind kind = Kind::add;
    Name column;
    Identity identity = Identity::none;  ///< With `set`, `none` leaves it as it is.
    SequenceOptions sequence;
    bool if_exists = false;
};

struct DropConstraint {
    Name name;
    bool if_exists = false;
    bool cascade = false;
};

struct RenameConstraint {
    Name name;
    Name new_name;
};

struct ValidateConstraint {
    Name name;
};

struct SetDeferral {
    Name constraint;
    Deferral deferral = Deferral::not_deferrable;
};

struct SetOwner {
    std::optional<Name> role;  ///< Nothing stands for the current user.
};

struct SetSchema {
    Name schema;
};

struct RenameTo {
    Name name;
};

/// `SET (fillfactor = 70)` and the like, which change no result.
struct StorageHint {};

/// A Constraint is one to add.
using TableAction = std::variant<AddColumn, DropColumn, RenameColumn, SetColumnType, SetDefault, SetNotNull,
                                 DropExpression, ChangeIdentity, Constraint, DropConstraint, RenameConstraint,
                                 ValidateConstraint, SetDeferral, SetOwner, SetSchema, RenameTo, StorageHint>;

/// How PostgreSQL reads an `ast::AlterTable`, or ALTER VIEW.
struct AlterTable {
    bool if_exists = false;
    std::vector<TableAction> actions;
    std::string tag = "ALTER TABLE";
};

// Statements that ClickHouse lacks.

enum class ObjectKind : std::uint8_t {
    table,
    view,
    materialized_view,
    sequence,
    index,
    type,
    schema,
    extension,
    database,
    column,
    constraint,
};

/// As SQL spells it: `MATERIALIZED VIEW`.
std::string_view keyword_of(ObjectKind kind);

struct CreateSchema {
    Name name;
    bool if_not_exists = false;
    std::optional<Name> owner;
};

struct CreateSequence {
    TableName name;
    bool temporary = false;
    bool if_not_exists = false;
    SequenceOptions options;
};

struct AlterSequence {
    TableName name;
    bool if_exists = false;
    SequenceOptions options;
};

struct CreateEnum {
    TableName name;
    std::vector<std::string> labels;
};

struct AddEnumValue {
    TableName type;
    std::string label;
    bool if_not_exists = false;
    std::optional<std::string> neighbour;
    bool before = false;
};

struct RenameEnumValue {
    TableName type;
    std::string label;
    std::string new_label;
};

struct CreateIndex {
    std::optional<Name> name;
    TableName table;
    bool unique = false;
    bool if_not_exists = false;
    std::string method = "btree";
    std::vector<IndexElement> elements;
    Names included;
    bool nulls_are_distinct = true;
    ExpressionPtr predicate;
};

/// Of a sequence, an index, a type, a schema or a database. The last two have their names in `table`.
struct AlterObject {
    ObjectKind kind = ObjectKind::sequence;
    TableName name;
    bool if_exists = false;
    std::variant<RenameTo, SetOwner, SetSchema, StorageHint> action;
};

/// Of sequences, indexes, types, schemas or extensions.
struct Drop {
    ObjectKind kind = ObjectKind::sequence;
    std::vector<TableName> names;
    bool if_exists = false;
    bool cascade = false;
};

struct Comment {
    ObjectKind kind = ObjectKind::table;
    TableName name;
    Name member;       ///< The column or the constraint.
    std::string text;  ///< Empty for NULL.
};

struct CreateExtension {
    Name name;
    bool if_not_exists = false;
};

/// `ALTER DATABASE name SET` or `RESET`.
struct SetDatabaseSetting {
    Name database;
    std::optional<ast::Setting> setting;  ///< Nothing stands for RESET ALL.
};

struct Refresh {
    TableName view;
    bool with_data = true;
};

/// VACUUM, ANALYZE or REINDEX, whose work Howdah does unasked.
struct Maintain {
    std::string tag;
    std::vector<TableName> tables;
};

/// `DO 'BEGIN statements EXCEPTION WHEN conditions THEN NULL; END'`.
struct Block {
    std::vector<ast::Statement> statements;
    /// The SQLSTATEs that it ignores.
    std::vector<std::string> ignored;
};

/// What an `ast::Definition` holds.
struct Statement {
    std::variant<CreateSchema, CreateSequence, AlterSequence, CreateEnum, AddEnumValue, RenameEnumValue, CreateIndex,
                 AlterObject, Drop, Comment, CreateExtension, SetDatabaseSetting, Refresh, Maintain, Block>
        node;
};

}  // namespace howdah::ddl
