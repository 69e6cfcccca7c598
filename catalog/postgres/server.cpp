// The relations about the server as a whole: databases, schemas, roles and settings.
#include <cctz/time_zone.h>

#include <fstream>
#include <set>
#include <sstream>

#include "catalog/postgres/relations.h"
#include "catalog/transaction.h"
#include "core/interval.h"
#include "core/settings.h"

namespace howdah::postgres {
namespace {

/// The same whether or not there is a password.
constexpr std::string_view hidden_password = "********";

void pg_database(const Scene& scene, Rows& rows) {
    constexpr int utf8 = 6;
    for (const DatabasePtr& database : scene.snapshot.databases()) {
        rows.add({{"oid", database->id},
                  {"datname", database->name},
                  {"datdba", scene.owner(database->owner)->id},
                  {"encoding", utf8},
                  {"datlocprovider", "c"},
                  {"datallowconn", true},
                  {"datconnlimit", -1},
                  {"dattablespace", default_tablespace},
                  {"datcollate", "C"},
                  {"datctype", "C.UTF-8"}});
    }
}

/// `nspacl`: NULL for a schema that is not stored.
Value schema_access_list(const Scene& scene, const Database& schema) {
    if (!scene.snapshot.find_object(schema.id)) {
        return {};
    }
    const Rights& rights = scene.transaction.rights();
    const RolePtr owner = scene.owner(schema.owner);
    Value::List items = {Value::string(owner->name + "=UC/" + owner->name)};
    for (const RolePtr& role : scene.snapshot.roles()) {
        const Privileges held = role->definition.privileges_on({schema.id});
        std::string letters = (held & bits_of(Privilege::usage)) != 0 ? "U" : "";
        letters += (held & bits_of(Privilege::create)) != 0 ? "C" : "";
        if (!letters.empty() && role != owner && (rights.owns(schema) || rights.has_role(role->id))) {
            items.push_back(
                Value::string((role->id == public_role ? "" : role->name) + "=" + letters + "/" + owner->name));
        }
    }
    return Value::list(std::move(items));
}

void pg_namespace(const Scene& scene, Rows& rows) {
    for (const auto& [id, name, holder] : scene.schemas()) {
        rows.add({{"oid", id},
                  {"nspname", name},
                  {"nspowner", scene.owner(holder->owner)->id},
                  {"nspacl", schema_access_list(scene, *holder)}});
    }
}

void pg_tablespace(const Scene& /*scene*/, Rows& rows) {
    rows.add({{"oid", default_tablespace}, {"spcname", "pg_default"}, {"spcowner", default_user}});
}

void pg_collation(const Scene& /*scene*/, Rows& rows) {
    for (const auto& [oid, name] : {std::pair{default_collation, "default"}, {950, "C"}, {951, "POSIX"}}) {
        const bool is_default = oid == default_collation;
        const Value locale = is_default ? Value() : Value::string(name);
        rows.add({{"oid", oid},
                  {"collname", name},
                  {"collnamespace", pg_catalog_schema},
                  {"collowner", default_user},
                  {"collprovider", is_default ? "d" : "c"},
                  {"collisdeterministic", true},
                  {"collencoding", -1},
                  {"collcollate", locale},
                  {"collctype", locale}});
    }
}

/// Without `public`, which PostgreSQL does not list.
std::vector<RolePtr> listed_roles(const Scene& scene) {
    std::vector<RolePtr> roles = scene.snapshot.roles();
    std::erase_if(roles, [](const RolePtr& role) { return role->id == public_role; });
    return roles;
}

Value settings_of(const ast::Settings& stored) {
    Value::List settings;
    for (const ast::Setting& setting : stored) {
        settings.push_back(Value::string(setting.name.text + "=" + setting.value.value_or("DEFAULT")));
    }
    return settings.empty() ? Value() : Value::list(std::move(settings));
}

void pg_roles(const Scene& scene, Rows& rows) {
    for (const RolePtr& role : listed_roles(scene)) {
        const RoleDefinition& definition = role->definition;
        rows.add({{"oid", role->id},
                  {"rolname", role->name},
                  {"rolsuper", definition.is_superuser},
                  {"rolinherit", true},
                  {"rolcreaterole", definition.is_superuser},
                  {"rolcreatedb", definition.is_superuser || definition.can_create_databases},
                  {"rolcanlogin", definition.can_login},
                  {"rolreplication", false},
                  {"rolconnlimit", -1},
                  {"rolpassword", hidden_password},
                  {"rolbypassrls", false},
                  {"rolconfig", settings_of(role->definition.settings)}});
    }
}

void pg_user(const Scene& scene, Rows& rows) {
    for (const RolePtr& role : listed_roles(scene)) {
        if (const RoleDefinition& definition = role->definition; definition.can_login) {
            rows.add({{"usename", role->name},
                      {"usesysid", role->id},
                      {"usecreatedb", definition.is_superuser || definition.can_create_databases},
                      {"usesuper", definition.is_superuser},
                      {"userepl", false},
                      {"usebypassrls", false},
                      {"passwd", hidden_password}});
        }
    }
}

void pg_auth_members(const Scene& scene, Rows& rows) {
    for (const RolePtr& role : listed_roles(scene)) {
        for (const ObjectId group : role->definition.member_of) {
            if (scene.snapshot.find_role(group)) {
                rows.add({{"roleid", group}, {"member", role->id}, {"grantor", default_user}});
            }
        }
    }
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

/// Of the statistics, none is kept.
void pg_stat_database(const Scene& scene, Rows& rows) {
    for (const DatabasePtr& database : scene.snapshot.databases()) {
        rows.add({{"datid", database->id}, {"datname", database->name}});
    }
}

/// The tz database names a zone in a line `Z name ...`, and an alias in a line `L zone alias`.
std::set<std::string> zone_names() {
    std::set<std::string> names = {"UTC"};
    std::ifstream source("/usr/share/zoneinfo/tzdata.zi");
    for (std::string line, kind, first, second; std::getline(source, line);) {
        if (std::istringstream(line) >> kind >> first >> second && (kind == "Z" || kind == "L")) {
            names.insert(kind == "Z" ? first : second);
        }
    }
    return names;
}

void pg_timezone_names(const Scene& /*scene*/, Rows& rows) {
    for (const std::string& name : zone_names()) {
        if (cctz::time_zone zone; cctz::load_time_zone(name, &zone)) {
            const auto now = zone.lookup(std::chrono::system_clock::now());
            rows.add({{"name", name},
                      {"abbrev", now.abbr},
                      {"utc_offset", Value::integer(Interval::of(now.offset, IntervalUnit::second).pack())},
                      {"is_dst", now.is_dst}});
        }
    }
}

void pg_db_role_setting(const Scene& scene, Rows& rows) {
    for (const DatabasePtr& database : scene.snapshot.databases()) {
        if (const Value settings = settings_of(database->session_settings); !settings.is_null()) {
            rows.add({{"setdatabase", database->id}, {"setconfig", settings}});
        }
    }
    for (const RolePtr& role : listed_roles(scene)) {
        if (const Value settings = settings_of(role->definition.settings); !settings.is_null()) {
            rows.add({{"setrole", role->id}, {"setconfig", settings}});
        }
    }
}

}  // namespace

std::vector<Filler> server_fillers() {
    return {{"pg_auth_members", pg_auth_members},
            {"pg_user", pg_user},
            {"pg_collation", pg_collation},
            {"pg_database", pg_database},
            {"pg_namespace", pg_namespace},
            {"pg_roles", pg_roles},
            {"pg_settings", pg_settings},
            {"pg_tablespace", pg_tablespace},
            {"pg_stat_database", pg_stat_database},
            {"pg_timezone_names", pg_timezone_names},
            {"pg_db_role_setting", pg_db_role_setting}};
}

}  // namespace howdah::postgres
