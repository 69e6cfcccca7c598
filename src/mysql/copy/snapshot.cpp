#include "mysql/copy/snapshot.h"

#include <future>

#include "mysql/copy/cascades.h"
#include "mysql/copy/row_copier.h"
#include "mysql/schema/shown_tables.h"

namespace howdah::mysql {
namespace {

std::string server_reached_by(Connection& session) {
    return session.value("SELECT CONCAT_WS(' ', @@server_id, @@hostname, @@port)");
}

/// Up to `count` of them, all on one server. The source may limit a user's connections, and its address may be that of
/// a balancer, whose other servers the lock does not hold still.
std::deque<Connection> open_sessions(const Options& options, std::size_t count, const std::stop_token& stop) {
    std::deque<Connection> sessions;
    const std::string server = server_reached_by(sessions.emplace_back(options, stop));
    for (std::size_t tried = 1; tried < count; ++tried) {
        try {
            sessions.emplace_back(options, stop);
        } catch (const SourceError&) {
            break;
        }
        if (server_reached_by(sessions.back()) != server) {
            sessions.pop_back();
        }
    }
    return sessions;
}

class SnapshotTaker {
public:
    SnapshotTaker(Mirror& mirror, const std::stop_token& stop)
        : mirror_(mirror),
          options_(mirror.options()),
          on_stop_(stop, [this] { stop_.request_stop(); }),
          place_reader_(std::in_place, options_, stop_.get_token()),
          sessions_(open_sessions(options_, options_.snapshot_connections, stop_.get_token())),
          source_(sessions_.front()) {}

    void run() {
        for (Connection& session : sessions_) {
            start_reading(session, options_.database);
            session.query("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        }
        source_.query("FLUSH NO_WRITE_TO_BINLOG TABLES WITH READ LOCK");
        require_nothing_prepared();
        start_progress();
        const std::vector<SourceTable> tables = shown_tables(source_, options_.database, mirror_.server());
        begin_transactions(tables);
        copy_tables(tables, false);
        source_.query("UNLOCK TABLES");
        mirror_.progress().exposure = exposure_of(source_, options_.database);
        copy_tables(tables, true);
        sessions_.clear();
        drop_all_but(tables);
        mirror_.commit();
    }

private:
    /// The rows of a prepared XA transaction are neither in the snapshot nor after its position.
    void require_nothing_prepared() {
        try {
            if (!source_.query("XA RECOVER").empty()) {
                throw Error(SqlState::object_in_use, "the snapshot waits for the source's prepared XA transactions");
            }
        } catch (const SourceError&) {
            // Few users may ask. The commit of such a transaction then ends the copy.
            source_.query("DO 0");
        }
    }

    void start_progress() {
        mirror_.progress() = {.position = committed_position(source_).text(),
                              .place = committed_place(source_, place_reader_.value()),
                              .version = mirror_.progress().version + (mirror_.has_snapshot() ? 1 : 0),
                              .charset = source_.value("SELECT @@character_set_database")};
        place_reader_.reset();
    }

    /// All at once, since each takes a round trip for each table while the source's writers wait.
    void begin_transactions(const std::vector<SourceTable>& tables) {
        std::vector<std::future<void>> begun;
        begun.reserve(sessions_.size());
        for (Connection& session : sessions_) {
            begun.push_back(std::async(std::launch::async, begin_transaction, std::ref(session), std::cref(tables)));
        }
        std::ranges::for_each(begun, &std::future<void>::get);
    }

    /// The transaction keeps others from changing the definitions. Each session must have that lock from the start,
    /// or it would queue behind DDL that waits for the other sessions.
    static void begin_transaction(Connection& session, const std::vector<SourceTable>& tables) {
        session.query("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
        session.query("SET character_set_results = NULL");
        for (const SourceTable& table : tables) {
            try {
                session.query(table.is_defined() ? fmt::format("SELECT 1 FROM {} LIMIT 0", quoted_name(table.name))
                                                 : "DO 0");
            } catch (const SourceError& error) {
                unreadable(error);  // Reading its rows gives it up.
            }
        }
    }

    /// The source shows a question mark for each character of a label that takes four bytes.
    void correct_labels(SourceTable& table) {
        for (SourceColumn& column : table.columns) {
            for (std::size_t index = 0; index < column.labels.size(); ++index) {
                if (column.labels[index].find('?') != std::string::npos) {
                    const std::uint64_t code = column.kind == Kind::set ? std::uint64_t{1} << index : index + 1;
                    const std::vector<Connection::Row> found = source_.query(label_query(table, column, code));
                    column.labels[index] =
                        found.empty() ? fmt::format("{}{}", unknown_label, index + 1) : found[0].at(0);
                }
            }
        }
    }

    /// MySQL tells a label only as the value of a row.
    std::string label_query(const SourceTable& table, const SourceColumn& column, std::uint64_t code) const {
        return fmt::format(
            fmt::runtime(source_.is_mariadb() ? "BEGIN NOT ATOMIC DECLARE label TYPE OF {0}.{1} DEFAULT {2}; SELECT "
                                                "CONVERT(label USING utf8mb4); END"
                                              : "SELECT CONVERT({1} USING utf8mb4) FROM {0} WHERE {1} = {2} LIMIT 1"),
            quoted_name(table.name), quoted_name(column.name), code);
    }

    void copy_tables(std::vector<SourceTable> tables, bool transactional) {
        std::erase_if(tables, [&](const SourceTable& table) { return table.is_transactional() != transactional; });
        for (SourceTable& table : tables) {
            try {
                correct_labels(table);
                table.fault = table.fault ? table.fault : foreign_cascade(table, mirror_);
            } catch (const SourceError& error) {
                table.fault = unreadable(error);
            }
            mirror_.store_empty(table);
        }
        copy_rows(tables, sessions_, mirror_, [this] { stop_.request_stop(); });
    }

    /// Removes what an earlier snapshot and the binlog after it have left.
    void drop_all_but(const std::vector<SourceTable>& tables) {
        std::map<std::string, SourceTable> gone = mirror_.tables();
        for (const SourceTable& table : tables) {
            gone.erase(table.name);
        }
        for (const auto& [name, table] : gone) {
            mirror_.drop(name);
        }
        mirror_.saved().drop_all_prepared();
    }

    Mirror& mirror_;
    const Options& options_;
    std::stop_source stop_;
    std::stop_callback<std::function<void()>> on_stop_;
    /// Opened before the sessions, which may take all the connections that are left.
    std::optional<Connection> place_reader_;
    std::deque<Connection> sessions_;
    /// The one that holds the lock.
    Connection& source_;
};

}  // namespace

void take_snapshot(Mirror& mirror, const std::stop_token& stop) {
    SnapshotTaker(mirror, stop).run();
}

}  // namespace howdah::mysql
