// The relations about the server as a whole: databases, schemas, roles and settings.
#include "catalog/postgres/relations.h"
#include "core/settings.h"

namespace howdah::postgres {
namespace {

void pg_database(const Scene& scene, Rows& rows) {
    constexpr int utf8 = 6;
    for (const DatabasePtr& database : scene.snapshot.databases()) {
        rows.add({{"oid", database->id},
                  {"datname", database->name},
                  {"datdba", owner_role},
                  {"encoding", utf8},
                  {"datlocprovider", "c"},
                  {"datallowconn", true},
                  {"datconnlimit", -1},
                  {"dattablespace", default_tablespace},
                  {"datcollate", "C"},
                  {"datctype", "C.UTF-8"}});
    }
}

void pg_namespace(const Scene& scene, Rows& rows) {
    for (const auto& [id, name] : scene.schemas()) {
        rows.add({{"oid", id}, {"nspname", name}, {"nspowner", owner_role}});
    }
}

void pg_tablespace(const Scene& /*scene*/, Rows& rows) {
    rows.add({{"oid", default_tablespace}, {"spcname", "pg_default"}, {"spcowner", owner_role}});
}

void pg_collation(const Scene& /*scene*/, Rows& rows) {
    for (const auto& [oid, name] : {std::pair{default_collation, "default"}, {950, "C"}, {951, "POSIX"}}) {
        const bool is_default = oid == default_collation;
        const Value locale = is_default ? Value() : Value::string(name);
        rows.add({{"oid", oid},
                  {"collname", name},
                  {"collnamespace", pg_catalog_schema},
                  {"collowner", owner_role},
                  {"collprovider", is_default ? "d" : "c"},
                  {"collisdeterministic", true},
                  {"collencoding", -1},
                  {"collcollate", locale},
                  {"collctype", locale}});
    }
}

void pg_roles(const Scene& /*scene*/, Rows& rows) {
    rows.add({{"oid", owner_role},
              {"rolname", owner_name},
              {"rolsuper", true},
              {"rolinherit", true},
              {"rolcreaterole", true},
              {"rolcreatedb", true},
              {"rolcanlogin", true},
              {"rolreplication", false},
              {"rolconnlimit", -1},
              {"rolpassword", "********"},
              {"rolbypassrls", false}});
}

void pg_settings(const Scene& scene, Rows& rows) {
    const Settings defaults = Settings::for_postgres_port();
    for (const std::string& name : Settings::names()) {
        const std::string value = (scene.viewer.settings != nullptr ? *scene.viewer.settings : defaults).show(name);
        const std::string initial = defaults.show(name);
        rows.add({{"name", name},
                  {"setting", value},
                  {"context", "user"},
                  {"vartype", initial == "on" || initial == "off" ? "bool" : "string"},
                  {"source", value == initial ? "default" : "session"},
                  {"boot_val", initial},
                  {"reset_val", initial},
                  {"pending_restart", false}});
    }
}

}  // namespace

std::vector<Filler> server_fillers() {
    return {{"pg_collation", pg_collation}, {"pg_database", pg_database}, {"pg_namespace", pg_namespace},
            {"pg_roles", pg_roles},         {"pg_settings", pg_settings}, {"pg_tablespace", pg_tablespace}};
}

}  // namespace howdah::postgres
