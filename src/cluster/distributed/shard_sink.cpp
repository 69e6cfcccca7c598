#include "cluster/distributed/shard_sink.h"

#include <future>

#include "cluster/distributed/plan_format.h"
#include "cluster/distributed/sharding.h"
#include "cluster/distributed/spanning_write.h"
#include "core/hash.h"
#include "exec/operators/evaluator.h"

namespace howdah::cluster {
namespace {

constexpr std::size_t message_bytes = 256 << 10;
/// Rows are sent in the background once this many bytes wait, while the statement goes on to read the next ones.
constexpr std::size_t batch_bytes = 8 << 20;
/// No node sees a deadlock that spans several, so a wait for a lock on a shard must end by itself.
constexpr std::chrono::seconds usual_lock_timeout{60};

/// One shard's rows of a chunk.
struct Share {
    Chunk chunk;
    /// Nothing for all.
    std::optional<CountedVector<std::uint32_t>> rows;
};

void send_rows(const Call& call, const std::vector<Share>& shares) {
    ByteWriter message = message_of(Step::rows);
    for (const Share& share : shares) {
        write_chunk(message, share.rows ? share.chunk.take(*share.rows) : share.chunk);
        if (message.bytes().size() >= message_bytes || &share == &shares.back()) {
            call.send(std::exchange(message, message_of(Step::rows)).bytes());
        }
    }
}

/// Whether a shard could compute other values for the MATERIALIZED columns than those that count here.
bool must_send_materialized(const TableDefinition& table, const ExpressionPointer& key, const Settings& settings) {
    const auto is_materialized = [&](ColumnId position) {
        return table.columns[position].default_kind == ast::DefaultKind::materialized;
    };
    return settings.insert_allow_materialized_columns ||
           (key && std::ranges::any_of(columns_of(*key), is_materialized)) ||
           std::ranges::count(table.columns, ast::DefaultKind::ephemeral, &ColumnDefinition::default_kind) > 0;
}

class ShardSink final : public RowSink {
public:
    ShardSink(ShardedTablePointer target, const TableDefinition& table, bool is_direct, Decisions& decisions,
              StatementContext& context)
        : target_(std::move(target)),
          is_direct_(is_direct),
          decisions_(decisions),
          context_(context),
          key_(target_->key ? Expressions{target_->key} : Expressions()),
          sends_materialized_(must_send_materialized(table, target_->key, context.query.settings)),
          outlets_(target_->cluster->shards.size()) {
        for (std::size_t position = 0; position < table.columns.size(); ++position) {
            // The shards compute the others.
            if (const ColumnDefinition& column = table.columns[position];
                column.default_kind < ast::DefaultKind::materialized ||
                (column.default_kind == ast::DefaultKind::materialized && sends_materialized_)) {
                positions_.push_back(position);
                columns_.push_back({column.name, column.type});
            }
        }
    }

    void add(const Chunk& rows) override {
        Chunk sent{.columns = std::vector<Vector>(positions_.size()), .rows = rows.rows};
        std::ranges::transform(positions_, sent.columns.begin(), [&](std::size_t one) { return rows.columns[one]; });
        if (insert_ == nullptr) {
            only_shard_ = shard_for_all(sent);
            insert_ = &StagedInsert::enlist(context_.transaction, target_->node, decisions_);
        }
        if (only_shard_) {
            outlet_to(*only_shard_).waiting.push_back({sent});
        } else {
            share_out(sent, key_.evaluate(rows).columns[0]);
        }
        waiting_bytes_ += sent.byte_size();
        if (waiting_bytes_ >= batch_bytes) {
            send_in_background();
        }
    }

    void finish() override {
        std::erase_if(outlets_, [](const Outlet& outlet) { return outlet.stage == nullptr; });
        for (Outlet& outlet : outlets_) {
            outlet.await_sending();
            send_rows(outlet.stage->call, outlet.waiting);
            outlet.stage->call.send(message_of(Step::end).bytes());
        }
        // Every answer is taken, so that the conversations can go on after a rollback to a savepoint.
        std::exception_ptr failure;
        for (const Outlet& outlet : outlets_) {
            try {
                repeats_ += outlet.stage->call.receive() == repeated_insert ? 1 : 0;
                outlet.stage->is_busy = false;
            } catch (const Error&) {
                failure = failure ? failure : std::current_exception();
            }
        }
        if (failure) {
            std::rethrow_exception(failure);
        }
    }

    bool is_repeat() const override { return repeats_ > 0 && repeats_ == outlets_.size(); }

private:
    struct Outlet {
        void await_sending() {
            if (sending.valid()) {
                sending.get();
            }
        }

        Stage* stage = nullptr;
        std::vector<Share> waiting;
        std::future<void> sending;  // Its destructor waits, so the stage is free again before it is undone.
    };

    /// A query's own SETTINGS come into force after this is made.
    Settings shard_settings() const {
        Settings settings = context_.query.settings;
        settings.lock_timeout = settings.lock_timeout.count() > 0 ? settings.lock_timeout : usual_lock_timeout;
        settings.insert_allow_materialized_columns |= sends_materialized_;
        if (!is_direct_) {
            settings.insert_deduplicate = false;
            settings.insert_deduplication_token.clear();
        }
        return settings;
    }

    /// Under a key such as `rand()`, an insert that may be repeated must go to the same shard each time.
    std::optional<std::size_t> shard_for_all(const Chunk& first_rows) const {
        const Cluster& cluster = *target_->cluster;
        if (cluster.shards.size() == 1) {
            return 0;
        }
        if (!target_->key) {
            throw Error(SqlState::invalid_table_definition, "a table without a sharding key cannot write to {} shards",
                        cluster.shards.size())
                .with_hint("Give Distributed a fourth argument, such as rand().");
        }
        const Settings settings = shard_settings();
        const std::string& token = settings.insert_deduplication_token;
        if (is_deterministic(*target_->key) || (token.empty() && !settings.insert_deduplicate)) {
            return std::nullopt;
        }
        std::uint64_t hash = hash_bytes(token);
        if (token.empty()) {
            hash_rows(first_rows.slice(0, 1).columns, &hash);
        }
        return shard_of(hash, cluster);
    }

    Outlet& outlet_to(std::size_t shard) {
        Outlet& outlet = outlets_[shard];
        if (outlet.stage == nullptr) {
            ByteWriter message = message_of(Step::begin);
            target_->caller(shard_settings()).write(message);
            message.write_string(target_->database);
            message.write_string(target_->name);
            write_schema(message, columns_);
            outlet.stage = &insert_->begin(*target_, shard, message.bytes());
        }
        return outlet;
    }

    void share_out(const Chunk& rows, const Vector& keys) {
        auto owned = rows_by_shard(keys, *target_->cluster);
        for (std::size_t shard = 0; shard < owned.size(); ++shard) {
            if (!owned[shard].empty()) {
                outlet_to(shard).waiting.push_back({rows, std::move(owned[shard])});
            }
        }
    }

    void send_in_background() {
        for (Outlet& outlet : outlets_) {
            if (!outlet.waiting.empty()) {
                outlet.await_sending();
                outlet.sending = std::async(std::launch::async, send_rows, std::cref(outlet.stage->call),
                                            std::exchange(outlet.waiting, {}));
            }
        }
        waiting_bytes_ = 0;
    }

    ShardedTablePointer target_;
    bool is_direct_;
    Decisions& decisions_;
    StatementContext& context_;
    Evaluator key_;
    bool sends_materialized_;
    std::vector<std::size_t> positions_;
    Schema columns_;
    std::vector<Outlet> outlets_;
    std::size_t waiting_bytes_ = 0;
    std::size_t repeats_ = 0;
    StagedInsert* insert_ = nullptr;
    std::optional<std::size_t> only_shard_;
};

}  // namespace

std::unique_ptr<RowSink> make_shard_sink(ShardedTablePointer target, const TableDefinition& table, bool is_direct,
                                         Decisions& decisions, StatementContext& context) {
    return std::make_unique<ShardSink>(std::move(target), table, is_direct, decisions, context);
}

}  // namespace howdah::cluster
