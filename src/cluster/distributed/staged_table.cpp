#include "cluster/distributed/staged_table.h"

#include "catalog/transaction.h"
#include "cluster/distributed/engine.h"

namespace howdah::cluster {

static std::vector<Spools::Spool> visible_spools(Transaction& transaction) {
    const std::shared_ptr<DistributedTables> tables = DistributedTables::instance();
    std::vector<Spools::Spool> spools = tables->spools() != nullptr ? tables->spools()->all() : decltype(spools)();
    const Rights& rights = transaction.rights();
    std::erase_if(spools, [&](const Spools::Spool& spool) {
        return !rights.is_superuser() && spool.opening.user != rights.user_name();
    });
    return spools;
}

SystemTable staged_inserts_table() {
    using Row = const Spools::Spool&;
    return make_system_table<Spools::Spool>(
        "staged_inserts", "What Distributed tables have sent to this node, and is neither committed nor undone here.",
        visible_spools,
        {{"path", TypeId::string, "The file that holds the rows.",
          [](Row row) { return Value::string(row.path.string()); }},
         {"initiator", TypeId::string, "The node that decides whether they are committed.",
          [](Row row) { return Value::string(row.slot ? row.opening.coordinator.text() : ""); }},
         {"user", TypeId::string, "Who has inserted them.", [](Row row) { return Value::string(row.opening.user); }},
         {"is_running", TypeId::uint8, "Whether their transaction is still open.",
          [](Row row) { return Value::integer(row.is_live ? 1 : 0); }},
         {"last_exception", TypeId::string, "Why they could not be settled the last time.",
          [](Row row) { return Value::string(row.last_error); }}});
}

}  // namespace howdah::cluster
