#include "exec/engines/table_engine.h"

#include <fmt/format.h>

#include <array>

#include "core/ascii.h"
#include "core/error.h"
#include "exec/engines/columns.h"
#include "sql/printer.h"

namespace howdah {

static constexpr std::array engines = {
    &join_engine,                  //
    &memory_engine,                //
    &merge_tree_engine,            //
    &replacing_merge_tree_engine,  //
    &summing_merge_tree_engine,    //
};

const TableEngine& table_engine(const ast::Name& name) {
    std::vector<std::string_view> names;
    for (const TableEngine* engine : engines) {
        if (equal_ignoring_case(engine->name, name.text)) {
            return *engine;
        }
        names.push_back(engine->name);
    }
    throw Error(SqlState::feature_not_supported, "table engine \"{}\" is not supported", name.text)
        .with_hint("The engines are {}.", fmt::join(names, ", "))
        .at(name.offset);
}

const TableEngine& engine_of(const Table& table) {
    return table_engine(*table.definition.storage.engine);
}

void refuse_keys(const ast::Storage& storage) {
    for (const ast::ExpressionPtr& key : {storage.partition_by, storage.primary_key, storage.order_by}) {
        if (key) {
            throw Error(SqlState::invalid_table_definition, "engine {} takes no PARTITION BY, PRIMARY KEY or ORDER BY",
                        storage.engine->text)
                .with_hint("Use an engine of the MergeTree family.")
                .at(key->offset);
        }
    }
}

void limit_arguments(const ast::Storage& storage, std::size_t count) {
    if (storage.engine_arguments.size() > count) {
        throw Error(SqlState::invalid_table_definition, "engine {} takes {}", storage.engine->text,
                    count == 0 ? "no arguments" : fmt::format("at most {} argument", count))
            .at(storage.engine_arguments[count]->offset);
    }
}

std::size_t argument_column(const TableDefinition& definition, const ast::Expression& argument) {
    const auto* identifier = argument.as<ast::Identifier>();
    if (identifier == nullptr || identifier->parts.size() != 1) {
        throw Error(SqlState::invalid_table_definition, "engine {} takes the name of a column, not {}",
                    definition.storage.engine->text, to_sql(argument))
            .at(argument.offset);
    }
    return column_position(definition, identifier->parts[0]);
}

}  // namespace howdah
