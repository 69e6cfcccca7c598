// How the relations of pg_catalog and information_schema are made: relations.inc gives each its columns, and a
// Filler its rows. One without a filler is empty, since Howdah has no such objects.
#pragma once
#include <concepts>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/snapshot.h"
#include "catalog/system_table.h"
#include "core/postgres_types.h"
#include "core/vector_builder.h"

namespace howdah::postgres {

inline constexpr ObjectId public_schema = 2200;
inline constexpr ObjectId default_collation = 100;
inline constexpr ObjectId default_tablespace = 1663;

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

    /// `r` for a table, `v` for a view and `m` for a materialized view.
    std::string_view kind() const;
};

/// What one session sees: its current database as the schema `public`, beside the built-in schemas.
struct Scene {
    Transaction& transaction;
    const Viewer& viewer;
    Snapshot snapshot;

    /// Those on which the session's user has any privilege.
    std::vector<Relation> relations() const;
    std::vector<std::pair<ObjectId, std::string_view>> schemas() const;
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
