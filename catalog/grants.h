// Changing and listing a role's grants.
#pragma once
#include <vector>

#include "catalog/snapshot.h"

namespace howdah {

/// Gives or takes privileges in the whole of `scope`, which overrides whatever was said of them for its parts.
/// Forgets the grants on what has been dropped.
void set_privileges(const Snapshot& snapshot, RoleDefinition& role, const Scope& scope, Privileges privileges,
                    bool granted);

struct ListedGrant {
    DatabasePtr database;  // Null for all.
    TablePtr table;        // Null for all.
    Privileges privileges = 0;
    bool is_revoke = false;
};

/// Widest first. Leaves out those on what is dropped or detached.
std::vector<ListedGrant> grants_of(const Snapshot& snapshot, const Role& role);

}  // namespace howdah
