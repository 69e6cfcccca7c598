// pg_stat_activity, with the columns of PostgreSQL 15.
#include "catalog/catalog.h"
#include "catalog/login.h"
#include "catalog/transaction.h"
#include "core/postgres_types.h"
#include "exec/backend.h"

namespace howdah {
namespace {

struct ActivityRow : Activity {
    Value database_id;
    Value user_id;
};

std::vector<ActivityRow> visible_rows(const Backends& backends, Transaction& transaction) {
    std::vector<ActivityRow> rows;
    for (const Activity& activity : backends.list()) {
        ActivityRow& row = rows.emplace_back(ActivityRow{activity});
        if (const RolePtr user = transaction.catalog().find_role(row.user)) {
            row.user_id = Value::integer(user->id);
        }
        if (const DatabasePtr database = transaction.snapshot().find_database({.text = row.database, .quoted = true})) {
            row.database_id = Value::integer(database->id);
        }
        if (!transaction.rights().is_superuser() && row.user != transaction.login().user().name) {
            row.query = "<insufficient privilege>";
            row.client_address.clear();
        }
    }
    return rows;
}

Value instant(std::optional<Activity::Time> time) {
    using std::chrono::microseconds;
    return time ? Value::integer(duration_cast<microseconds>(time->time_since_epoch()).count()) : Value();
}

Value text(std::string_view text) {
    return Value::string(std::string(text));
}

}  // namespace

SystemTable make_activity_table(const Backends& backends) {
    using Row = const ActivityRow&;
    const auto column = [](
                            const char* name, Oid type, std::function<Value(Row)> value = [](Row) { return Value(); }) {
        return SystemColumn<ActivityRow>{name, type_of_oid(type).nullable(), "", std::move(value)};
    };
    SystemTable table = make_system_table<ActivityRow>(
        "pg_stat_activity", "The open sessions, and what each is doing.",
        [&backends](Transaction& transaction) { return visible_rows(backends, transaction); },
        {
            column("datid", Oid::oid, &ActivityRow::database_id),
            column("datname", Oid::name, [](Row row) { return text(row.database); }),
            column("pid", Oid::int4, [](Row row) { return Value::integer(row.process_id); }),
            column("leader_pid", Oid::int4),
            column("usesysid", Oid::oid, &ActivityRow::user_id),
            column("usename", Oid::name, [](Row row) { return text(row.user); }),
            column("application_name", Oid::text, [](Row row) { return text(row.application); }),
            column("client_addr", Oid::text,
                   [](Row row) { return row.client_address.empty() ? Value() : text(row.client_address); }),
            column("client_hostname", Oid::text),
            column("client_port", Oid::int4, [](Row row) { return Value::integer(row.client_port); }),
            column("backend_start", Oid::timestamptz, [](Row row) { return instant(row.started); }),
            column("xact_start", Oid::timestamptz, [](Row row) { return instant(row.transaction_started); }),
            column("query_start", Oid::timestamptz, [](Row row) { return instant(row.query_started); }),
            column("state_change", Oid::timestamptz, [](Row row) { return instant(row.state_changed); }),
            column("wait_event_type", Oid::text),
            column("wait_event", Oid::text),
            column("state", Oid::text, [](Row row) { return text(row.state); }),
            column("backend_xid", Oid::xid),
            column("backend_xmin", Oid::xid),
            column("query_id", Oid::int8),
            column("query", Oid::text, [](Row row) { return text(row.query); }),
            column("backend_type", Oid::text, [](Row) { return text("client backend"); }),
        });
    table.schema = pg_catalog_schema;
    return table;
}

}  // namespace howdah
