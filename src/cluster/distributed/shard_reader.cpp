#include "cluster/distributed/shard_reader.h"

#include "cluster/distributed/plan_format.h"
#include "cluster/distributed/read_service.h"
#include "exec/planner/external_rows.h"
#include "storage/state/background.h"

namespace howdah::cluster {
namespace {

/// The rows of the shards, a morsel for each.
class Gathering final : public Operator {
public:
    Gathering(Fragment fragment, Expressions results, Starter start, QueryContext& context)
        : fragment_(std::move(fragment)),
          results_(std::move(results)),
          start_(std::move(start)),
          reader_(fragment_, context) {}

    std::size_t prepare() override {
        start_(reader_, fragment_.plan, results_);
        return reader_.shards();
    }

    std::unique_ptr<Stream> open() override { return std::make_unique<ShardStream>(reader_); }

    std::string describe() const override {
        const ShardedTable& table = *fragment_.table;
        return fmt::format("Read {}.{} on {} of {} shards: {}", table.database, table.name, reader_.shards(),
                           table.cluster->shards.size(), steps_of(fragment_.plan));
    }

    std::vector<const Operator*> inputs() const override { return {}; }

private:
    class ShardStream final : public Stream {
    public:
        explicit ShardStream(ShardReader& reader) : reader_(reader) {}
        void start(std::size_t morsel) override { shard_ = morsel; }
        std::optional<Chunk> next() override { return reader_.next(shard_); }

    private:
        ShardReader& reader_;
        std::size_t shard_ = 0;
    };

    static std::string steps_of(const Plan& plan) {
        if (plan.inputs.empty()) {
            return "scan";
        }
        const std::string_view step = std::holds_alternative<FilterNode>(plan.node)      ? ", filter"
                                      : std::holds_alternative<JoinNode>(plan.node)      ? ", join"
                                      : std::holds_alternative<AggregateNode>(plan.node) ? ", group"
                                      : std::holds_alternative<SortNode>(plan.node)      ? ", sort"
                                      : std::holds_alternative<LimitNode>(plan.node)     ? ", limit"
                                                                                         : "";
        return steps_of(plan.inputs[0]).append(step);
    }

    Fragment fragment_;
    Expressions results_;
    Starter start_;
    ShardReader reader_;
};

class ShardRows final : public ExternalRows {
public:
    ShardRows(Fragment fragment, Expressions columns, Starter start)
        : fragment_(std::move(fragment)), columns_(std::move(columns)), start_(std::move(start)) {}

    /// A table is sharded because it is large, so a join had better hold its other side.
    std::uint64_t estimated_rows() const override { return 10'000'000; }

    OperatorPointer read(std::vector<std::size_t> columns, QueryContext& context) const override {
        Expressions results(columns.size());
        std::ranges::transform(columns, results.begin(), [&](std::size_t position) { return columns_[position]; });
        return std::make_unique<Gathering>(fragment_, std::move(results), start_, context);
    }

private:
    Fragment fragment_;
    Expressions columns_;
    Starter start_;
};

}  // namespace

ShardReader::ShardReader(const Fragment& fragment, QueryContext& context) : table_(fragment.table), context_(context) {
    conversations_.reserve(fragment.shards.size());
    for (const std::size_t shard : fragment.shards) {
        conversations_.push_back({shard, Failover(*table_->node, table_->cluster, shard)});
    }
}

ShardReader::~ShardReader() {
    for (Conversation& conversation : conversations_) {
        if (std::optional<Call>& call = conversation.call; call && !conversation.has_more) {
            attempt("end a conversation with a shard", [&] {
                call->obey(nullptr);
                call->send("");
                call->finish();
            });
        }
    }
}

void ShardReader::start(const Plan& plan, const Expressions& results) {
    types_ = types_of(results);
    const Frame fragment = Frame::of(write_fragment({plan, results}, context_.settings));
    for (Conversation& conversation : conversations_) {
        conversation.failover.persist([&] { ask(conversation, fragment); });
    }
    for (Conversation& conversation : conversations_) {
        conversation.failover.persist([&] {
            if (!conversation.call) {
                ask(conversation, fragment);
            }
            receive(conversation);
        });
    }
}

/// This and `receive` leave no call behind if they fail.
void ShardReader::ask(Conversation& conversation, const Frame& fragment) {
    std::optional<Call> call = std::exchange(conversation.call, std::nullopt);
    if (!call) {
        call = table_->node->call(conversation.failover.replica(), read_service, context_.cancellation);
    }
    ByteWriter request;
    table_->caller(context_.settings).write(request);
    request.write_string(table_->database);
    request.write_fixed(conversation.failover.is_last_resort());
    request.write_fixed(binder::ShardPlace{static_cast<std::uint32_t>(conversation.shard + 1),
                                           static_cast<std::uint32_t>(table_->cluster->shards.size())});
    call->send(request.bytes());
    call->link().send(fragment);
    conversation.chunks.clear();
    conversation.has_more = true;
    conversation.call = std::move(call);
}

void ShardReader::receive(Conversation& conversation) {
    std::optional<Call> call = std::exchange(conversation.call, std::nullopt);
    if (!call) {
        throw Error(SqlState::connection_failure, "the connection to shard {} was lost", conversation.shard + 1);
    }
    const std::string message = call->receive();
    ByteReader in(message);
    while (in.rest().size() > sizeof(Trailer)) {
        conversation.chunks.push_back(read_chunk(in, types_));
    }
    const auto trailer = in.read_fixed<Trailer>();
    context_.rows_read += trailer.rows_read;
    conversation.has_more = !trailer.is_last;
    conversation.call = std::move(call);
}

std::optional<Chunk> ShardReader::next(std::size_t shard) {
    Conversation& conversation = conversations_[shard];
    while (conversation.chunks.empty() && conversation.has_more) {
        receive(conversation);
    }
    if (conversation.chunks.empty()) {
        return std::nullopt;
    }
    Chunk chunk = std::move(conversation.chunks.front());
    conversation.chunks.pop_front();
    return chunk;
}

std::vector<std::deque<Chunk>> ShardReader::fetch(const Plan& plan, const Expressions& results) {
    start(plan, results);
    std::vector<std::deque<Chunk>> rows;
    rows.reserve(shards());
    for (Conversation& conversation : conversations_) {
        while (conversation.has_more) {
            receive(conversation);
        }
        rows.push_back(conversation.chunks);
    }
    return rows;
}

void ShardReader::keep_columns(std::size_t count) {
    for (Conversation& conversation : conversations_) {
        for (Chunk& chunk : conversation.chunks) {
            chunk.columns.resize(count);
        }
    }
}

Plan gather(Fragment fragment, Expressions columns, Starter start) {
    auto rows = std::make_shared<const ShardRows>(std::move(fragment), columns, std::move(start));
    return {RowsNode{.columns = std::move(columns), .external = std::move(rows)}};
}

}  // namespace howdah::cluster
