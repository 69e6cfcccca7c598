#include "exec/engines/table_sources.h"

#include "catalog/system_table.h"
#include "core/error.h"
#include "exec/engines/table_engine.h"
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

std::shared_ptr<const TableSource> open_source(Transaction& transaction, const Snapshot& snapshot,
                                               const TablePtr& table, const Viewer& viewer) {
    const TablePtr holder = holder_of(snapshot, table);
    auto source = std::make_shared<TableSource>();
    source->database = snapshot.database_of(*table)->name;
    source->name = table->name;
    source->engine = holder->definition.engine();
    source->columns = holder->definition.schema();
    if (holder->system != nullptr) {
        source->parts = [&transaction, holder, viewer] {
            return parts_holding(holder->definition.schema(), holder->system->read(transaction, viewer));
        };
    } else if (holder->format) {
        source->parts = [snapshot, holder] { return views_of(snapshot.parts(*holder)); };
        source->primary_key = holder->format->layout->primary_key;
        if (const TableEngine& engine = engine_of(*holder); engine.open != nullptr) {
            engine.open(*holder, *source);
        }
    } else {
        source->view_query = holder->definition.view_query;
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
