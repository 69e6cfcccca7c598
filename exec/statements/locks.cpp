// LOCK TABLE and SET CONSTRAINTS.
#include <algorithm>

#include "exec/rows/deferral.h"
#include "exec/statements/statements.h"

namespace howdah {
namespace {

/// Adds the table's constraints that have this name.
void find_constraints(const Table& table, const ast::Name& name, bool must_be_deferrable,
                      std::vector<ConstraintId>& found) {
    const std::string wanted = name.quoted ? name.text : ast::lower_case(name.text);
    const auto consider = [&](const TableMember& member, Deferral deferral) {
        if (member.name != wanted) {
            return;
        }
        if (must_be_deferrable && deferral == Deferral::not_deferrable) {
            throw Error(SqlState::wrong_object_type, "constraint \"{}\" is not deferrable", wanted);
        }
        found.push_back({table.id, member.number});
    };
    const Constraints& constraints = table.definition.constraints;
    std::ranges::for_each(constraints.keys, [&](const TableKey& key) { consider(key, key.deferral); });
    std::ranges::for_each(constraints.foreign_keys, [&](const ForeignKey& key) { consider(key, key.deferral); });
    std::ranges::for_each(constraints.checks,
                          [&](const CheckConstraint& check) { consider(check, Deferral::not_deferrable); });
}

std::vector<ConstraintId> constraints_named(const ast::Name& name, bool must_be_deferrable, StatementContext& context) {
    const Snapshot snapshot = context.transaction.snapshot();
    const DatabasePtr database = snapshot.database({context.query.database, true});
    std::vector<DatabasePtr> holders = snapshot.schemas(*database);
    holders.push_back(database);
    std::vector<ConstraintId> found;
    for (const DatabasePtr& holder : holders) {
        for (const TablePtr& table : snapshot.tables(*holder)) {
            find_constraints(*table, name, must_be_deferrable, found);
        }
    }
    if (found.empty()) {
        throw Error(SqlState::undefined_object, "constraint \"{}\" does not exist", name.text);
    }
    return found;
}

}  // namespace

Outcome run(const ast::LockTables& lock, StatementContext& context) {
    Transaction& transaction = context.transaction;
    for (const ast::TableName& name : context.describe_only() ? std::vector<ast::TableName>() : lock.tables) {
        transaction.require(lock.excludes_writers ? Privilege::update : Privilege::select,
                            *transaction.latest_snapshot().table(name, context.query.database));
        if (!lock.waits) {
            context.limit_lock_waits();
        }
        transaction.lock_table(name, context.query.database,
                               lock.excludes_writers ? LockMode::define : LockMode::insert);
    }
    return {.tag = "LOCK TABLE"};
}

Outcome run(const ast::SetConstraints& set, StatementContext& context) {
    std::vector<ConstraintId> constraints;
    for (const ast::Name& name : set.names) {
        std::ranges::copy(constraints_named(name, set.deferred, context), std::back_inserter(constraints));
    }
    if (!context.describe_only()) {
        set_deferred(std::move(constraints), set.deferred, context.transaction);
    }
    return {.tag = "SET CONSTRAINTS"};
}

}  // namespace howdah
