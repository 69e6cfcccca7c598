#include "exec/engines/index_guards.h"

#include <algorithm>

#include "core/error.h"
#include "core/setting_list.h"
#include "core/settings.h"
#include "exec/engines/columns.h"
#include "sql/parser.h"

namespace howdah {

static Error unused(std::string_view index, const Table& table, std::string_view setting) {
    return Error(SqlState::object_not_in_prerequisite_state, "the query does not use {} of \"{}\"", index, table.name)
        .with_hint("Add a condition on its columns, or reset {}.", setting);
}

static void require_skip_indexes(const Table& table, const std::vector<std::size_t>& tested, const std::string& names) {
    const TableDefinition& definition = table.definition;
    for (const ast::ExpressionPtr& element : ast::key_elements(parse_expression("(" + names + ")"))) {
        const auto* name = element->as<ast::Identifier>();
        const auto is_used = [&](const ast::IndexDeclaration& index) {
            return name != nullptr && index.name.text == name->parts[0].text &&
                   reads_any(*bind_stored(*index.expression, definition), tested);
        };
        if (std::ranges::none_of(definition.storage.indexes, is_used)) {
            throw unused("index " + names, table, "force_data_skipping_indices");
        }
    }
}

void require_indexes(const Table& table, const std::vector<std::size_t>& tested, const Settings& settings) {
    if (const auto first = settings.others.lower_bound("force_");
        first == settings.others.end() || !first->first.starts_with("force_")) {
        return;
    }
    const std::vector<ColumnDefinition>& columns = table.definition.columns;
    const auto tests = [&](bool ColumnDefinition::* key) {
        return std::ranges::any_of(tested,
                                   [&](std::size_t column) { return column < columns.size() && columns[column].*key; });
    };
    if (is_switched_on(settings, "force_primary_key") && !tests(&ColumnDefinition::in_primary_key)) {
        throw unused("the primary key", table, "force_primary_key");
    }
    if (is_switched_on(settings, "force_index_by_date") && table.definition.storage.partition_by &&
        !tests(&ColumnDefinition::in_partition_key)) {
        throw unused("the partition key", table, "force_index_by_date");
    }
    if (const std::string names = settings.show("force_data_skipping_indices"); !names.empty()) {
        require_skip_indexes(table, tested, names);
    }
}

}  // namespace howdah
