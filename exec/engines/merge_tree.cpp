#include "exec/engines/merge_tree.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "exec/engines/column_options.h"
#include "exec/engines/columns.h"
#include "exec/engines/table_settings.h"
#include "sql/printer.h"
#include "storage/merge/final_masks.h"

namespace howdah {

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
        if (!is_deterministic(*element, *bound)) {
            throw refusal("is not deterministic");
        }
        if (bound->is_constant()) {
            throw refusal("is a constant");
        }
        if (bound->type.is_nullable() && table_setting(definition.storage, "allow_nullable_key", 0) == 0) {
            throw refusal("is Nullable").with_hint("Add SETTINGS allow_nullable_key = 1.");
        }
        for (const ColumnId column : columns_of(*bound)) {
            if (!is_stored(definition.columns[column])) {
                throw refusal(
                    fmt::format("reads an {} column", default_keyword(definition.columns[column].default_kind)));
            }
            definition.columns[column].*flag = true;
        }
        elements.push_back(std::move(bound));
    }
    return elements;
}

static void check_sample_key(const TableDefinition& definition, const Expressions& primary) {
    const ast::Expression& written = *definition.storage.sample_by;
    const ExpressionPointer key = bind_stored(written, definition.schema());
    if (std::ranges::none_of(primary, [&](const auto& element) { return same_expression(*element, *key); })) {
        throw Error(SqlState::invalid_table_definition, "the sampling key must be part of the primary key")
            .at(written.offset);
    }
    const std::array<TypeId, 4> types = {TypeId::uint8, TypeId::uint16, TypeId::uint32, TypeId::uint64};
    if (key->type.is_nullable() || std::ranges::count(types, key->type.id()) == 0) {
        throw Error(SqlState::invalid_table_definition, "the sampling key cannot have type {}", key->type.name())
            .with_hint("Use an unsigned integer, such as cityHash64(column).")
            .at(written.offset);
    }
}

static bool is_literal(const ast::ExpressionPtr& argument, ast::LiteralKind kind) {
    const auto* literal = argument->as<ast::Literal>();
    return literal != nullptr && literal->kind == kind;
}

static void move_arguments_to_clauses(ast::Storage& storage) {
    ast::Expressions& arguments = storage.engine_arguments;
    const auto granularity =
        std::ranges::find_if(arguments, [](const auto& one) { return is_literal(one, ast::LiteralKind::integer); });
    const auto position = granularity - arguments.begin();
    if (granularity == arguments.end() || position < 2 || position > 3 || storage.order_by || storage.partition_by ||
        storage.primary_key) {
        return;
    }
    storage.partition_by = ast::make_call("toYYYYMM", {arguments[0]}, arguments[0]->offset);
    storage.sample_by = position == 3 ? arguments[1] : nullptr;
    storage.order_by = arguments[position - 1];
    storage.settings.push_back({{"index_granularity"}, (*granularity)->as<ast::Literal>()->text});
    arguments.erase(arguments.begin(), granularity + 1);
}

std::optional<Replication> normalize_engine(ast::Storage& storage) {
    if (!storage.engine || !storage.engine->text.ends_with("MergeTree")) {
        return std::nullopt;
    }
    std::string& name = storage.engine->text;
    ast::Expressions& arguments = storage.engine_arguments;
    const std::string_view prefix = name.starts_with("Shared") ? "Shared" : "Replicated";
    std::optional<Replication> replication;
    if (name.starts_with(prefix)) {
        name.erase(0, prefix.size());
        replication = {"/clickhouse/tables/{uuid}/{shard}", "{replica}"};
        if (!arguments.empty() && is_literal(arguments[0], ast::LiteralKind::string)) {
            if (arguments.size() < 2 || !is_literal(arguments[1], ast::LiteralKind::string)) {
                throw Error(SqlState::invalid_table_definition, "a replica's name must follow its path, as a string")
                    .at(arguments[0]->offset);
            }
            replication = {arguments[0]->as<ast::Literal>()->text, arguments[1]->as<ast::Literal>()->text};
            arguments.erase(arguments.begin(), arguments.begin() + 2);
        }
    }
    move_arguments_to_clauses(storage);
    return replication;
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

    if (storage.sample_by) {
        check_sample_key(definition, primary);
    }

    PartLayout layout{.schema = definition.schema(), .options = column_options(definition)};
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

static Error wrong_type(const ColumnDefinition& column, const ast::Expression& argument, std::string_view role,
                        std::string_view wanted) {
    return Error(SqlState::invalid_table_definition, "{} column \"{}\" cannot have type {}", role, column.name,
                 column.type.name())
        .with_hint("Use {} that is not Nullable.", wanted)
        .at(argument.offset);
}

std::size_t version_column(const TableDefinition& definition, const ast::Expression& argument) {
    const std::size_t position = argument_column(definition, argument);
    const Type& type = definition.columns[position].type;
    if (type.is_nullable() || !(type.is_integer() || type.is_date() || type.is_date_time())) {
        throw wrong_type(definition.columns[position], argument, "version", "an integer, a date or a time");
    }
    return position;
}

std::size_t flag_column(const TableDefinition& definition, const ast::Expression& argument, std::string_view role,
                        const Type& type) {
    const std::size_t position = argument_column(definition, argument);
    const Type& actual = definition.columns[position].type;
    if (actual.is_nullable() || !actual.is_integer() || actual.physical() != type.physical()) {
        throw wrong_type(definition.columns[position], argument, role, "a column of type " + type.name());
    }
    return position;
}

void open_with_final(const Table& table, TableSource& source) {
    source.merge_key = table.format->layout->sorting_key;
    const PartLayoutPtr layout = table.format->layout;
    const MergeRulePtr rule = final_rule(table.format->rule);
    source.plan_final = [=](const std::vector<PartView>& parts, bool across_partitions) {
        return plan_final(*layout, *rule, parts, across_partitions);
    };
    source.open_merge = std::bind_front(open_merge, layout, rule);
    if (table.format->final_masks) {
        source.hide_superseded = std::bind_front(&FinalMasks::apply, table.format->final_masks);
    }
}

static void define(TableDefinition& definition) {
    limit_arguments(definition.storage, 0);
    define_merge_tree(definition);
}

const TableEngine merge_tree_engine{.name = "MergeTree", .define = define};

}  // namespace howdah
