#pragma once
#include <string_view>

#include "catalog/definitions.h"
#include "exec/table_source.h"

namespace howdah {
class RowSink;
class Snapshot;
class Transaction;
struct StatementContext;

/// What sets one engine apart. Storing, merging and recovering parts is the same for all.
struct TableEngine {
    std::string_view name;
    /// Checks the clauses in `definition.storage` against its columns, and fills in how the rows are kept.
    void (*define)(TableDefinition& definition) = nullptr;
    /// Changes a plain reading of the table's parts into the engine's own. Null if there is nothing to change.
    void (*open)(const Table& table, TableSource& source) = nullptr;
    /// The tables that a reading takes in besides its own parts. Null if there are never any.
    std::vector<TablePtr> (*members)(const Table& table, const Snapshot& snapshot) = nullptr;
    /// Whether UPDATE, DELETE and CLEAR COLUMN work.
    bool is_mutable = true;

    // These two are for an engine whose rows lie on other servers.

    /// Gives the source its `remote`.
    void (*open_remote)(const Table& table, Transaction& transaction, TableSource& source) = nullptr;
    /// `is_direct` says that the statement names this table, and the rows do not come through a view or a Buffer.
    std::unique_ptr<RowSink> (*make_sink)(const Table& table, bool is_direct, StatementContext& context) = nullptr;
};

/// Adds an engine of another library. Requires: no statement runs yet.
void register_table_engine(const TableEngine& engine);

/// Throws if there is none of this name.
const TableEngine& table_engine(const ast::Name& name);
/// Requires: the table holds rows.
const TableEngine& engine_of(const Table& table);

/// For the engines that take no PARTITION BY, PRIMARY KEY or ORDER BY.
void refuse_keys(const ast::Storage& storage);
/// The same, and lays the rows out unsorted. It takes no settings but `known_settings`.
void define_without_keys(TableDefinition& definition, std::initializer_list<std::string_view> known_settings = {});
/// Throws if the engine was given more than `count` arguments.
void limit_arguments(const ast::Storage& storage, std::size_t count);
/// The position of the column that an engine's argument names.
std::size_t argument_column(const TableDefinition& definition, const ast::Expression& argument);
/// The name or string that is the engine's argument at `index`.
ast::Name argument_name(const ast::Storage& storage, std::size_t index);
/// The database that its first argument names. `currentDatabase()` and '' give nothing, for the table's own.
std::optional<ast::Name> argument_database(const ast::Storage& storage);

extern const TableEngine aggregating_merge_tree_engine;
extern const TableEngine buffer_engine;
extern const TableEngine coalescing_merge_tree_engine;
extern const TableEngine collapsing_merge_tree_engine;
extern const TableEngine join_engine;
extern const TableEngine log_engine;
extern const TableEngine memory_engine;
extern const TableEngine merge_engine;
extern const TableEngine merge_tree_engine;
extern const TableEngine null_engine;
extern const TableEngine replacing_merge_tree_engine;
extern const TableEngine set_engine;
extern const TableEngine stripe_log_engine;
extern const TableEngine summing_merge_tree_engine;
extern const TableEngine tiny_log_engine;
extern const TableEngine versioned_collapsing_merge_tree_engine;

}  // namespace howdah
