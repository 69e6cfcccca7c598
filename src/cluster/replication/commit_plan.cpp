#include "cluster/replication/commit_plan.h"

#include <algorithm>
#include <map>
#include <set>

#include "catalog/memo.h"

namespace howdah::cluster {
namespace {

TablePtr as_replica(const ObjectPtr& object) {
    return object && object->is_replicated() ? std::static_pointer_cast<const Table>(object) : nullptr;
}

/// Whether the change leaves all that replicas share as it is in `table`.
bool is_private(const Change& change, const Table& table, const TableState& state) {
    if (const auto* put = std::get_if<PutObject>(&change.action)) {
        return !differ_in_definition(table, static_cast<const Table&>(*put->object));
    }
    if (const auto* flush = std::get_if<ReplaceParts>(&change.action); flush != nullptr && flush->sources.size() == 1) {
        const StoredPartPtr* source = state.parts.find(flush->sources.front());
        return source != nullptr && (*source)->name == flush->result.name;
    }
    return std::holds_alternative<DropObject>(change.action);
}

bool only_adds_or_drops(const ChangePtr& change) {
    return std::holds_alternative<AddPart>(change->action) || std::holds_alternative<InsertToken>(change->action) ||
           std::holds_alternative<DropParts>(change->action);
}

Error cannot_also(const Table& replicated, std::string_view what) {
    return Error(SqlState::feature_not_supported,
                 "a transaction that inserts into replicated table \"{}\" cannot also {}", replicated.name, what)
        .with_detail("ZooKeeper commits the insert, and a failure just after that would lose the rest.")
        .with_hint("Commit them separately.");
}

/// A replicated table of `definitions` that gets parts, or null.
TablePtr filled_replica(const Definitions& definitions, std::span<const ChangePtr> changes) {
    for (const ChangePtr& change : changes) {
        if (std::holds_alternative<AddPart>(change->action)) {
            if (TablePtr table = as_replica(definitions.find(change->object))) {
                return table;
            }
        }
    }
    return nullptr;
}

/// Whether `plan_shipping` takes the change. `object` is as it was before the commit, and null if it is new.
bool is_shipped(const ChangePtr& change, const ObjectPtr& object, const Root& root) {
    if (const TablePtr replica = as_replica(object)) {
        return !change->is_definition() || !is_private(*change, *replica, root.table(replica->id));
    }
    return object && only_adds_or_drops(change);
}

}  // namespace

MembershipPlan plan_membership(const Root& root, std::span<const ChangePtr> changes) {
    MembershipPlan plan{.after = root.definitions};
    std::set<ObjectId> defined;
    for (const ChangePtr& change : changes) {
        if (change->is_definition()) {
            plan.after.apply(*change);
            defined.insert(change->object);
        }
    }
    plan.has_definitions = !defined.empty();
    for (const ObjectId id : defined) {
        const TablePtr before = as_replica(root.definitions.find(id));
        const TablePtr after = as_replica(plan.after.find(id));
        if (!before != !after) {
            (after ? plan.created : plan.dropped).push_back(after ? after : before);
        }
    }
    for (const TablePtr& table : plan.created) {
        plan.first_rows.push_back({.table = table});
    }
    for (const ChangePtr& change : changes) {
        const std::size_t index = std::ranges::find(plan.created, change->object, &Table::id) - plan.created.begin();
        const bool is_first_rows = index < plan.created.size() && !change->is_definition();
        (is_first_rows ? plan.first_rows[index].changes : plan.first).push_back(change);
    }
    std::erase_if(plan.first_rows, [](const Shipment& shipment) { return shipment.changes.empty(); });
    return plan;
}

ShippingPlan plan_shipping(const Root& root, std::span<const ChangePtr> changes) {
    std::map<ObjectId, Shipment> shipments;
    for (const ChangePtr& change : changes) {
        const ObjectPtr object = root.definitions.find(change->object);
        if (!object || !object->has_durable_rows()) {
            continue;
        }
        Shipment& shipment = shipments[object->id];
        shipment.table = std::static_pointer_cast<const Table>(object);
        if (!object->is_replicated() || !is_private(*change, shipment.resulting_table(), root.table(object->id))) {
            shipment.changes.push_back(change);
        }
    }
    ShippingPlan plan;
    for (auto& [table, shipment] : shipments) {
        shipment.name_sources(root.table(table));
        if (shipment.table->is_replicated()) {
            if (!shipment.changes.empty()) {
                plan.replicated.push_back(std::move(shipment));
            }
        } else if (!shipment.table->definition.is_postgres &&
                   std::ranges::all_of(shipment.changes, only_adds_or_drops)) {
            plan.unreplicated.push_back(std::move(shipment));
        }
    }
    return plan;
}

void require_atomic(const Root& root, const Definitions& after, std::span<const ChangePtr> changes) {
    const TablePtr existing = filled_replica(root.definitions, changes);
    const TablePtr filled = existing ? existing : filled_replica(after, changes);
    for (const ChangePtr& change : filled ? changes : std::span<const ChangePtr>()) {
        const ObjectPtr before = root.definitions.find(change->object);
        const ObjectPtr object = before ? before : after.find(change->object);
        if (!change->logged || !object || object->parent == memo_namespace) {
            continue;
        }
        if (!change->is_definition() && static_cast<const Table&>(*object).definition.is_postgres) {
            throw cannot_commit_together(*filled, static_cast<const Table&>(*object));
        }
        // A new replica gets its rows after all else has been committed.
        if (existing && !is_shipped(change, before, root)) {
            throw cannot_also(*existing, fmt::format("{} \"{}\"", before ? "alter or drop" : "create", object->name));
        }
    }
}

Error cannot_commit_together(const Table& replicated, const Table& postgres) {
    return cannot_also(replicated, fmt::format("write to Postgres-style table \"{}\"", postgres.name));
}

}  // namespace howdah::cluster
