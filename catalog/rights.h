#pragma once
#include <string_view>
#include <vector>

#include "catalog/definitions.h"
#include "catalog/role.h"

namespace howdah {
class Definitions;

/// What one user may do at one moment: the one place that decides it.
///
/// A superuser may do anything, and an owner anything to a table, or to a database and all in it. Others have what is
/// granted to them, to the roles that they are members of at any depth, and to `public`. Everybody may read system
/// tables, which show only what the reader `can_see`.
class Rights {
public:
    /// A user who has been dropped may do nothing.
    Rights(const Definitions& definitions, ObjectId user);

    /// Empty for a user who has been dropped.
    std::string user_name() const { return roles_.empty() ? "" : roles_.front()->name; }
    bool is_superuser() const { return is_superuser_; }
    bool can_create_databases() const;
    /// Whether the user is that role, or has it.
    bool has_role(ObjectId role) const;
    /// Those of the user's roles, and then the user's own.
    ast::Settings settings() const;

    bool owns(const Database& database) const;
    bool owns(const Database& database, const Table& table) const;
    Privileges on(const Database& database) const;
    Privileges on(const Database& database, const Table& table) const;
    bool can_see(const Database& database, const Table& table) const { return on(database, table) != 0; }

    /// These throw insufficient_privilege. `action` follows "permission denied to".
    void require(Privilege privilege, const Database& database) const;
    void require(Privilege privilege, const Database& database, const Table& table) const;
    void require_superuser(std::string_view action) const;

private:
    Privileges granted(const Scope& scope) const;

    std::vector<RolePtr> roles_;  // The user first.
    bool is_superuser_ = false;
};

}  // namespace howdah
