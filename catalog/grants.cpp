#include "catalog/grants.h"

#include <algorithm>

namespace howdah {

void set_privileges(const Snapshot& snapshot, RoleDefinition& role, const Scope& scope, Privileges privileges,
                    bool granted) {
    for (Grant& grant : role.grants) {
        if (const ObjectPtr table = snapshot.find_object(grant.scope.table)) {
            grant.scope.database = table->parent;
        }
        const bool is_within = scope.database == no_object || grant.scope == scope ||
                               (scope.table == no_object && grant.scope.database == scope.database);
        if (is_within) {
            grant.granted &= ~privileges;
            grant.revoked &= ~privileges;
        }
    }
    // What the scope now has, it has from the scopes around it. Only the difference is recorded.
    const Privileges inherited = role.privileges_on(scope);
    auto own = std::ranges::find(role.grants, scope, &Grant::scope);
    Grant& grant = own == role.grants.end() ? role.grants.emplace_back(Grant{scope}) : *own;
    if (granted) {
        grant.granted |= privileges & ~inherited;
    } else {
        grant.revoked |= privileges & inherited;
    }
    std::erase_if(role.grants, [&](const Grant& each) {
        const ObjectId subject = each.scope.table != no_object ? each.scope.table : each.scope.database;
        return (each.granted | each.revoked) == 0 || (subject != no_object && !snapshot.find_object(subject));
    });
}

std::vector<ListedGrant> grants_of(const Snapshot& snapshot, const Role& role) {
    std::vector<ListedGrant> listed;
    for (const auto& [scope, granted, revoked] : role.definition.grants) {
        const TablePtr table = snapshot.find_table(scope.table);
        const auto database =
            std::static_pointer_cast<const Database>(snapshot.find_object(table ? table->parent : scope.database));
        if ((scope.table == no_object || table) && (scope.database == no_object || database)) {
            listed.push_back({database, table, granted, false});
            listed.push_back({database, table, revoked, true});
        }
    }
    std::erase_if(listed, [](const ListedGrant& grant) { return grant.privileges == 0; });
    std::ranges::stable_sort(listed, {}, [](const ListedGrant& grant) {
        return std::pair(grant.database != nullptr, grant.table != nullptr);
    });
    return listed;
}

}  // namespace howdah
