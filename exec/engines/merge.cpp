// Merge(database, 'regexp'): holds nothing, and reads the tables whose names match.
#include <re2/re2.h>

#include "catalog/snapshot.h"
#include "core/error.h"
#include "exec/engines/table_engine.h"
#include "exec/engines/table_settings.h"

namespace howdah {

static std::unique_ptr<re2::RE2> pattern_of(const ast::Storage& storage) {
    if (storage.engine_arguments.size() != 2) {
        throw Error(SqlState::invalid_table_definition, "engine Merge takes a database and a regular expression")
            .with_hint("Write Merge(currentDatabase(), '^events_'), for example.")
            .at(storage.engine->offset);
    }
    const ast::Name text = argument_name(storage, 1);
    auto pattern = std::make_unique<re2::RE2>(text.text, re2::RE2::Quiet);
    if (!pattern->ok()) {
        throw Error(SqlState::invalid_regular_expression, "invalid regular expression: {}", pattern->error())
            .at(text.offset);
    }
    return pattern;
}

static void define(TableDefinition& definition) {
    refuse_keys(definition.storage);
    check_table_settings(definition.storage, {});
    pattern_of(definition.storage);
    argument_database(definition.storage);
}

static std::vector<TablePtr> members(const Table& table, const Snapshot& snapshot) {
    const std::optional<ast::Name> database = argument_database(table.definition.storage);
    const std::unique_ptr<re2::RE2> pattern = pattern_of(table.definition.storage);
    std::vector<TablePtr> tables =
        snapshot.tables(database ? *snapshot.database(*database) : *snapshot.database_of(table));
    std::erase_if(tables, [&](const TablePtr& other) {
        return other->id == table.id || !re2::RE2::PartialMatch(other->name, *pattern);
    });
    return tables;
}

const TableEngine merge_engine{.name = "Merge", .define = define, .members = members, .is_mutable = false};

}  // namespace howdah
