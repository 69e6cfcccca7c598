#include "mysql/service.h"

#include "catalog/catalog.h"
#include "core/ascii.h"
#include "exec/table_source.h"
#include "mysql/copy/saved_state.h"
#include "mysql/follower.h"
#include "storage/state/store.h"

namespace howdah::mysql {
namespace {

Options options_of(const ast::DatabaseEngine& engine, Catalog& catalog) {
    return Options::of(engine, catalog.store().folder().path() / "user_files");
}

std::optional<Fault> problem_of(const SourceTable& table) {
    return table.fault ? table.fault : table.obstacle();
}

Error not_followed(std::string_view kind, const std::string& name, const Fault& fault, std::string_view remedy) {
    return Error(SqlState::object_not_in_prerequisite_state, "{} \"{}\" no longer follows MySQL: {}", kind, name,
                 fault.reason)
        .with_hint("{}", trim_spaces(fmt::format("{} {}", fault.advice, remedy)));
}

struct CopyStatus : FollowerStatus {
    std::string name;
    std::string source;
    std::string position;
    Value::List failed_tables;
    Value::List table_errors;
};

std::vector<SystemColumn<CopyStatus>> status_columns() {
    using Row = CopyStatus;
    const Type texts = Type::array(TypeId::string);
    return {
        {"name", TypeId::string, "The database's name.", [](const Row& row) { return Value::string(row.name); }},
        {"source", TypeId::string, "The source, as host:port/database.",
         [](const Row& row) { return Value::string(row.source); }},
        {"state", TypeId::string, "One of connecting, snapshot, following and failed.",
         [](const Row& row) { return Value::string(std::string(row.state)); }},
        {"position", TypeId::string, "The GTIDs of the transactions that the copy has.",
         [](const Row& row) { return Value::string(row.position); }},
        {"lag_seconds", Type(TypeId::uint32).nullable(),
         "How far it is behind the source. NULL unless it is following.",
         [](const Row& row) { return row.lag ? Value::integer(row.lag->count()) : Value(); }},
        {"last_error", TypeId::string, "The latest error, even if it has passed.",
         [](const Row& row) { return Value::string(row.last_error); }},
        {"last_error_time", Type(TypeId::date_time).nullable(), "When that was, if it was since the server started.",
         [](const Row& row) {
             const std::time_t time = std::chrono::system_clock::to_time_t(row.last_error_time);
             return time == 0 ? Value() : Value::integer(time);
         }},
        {"failed_tables", texts, "The tables that are not followed.",
         [](const Row& row) { return Value::list(row.failed_tables); }},
        {"table_errors", texts, "Why, for each of them.", [](const Row& row) { return Value::list(row.table_errors); }},
    };
}

void add_saved_state(CopyStatus& status, const Database& database, Transaction& transaction) {
    const SavedState saved(transaction, database.id);
    status.position = saved.progress().value_or(Progress()).position;
    if (const std::optional<Fault> failure = saved.failure()) {
        status.state = "failed";
        status.lag.reset();
        status.last_error = trim_spaces(failure->reason + ". " + failure->advice);
    }
    for (const TablePtr& table : transaction.snapshot().tables(database)) {
        if (const std::optional<Fault> problem = problem_of(saved.table(table->name).value_or(SourceTable()))) {
            status.failed_tables.push_back(Value::string(table->name));
            status.table_errors.push_back(Value::string(problem->reason));
        }
    }
}

}  // namespace

Service::Service(Catalog& catalog)
    : catalog_(catalog), worker_("start following MySQL", [this] { return match_followers_to_databases(); }) {
    catalog.system_tables().add(status_table());
    subscription_ = catalog.store().subscribe([this](const Root& root, const PartEvents& events) {
        const auto may_be_database = [&](ObjectId id) {
            const ObjectPtr object = root.definitions.find(id);
            return !object || object->parent == no_object;
        };
        if (std::ranges::any_of(events.redefined, may_be_database)) {
            worker_.wake_by(Clock::now());
        }
    });
    worker_.wake_by(Clock::now());
}

Service::~Service() {
    subscription_.reset();
    worker_.stop();
}

bool Service::has_name(std::string_view name) const {
    return name == "MaterializeMySQL" || name == "MaterializedMySQL";
}

ast::DatabaseEngine Service::create(const ast::DatabaseEngine& written, const Database& database,
                                    Transaction& transaction) {
    transaction.rights().require_superuser("create a copy of a MySQL database");
    const Options options = options_of(written, catalog_);
    check_source(options);
    SavedState(transaction, database.id).set_password(options.password);
    return without_password(written);
}

void Service::open(const Table& table, TableSource& source, Transaction& transaction) {
    constexpr std::string_view recreate = "To copy it anew, drop this database and create it again.";
    const SavedState saved(transaction, table.parent);
    if (const std::optional<Fault> failure = saved.failure()) {
        throw not_followed("database", source.database, *failure, recreate);
    }
    const SourceTable known = saved.table(table.name).value_or(SourceTable());
    if (const std::optional<Fault> problem = problem_of(known)) {
        throw not_followed("table", table.name, *problem, known.fault ? recreate : "");
    }
    source.sign_column = known.columns.size();
}

void Service::yield(const Database& database) {
    if (const std::shared_ptr<Follower> follower = follower_of(database.id)) {
        follower->interrupt();
    }
}

std::shared_ptr<Follower> Service::follower_of(ObjectId database) {
    const std::lock_guard lock(mutex_);
    const auto found = followers_.find(database);
    return found == followers_.end() ? nullptr : found->second;
}

Clock::time_point Service::match_followers_to_databases() {
    const Cancellation never_cancelled;
    Transaction reader(catalog_, never_cancelled);
    std::map<ObjectId, std::shared_ptr<Follower>> wanted;
    for (const DatabasePtr& database : reader.snapshot().databases()) {
        const SavedState saved(reader, database->id);
        if (!is_copy(*database)) {
            continue;
        }
        std::shared_ptr<Follower> follower = follower_of(database->id);
        if (!follower && !saved.failure()) {
            Options options = options_of(*database->engine, catalog_);
            options.password = saved.password();
            follower = std::make_shared<Follower>(catalog_, database->id, std::move(options));
        }
        wanted.emplace(database->id, std::move(follower));
    }
    {
        const std::lock_guard lock(mutex_);
        followers_.swap(wanted);
    }
    return never;  // Those of dropped databases end here, outside the lock.
}

SystemTable Service::status_table() {
    const auto rows = [this](Transaction& transaction) {
        std::vector<CopyStatus> copies;
        for (const DatabasePtr& database : transaction.snapshot().databases()) {
            if (is_copy(*database) && (transaction.rights().on(*database) & bits_of(Privilege::select)) != 0) {
                const std::shared_ptr<Follower> follower = follower_of(database->id);
                const Options options = options_of(*database->engine, catalog_);
                CopyStatus status{follower ? follower->status() : FollowerStatus(), database->name,
                                  options.address() + "/" + options.database};
                add_saved_state(status, *database, transaction);
                copies.push_back(std::move(status));
            }
        }
        return copies;
    };
    return make_system_table<CopyStatus>("materialized_mysql_databases",
                                         "The copies of MySQL databases, and how they are doing.", rows,
                                         status_columns());
}

}  // namespace howdah::mysql
