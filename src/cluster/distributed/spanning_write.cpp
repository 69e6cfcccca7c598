#include "cluster/distributed/spanning_write.h"

#include <algorithm>

#include "cluster/distributed/failover.h"

namespace howdah::cluster {

class SpanningWrite {
public:
    SpanningWrite(std::shared_ptr<Node> node, Decisions& decisions, const Cancellation& cancellation)
        : node_(std::move(node)), decisions_(decisions), cancellation_(cancellation), id_(decisions.begin()) {}
    ~SpanningWrite() { decisions_.end(id_, std::move(unsettled_)); }

    /// One conversation serves a transaction's inserts in turn. Views may feed two at once, which takes another.
    Stage& begin(const ShardedTable& table, std::size_t shard, std::string_view message) {
        const auto free = std::ranges::find_if(stages_, [&](const Stage& stage) {
            return stage.cluster == table.cluster->name && stage.shard == shard && stage.user == table.user &&
                   stage.inserts > 0 && !stage.is_busy;
        });
        if (free != stages_.end()) {
            ask(free->call, message);
            return *free;
        }
        Failover failover(*node_, table.cluster, shard);
        Call call = failover.persist([&] {
            Call opened = open(failover.replica(), table.user);
            ask(opened, message);
            return opened;
        });
        return stages_.emplace_back(Stage{table.cluster->name, shard, table.user, failover.replica(), std::move(call)});
    }

    /// Once it is prepared, `stage` may be gone, and only the decision counts.
    void undo(Stage* stage, std::size_t kept) const {
        if (is_prepared_ || kept >= stage->inserts) {
            return;
        }
        stage->inserts = kept;
        stage->is_busy = false;
        if (kept == 0) {
            stage->call.drop();
            return;
        }
        ByteWriter message = message_of(Step::undo);
        message.write_varint(kept);
        // If this fails, the link stays broken, and so the transaction cannot commit.
        attempt("undo an insert on a shard", [&] { stage->call.send(message.bytes()); });
    }

    void prepare(Transaction& transaction) {
        if (std::exchange(is_prepared_, true)) {
            return;
        }
        std::erase_if(stages_, [](const Stage& stage) { return stage.inserts == 0; });
        std::ranges::for_each(stages_, [](const Stage& stage) { stage.call.send(message_of(Step::prepare).bytes()); });
        std::ranges::for_each(stages_, [](const Stage& stage) { stage.call.receive(); });
        std::ranges::transform(stages_, std::back_inserter(unsettled_), &Stage::replica);
        Decisions::record(id_, unsettled_, transaction);
    }

    void commit() {
        std::optional<Error> failure;
        const auto unless_it_fails = [&](const std::function<void(Stage&)>& step) {
            stages_.remove_if([&](Stage& stage) {
                try {
                    step(stage);
                    return false;
                } catch (const Error& error) {
                    failure = error;
                    return true;
                }
            });
        };
        unless_it_fails([](Stage& stage) {
            stage.call.obey(nullptr);
            stage.call.send(message_of(Step::commit).bytes());
        });
        unless_it_fails([&](Stage& stage) {
            stage.call.receive();
            stage.call.finish();
            unsettled_.erase(std::ranges::find(unsettled_, stage.replica));
        });
        stages_.clear();
        if (failure) {
            throw Error(SqlState::statement_completion_unknown,
                        "the insert is committed, but not yet on every shard: {}", failure->message())
                .with_hint("Do not repeat it. That node completes it as soon as it can.");
        }
    }

private:
    Call open(const Address& replica, const std::string& user) {
        Call call = node_->call(replica, stage_service, &cancellation_);
        ByteWriter message = message_of(Step::open);
        Opening{id_, fmt::format("{}-{}", id_, ++conversations_), node_->address(), user}.write(message);
        call.send(message.bytes());
        return call;
    }

    static void ask(const Call& call, std::string_view message) {
        call.send(message);
        call.receive();
    }

    std::shared_ptr<Node> node_;
    Decisions& decisions_;
    const Cancellation& cancellation_;
    const std::string id_;
    std::list<Stage> stages_;
    std::size_t conversations_ = 0;
    bool is_prepared_ = false;
    std::vector<Address> unsettled_;
};

StagedInsert& StagedInsert::enlist(Transaction& transaction, const std::shared_ptr<Node>& node, Decisions& decisions) {
    std::shared_ptr<SpanningWrite> write;
    for (const auto& participant : transaction.participants()) {
        if (const auto* earlier = dynamic_cast<const StagedInsert*>(participant.get())) {
            write = earlier->write_;
            break;
        }
    }
    auto insert = std::make_unique<StagedInsert>(
        write ? write : std::make_shared<SpanningWrite>(node, decisions, transaction.cancellation()));
    StagedInsert& enlisted = *insert;
    transaction.enlist(std::move(insert));
    return enlisted;
}

StagedInsert::~StagedInsert() {
    for (const auto& [stage, earlier] : places_) {
        write_->undo(stage, earlier);
    }
}

Stage& StagedInsert::begin(const ShardedTable& table, std::size_t shard, std::string_view message) {
    Stage& stage = write_->begin(table, shard, message);
    places_.emplace_back(&stage, stage.inserts++);
    stage.is_busy = true;
    return stage;
}

void StagedInsert::prepare(Transaction& transaction) {
    write_->prepare(transaction);
}

void StagedInsert::committed() {
    write_->commit();
}

}  // namespace howdah::cluster
