#include "exec/engines/merge_tree.h"

#include <algorithm>

#include "core/error.h"
#include "exec/engines/columns.h"
#include "exec/engines/table_settings.h"
#include "sql/printer.h"
#include "storage/merge/final_plan.h"

namespace howdah {

/// Calls such as `now()` and `hostName()` are constants once bound, so only the syntax shows them.
static bool asks_surroundings(const ast::Expression& expression) {
    const auto* call = expression.as<ast::Call>();
    if (call != nullptr && call->arguments.empty()) {
        return call->name != "tuple" && call->name != "array";
    }
    return std::ranges::any_of(ast::children(expression), [](const auto& child) { return asks_surroundings(*child); });
}

/// Binds each element of a key, and sets `flag` on the columns that it reads.
static Expressions bind_key(TableDefinition& definition, const ast::ExpressionPtr& key, std::string_view key_name,
                            bool ColumnDefinition::* flag) {
    Expressions elements;
    for (const ast::ExpressionPtr& element : ast::key_elements(key)) {
        const auto refusal = [&](std::string_view fault) {
            return Error(SqlState::invalid_table_definition, "{} in the {} {}", to_sql(*element), key_name, fault)
                .at(element->offset);
        };
        ExpressionPointer bound = bind_stored(*element, definition.schema());
        if (asks_surroundings(*element) || any_part(*bound, [](const Expression& part) {
                return part.function && !part.function->is_deterministic;
            })) {
            throw refusal("is not deterministic");
        }
        if (bound->is_constant()) {
            throw refusal("is a constant");
        }
        if (bound->type.is_nullable() && table_setting(definition.storage, "allow_nullable_key", 0) == 0) {
            throw refusal("is Nullable").with_hint("Add SETTINGS allow_nullable_key = 1.");
        }
        for (const ColumnId column : columns_of(*bound)) {
            definition.columns[column].*flag = true;
        }
        elements.push_back(std::move(bound));
    }
    return elements;
}

void define_merge_tree(TableDefinition& definition) {
    ast::Storage& storage = definition.storage;
    check_merge_tree_settings(storage);
    definition.old_parts_lifetime =
        std::chrono::seconds(table_setting(storage, "old_parts_lifetime", definition.old_parts_lifetime.count()));
    if (!storage.order_by) {
        storage.order_by = storage.primary_key;
    }
    bind_key(definition, storage.partition_by, "partition key", &ColumnDefinition::in_partition_key);
    const Expressions sorting =
        bind_key(definition, storage.order_by, "sorting key", &ColumnDefinition::in_sorting_key);
    const Expressions primary = bind_key(definition, storage.primary_key ? storage.primary_key : storage.order_by,
                                         "primary key", &ColumnDefinition::in_primary_key);
    const auto same = [](const auto& left, const auto& right) { return same_expression(*left, *right); };
    if (std::ranges::mismatch(primary, sorting, same).in1 != primary.end()) {
        throw Error(SqlState::invalid_table_definition, "the primary key must be a prefix of the sorting key")
            .with_detail("The primary key is {}, and the sorting key is {}.", to_sql(*storage.primary_key),
                         to_sql(*storage.order_by))
            .at(storage.primary_key->offset);
    }

    PartLayout layout{.schema = definition.schema()};
    const ast::Expressions written = ast::key_elements(storage.order_by);
    for (std::size_t index = 0; index < sorting.size(); ++index) {
        if (sorting[index]->is_column()) {
            layout.sorting_key.push_back(sorting[index]->column);
        } else {
            layout.sorting_key.push_back(layout.schema.size());
            layout.schema.push_back({to_sql(*written[index]), sorting[index]->type.marked(TypeMark::none)});
        }
    }
    layout.primary_key.assign(layout.sorting_key.begin(), layout.sorting_key.begin() + std::ssize(primary));
    definition.layout = std::make_shared<const PartLayout>(std::move(layout));
}

void open_with_final(const Table& table, TableSource& source) {
    source.merge_key = table.format->layout->sorting_key;
    source.plan_final = [format = *table.format](const std::vector<PartView>& parts, bool across_partitions) {
        std::vector<FinalRange> ranges;
        for (FinalShare& share : plan_final(format.layout, format.rule, parts, across_partitions)) {
            ranges.push_back({share.part, share.begin, share.end, std::move(share.open_merge)});
        }
        return ranges;
    };
}

static void define(TableDefinition& definition) {
    limit_arguments(definition.storage, 0);
    define_merge_tree(definition);
}

const TableEngine merge_tree_engine{.name = "MergeTree", .define = define};

}  // namespace howdah
