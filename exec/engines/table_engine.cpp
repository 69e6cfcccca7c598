#include "exec/engines/table_engine.h"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <list>

#include "core/ascii.h"
#include "core/error.h"
#include "exec/engines/columns.h"
#include "exec/engines/table_settings.h"
#include "sql/printer.h"

namespace howdah {

static constexpr std::array built_in_engines = {
    &aggregating_merge_tree_engine,           //
    &buffer_engine,                           //
    &coalescing_merge_tree_engine,            //
    &collapsing_merge_tree_engine,            //
    &join_engine,                             //
    &log_engine,                              //
    &memory_engine,                           //
    &merge_engine,                            //
    &merge_tree_engine,                       //
    &null_engine,                             //
    &replacing_merge_tree_engine,             //
    &set_engine,                              //
    &stripe_log_engine,                       //
    &summing_merge_tree_engine,               //
    &tiny_log_engine,                         //
    &versioned_collapsing_merge_tree_engine,  //
};

/// Background work may look an engine up while another is registered, so the list is replaced and never changed.
using Engines = std::vector<const TableEngine*>;
static std::atomic<const Engines*>& all_engines() {
    static const Engines built_in(built_in_engines.begin(), built_in_engines.end());
    static std::atomic<const Engines*> current = &built_in;
    return current;
}

void register_table_engine(const TableEngine& engine) {
    static std::list<Engines> versions;
    versions.push_back(*all_engines());
    versions.back().push_back(&engine);
    all_engines() = &versions.back();
}

const TableEngine& table_engine(const ast::Name& name) {
    const Engines& engines = *all_engines();
    for (const TableEngine* engine : engines) {
        if (equal_ignoring_case(engine->name, name.text)) {
            return *engine;
        }
    }
    std::vector<std::string_view> names(std::size(engines));
    std::ranges::transform(engines, names.begin(), &TableEngine::name);
    throw Error(SqlState::feature_not_supported, "table engine \"{}\" is not supported", name.text)
        .with_hint("The engines are {}.", fmt::join(names, ", "))
        .at(name.offset);
}

const TableEngine& engine_of(const Table& table) {
    return table_engine(*table.definition.storage.engine);
}

void refuse_keys(const ast::Storage& storage) {
    for (const ast::ExpressionPtr& key :
         {storage.partition_by, storage.primary_key, storage.order_by, storage.sample_by}) {
        if (key) {
            throw Error(SqlState::invalid_table_definition,
                        "engine {} takes no PARTITION BY, PRIMARY KEY, ORDER BY or SAMPLE BY", storage.engine->text)
                .with_hint("Use an engine of the MergeTree family.")
                .at(key->offset);
        }
    }
}

void define_without_keys(TableDefinition& definition, std::initializer_list<std::string_view> known_settings) {
    refuse_keys(definition.storage);
    check_table_settings(definition.storage, known_settings);
    definition.layout = std::make_shared<const PartLayout>(PartLayout{.schema = definition.schema()});
    definition.old_parts_lifetime = {};
}

void limit_arguments(const ast::Storage& storage, std::size_t count) {
    if (storage.engine_arguments.size() > count) {
        throw Error(SqlState::invalid_table_definition, "engine {} takes {}", storage.engine->text,
                    count == 0 ? "no arguments" : fmt::format("at most {} argument{}", count, count == 1 ? "" : "s"))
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

ast::Name argument_name(const ast::Storage& storage, std::size_t index) {
    const ast::Expression& argument = *storage.engine_arguments[index];
    if (const auto* identifier = argument.as<ast::Identifier>();
        identifier != nullptr && identifier->parts.size() == 1) {
        return identifier->parts[0];
    }
    if (const auto* literal = argument.as<ast::Literal>();
        literal != nullptr && literal->kind == ast::LiteralKind::string) {
        return {.text = literal->text, .quoted = true, .offset = argument.offset};
    }
    throw Error(SqlState::invalid_table_definition, "engine {} takes a name or a string here, not {}",
                storage.engine->text, to_sql(argument))
        .at(argument.offset);
}

std::optional<ast::Name> argument_database(const ast::Storage& storage) {
    const auto* call = storage.engine_arguments[0]->as<ast::Call>();
    if (call != nullptr && equal_ignoring_case(call->name, "currentDatabase")) {
        return std::nullopt;
    }
    const ast::Name name = argument_name(storage, 0);
    return name.text.empty() ? std::nullopt : std::optional(name);
}

}  // namespace howdah
