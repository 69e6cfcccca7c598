#include "cluster/distributed/decisions.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "core/parallel.h"
#include "exec/passwords.h"
#include "storage/state/store.h"

namespace howdah::cluster {
namespace {

constexpr ObjectId memo_owner = 100;
constexpr std::chrono::seconds time_between_asking{5};

/// A write's id is its slot, a dash and a random number.
std::string slot_key(const std::string& write_id) {
    return write_id.substr(0, write_id.find('-'));
}

std::string decision_token(const std::string& write_id) {
    return "decision:" + write_id;
}

/// A replicated table into which the transaction has inserted, or null.
TablePtr replica_filled_by(Transaction& transaction) {
    const Store& store = transaction.catalog().store();
    while (transaction.savepoint().changes > 0) {
        const RootPtr root = store.root();
        const Snapshot own = transaction.latest_snapshot();
        if (store.root() != root) {
            continue;  // Another's insert could be taken for its own.
        }
        for (const ObjectPtr& object : root->definitions.all()) {
            TablePtr table = object->is_replicated() ? own.find_table(object->id) : nullptr;
            if (table && own.state(*table).next_block != root->table(table->id).next_block) {
                return table;
            }
        }
        break;
    }
    return nullptr;
}

/// Throws if that cannot be known yet, as while ZooKeeper is unreachable.
bool any_replica_has(const std::string& token, Store& store, const Cancellation& cancellation) {
    return std::ranges::any_of(store.root()->definitions.all(), [&](const ObjectPtr& object) {
        if (!object->is_replicated()) {
            return false;
        }
        store.replicator()->prepare_to_write(object->id, LockMode::insert, cancellation);
        return store.root()->table(object->id).tokens.contains(token);
    });
}

}  // namespace

Decisions::Decisions(Node& node)
    : node_(node), worker_("ask shards about their writes", [this] { return ask_unsettled_nodes(); }) {
    const Cancellation none;
    for (const MemoPtr& memo : Transaction(node.catalog(), none).memos(memo_owner)) {
        ByteReader in(memo->value);
        Slot& slot = slots_[std::stoul(memo->key)];
        slot.write_id = in.read_string();
        while (!in.at_end()) {
            slot.unsettled.push_back(Address::parse(in.read_string()));
        }
    }
    node.offer(std::string(decision_service), [this](Link& link, Cancellation& cancellation) {
        const std::string write_id = link.receive();
        const Decision by_memo = decision_on(write_id);
        const bool is_decided_by_token =
            by_memo == Decision::abort &&
            any_replica_has(decision_token(write_id), node_.catalog().store(), cancellation);
        ByteWriter out;
        out.write_fixed(is_decided_by_token ? Decision::commit : by_memo);
        link.send(out.bytes());
    });
    worker_.wake_by(Clock::now() + time_between_asking);
}

std::string Decisions::begin() {
    const auto random = ByteReader(random_bytes(sizeof(UInt128))).read_fixed<UInt128>();
    const std::lock_guard lock(mutex_);
    std::uint32_t number = 0;
    while (slots_.contains(number)) {
        ++number;
    }
    slots_[number] = {.write_id = fmt::format("{}-{:x}", number, random), .is_pending = true};
    return slots_[number].write_id;
}

void Decisions::record(const std::string& write_id, const std::vector<Address>& nodes, Transaction& transaction) {
    ByteWriter out;
    out.write_string(write_id);
    for (const Address& node : nodes) {
        out.write_string(node.text());
    }
    // ZooKeeper commits such a transaction, and a failure just after that loses the memo but not the token.
    if (const TablePtr replica = replica_filled_by(transaction)) {
        transaction.add_token(*replica, decision_token(write_id), transaction.savepoint());
    }
    transaction.put_memo(memo_owner, slot_key(write_id), out.finish());
}

void Decisions::end(const std::string& write_id, std::vector<Address> unsettled) {
    const std::lock_guard lock(mutex_);
    const auto slot = slots_.find(std::stoul(write_id));
    if (unsettled.empty()) {
        slots_.erase(slot);
        return;
    }
    slot->second = {.write_id = write_id, .unsettled = std::move(unsettled)};
    worker_.wake_by(Clock::now() + time_between_asking);
}

Decision Decisions::decision_on(const std::string& write_id) {
    // A write stays pending until its commit can be seen, so the memo is read second.
    const auto is_pending = [&](const auto& slot) {
        return slot.second.is_pending && slot.second.write_id == write_id;
    };
    if (const std::lock_guard lock(mutex_); std::ranges::any_of(slots_, is_pending)) {
        return Decision::pending;
    }
    const Cancellation none;
    const MemoPtr memo = Transaction(node_.catalog(), none).find_memo(memo_owner, slot_key(write_id));
    return memo && ByteReader(memo->value).read_string() == write_id ? Decision::commit : Decision::abort;
}

Clock::time_point Decisions::ask_unsettled_nodes() {
    std::set<std::string> nodes;
    {
        const std::lock_guard lock(mutex_);
        for (const auto& [number, slot] : slots_) {
            std::ranges::transform(slot.unsettled, std::inserter(nodes, nodes.end()), &Address::text);
        }
    }
    for (const std::string& node : nodes) {
        try {
            ask(Address::parse(node));
        } catch (const Error& error) {
            spdlog::debug("could not ask a shard about its writes: {}", error.message());
        }
    }
    return nodes.empty() ? never : Clock::now() + time_between_asking;
}

void Decisions::ask(const Address& address) {
    // The answer says nothing of a write that is prepared after it has been given.
    std::set<std::string, std::less<>> settled;
    {
        const std::lock_guard lock(mutex_);
        for (const auto& [number, slot] : slots_) {
            if (!slot.is_pending) {
                settled.insert(slot.write_id);
            }
        }
    }
    Call call = node_.call(address, unsettled_service, nullptr);
    const std::string answer = call.receive();
    call.finish();
    for (ByteReader in(answer); !in.at_end();) {
        settled.erase(std::string(in.read_string()));
    }

    const std::lock_guard lock(mutex_);
    for (auto& [number, slot] : slots_) {
        if (settled.contains(slot.write_id)) {
            std::erase(slot.unsettled, address);
        }
    }
    std::erase_if(slots_, [](const auto& slot) { return !slot.second.is_pending && slot.second.unsettled.empty(); });
}

}  // namespace howdah::cluster
