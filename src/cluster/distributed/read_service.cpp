#include "cluster/distributed/read_service.h"

#include "catalog/catalog.h"
#include "cluster/distributed/caller.h"
#include "cluster/distributed/plan_format.h"
#include "cluster/network.h"
#include "cluster/plain_frame.h"
#include "cluster/replication/quorum.h"
#include "exec/binder/query.h"
#include "exec/engines/table_sources.h"
#include "exec/operators/cursor.h"
#include "exec/planner/planner.h"
#include "storage/state/store.h"

namespace howdah::cluster {
namespace {

/// Small enough to stay in the cache from writing to sending.
constexpr std::size_t message_bytes = 128 << 10;

struct Request {
    explicit Request(ByteReader in)
        : caller(in),
          database(in.read_string()),
          is_last_resort(in.read_fixed<bool>()),
          place(in.read_fixed<binder::ShardPlace>()) {}

    Caller caller;
    std::string database;
    bool is_last_resort;
    binder::ShardPlace place;
};

/// Throws unless the table is fit to be read. A replica may catch up for that, so this returns whether it holds more
/// than the session's snapshot shows.
bool bring_up_to_date(CallerSession& session, const TablePtr& table, bool is_last_resort) {
    session.require_current(table);
    Catalog& catalog = session.transaction().catalog();
    const Snapshot snapshot = session.transaction().snapshot();
    const TablePtr holder = holder_of(snapshot, table);
    if (!is_last_resort && is_cut_off(catalog, *holder)) {
        throw Error(SqlState::object_not_in_prerequisite_state, "it cannot tell whether \"{}\" has missed writes",
                    table->name);
    }
    return holder->is_replicated() &&
           snapshot.state(*holder).position < catalog.store().root()->table(holder->id).position;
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

/// With `checks_replicas`, it sends nothing and returns false if the snapshot lacks writes that they hold.
bool answer(CallerSession& session, const Request& request, std::string_view fragment, Link& link,
            bool checks_replicas) {
    bool is_snapshot_old = false;
    const auto context = session.make_context(request.caller.settings, request.database);
    if (checks_replicas) {
        context->query.open_table = [&, open = context->query.open_table](std::string_view database,
                                                                          std::string_view name, bool quoted) {
            const TablePtr table = context->table(make_table_name(database, name, quoted));
            is_snapshot_old |= bring_up_to_date(session, table, request.is_last_resort);
            return open(database, name, quoted);
        };
    }
    const MemoryBudgetScope budget(&context->memory);
    BoundQuery query = read_fragment(fragment, request.place, context->query);
    if (is_snapshot_old) {
        return false;
    }
    send_rows(*plan_query(std::move(query), context->query), context->query, link);
    return true;
}

void serve_reading(const Node& node, Link& link, Cancellation& cancellation) {
    std::optional<CallerSession> session;
    for (std::string bytes = link.receive(); !bytes.empty(); bytes = link.receive()) {
        const std::string fragment = link.receive();
        const Request request{ByteReader(bytes)};
        const bool is_first_round = !session;
        if (is_first_round) {
            session.emplace(node, request.caller.user, cancellation);
        }
        if (!answer(*session, request, fragment, link, is_first_round)) {
            session->transaction().begin_statement();
            answer(*session, request, fragment, link, false);
        }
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
