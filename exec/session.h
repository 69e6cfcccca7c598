// The one door to the engine, for every protocol.
#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/chunk.h"
#include "core/error.h"
#include "core/file_system.h"
#include "core/settings.h"

namespace howdah {
class Coordinator;
class Catalog;
struct Peer;
struct QueryRun;
struct ResultSummary;
struct Role;

/// A data folder in use, with its background work. Thread-safe. It outlives its sessions.
class Engine {
public:
    /// Creates the folder or recovers it. Throws object_in_use if another server has it.
    explicit Engine(const Path& folder, FileSystem& files = FileSystem::real());
    ~Engine();

    /// For libraries that add to the engine, and run transactions of their own.
    Catalog& catalog();

    /// The committed user or role of exactly this name, or null.
    std::shared_ptr<const Role> find_role(std::string_view name) const;
    std::vector<std::shared_ptr<const Role>> roles() const;

    /// Requires: there is no session. It may be null.
    void set_coordinator(Coordinator* coordinator);

private:
    friend class Session;
    struct State;
    std::unique_ptr<State> state_;
};

/// One parsed statement. Its insides are the engine's business.
struct ParsedStatement;
using StatementPointer = std::shared_ptr<const ParsedStatement>;

/// The column of a table that a result column passes on, as pg_attribute numbers it. Zeros if there is none.
struct TableColumn {
    std::uint32_t table = 0;
    std::int16_t number = 0;
};

/// What a statement takes and gives, found without running it.
struct Description {
    std::vector<Type> parameters;
    /// Nothing if it gives no rows.
    std::optional<Schema> columns;
    /// The name after FORMAT, or empty.
    std::string format;
    /// One for each column, or none.
    std::vector<TableColumn> origins;
};

/// A statement that has started. It must be dropped before its session's transaction ends.
class Result {
public:
    virtual ~Result() = default;

    /// Nothing if the statement gives no rows.
    virtual const std::optional<Schema>& columns() const = 0;
    /// One for each column, or none.
    virtual std::span<const TableColumn> origins() const = 0;
    /// The name after FORMAT, or empty. The protocol applies it.
    virtual const std::string& format() const = 0;
    /// The settings that the statement runs under, which give the zone of its text.
    virtual const Settings& settings() const = 0;
    /// Computes the next rows on demand. Nothing at the end.
    virtual std::optional<Chunk> next() = 0;
    /// Null unless the result has totals or extremes.
    virtual ResultSummary* summary() { return nullptr; }
    /// PostgreSQL's command tag, such as `INSERT 0 3`. For a statement that gives rows it is `SELECT` or `SHOW`, and
    /// the protocol adds the count that it needs.
    virtual std::string tag() const = 0;
};

/// What a running statement needs from its client. Called on the thread that called `Session::execute`.
class Client {
public:
    virtual ~Client() = default;

    virtual void notice(const Error& notice) = 0;

    /// Comes before the data of a COPY, in either direction.
    virtual void choose_copy_format(bool /*is_binary*/) {}

    /// Asks for the data of `COPY ... FROM STDIN`, or of an `INSERT ... FORMAT` whose text carries none.
    virtual void begin_input(std::size_t columns) = 0;
    /// The next bytes of that data, valid until the next call. Nothing at its end.
    virtual std::optional<std::string_view> read_input() = 0;

    /// The data of `COPY ... TO STDOUT`: each call of `write_output` has one row.
    virtual void begin_output(std::size_t columns) = 0;
    virtual void write_output(std::string_view row) = 0;
    virtual void end_output() = 0;
};

enum class TransactionStatus : std::uint8_t { idle, open, failed };

/// One client's settings, current database and transaction. For one thread at a time, but for `cancel`.
///
/// Outside BEGIN, the statements up to `finish_batch` are one transaction. After any Error, from here or from a
/// Result or from the protocol itself, call `fail`. Destruction rolls back.
class Session {
public:
    /// `defaults` are what RESET returns to. Throws if there is no such user or database.
    Session(Engine& engine, std::string_view user, std::string_view database, Settings defaults);
    ~Session();

    /// For pg_stat_activity. pg_terminate_backend calls `disconnect`, if there is one, from any thread.
    void connect(const Peer& peer, std::function<void()> disconnect);
    std::int32_t process_id() const;

    /// The statements in `sql`; none if it is only comments. Offsets in errors count from the start of `sql`.
    std::vector<StatementPointer> parse(std::string_view sql) const;

    /// Whether the statement will ask its client for data: COPY FROM STDIN, or INSERT ... FORMAT with none in its text.
    static bool takes_input(const StatementPointer& statement);

    /// `given` are the parameter types that the client named, with `nothing` for those that it left open.
    Description describe(const StatementPointer& statement, std::span<const Type> given);

    /// Runs a statement, but for computing its rows. `parameters` are one row each, of the described types.
    std::unique_ptr<Result> execute(const StatementPointer& statement, std::span<const Vector> parameters,
                                    Client& client);

    /// Call it before more rows are taken from a Result that was set aside: its timeout starts anew.
    void resume(const StatementPointer& statement);
    /// The columns of the open cursor of exactly this name, or null.
    const Schema* cursor_columns(std::string_view name) const;

    /// Ends a Query message, a Sync or a request: commits durably, unless inside BEGIN.
    void finish_batch();
    /// Begins the commit of `finish_batch` without waiting for it, if it is that of a tiny insert; or else returns
    /// false. Any thread may then call `then`, even before this returns, and the session is that thread's until `then`
    /// is done. It must end the batch by `finish_batch`, or `fail` if there is a failure, and neither throw nor wait.
    bool commit_later(std::function<void(std::exception_ptr failure)> then);
    /// Whether the transaction has changes to commit.
    bool has_written() const;
    /// The `query_id` of the statements that follow. If it is empty, each gets one of its own.
    void name_queries(std::string query_id);
    /// The statement that has begun and not ended, or null. From any thread.
    std::shared_ptr<QueryRun> running_query() const;
    /// Rolls back or, inside BEGIN, marks the transaction as failed.
    void fail();
    /// Makes the running statement, if any, throw query_canceled soon. From any thread.
    void cancel();

    TransactionStatus status() const;
    Settings& settings();

    /// Lets DEALLOCATE reach the protocol's prepared statements. It is given a name, or nothing for ALL.
    void on_deallocate(std::function<void(const std::optional<std::string>& name)> forget);
    /// `drop_results` is called just before each commit or rollback, to drop the Results that are still open.
    void on_transaction_end(std::function<void()> drop_results);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace howdah
