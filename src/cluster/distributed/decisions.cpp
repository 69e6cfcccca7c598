#include "cluster/distributed/decisions.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "cluster/receipts.h"
#include "core/parallel.h"
#include "exec/passwords.h"

namespace howdah::cluster {
namespace {

constexpr std::chrono::seconds time_between_asking{5};

/// A write's id is its slot, a dash and a random number.
Receipt receipt_of(const std::string& write_id) {
    return {decision_receipts, write_id.substr(0, write_id.find('-')), write_id};
}

/// A commit that has failed may still lie at the end of the log, where recovery would find it. The next commit takes
/// its place, so the write has failed for good once this returns.
void record_abort(Catalog& catalog, const std::string& write_id, const Cancellation& cancellation) {
    Transaction transaction(catalog, cancellation);
    put_receipt(transaction, {abort_receipts, "last", write_id});
    transaction.commit();
}

}  // namespace

Decisions::Decisions(Node& node)
    : node_(node), worker_("ask shards about their writes", [this] { return ask_unsettled_nodes(); }) {
    const Cancellation none;
    for (const MemoPtr& memo : Transaction(node.catalog(), none).memos(decision_receipts)) {
        ByteReader in(memo->value);
        Slot& slot = slots_[std::stoul(memo->key)];
        slot.write_id = in.read_string();
        while (!in.at_end()) {
            slot.unsettled.push_back(Address::parse(in.read_string()));
        }
    }
    node.offer(std::string(decision_service), [this](Link& link, Cancellation& cancellation) {
        ByteWriter out;
        out.write_fixed(decision_on(link.receive(), cancellation));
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
    ByteWriter note;
    for (const Address& node : nodes) {
        note.write_string(node.text());
    }
    put_receipt(transaction, receipt_of(write_id), note.bytes());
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

Decision Decisions::decision_on(const std::string& write_id, const Cancellation& cancellation) {
    // A write stays pending until its commit can be seen, so the receipt is read second.
    const auto is_pending = [&](const auto& slot) {
        return slot.second.is_pending && slot.second.write_id == write_id;
    };
    if (const std::lock_guard lock(mutex_); std::ranges::any_of(slots_, is_pending)) {
        return Decision::pending;
    }
    if (has_receipt(node_.catalog(), receipt_of(write_id), cancellation)) {
        return Decision::commit;
    }
    record_abort(node_.catalog(), write_id, cancellation);
    return Decision::abort;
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
