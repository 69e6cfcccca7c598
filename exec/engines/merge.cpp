// Merge(database, 'regexp'): holds nothing, and reads the tables whose names match.
#include "exec/engines/merge.h"

#include <re2/re2.h>

#include <algorithm>

#include "core/ascii.h"
#include "core/error.h"
#include "exec/engines/table_engine.h"
#include "exec/engines/table_settings.h"

namespace howdah {

static std::unique_ptr<re2::RE2> compile(const ast::Name& text) {
    auto pattern = std::make_unique<re2::RE2>(text.text, re2::RE2::Quiet);
    if (!pattern->ok()) {
        throw Error(SqlState::invalid_regular_expression, "invalid regular expression: {}", pattern->error())
            .at(text.offset);
    }
    return pattern;
}

bool is_database_pattern(const ast::Expression& argument) {
    const auto* call = argument.as<ast::Call>();
    return call != nullptr && equal_ignoring_case(call->name, "REGEXP") && call->arguments.size() == 1;
}

static std::unique_ptr<re2::RE2> database_pattern(const ast::Storage& storage) {
    return compile(argument_name(
        {.engine = storage.engine, .engine_arguments = storage.engine_arguments[0]->as<ast::Call>()->arguments}, 0));
}

static void define(TableDefinition& definition) {
    const ast::Storage& storage = definition.storage;
    refuse_keys(storage);
    check_table_settings(storage, {});
    if (storage.engine_arguments.size() != 2) {
        throw Error(SqlState::invalid_table_definition, "engine Merge takes a database and a regular expression")
            .with_hint("Write Merge(currentDatabase(), '^events_'), for example.")
            .at(storage.engine->offset);
    }
    compile(argument_name(storage, 1));
    if (is_database_pattern(*storage.engine_arguments[0])) {
        database_pattern(storage);
    } else {
        argument_database(storage);
    }
}

static std::vector<TablePtr> matching_tables(const ast::Storage& storage, const Snapshot& snapshot,
                                             const Database& home) {
    std::vector<TablePtr> tables;
    if (is_database_pattern(*storage.engine_arguments[0])) {
        const std::unique_ptr<re2::RE2> pattern = database_pattern(storage);
        for (const DatabasePtr& database : snapshot.databases()) {
            if (re2::RE2::PartialMatch(database->name, *pattern)) {
                std::ranges::copy(snapshot.tables(*database), std::back_inserter(tables));
            }
        }
    } else {
        const std::optional<ast::Name> database = argument_database(storage);
        tables = database ? snapshot.tables(*snapshot.database(*database)) : snapshot.tables(home);
    }
    const std::unique_ptr<re2::RE2> pattern = compile(argument_name(storage, 1));
    std::erase_if(tables, [&](const TablePtr& table) { return !re2::RE2::PartialMatch(table->name, *pattern); });
    return tables;
}

static std::vector<TablePtr> members(const Table& table, const Snapshot& snapshot) {
    std::vector<TablePtr> tables = matching_tables(table.definition.storage, snapshot, *snapshot.database_of(table));
    std::erase_if(tables, [&](const TablePtr& other) { return other->id == table.id; });
    return tables;
}

static void add_column(TableSource& source, const ColumnDefinition& column) {
    const auto known = std::ranges::find(source.columns, column.name, &NamedType::name);
    if (known != source.columns.end()) {
        known->type = common_type(known->type, column.type).value_or(known->type);
        return;
    }
    if (column.default_kind >= ast::DefaultKind::materialized) {
        source.hidden_columns.push_back(source.columns.size());
    }
    source.columns.push_back({column.name, column.type});
}

std::shared_ptr<const TableSource> open_merged_tables(const ast::Storage& storage, const Snapshot& snapshot,
                                                      const Database& home) {
    auto source =
        std::make_shared<TableSource>(TableSource{.engine = "Merge", .parts = [] { return std::vector<PartView>(); }});
    source->members.emplace();
    for (const TablePtr& table : matching_tables(storage, snapshot, home)) {
        source->members->push_back({snapshot.database_of(*table)->name, table->name});
        for (const ColumnDefinition& column : table->definition.columns) {
            add_column(*source, column);
        }
    }
    if (source->columns.empty()) {
        throw Error(SqlState::undefined_table, "no table matches \"{}\"", argument_name(storage, 1).text);
    }
    return source;
}

const TableEngine merge_engine{.name = "Merge", .define = define, .members = members, .is_mutable = false};

}  // namespace howdah
