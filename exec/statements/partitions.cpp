#include "exec/statements/partitions.h"

#include <algorithm>

#include "core/setting_list.h"
#include "exec/binder/binder.h"
#include "exec/engines/partition_id.h"
#include "exec/engines/table_keys.h"
#include "exec/statements/drop.h"
#include "exec/statements/part_blocks.h"
#include "exec/statements/redefinition.h"
#include "sql/printer.h"

namespace howdah {

using Kind = ast::AlterCommand::Kind;

static std::string partition_id_of(const ast::Partition& clause, const TablePtr& table, StatementContext& context) {
    const Expressions key = context.table_keys.keys_of(table)->partition_key();
    const ast::Expressions values = ast::key_elements(clause.value);
    if (values.size() != key.size()) {
        throw Error(SqlState::invalid_parameter_value, "the partition key of \"{}\" has {} values, but {} are given",
                    table->name, key.size(), values.size())
            .with_hint("Give a value as the column \"partition\" of system.parts shows it, or use PARTITION ID.")
            .at(clause.offset);
    }
    Chunk row{.rows = 1};
    for (std::size_t index = 0; index < key.size(); ++index) {
        const Type& type = key[index]->type;
        const ExpressionPointer value = bind_expression(*values[index], {}, context.query, &type);
        if (context.describe_only()) {
            continue;
        }
        try {
            // Under default settings, so that a time reads as system.parts shows it.
            row.columns.push_back(cast_vector(context.evaluate(value), type, CastMode::assign, Settings()));
        } catch (Error& error) {
            throw error.within("partition").at(values[index]->offset);
        }
    }
    return partition_at(row, 0).id;
}

PartChoice::PartChoice(const std::optional<ast::Partition>& clause, const TablePtr& table, StatementContext& context) {
    if (!clause) {
        return;
    }
    require_merge_tree(*table, "partitions");
    switch (clause->kind) {
        case ast::Partition::Kind::value: partition_id_ = partition_id_of(*clause, table, context); break;
        case ast::Partition::Kind::id: partition_id_ = clause->text; break;
        case ast::Partition::Kind::part: part_name_ = clause->text; break;
        case ast::Partition::Kind::all: break;
    }
}

bool PartChoice::picks(const PartName& name) const {
    return (!partition_id_ || name.partition_id == *partition_id_) && (!part_name_ || name.text() == *part_name_);
}

StoredParts PartChoice::active_parts(const Table& table, Transaction& transaction) const {
    StoredParts parts = transaction.snapshot().parts(table);
    std::erase_if(parts, [&](const StoredPartPtr& part) { return !picks(part->name); });
    require_named_part(!parts.empty(), "active", table);
    return parts;
}

std::vector<PartName> PartChoice::detached_parts(const Table& table, Transaction& transaction) const {
    std::vector<PartName> names = transaction.detached_parts(table);
    std::erase_if(names, [&](const PartName& name) { return !picks(name); });
    require_named_part(!names.empty(), "detached", table);
    return names;
}

void PartChoice::require_named_part(bool is_found, std::string_view kind, const Table& table) const {
    if (part_name_ && !is_found) {
        throw Error(SqlState::undefined_object, "table \"{}\" has no {} part \"{}\"", table.name, kind, *part_name_);
    }
}

void require_merge_tree(const Table& table, std::string_view action) {
    if (!table.definition.is_merge_tree()) {
        throw Error(SqlState::feature_not_supported, "engine {} of \"{}\" does not support {}",
                    table.definition.storage.engine->text, table.name, action);
    }
}

static bool same_key(const ast::ExpressionPtr& left, const ast::ExpressionPtr& right) {
    return to_sql(ast::key_elements(left)) == to_sql(ast::key_elements(right));
}

/// Throws unless the parts of one table are valid in the other as they are.
static void require_same_shape(const Table& table, const Table& other) {
    require_merge_tree(other, "partitions");
    const auto require = [&](bool is_same, std::string_view what) {
        if (!is_same) {
            throw Error(SqlState::datatype_mismatch, "tables \"{}\" and \"{}\" have different {}", table.name,
                        other.name, what);
        }
    };
    const PartLayout& layout = *table.format->layout;
    const PartLayout& other_layout = *other.format->layout;
    require(table.definition.schema() == other.definition.schema(), "columns");
    require(same_key(table.definition.storage.partition_by, other.definition.storage.partition_by), "partition keys");
    require(layout.schema == other_layout.schema && layout.sorting_key == other_layout.sorting_key, "sorting keys");
    require(layout.primary_key == other_layout.primary_key, "primary keys");
}

/// Throws if a part of `source` holds a sign or an `is_deleted` that an insert into `table` would refuse.
static void require_valid_flags(const PartView& view, const Table& source, const Table& table,
                                const QueryContext& query) {
    using enum MergeDefinition::Kind;
    const MergeDefinition& merge = table.definition.merge;
    const bool has_flag = merge.kind == collapsing || merge.kind == versioned_collapsing ||
                          (merge.kind == replacing && merge.columns.size() > 1);
    if (!has_flag || (merge.kind == source.definition.merge.kind && merge.columns == source.definition.merge.columns)) {
        return;
    }
    const std::vector<ColumnId> wanted(merge.columns.begin(), merge.columns.end());
    for (std::size_t block = 0; block < view.part->blocks(); ++block) {
        query.check_cancelled();
        Chunk rows = read_block(*view.part, block, wanted);
        if (const std::optional<RowList> live = live_rows(view, block)) {
            rows = rows.take(*live);
        }
        table.format->rule->check(rows);
    }
}

static void link_parts(const StoredParts& parts, const Table& source, const Table& table, StatementContext& context) {
    for (const StoredPartPtr& part : parts) {
        require_valid_flags(part->view(), source, table, context.query);
        context.transaction.link_part(table, *part);
    }
}

/// A staging table that was never filled, or a mistyped partition, must not empty the table unnoticed.
static void require_replacement(const StoredParts& parts, const Table& source, const Settings& settings) {
    if (parts.empty() && !is_switched_on(settings, "allow_replace_partition_from_empty_source")) {
        throw Error(SqlState::invalid_parameter_value, "table \"{}\" has no rows in that partition to replace it with",
                    source.name)
            .with_hint("Use DROP PARTITION, or SET allow_replace_partition_from_empty_source = 1.");
    }
}

/// ATTACH ... FROM and REPLACE.
static void take_from_table(const ast::AlterCommand& command, const PartChoice& choice, const Table& table,
                            StatementContext& context) {
    Transaction& transaction = context.transaction;
    const TablePtr source = context.lock_rows(*command.other_table, LockMode::insert);
    require_same_shape(table, *source);
    const StoredParts parts = choice.active_parts(*source, transaction);
    if (command.kind == Kind::replace_partition) {
        require_replacement(parts, *source, context.query.settings);
        const StoredParts replaced = choice.active_parts(table, transaction);
        require_small_partitions(table, replaced, context.query.settings);
        transaction.drop_parts(table, replaced);
    }
    link_parts(parts, *source, table, context);
}

static void move_to_table(const ast::AlterCommand& command, const PartChoice& choice, const Table& table,
                          StatementContext& context) {
    const TablePtr target = context.lock_rows(*command.other_table, LockMode::insert);
    require_same_shape(table, *target);
    const StoredParts parts = choice.active_parts(table, context.transaction);
    link_parts(parts, table, *target, context);
    context.transaction.drop_parts(table, parts);
}

static void attach_detached(const PartChoice& choice, const TablePtr& table, StatementContext& context) {
    const auto keys = context.table_keys.keys_of(table);
    Transaction& transaction = context.transaction;
    for (const PartName& name : choice.detached_parts(*table, transaction)) {
        try {
            transaction.attach_part(*table, name, [&](const Part& part) { return keys->partition_of(part); });
        } catch (const Error& error) {
            const auto completed = error.state() == SqlState::datatype_mismatch
                                       ? with_later_columns(*table, transaction.detached_folder(*table, name), context)
                                       : nullptr;
            if (!completed) {
                throw;
            }
            transaction.add_part(*table, keys->partition_of(*completed), completed);
            transaction.drop_detached_part(*table, name);
        }
    }
}

void run_partition_command(const ast::AlterCommand& command, const TablePtr& table, StatementContext& context) {
    const PartChoice choice(command.partition, table, context);
    if (context.describe_only()) {
        return;
    }
    Transaction& transaction = context.transaction;
    if (command.kind == Kind::move_partition) {
        move_to_table(command, choice, *table, context);
    } else if (command.other_table) {
        take_from_table(command, choice, *table, context);
    } else if (command.kind == Kind::attach_partition) {
        attach_detached(choice, table, context);
    } else if (command.kind == Kind::detach_partition) {
        transaction.detach_parts(*table, choice.active_parts(*table, transaction));
    } else if (command.kind == Kind::drop_partition) {
        const StoredParts parts = choice.active_parts(*table, transaction);
        require_small_partitions(*table, parts, context.query.settings);
        transaction.drop_parts(*table, parts);
    } else {
        for (const PartName& name : choice.detached_parts(*table, transaction)) {
            transaction.drop_detached_part(*table, name);
        }
    }
}

}  // namespace howdah
