#include "catalog/role.h"

#include <array>

namespace howdah {

constexpr std::array privilege_names = {"SELECT", "INSERT", "UPDATE",  "DELETE", "TRUNCATE", "ALTER",
                                        "DROP",   "CREATE", "CONNECT", "USAGE",  "TEMPORARY"};

std::string_view privilege_name(Privilege privilege) {
    return privilege_names.at(static_cast<std::size_t>(privilege));
}

std::vector<Privilege> privileges_in(Privileges privileges) {
    std::vector<Privilege> listed;
    for (std::size_t index = 0; index < privilege_names.size(); ++index) {
        if ((privileges & bits_of(index)) != 0) {
            listed.push_back(static_cast<Privilege>(index));
        }
    }
    return listed;
}

Privileges RoleDefinition::privileges_on(const Scope& scope) const {
    Privileges held = 0;
    const auto apply = [&](ObjectId database, ObjectId table) {
        for (const Grant& grant : grants) {
            // A table keeps its grants when it moves to another database.
            if (grant.scope.table == table && (table != no_object || grant.scope.database == database)) {
                held = (held | grant.granted) & ~grant.revoked;
            }
        }
    };
    apply(no_object, no_object);
    if (scope.database != no_object) {
        apply(scope.database, no_object);
    }
    if (scope.table != no_object) {
        apply(scope.database, scope.table);
    }
    return held;
}

Role::Role(ObjectId role, std::string role_name, RoleDefinition role_definition)
    : definition(std::move(role_definition)) {
    id = role;
    parent = role_namespace;
    name = std::move(role_name);
}

}  // namespace howdah
