// How the relations of pg_catalog and information_schema are made: relations.inc gives each its columns, and a
// Filler its rows. One without a filler is empty, since Howdah has no such objects.
#pragma once
#include <array>
#include <concepts>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/postgres/sql_text.h"
#include "catalog/snapshot.h"
#include "catalog/system_table.h"
#include "core/postgres_types.h"
#include "core/vector_builder.h"

namespace howdah::postgres {

inline constexpr ObjectId public_schema = 2200;
inline constexpr ObjectId default_collation = 100;
inline constexpr ObjectId default_tablespace = 1663;

/// OIDs that are derived and not stored have this bit.
inline constexpr ObjectId derived_oid = 1 << 30;

/// The OID of a view's rule, for 0, or else of the default of a column, counted from 1.
ObjectId member_oid(const Table& table, std::size_t position);
ObjectId constraint_oid(const Table& table, const TableMember& constraint);
ObjectId index_oid(const Table& table, const TableMember& key);
/// The OID of the array type of an enum.
Oid array_oid(const EnumType& type);

struct IndexMethod {
    std::string_view name;
    ObjectId oid;
};
/// No result depends on the method of an index, so each of PostgreSQL's own is taken.
inline constexpr auto index_methods = std::to_array<IndexMethod>(
    {{"btree", 403}, {"hash", 405}, {"gist", 783}, {"gin", 2742}, {"brin", 3580}, {"spgist", 4000}});
ObjectId index_method_oid(std::string_view method);

/// One value of a row, by its column's name.
struct Cell {
    Cell(std::string_view name, Value any) : column(name), value(std::move(any)) {}
    Cell(std::string_view name, std::string_view text) : Cell(name, Value::string(std::string(text))) {}
    Cell(std::string_view name, Oid oid) : Cell(name, static_cast<std::uint32_t>(oid)) {}
    template <std::integral Integer>
    Cell(std::string_view name, Integer number) : Cell(name, Value::integer(number)) {}

    std::string_view column;
    Value value;
};

/// The rows of one relation, while they are added.
class Rows {
public:
    explicit Rows(std::span<const ColumnDefinition> columns);

    /// A column that is left out is NULL if it may be, and else 0, false or empty.
    void add(std::initializer_list<Cell> cells);
    Chunk finish();

private:
    std::map<std::string_view, std::size_t> positions_;
    std::vector<VectorBuilder> builders_;
    std::size_t count_ = 0;
};

/// A table or a view, with the schema that it is shown in.
struct Relation {
    ObjectId schema;
    std::string_view schema_name;
    TablePtr table;
    RolePtr owner;

    /// `r` for a table, `v` for a view, `m` for a materialized view and `S` for a sequence.
    std::string_view kind() const;
};

struct Namespace {
    ObjectId oid;
    std::string_view name;
    DatabasePtr holder;
};

struct Index {
    Relation relation;
    const TableKey* key;
    ObjectId oid;
};

struct Constraint {
    Relation relation;
    ObjectId oid = no_object;
    std::string name;
    std::string comment;
    char type = 'c';  // As `contype`.
    std::vector<std::size_t> columns;
    std::string definition;
    std::string condition;  // Of a check.
    const TableKey* key = nullptr;
    const ForeignKey* foreign_key = nullptr;
    bool is_validated = true;
};

/// What one session sees: its current database as the schema `public`, beside its other schemas and the built-in ones.
struct Scene {
    Transaction& transaction;
    const Viewer& viewer;
    Snapshot snapshot;

    /// Those on which the session's user has any privilege; all of them, or those of one `kind`.
    std::vector<Relation> relations(std::string_view kind = {}) const;
    Relation relation(const TablePtr& table) const;
    std::vector<Index> indexes() const;
    std::vector<Constraint> constraints(bool pretty = false) const;
    std::vector<Namespace> schemas() const;
    Namespace schema(const DatabasePtr& holder) const;
    /// The schemas in which a bare name is looked for, in that order.
    std::vector<ObjectId> searched_schemas() const;
    std::vector<EnumTypePtr> types() const;
    SqlText text(bool pretty = false) const { return {snapshot, viewer.database, pretty}; }
    /// `default` stands in for an owner who has been dropped, and owns what is built in.
    RolePtr owner(ObjectId role) const;
};

struct Filler {
    std::string_view relation;
    void (*fill)(const Scene& scene, Rows& rows);
};

std::vector<Filler> server_fillers();
std::vector<Filler> table_fillers();
std::vector<Filler> type_fillers();
std::vector<Filler> information_schema_fillers();
std::vector<Filler> privilege_fillers();
std::vector<Filler> constraint_fillers();
std::vector<Filler> index_fillers();
std::vector<Filler> object_fillers();

std::string yes_or_no(bool value);

/// `relacl`: NULL while nobody but the owner has a privilege.
Value access_list(const Scene& scene, const Relation& relation);

/// The `regproc` of pg_type's columns, which name the functions that read and write each type.
Type type_function_id();

/// What pg_type and pg_attribute say of how PostgreSQL would hold a type.
struct TypeStorage {
    bool by_value;
    std::string_view alignment;
    std::string_view strategy;
    ObjectId collation;
};
TypeStorage storage_of(Oid oid);

/// As in pg_type: `int4`, or `_int4` for its array.
std::string type_name(Oid oid);

/// Whether the column is always computed from others.
bool is_generated(const ColumnDefinition& column);

/// Adds every relation of both schemas.
void add_relations(SystemTables& tables);

}  // namespace howdah::postgres
