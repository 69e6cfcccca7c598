// Join(strictness, kind, keys...): the right side of a join, and what joinGet looks in.
//
// With ANY, the rows are sorted by the keys, and a merge rule keeps one row of each. Reads apply that rule too, so the
// order of commits alone decides which row it is, and inserts need not wait for each other.
#include <fmt/format.h>

#include <algorithm>

#include "core/ascii.h"
#include "core/error.h"
#include "exec/engines/table_engine.h"
#include "exec/engines/table_settings.h"
#include "sql/printer.h"
#include "storage/merge/merger.h"
#include "storage/part/memory_part.h"

namespace howdah {

/// The word that `argument` is, in lower case.
static std::string word_among(const ast::Expression& argument, std::initializer_list<std::string_view> words) {
    const auto* identifier = argument.as<ast::Identifier>();
    const std::string word = identifier != nullptr ? identifier->parts[0].text : "";
    if (std::ranges::none_of(words, [&](std::string_view known) { return equal_ignoring_case(known, word); })) {
        throw Error(SqlState::invalid_table_definition, "engine Join takes one of {} here, not {}",
                    fmt::join(words, ", "), to_sql(argument))
            .at(argument.offset);
    }
    return ascii_lower(word);
}

static JoinTableKey key_of(const TableDefinition& definition) {
    const ast::Expressions& arguments = definition.storage.engine_arguments;
    if (arguments.size() < 3) {
        throw Error(SqlState::invalid_table_definition, "engine Join takes a strictness, a kind and key columns")
            .with_hint("Write Join(ANY, LEFT, id), for example.")
            .at(definition.storage.engine->offset);
    }
    JoinTableKey key{.any = word_among(*arguments[0], {"ANY", "ALL", "SEMI", "ANTI"}) == "any",
                     .kind = word_among(*arguments[1], {"LEFT", "INNER", "RIGHT", "FULL"})};
    for (const ast::ExpressionPtr& argument : std::span(arguments).subspan(2)) {
        key.columns.push_back(argument_column(definition, *argument));
    }
    return key;
}

static void define(TableDefinition& definition) {
    refuse_keys(definition.storage);
    check_table_settings(definition.storage, {"join_any_take_last_row", "persistent"});
    definition.durable = table_setting(definition.storage, "persistent", 1) != 0;
    const JoinTableKey key = key_of(definition);
    PartLayout layout{.schema = definition.schema()};
    if (key.any) {
        layout.sorting_key = layout.primary_key = key.columns;
        const bool take_last = table_setting(definition.storage, "join_any_take_last_row", 0) != 0;
        definition.merge.kind = take_last ? MergeDefinition::Kind::replacing : MergeDefinition::Kind::first;
    }
    definition.layout = std::make_shared<const PartLayout>(std::move(layout));
    definition.old_parts_lifetime = {};
}

static void open(const Table& table, TableSource& source) {
    source.join_key = key_of(table.definition);
    if (!source.join_key->any) {
        return;
    }
    source.parts = [stored = std::move(source.parts), format = *table.format] {
        std::vector<PartView> parts = stored();
        if (parts.size() > 1) {
            parts[0].part = std::make_shared<MemoryPart>(format.layout, merge_parts(parts, format.rule, format.layout));
            parts.resize(1);
        }
        return parts;
    };
}

const TableEngine join_engine{.name = "Join", .define = define, .open = open, .is_mutable = false};

}  // namespace howdah
