// Who may do what with each table, in PostgreSQL's terms. Privileges that it does not have are left out.
#include <algorithm>
#include <array>

#include "catalog/postgres/relations.h"
#include "catalog/transaction.h"

namespace howdah::postgres {
namespace {

/// With the letter of each in an access list.
constexpr std::array shown_privileges = {std::pair{Privilege::insert, 'a'}, std::pair{Privilege::select, 'r'},
                                         std::pair{Privilege::update, 'w'}, std::pair{Privilege::delete_rows, 'd'},
                                         std::pair{Privilege::truncate, 'D'}};

struct Holder {
    RolePtr role;
    Privileges privileges;
};

/// The owner, and then the roles with grants. Those that the reader lacks are shown only if the reader owns the table.
std::vector<Holder> holders_of(const Scene& scene, const Relation& relation) {
    std::vector<Holder> holders = {{relation.owner, table_privileges}};
    if (relation.table->system != nullptr || relation.table->is_temporary) {
        return holders;
    }
    const Rights rights = scene.transaction.rights();
    const DatabasePtr database = scene.snapshot.database_of(*relation.table);
    for (const RolePtr& role : scene.snapshot.roles()) {
        const Privileges held = role->definition.privileges_on({database->id, relation.table->id}) & table_privileges;
        if (held != 0 && role->id != relation.owner->id &&
            (rights.is_superuser() || rights.owns(*database, *relation.table) || rights.has_role(role->id))) {
            holders.push_back({role, held});
        }
    }
    return holders;
}

void table_privileges_view(const Scene& scene, Rows& rows) {
    for (const Relation& relation : scene.relations()) {
        for (const auto& [role, privileges] : holders_of(scene, relation)) {
            for (const auto& [privilege, letter] : shown_privileges) {
                if ((privileges & bits_of(privilege)) != 0 && relation.table->system == nullptr &&
                    relation.kind() != "S") {
                    rows.add({{"grantor", relation.owner->name},
                              {"grantee", role->id == public_role ? "PUBLIC" : role->name},
                              {"table_catalog", scene.viewer.database},
                              {"table_schema", relation.schema_name},
                              {"table_name", relation.table->name},
                              {"privilege_type", privilege_name(privilege)},
                              {"is_grantable", role->id == relation.owner->id ? "YES" : "NO"},
                              {"with_hierarchy", privilege == Privilege::select ? "YES" : "NO"}});
                }
            }
        }
    }
}

}  // namespace

Value access_list(const Scene& scene, const Relation& relation) {
    Value::List items;
    for (const auto& [role, privileges] : holders_of(scene, relation)) {
        std::string item = (role->id == public_role ? "" : role->name) + "=";
        for (const auto& [privilege, letter] : shown_privileges) {
            item.append((privileges & bits_of(privilege)) != 0 ? 1 : 0, letter);
        }
        if (relation.kind() == "S") {  // USAGE of a sequence is kept as INSERT.
            const std::string letters = item.substr(item.rfind('='));
            item.resize(item.rfind('=') + 1);
            for (const auto& [kept, shown] : {std::pair{'r', 'r'}, {'w', 'w'}, {'a', 'U'}}) {
                item.append(std::ranges::count(letters, kept), shown);
            }
        }
        items.push_back(Value::string(item + "/" + relation.owner->name));
    }
    return items.size() > 1 ? Value::list(std::move(items)) : Value();
}

std::vector<Filler> privilege_fillers() {
    return {{"role_table_grants", table_privileges_view}, {"table_privileges", table_privileges_view}};
}

}  // namespace howdah::postgres
