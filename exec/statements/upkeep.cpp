// OPTIMIZE, CHECK TABLE and SYSTEM.
#include "catalog/catalog.h"
#include "core/setting_list.h"
#include "exec/engines/table_sources.h"
#include "exec/statements/buffering.h"
#include "exec/statements/expiry.h"
#include "exec/statements/optimize_rule.h"
#include "exec/statements/partitions.h"
#include "exec/statements/statements.h"

namespace howdah {

static TablePtr table_with_parts(const ast::TableName& name, StatementContext& context) {
    TablePtr table = holder_of(context.transaction.snapshot(), context.table(name));
    if (!table->format) {
        throw Error(SqlState::wrong_object_type, "\"{}\" has no parts", table->name).at(name.table.offset);
    }
    return table;
}

/// What is wrong with the part's files, if anything.
static std::optional<std::string> find_damage(const StoredPart& part, const Cancellation& cancellation) {
    try {
        if (const DiskPart* on_disk = part.on_disk()) {
            on_disk->verify(cancellation);
        }
        return std::nullopt;
    } catch (const Error& error) {
        if (error.state() != SqlState::data_corrupted && error.state() != SqlState::io_error) {
            throw;
        }
        return error.message();
    }
}

/// For `optimize_throw_if_noop`.
static void require_work(const ast::Optimize& optimize, const TablePtr& table, StatementContext& context) {
    const StoredParts parts = PartChoice(optimize.partition, table, context).active_parts(*table, context.transaction);
    if (optimize.final ? parts.empty() : by_partition(parts).size() == parts.size()) {
        throw Error(SqlState::object_not_in_prerequisite_state, "table \"{}\" has no parts to merge", table->name);
    }
}

Outcome run(const ast::Optimize& optimize, StatementContext& context) {
    if (optimize.partition && optimize.partition->kind == ast::Partition::Kind::part) {
        throw Error(SqlState::syntax_error, "OPTIMIZE takes a partition, not a part").at(optimize.partition->offset);
    }
    const TablePtr table = table_with_parts(optimize.table, context);
    if (is_buffer(*table)) {
        flush_buffer(context, *table);
        return {.tag = "OPTIMIZE"};
    }
    if (is_switched_on(context.query.settings, "optimize_throw_if_noop")) {
        require_work(optimize, table, context);
    }
    context.transaction.optimize(*table, PartChoice(optimize.partition, table, context).partition_id(), optimize.final,
                                 optimize_rule(optimize, *table));
    if (has_expiry(table->definition)) {
        const TablePtr locked = context.lock_rows(optimize.table, LockMode::rewrite);
        expire_rows(*locked, PartChoice(optimize.partition, locked, context), context);
    }
    return {.tag = "OPTIMIZE"};
}

Outcome run(const ast::CheckTable& check, StatementContext& context) {
    const TablePtr table = table_with_parts(check.table, context);
    const PartChoice choice(check.partition, table, context);
    std::vector<Value::List> rows;
    bool is_sound = true;
    for (const auto& part :
         context.describe_only() ? StoredParts() : choice.active_parts(*table, context.transaction)) {
        const std::optional<std::string> damage = find_damage(*part, *context.query.cancellation);
        is_sound = is_sound && !damage;
        rows.push_back(
            {Value::string(part->name.text()), Value::integer(damage ? 0 : 1), Value::string(damage.value_or(""))});
    }
    if (context.query.settings.check_query_single_value_result) {
        return rows_outcome({{"result", TypeId::uint8}}, {{Value::integer(is_sound ? 1 : 0)}});
    }
    return rows_outcome({{"part_path", TypeId::string}, {"is_passed", TypeId::uint8}, {"message", TypeId::string}},
                        rows);
}

Outcome run(const ast::System& system, StatementContext& context) {
    const TablePtr table = system.table ? table_with_parts(*system.table, context) : nullptr;
    using enum ast::System::Action;
    switch (system.action) {
        case stop_merges:
        case start_merges:
            context.transaction.catalog().allow_merges(table.get(), system.action == start_merges);
            break;
        case restore_replica:
        case drop_replica:
            throw Error(SqlState::object_not_in_prerequisite_state, "there are no replicas without ZooKeeper");
        case sync_replica:
        case no_effect: break;
    }
    return {.tag = "SYSTEM"};
}

}  // namespace howdah
