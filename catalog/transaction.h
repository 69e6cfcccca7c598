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

#include "catalog/memo.h"
#include "catalog/rights.h"
#include "catalog/snapshot.h"
#include "catalog/sql_function.h"
#include "core/file_system.h"
#include "storage/rows/row_locks.h"
#include "storage/state/lock_manager.h"
#include "storage/state/replicator.h"

namespace howdah {
class Cancellation;
class Catalog;
class Login;
class TableRows;
class TemporaryFolders;
class Transaction;

enum class Isolation : std::uint8_t { read_committed, repeatable_read };

/// Rows of up to this many bytes are best added as a MemoryPart, which costs no file: they go into the log.
inline constexpr std::size_t small_part_bytes = 1 << 20;

/// What a mutation makes of one part.
struct MutatedPart {
    StoredPartPtr source;
    /// As for `Transaction::add_part`; `source->rows` if nothing changes; null if no row is left.
    std::shared_ptr<const Part> result;
    /// Whether each row is where it was, so that the source's deleted rows stay deleted. If not, `result` lacks them.
    bool keeps_rows = true;
};

/// Work outside this server that commits with a transaction. Destruction without `committed` is its rollback.
class Participant {
public:
    virtual ~Participant() = default;
    /// Comes before the commit. It may record changes, or throw to stop it.
    virtual void prepare(Transaction& transaction) = 0;
    /// Comes once the commit is durable.
    virtual void committed() = 0;
};

/// A list of changes that others see all at once, after `commit`, or never. For one thread, unless noted.
///
/// A statement calls `begin_statement`, takes all its locks, and only then takes the snapshot that it reads: locking
/// brings the snapshot up to date. Locks last until the end, or until a rollback to an earlier savepoint. Waits throw
/// query_canceled or deadlock_detected. Under REPEATABLE READ, locking throws serialization_failure if the table's
/// definition or views have changed since the snapshot, or, for more than `insert`, its rows.
///
/// An insert locks its table and then asks for `views_fed_by`. Creating a materialized view locks its source with
/// `define`. So every insert is either in the snapshot taken after `create_table`, for POPULATE, or sees the view.
class Transaction {
public:
    /// Cheap. Takes no snapshot yet.
    Transaction(Catalog& catalog, const Cancellation& cancellation, Isolation isolation = Isolation::read_committed);
    /// Rolls back what is not committed.
    ~Transaction();
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;

    Catalog& catalog() const { return catalog_; }
    const Cancellation& cancellation() const { return cancellation_; }
    Isolation isolation() const { return isolation_; }
    /// Throws active_sql_transaction if it is a change and a snapshot has been taken.
    void set_isolation(Isolation isolation);
    bool has_changes() const { return !changes_.empty() || !participants_.empty(); }

    /// Keeps it until the end, or until a rollback to an earlier savepoint.
    void enlist(std::unique_ptr<Participant> participant) { participants_.push_back(std::move(participant)); }
    std::span<const std::unique_ptr<Participant>> participants() const { return participants_; }
    /// Makes the commit fail unless so many replicas take its inserts.
    void require_quorum(Quorum quorum);

    /// Makes it the transaction of a session. Without one it may do anything, and has no temporary tables.
    void act_for(Login& login) { login_ = &login; }
    /// Requires: `act_for`.
    Login& login() const { return *login_; }
    /// Where CREATE TEMPORARY TABLE creates. Requires: `act_for`.
    const Database& open_temporary_database();
    /// The user's rights as they are at this statement, whatever the isolation.
    const Rights& rights();
    /// Does `work` with another user's rights, as a materialized view is fed with its owner's.
    void run_as(ObjectId user, const std::function<void()>& work);
    /// Throws insufficient_privilege, or else clears the table for this statement. To lock any other by name takes
    /// the right to drop it, so a name that has passed to another table since the check cannot get around it.
    void require(Privilege privilege, const Table& table);

    /// Under READ COMMITTED, the next snapshot will be a new one.
    void begin_statement();
    /// The statement's snapshot, with all changes made so far.
    Snapshot snapshot();
    /// The latest commit whatever the isolation, with all changes made so far.
    Snapshot latest_snapshot() const;

    struct Savepoint {
        std::size_t changes = 0;
        std::size_t locks = 0;
        std::size_t pins = 0;
        std::size_t folders = 0;
        std::size_t participants = 0;
        std::size_t row_locks = 0;
    };
    Savepoint savepoint() const;
    void rollback_to(const Savepoint& savepoint);

    /// Durable when it returns. If it throws, the transaction is rolled back. Either way it is over.
    void commit();
    /// Commits by `Store::commit_later` if all that it has done is one tiny insert, or else returns false. Nothing
    /// else may be called until `then` is, which finds the transaction empty.
    bool commit_later(std::function<void(std::exception_ptr failure)> then);

    // Locks. Beyond `insert`, they cancel the table's merges and flush its in-memory parts.

    /// A lock that guards nothing in the catalog. False if it is taken and this call does not wait.
    bool lock_key(const LockKey& key, LockMode mode, bool waits);
    /// Finds a table and locks it. Throws if there is none, or if it is a system table.
    TablePtr lock_table(const ast::TableName& name, std::string_view current_database, LockMode mode);
    /// The same, but null if there is none.
    TablePtr lock_table_if_exists(const ast::TableName& name, std::string_view current_database, LockMode mode);
    /// The table as it is once locked, or null if it has been dropped. Lock several in the order of their ids.
    TablePtr lock_table(ObjectId table, LockMode mode);

    // Definitions. These take the locks that they need. A new name clashes only with exactly the same one.

    /// Throws duplicate_database, or gives null instead if `if_not_exists`.
    DatabasePtr create_database(const std::string& name, bool if_not_exists = false);
    void rename_database(const Database& database, const std::string& name);
    /// Requires: this transaction has created the database.
    void set_engine(const Database& database, ast::DatabaseEngine engine);
    /// Makes this the one transaction that may create, lock and change tables in a database that has an engine.
    /// Gives the database, or null if it has been dropped.
    DatabasePtr lock_as_feeder(ObjectId database);
    /// With its tables and memos.
    void drop_database(const Database& database);
    /// Waits for others who create or rename to this name, keeps it from them, and gives the table that has it.
    TablePtr lock_name(const Database& database, const std::string& name);
    /// Throws duplicate_table. For IF NOT EXISTS and OR REPLACE, call `lock_name` first.
    TablePtr create_table(const Database& database, const std::string& name, TableDefinition definition);
    /// If the layout changes, `mutate` must then replace every part, given the table that this returns.
    TablePtr alter_table(const Table& table, TableDefinition definition);
    TablePtr rename_table(const Table& table, const Database& database, const std::string& name);
    /// Swaps their names. Materialized views go by name, so they swap tables.
    void exchange_tables(const Table& first, const Table& second);
    void detach_table(const Table& table, bool permanently);
    /// Requires: it is one of `detached_tables`.
    void attach_table(const Table& table);
    /// Leaves its `dependents` to the caller. Throws serialization_failure if it was renamed while this waited for it.
    void drop_table(const Table& table);

    // Schemas, types and what else PostgreSQL defines. `drop_database` drops a schema too.

    /// Finds names along this value of `search_path` from now on. Null is the default. Requires: `act_for`.
    void follow_search_path(const std::string* setting);
    /// Waits for others who create or rename to this name, and gives the schema that has it.
    DatabasePtr lock_schema_name(const Database& database, const std::string& name);
    /// Changes what is stored about a database or a schema.
    void alter_database(const Database& database, const std::function<void(Database&)>& change);
    /// As `lock_name`, but gives whatever has the name.
    ObjectPtr lock_object_name(const Database& schema, const std::string& name);
    /// Anything as it is once locked, or null if it has been dropped.
    ObjectPtr lock_object(ObjectId id, LockMode mode);
    void change_owner(const Table& table, ObjectId owner);
    ObjectId new_object_id();
    /// For what holds no rows. Requires: its name is locked if it is new, and else the object.
    void put_object(ObjectPtr object);
    void drop_object(const Object& object);

    /// Waits for others who change users, roles or grants. Take it before reading the role that is to change.
    void lock_roles();
    /// Creates a role if its id is `no_object`, or replaces it. Throws duplicate_object. Requires: `lock_roles`.
    void put_role(Role role);
    void drop_role(const Role& role);

    /// Names of functions match exactly. Null if there is none.
    SqlFunctionPtr find_function(const std::string& name);
    /// By name.
    std::vector<SqlFunctionPtr> functions();
    /// Waits for others who change the function of this name, and finds it.
    SqlFunctionPtr lock_function(const std::string& name);
    /// Creates a function, or replaces it.
    void put_function(const std::string& name, ast::ExpressionPtr lambda);
    /// Requires: `lock_function` gave it.
    void drop_function(const SqlFunction& function);

    // Memos. Their owner is a database, with which they go, or a fixed id below `first_user_object`.

    /// Null if there is none.
    MemoPtr find_memo(ObjectId owner, const std::string& key);
    /// Oldest first.
    std::vector<MemoPtr> memos(ObjectId owner);
    /// These two wait for others who change the same memo.
    void put_memo(ObjectId owner, const std::string& key, std::string value);
    void drop_memo(ObjectId owner, const std::string& key);

    // Rows. Adding requires a lock on the table, and the rest at least `rewrite`, taken in the same statement.

    FileSystem& files() const;
    /// Where a PartWriter may write. The folder goes away unless its part is committed. Thread-safe.
    Path new_part_folder();

    /// Adds sorted and reduced rows, which get the table's next block number at commit. They may be a MemoryPart, of
    /// any size, or a part written to a `new_part_folder`.
    /// A table that is not durable takes only MemoryParts. A part without rows is ignored.
    void add_part(const Table& table, const Partition& partition, std::shared_ptr<const Part> rows);
    /// Adds a part of any table with this layout, by hard links, and with its deleted rows still deleted.
    void link_part(const Table& table, const StoredPart& part);
    /// Deletes rows by a mask, which a merge applies soon. The part keeps its name, and goes if no row is left.
    void hide_rows(const Table& table, const StoredPartPtr& part, Selection rows);
    /// For TRUNCATE and DROP PARTITION, and with `link_part` for REPLACE and MOVE PARTITION.
    void drop_parts(const Table& table, std::span<const StoredPartPtr> parts);
    /// Takes a block number, which becomes the suffix of these parts, and lists `command`, unless it is empty,
    /// in `system.mutations`. To delete rows under a new suffix, call `hide_rows` first and keep the parts as they are.
    void mutate(const Table& table, std::string command, std::span<const MutatedPart> parts);

    // Rows of Postgres-style tables, which take only an `insert` lock on the table. Any stronger lock is `define`, and
    // moves all its rows into parts.

    /// The latest commit whatever the isolation, with all changes made so far.
    TableRows latest_rows(const Table& table) const;
    /// Requires: the rows that it replaces or deletes are locked.
    void write_rows(const Table& table, RowBatch batch);
    /// Deletes rows by masks. Requires: `try_lock_alone` has just succeeded, and the ids ascend.
    void hide_rows(const Table& table, std::span<const RowId> ids);
    /// False if it is busy and this is not to wait.
    bool lock_row(RowLock lock, bool waits = true);
    /// Releases the row locks that were taken since then.
    void unlock_rows(const Savepoint& since);
    /// Takes the `define` lock if no other transaction is in the way. Its holder needs no row locks.
    bool try_lock_alone(const Table& table);
    bool is_alone_in(const Table& table) const;

    /// Whether the table remembers an insert with this token. It waits for others who use the token until they end.
    bool has_token(const Table& table, const std::string& token);
    /// Marks the parts added to the table since `start` with a token that it does not have.
    void add_token(const Table& table, const std::string& token, const Savepoint& start);

    /// Moves parts to the folder `detached`.
    void detach_parts(const Table& table, std::span<const StoredPartPtr> parts);
    /// The parts that can be attached, in the order of their blocks.
    std::vector<PartName> detached_parts(const Table& table);
    /// The folder of one of them.
    Path detached_folder(const Table& table, const PartName& name);
    /// Verifies a detached part and adds it. `partition_of` computes the partition of its rows, or throws.
    void attach_part(const Table& table, const PartName& name,
                     const std::function<Partition(const Part&)>& partition_of);
    void drop_detached_part(const Table& table, const PartName& name);

    /// Merges at once, which no rollback undoes. Without `final` or a partition, it merges the one partition that has
    /// the most parts. With `final` it also rewrites a lone part that was never merged. Takes its own lock.
    /// A `rule` stands in for the table's, and is applied to every part chosen. Requires: no changes so far.
    void optimize(const Table& table, const std::optional<std::string>& partition_id, bool final,
                  const MergeRulePtr& rule = nullptr);

private:
    struct HeldLock {
        LockKey key;
        LockMode mode;
        Owner on_replicas;
        bool operator==(const HeldLock& other) const { return key == other.key && mode == other.mode; }
    };

    /// A table that is being rewritten, whose parts background work leaves alone.
    struct Pin {
        ObjectId table = no_object;
        Owner fence;
        /// The fenced state, for as long as snapshots must show that one: the statement, or under REPEATABLE READ
        /// the transaction.
        std::optional<TableState> state;
    };

    Snapshot make_snapshot(const Root& root) const;
    void record(Change change);
    void record_rows(const Table& table, decltype(Change::action) action);
    void commit_changes();
    void note_own_rows(const Change& change);
    void fold_rows(const Table& table);
    void drop_folded_writes();
    void acquire(const LockKey& key, LockMode mode);
    void acquire_table(ObjectId table, LockMode mode);
    bool is_snapshot_fixed() const { return isolation_ == Isolation::repeatable_read && has_read_; }
    const Snapshot& view();
    void lock_database(const Database& database, LockMode mode);
    ObjectPtr lock_child_name(ObjectId parent, const std::string& name);
    bool is_database_name_taken(const std::string& name);
    void require_writable(ObjectId parent);
    void require_free_name(const Database& database, const std::string& name);
    TablePtr lock_existing(const Table& table, LockMode mode);
    void pin_parts(const Table& table, LockMode mode);
    bool is_pinned(ObjectId table) const;
    void unpin(ObjectId table);
    void catch_up(const std::function<bool(const Root& seen, const Root& latest)>& agree);
    void require_whole_layouts();
    TablePtr put_table(ObjectId id, ObjectId database, const std::string& name, TableDefinition definition);
    void require_detached(const Table& table, const PartName& name);
    StoredPart keep_part(const Table& table, const Partition& partition, std::shared_ptr<const Part> rows);
    StoredPart copy_to_folder(const Table& table, const Partition& partition, const Part& rows);

    Catalog& catalog_;
    const Cancellation& cancellation_;
    Login* login_ = nullptr;
    std::optional<Rights> rights_;
    std::vector<ObjectId> cleared_;
    Isolation isolation_;
    bool has_read_ = false;
    RootPtr base_;                      // Null until the statement needs it.
    std::optional<Snapshot> snapshot_;  // `base_` with pins and changes, if it has been made.
    std::vector<ChangePtr> changes_;
    std::vector<ChangePtr> definition_changes_;
    decltype(Snapshot::pending_) pending_;
    decltype(Snapshot::own_rows_) own_rows_;
    std::vector<RowLock> row_locks_;
    std::size_t bytes_for_log_ = 0;
    std::vector<HeldLock> locks_;
    std::vector<Pin> pins_;
    std::unique_ptr<TemporaryFolders> folders_;
    std::vector<std::unique_ptr<Participant>> participants_;
    bool touches_replica_ = false;
    Quorum quorum_;
};

}  // namespace howdah
