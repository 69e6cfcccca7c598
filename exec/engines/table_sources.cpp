#include "exec/engines/table_sources.h"

#include <functional>
#include "catalog/catalog.h"
#include "catalog/sequences.h"
#include "catalog/system_table.h"
#include "core/error.h"
#include "core/postgres_types.h"
#include "exec/dictionaries/dictionary_cache.h"
#include "exec/engines/column_options.h"
#include "exec/engines/columns.h"
#include "exec/engines/database_engine.h"
#include "exec/engines/index_guards.h"
#include "exec/engines/table_engine.h"
#include "exec/rows/row_source.h"
#include "sql/printer.h"
#include "storage/part/memory_part.h"

namespace howdah {

TablePtr holder_of(const Snapshot& snapshot, const TablePtr& table) {
    if (table->definition.view_target == no_object) {
        return table;
    }
    if (TablePtr target = snapshot.find_table(table->definition.view_target)) {
        return target;
    }
    throw Error(SqlState::undefined_table, "the target of materialized view \"{}\" has been dropped", table->name)
        .with_hint("Drop the view, and create it again if it is still needed.");
}

ObjectId definer_of(const TableDefinition& view) {
    return view.definer == no_object ? view.owner : view.definer;
}

void set_columns(TableSource& source, const TableDefinition& table) {
    source.columns = table.schema();
    source.is_postgres = table.is_postgres;
    for (std::size_t position = 0; position < table.columns.size(); ++position) {
        const ColumnDefinition& column = table.columns[position];
        if (column.default_kind >= ast::DefaultKind::materialized && !table.is_postgres) {
            source.hidden_columns.push_back(position);
        }
        if (column.default_kind == ast::DefaultKind::alias) {
            source.alias_columns.push_back({column.name, column.type, to_sql(*column.default_expression)});
        }
        if (!is_stored(column)) {
            source.columns[position].name.clear();  // Its place in the parts holds nothing.
        }
    }
}

static std::vector<PartView> sequence_state(Transaction& transaction, const Table& sequence) {
    const Schema schema = sequence.definition.schema();
    const SequenceValue value = transaction.catalog().sequences().value(sequence);
    Chunk row{.rows = 1};
    for (const std::int64_t number : {value.last, std::int64_t{0}, std::int64_t{value.is_called}}) {
        row.columns.push_back(
            Vector::from_values(schema[row.columns.size()].type, std::vector{Value::integer(number)}));
    }
    return parts_holding(schema, std::move(row));
}

std::shared_ptr<const TableSource> open_source(Transaction& transaction, const Snapshot& snapshot,
                                               const TablePtr& table, const Viewer& viewer) {
    transaction.require(Privilege::select, *table);
    const TablePtr holder = holder_of(snapshot, table);
    auto source = std::make_shared<TableSource>();
    const DatabasePtr database = snapshot.database_of(*table);
    source->database = database->name;
    source->name = table->name;
    if (holder != table && table->definition.schema() != holder->definition.schema()) {
        // A view with TO shows its own columns of its target.
        source->engine = table->definition.engine();
        source->columns = table->definition.schema();
        source->parts = [] { return std::vector<PartView>(); };
        source->members = {{snapshot.database_of(*holder)->name, holder->name}};
        source->as_definer = std::bind_front(&Transaction::run_as, &transaction, definer_of(table->definition));
        return source;
    }
    const ast::Storage& storage = holder->definition.storage;
    source->engine = storage.engine ? storage.engine->text : holder->definition.engine();
    set_columns(*source, holder->definition);
    if (holder->system != nullptr) {
        if (holder->system->schema == pg_catalog_schema && !holder->system->is_view) {
            source->alias_columns.push_back({"tableoid", type_of_oid(Oid::oid), std::to_string(holder->id)});
        }
        source->parts = [&transaction, holder, viewer] {
            return parts_holding(holder->definition.schema(), holder->system->read(transaction, viewer));
        };
    } else if (holder->definition.sequence) {
        source->parts = [&transaction, holder] { return sequence_state(transaction, *holder); };
    } else if (!holder->definition.is_populated) {
        source->parts = [holder]() -> std::vector<PartView> {
            throw Error(SqlState::object_not_in_prerequisite_state, "materialized view \"{}\" has not been populated",
                        holder->name)
                .with_hint("Use the REFRESH MATERIALIZED VIEW command.");
        };
    } else if (is_dictionary(holder->definition)) {
        source->parts = [&transaction, holder] {
            return parts_holding(holder->definition.schema(), open_dictionary(transaction, holder)->rows());
        };
    } else if (has_row_ids(*holder)) {
        source->parts = [snapshot, holder] { return views_of(snapshot.parts(*holder)); };
        source->rows = std::make_shared<const RowSource>(holder, snapshot, transaction.files());
        source->hidden_columns = {source->columns.size()};
        source->columns.push_back(holder->format->layout->schema.back());
    } else if (holder->format) {
        source->parts = [snapshot, holder] { return views_of(snapshot.parts(*holder)); };
        source->primary_key = holder->format->layout->primary_key;
        source->sample_key = storage.sample_by ? to_sql(*storage.sample_by) : "";
        source->partition_key = to_sql(ast::key_elements(storage.partition_by));
        if (holder->definition.is_merge_tree()) {
            source->require_indexes = [holder](const std::vector<std::size_t>& tested, const Settings& settings) {
                require_indexes(*holder, tested, settings);
            };
        }
        if (!holder->definition.storage.indexes.empty()) {
            source->skip_indexes = [holder] { return bind_skip_indexes(holder->definition); };
        }
        if (const TableEngine& engine = engine_of(*holder); engine.open != nullptr) {
            engine.open(*holder, *source);
        } else if (engine.open_remote != nullptr) {
            engine.open_remote(*holder, transaction, *source);
        }
    } else {
        source->view_query = holder->definition.view_query;
        if (holder->definition.definer != no_object) {
            source->as_definer = std::bind_front(&Transaction::run_as, &transaction, holder->definition.definer);
        }
        source->parts = [] { return std::vector<PartView>(); };
    }
    if (holder->definition.storage.engine && engine_of(*holder).members != nullptr) {
        source->members.emplace();
        for (const TablePtr& member : engine_of(*holder).members(*holder, snapshot)) {
            source->members->push_back({snapshot.database_of(*member)->name, member->name});
        }
    }
    if (database->engine) {
        DatabaseEngine::named(database->engine->name).open(*table, *source, transaction);
    }
    return source;
}

std::vector<PartView> parts_holding(const Schema& schema, Chunk rows) {
    if (rows.rows == 0) {
        return {};
    }
    return {{.part = std::make_shared<MemoryPart>(schema, std::move(rows)), .partition_id = "all"}};
}

}  // namespace howdah
