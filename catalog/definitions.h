#pragma once
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/constraints.h"
#include "sql/statement.h"
#include "storage/state/object.h"

namespace howdah {
struct SystemTable;

/// The parent of a database's schemas, which have names of their own beside its tables. Nothing has this id.
constexpr ObjectId schemas_of(ObjectId database) {
    return database | ObjectId{1} << 31;
}

/// A database, which is also its own schema `public`; or a created schema.
struct Database final : Object {
    bool is_schema() const { return parent != no_object; }
    /// Its own id, or that of the database that a schema lies in.
    ObjectId database_id() const { return is_schema() ? parent & ~schemas_of(no_object) : id; }
    void encode(ByteWriter& out) const override;

    ObjectId owner = no_object;
    std::string comment;
    /// What sessions in it begin with.
    ast::Settings session_settings;
    std::vector<std::string> extensions;
    /// False between DROP SCHEMA public and CREATE SCHEMA public.
    bool has_public_schema = true;
    /// Set if an engine fills its tables.
    std::optional<ast::DatabaseEngine> engine;
};

struct ColumnDefinition {
    std::string name;
    Type type;
    ast::DefaultKind default_kind = ast::DefaultKind::none;
    ast::ExpressionPtr default_expression;
    std::string comment;
    ast::Expressions codecs;
    ast::ExpressionPtr ttl;
    /// Whether an expression of each key reads this column.
    bool in_partition_key = false;
    bool in_sorting_key = false;
    bool in_primary_key = false;
    Identity identity = Identity::none;
    /// The sequence that goes when the column does: that of `serial`, an identity or OWNED BY.
    ObjectId owned_sequence = no_object;
};

/// The arguments of one of the rules in merge_rule.h, as positions in the table's PartLayout.
struct MergeDefinition {
    enum class Kind : std::uint8_t {
        plain,
        replacing,
        summing,
        first,
        collapsing,
        versioned_collapsing,
        aggregating,
        coalescing
    };
    Kind kind = Kind::plain;
    std::vector<std::size_t> columns;  // The version and perhaps `is_deleted`; the sign; or the columns to sum.
    std::vector<std::size_t> fixed;    // What `summing_rule` must not sum.
};

enum class TableKind : std::uint8_t { table, view, materialized_view, system, sequence };

/// A detached table keeps its name and its files, and is otherwise as if it were not there.
enum class Attachment : std::uint8_t { attached, detached_until_restart, detached_permanently };

/// What makes a MergeTree table a replica. Macros have been expanded.
struct Replication {
    std::string path;  // In ZooKeeper. All tables that name it hold the same rows.
    std::string replica;
};

/// All that is stored about a table but its name. Syntax trees are stored as their SQL text.
///
/// `layout` and `merge` are stored as plain data, and parts hold their key expressions as columns. So after a restart
/// the catalog makes each table's TableFormat from the definition alone, and background merges need no SQL.
struct TableDefinition {
    TableKind kind = TableKind::table;
    std::vector<ColumnDefinition> columns;
    /// The engine under its proper name, with its arguments, keys, settings, TTL, indexes and checks.
    /// Views without rows have no engine.
    ast::Storage storage;
    /// With this, `storage` has the engine that the Replicated one is a form of.
    std::optional<Replication> replication;
    std::string comment;

    /// Whether it is Postgres-style: NOT NULL is then a type that is not nullable, and a generated column a
    /// MATERIALIZED one that `*` shows. Such a view has PostgreSQL's meaning, and such a materialized view is filled
    /// only by REFRESH.
    bool is_postgres = false;
    Constraints constraints;
    std::optional<SequenceDefinition> sequence;
    /// The sequences, types and tables that its columns or its query use, and that only CASCADE can drop.
    std::vector<ObjectId> needs;
    bool is_populated = true;

    /// A view's SELECT, as text that parses under default settings.
    std::string view_query;
    /// Of a materialized view: the table whose inserts feed it, and the one after TO.
    ObjectId view_source = no_object;
    ObjectId view_target = no_object;
    /// The user whose rights a view reads with. Without one, a plain view uses its reader's, and a materialized view
    /// its owner's.
    ObjectId definer = no_object;

    /// Null if it holds no rows of its own.
    PartLayoutPtr layout;
    MergeDefinition merge;
    bool durable = true;  // False for Memory.
    std::chrono::seconds old_parts_lifetime{480};

    /// The transaction sets these.
    ObjectId owner = no_object;
    Attachment attachment = Attachment::attached;

    /// As `system.tables` shows it: `MergeTree`, `View`, `MaterializedView`.
    std::string engine() const;
    /// `storage` as CREATE TABLE would give it.
    ast::Storage written_storage() const;
    /// Whether its rows lie in an engine of the MergeTree family, whose parts users see.
    bool is_merge_tree() const;
    Schema schema() const;
};

/// Gives the rule that `table.merge` describes. Requires: `table.layout`.
using MergeRuleMaker = std::function<MergeRulePtr(const TableDefinition& table)>;
/// Knows the rules that storage has. One that needs SQL's functions comes from a maker that is given to the Catalog.
MergeRulePtr storage_merge_rule(const TableDefinition& table);

/// A table or a view. `parent` is its database, and `format` has its layout and merge rule if it holds rows.
struct Table final : Object {
    Table(ObjectId table, ObjectId database, std::string table_name, TableDefinition table_definition,
          const MergeRuleMaker& make_rule = storage_merge_rule);
    void encode(ByteWriter& out) const override;

    TableDefinition definition;
    /// Set if the kind is `system`.
    const SystemTable* system = nullptr;
};

/// What `CREATE TYPE ... AS ENUM` stores. Its name lies among those of the tables.
struct EnumType final : Object {
    void encode(ByteWriter& out) const override;
    Type type() const;

    std::vector<std::string> labels;
    ObjectId owner = no_object;
    std::string comment;
};

/// How far a sequence's counter may have gone. Its name is the counter's number.
struct SequenceMark final : Object {
    void encode(ByteWriter& out) const override;

    std::int64_t last = 0;
    bool is_called = false;  // If not, `last` is still to be given out.
};

using EnumTypePtr = std::shared_ptr<const EnumType>;
using DatabasePtr = std::shared_ptr<const Database>;
using TablePtr = std::shared_ptr<const Table>;

DatabasePtr make_database(ObjectId id, std::string name, ObjectId owner = no_object);

/// Reads what the `encode` of a database, a table or a role wrote.
ObjectPtr decode_object(ByteReader& in, const MergeRuleMaker& make_rule);

}  // namespace howdah
