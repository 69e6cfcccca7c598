#include "cluster/replication/replicas.h"

#include <algorithm>

#include "catalog/catalog.h"
#include "catalog/rights.h"
#include "cluster/replication/cloning.h"
#include "cluster/replication/quorum.h"
#include "storage/state/store.h"
#include "storage/state/temporary_folders.h"

namespace howdah::cluster {
namespace {

bool is_active_replica(const ObjectPtr& object) {
    return object && object->is_replicated() &&
           static_cast<const Table&>(*object).definition.attachment == Attachment::attached;
}

bool is_named(const Table& table, const Replication& name) {
    const Replication& own = table.definition.replication.value();
    return own.path == name.path && own.replica == name.replica;
}

/// Detached ones count.
std::size_t tables_named(const Definitions& definitions, const Replication& name) {
    return std::ranges::count_if(definitions.all(), [&](const ObjectPtr& object) {
        return object->is_replicated() && is_named(static_cast<const Table&>(*object), name);
    });
}

/// The new table would join the old one's replicas: it would fetch their rows, or wait for some that all have dropped.
void require_no_shared_path(ZooKeeperSession& session, const Table& table, std::span<const TablePtr> dropped) {
    const Replication& name = table.definition.replication.value();
    const auto has_its_path = [&](const TablePtr& old) {
        return old->definition.replication.value().path == name.path;
    };
    const auto is_another = [&](const std::string& replica) { return replica != name.replica; };
    if (ReplicaLog log(session, name);
        std::ranges::any_of(dropped, has_its_path) && std::ranges::any_of(log.replica_names(), is_another)) {
        throw Error(SqlState::object_in_use, "table \"{}\" cannot be replaced while \"{}\" has other replicas",
                    table.name, name.path)
            .with_hint("Give the new table another path, or first drop the old one in a transaction of its own.");
    }
}

}  // namespace

Replicas::Replicas(Node& node, ZooKeeper& zookeeper)
    : node_(node),
      zookeeper_(zookeeper),
      catalog_(node.catalog()),
      first_rows_(catalog_, std::bind_front(&Replicas::commit_existing, this)) {
    SavedWrite::remove_strays(catalog_);
    node.offer(std::string(write_service), [this](Link& link, Cancellation& cancellation) {
        serve_write(link, catalog_, zookeeper_, *named(receive_replica_name(link)), cancellation);
    });
    node.offer(std::string(clone_service), [this](Link& link, Cancellation& cancellation) {
        serve_clone(link, catalog_, *named(receive_replica_name(link)), cancellation);
    });
    follow_catalog();
}

void Replicas::stop() {
    first_rows_.stop();
    {
        const std::lock_guard lock(mutex_);
        is_stopped_ = true;
    }
    for (const ReplicaPointer& replica : all()) {
        replica->stop();
    }
}

ReplicaPointer Replicas::find(ObjectId table) {
    const std::lock_guard lock(mutex_);
    const ObjectPtr object = catalog_.store().root()->definitions.find(table);
    if (!is_active_replica(object)) {
        return nullptr;
    }
    if (is_stopped_) {
        throw Error(SqlState::admin_shutdown, "the server is stopping");
    }
    if (!replicas_.contains(table)) {
        replicas_[table] = std::make_shared<Replica>(node_, zookeeper_, static_cast<const Table&>(*object));
    }
    return replicas_[table];
}

std::vector<ReplicaPointer> Replicas::all() {
    const std::lock_guard lock(mutex_);
    std::vector<ReplicaPointer> replicas(replicas_.size());
    std::ranges::transform(replicas_, replicas.begin(), [](const auto& entry) { return entry.second; });
    return replicas;
}

ReplicaPointer Replicas::named(const Replication& name) {
    const std::lock_guard lock(mutex_);
    for (const auto& [table, replica] : replicas_) {
        if (replica->replication().path == name.path && replica->replication().replica == name.replica) {
            return replica;
        }
    }
    throw Error(SqlState::undefined_table, R"(this server has no replica "{}" of "{}")", name.replica, name.path);
}

void Replicas::follow_catalog() {
    for (const ObjectPtr& object : catalog_.store().root()->definitions.all()) {
        if (object->is_replicated()) {
            find(object->id);
        }
    }
    for (const ReplicaPointer& replica : all()) {
        if (find(replica->table_id())) {
            continue;
        }
        replica->stop();
        const std::lock_guard lock(mutex_);
        replicas_.erase(replica->table_id());
    }
}

Owner Replicas::prepare_to_write(ObjectId table, LockMode mode, const Cancellation& cancellation) {
    const ReplicaPointer replica = find(table);
    if (!replica) {
        return nullptr;  // The transaction is creating it.
    }
    if (mode == LockMode::rewrite) {
        return replica->lock(Reach::parts, cancellation);
    }
    if (const SessionPointer session = zookeeper_.session(); !replica->is_up_to_date(*session)) {
        replica->catch_up(*session, Reach::definition, cancellation);
    }
    return nullptr;
}

void Replicas::commit(std::span<const ChangePtr> changes, TemporaryFolders& folders, Quorum quorum,
                      const Cancellation& cancellation) {
    const MembershipPlan plan = plan_membership(*catalog_.store().root(), changes);
    require_atomic(*catalog_.store().root(), plan.after, changes);
    if (!plan.has_definitions) {
        commit_existing(changes, folders, quorum, cancellation);
        return;
    }
    commit_membership(plan, folders, quorum, cancellation);
    for (const TablePtr& table : plan.created) {
        // It fetches what the others have in the background, but counts as live at once if there is nothing.
        attempt("start a replica", [&] { find(table->id)->is_current(); });
    }
    if (!plan.first_rows.empty()) {
        first_rows_.commit(plan.first_rows, folders, quorum, cancellation);
    }
}

/// All but the first rows.
void Replicas::commit_membership(const MembershipPlan& plan, TemporaryFolders& folders, Quorum quorum,
                                 const Cancellation& cancellation) {
    for (const ReplicaPointer& replica : all()) {
        if (!is_active_replica(plan.after.find(replica->table_id()))) {
            replica->finish_own_write(cancellation);
        }
    }
    const bool needs_zookeeper = !plan.created.empty() || !plan.dropped.empty();
    const SessionPointer session = needs_zookeeper ? zookeeper_.session() : nullptr;
    const auto lock = needs_zookeeper ? std::unique_lock(membership_mutex_) : std::unique_lock<std::mutex>();
    for (const Shipment& rows : plan.first_rows) {
        require_quorum_for_new(*rows.table, quorum, *session);
    }
    for (const TablePtr& table : plan.created) {
        require_no_shared_path(*session, *table, plan.dropped);
    }
    for (const TablePtr& table : plan.created) {
        admit(*session, *table, plan.after);
    }
    first_rows_.save(plan.first_rows);
    commit_existing(plan.first, folders, quorum, cancellation);
    attempt("start and stop replicas", [&] { follow_catalog(); });
    for (const TablePtr& table : plan.dropped) {
        attempt("remove a replica from ZooKeeper", [&] { dismiss(*session, *table); });
    }
}

void Replicas::commit_existing(std::span<const ChangePtr> changes, TemporaryFolders& folders, Quorum quorum,
                               const Cancellation& cancellation) {
    ShippingPlan plan = plan_shipping(*catalog_.store().root(), changes);
    std::vector<Write::Section> sections;
    for (Shipment& shipment : plan.replicated) {
        const ObjectId table = shipment.table->id;
        sections.push_back({find(table), std::move(shipment)});
        if (!sections.back().replica) {
            throw Error(SqlState::undefined_table, "a replicated table that is being written has been detached");
        }
    }
    if (sections.empty()) {
        catalog_.store().commit(changes, folders);
    } else {
        Write(node_, zookeeper_, std::move(sections), quorum, cancellation).commit(changes, plan.unreplicated, folders);
    }
}

void Replicas::enrol(ZooKeeperSession& session, const Table& table) {
    const RootPtr root = catalog_.store().root();
    const ObjectPtr owner = root->definitions.find(table.definition.owner);
    ReplicaLog(session, table.definition.replication.value())
        .add_replica({.address = node_.address(),
                      .shape = shape_of(table.definition),
                      .user = owner ? owner->name : "default",
                      .is_superuser = Rights(root->definitions, table.definition.owner).is_superuser(),
                      .position = root->table(table.id).position});
}

void Replicas::admit(ZooKeeperSession& session, const Table& table, const Definitions& after) {
    const Replication& name = table.definition.replication.value();
    ReplicaLog log(session, name);
    // This server may have left one behind: by dying before its own commit, or by losing its disk.
    if (const auto member = log.membership();
        member && node_.is_self(member->address) && tables_named(after, name) == 1) {
        log.remove_replica();
    }
    enrol(session, table);
}

void Replicas::dismiss(ZooKeeperSession& session, const Table& table) {
    SavedWrite(catalog_, table.id).remove();
    const Replication& name = table.definition.replication.value();
    ReplicaLog log(session, name);
    const auto member = log.membership();
    if (member && node_.is_self(member->address) && tables_named(catalog_.store().root()->definitions, name) == 0) {
        log.remove_replica();
    }
}

std::shared_ptr<Replicas> replicas_of(Catalog& catalog) {
    return std::static_pointer_cast<Replicas>(catalog.store().replicator());
}

}  // namespace howdah::cluster
