#include "cluster/distributed/read_service.h"

#include "cluster/distributed/caller.h"
#include "cluster/distributed/plan_format.h"
#include "cluster/network.h"
#include "cluster/plain_frame.h"
#include "exec/binder/query.h"
#include "exec/operators/cursor.h"
#include "exec/planner/planner.h"

namespace howdah::cluster {
namespace {

/// Small enough to stay in the cache from writing to sending.
constexpr std::size_t message_bytes = 128 << 10;

void refuse_stale_replicas(CallerSession& session, StatementContext& context) {
    context.query.open_table = [&, open = context.query.open_table](std::string_view database, std::string_view name,
                                                                    bool quoted) {
        session.require_current(context.table(make_table_name(database, name, quoted)));
        return open(database, name, quoted);
    };
}

bool is_on_this_machine(const Link& caller) {
    return leads_to({.host = caller.peer()}, {.host = "0.0.0.0"}).value_or(false);
}

void send_rows(Operator& rows, QueryContext& context, Link& link) {
    const auto frame_of = is_on_this_machine(link) ? plain_frame : Frame::of;
    Cursor cursor(rows, context);
    std::uint64_t reported = 0;
    for (bool is_last = false; !is_last;) {
        ByteWriter chunks;
        while (!is_last && chunks.bytes().size() < message_bytes) {
            const std::optional<Chunk> chunk = cursor.next();
            is_last = !chunk;
            if (chunk) {
                write_chunk(chunks, *chunk);
            }
        }
        const std::uint64_t rows_read = context.rows_read;
        chunks.write_fixed(Trailer{rows_read - std::exchange(reported, rows_read), is_last});
        link.send(frame_of(chunks.bytes()));
    }
}

void serve_reading(const Node& node, Link& link, Cancellation& cancellation) {
    std::optional<CallerSession> session;
    for (std::string request = link.receive(); !request.empty(); request = link.receive()) {
        const std::string fragment = link.receive();
        ByteReader in(request);
        const Caller caller(in);
        if (!session) {
            session.emplace(node, caller.user, cancellation);
        }
        const auto context = session->make_context(caller.settings, std::string(in.read_string()));
        refuse_stale_replicas(*session, *context);
        const MemoryBudgetScope budget(&context->memory);
        BoundQuery query = read_fragment(fragment, in.read_varint(), context->query);
        send_rows(*plan_query(std::move(query), context->query), context->query, link);
    }
}

void serve_description(const Node& node, Link& link, Cancellation& cancellation) {
    const std::string request = link.receive();
    ByteReader in(request);
    const Caller caller(in);
    const std::string database(in.read_string());
    CallerSession session(node, caller.user, cancellation);
    const auto context = session.make_context(caller.settings, database);
    ByteWriter out;
    write_schema(out, columns_of_table(database, std::string(in.read_string()), context->query));
    link.send(out.bytes());
}

}  // namespace

void offer_reading(Node& node) {
    node.offer(std::string(read_service), std::bind_front(serve_reading, std::cref(node)));
    node.offer(std::string(describe_service), std::bind_front(serve_description, std::cref(node)));
}

Schema columns_of_table(const std::string& database, const std::string& table, QueryContext& context) {
    binder::Binding binding(context);
    const binder::Environment environment{.binding = binding, .settings = context.settings};
    return bind_whole_table(make_table_name(database, table, true), environment).schema();
}

}  // namespace howdah::cluster
