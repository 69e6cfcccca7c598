#include "catalog/rights.h"

#include <algorithm>

#include "core/error.h"
#include "sql/printer.h"
#include "storage/state/root.h"

namespace howdah {

Rights::Rights(const Definitions& definitions, ObjectId user) {
    const auto include = [&](ObjectId id) {
        if (auto role = std::dynamic_pointer_cast<const Role>(definitions.find(id)); role && !has_role(id)) {
            roles_.push_back(std::move(role));
        }
    };
    include(user);
    if (roles_.empty()) {
        return;
    }
    is_superuser_ = roles_.front()->definition.is_superuser;
    include(public_role);
    for (std::size_t next = 0; next != roles_.size();) {
        std::ranges::for_each(roles_[next++]->definition.member_of, include);
    }
}

bool Rights::can_create_databases() const {
    return is_superuser_ || (!roles_.empty() && roles_.front()->definition.can_create_databases) ||
           (granted({}) & bits_of(Privilege::create)) != 0;
}

bool Rights::has_role(ObjectId role) const {
    return std::ranges::find(roles_, role, &Role::id) != roles_.end();
}

ast::Settings Rights::settings() const {
    ast::Settings all;
    for (const RolePtr& role : roles_) {
        // No role can make the one user who repairs the others read-only.
        if (role == roles_.front() || roles_.front()->id != default_user) {
            all.insert(all.begin(), role->definition.settings.begin(), role->definition.settings.end());
        }
    }
    return all;
}

bool Rights::owns(const Database& database) const {
    return is_superuser_ || has_role(database.owner);
}

bool Rights::owns(const Database& database, const Table& table) const {
    return owns(database) || has_role(table.definition.owner);
}

Privileges Rights::granted(const Scope& scope) const {
    Privileges held = 0;
    for (const RolePtr& role : roles_) {
        held |= role->definition.privileges_on(scope);
    }
    return held;
}

Privileges Rights::on(const Database& database) const {
    return owns(database) ? all_privileges : granted({database.id});
}

Privileges Rights::on(const Database& database, const Table& table) const {
    if (table.system && !is_superuser_) {
        return bits_of(Privilege::select);
    }
    if (owns(database, table)) {
        return table_privileges;
    }
    const bool can_enter = (on(database) & bits_of(Privilege::usage)) != 0;
    return can_enter ? granted({database.id, table.id}) & table_privileges : 0;
}

void Rights::require(Privilege privilege, const Database& database) const {
    if ((on(database) & bits_of(privilege)) == 0) {
        throw Error(SqlState::insufficient_privilege, "permission denied for database \"{}\"", database.name)
            .with_hint("It takes GRANT {} ON {}.*.", privilege_name(privilege), quote_identifier(database.name));
    }
}

void Rights::require(Privilege privilege, const Database& database, const Table& table) const {
    if ((on(database, table) & bits_of(privilege)) != 0) {
        return;
    }
    if (table.system) {
        throw Error(SqlState::insufficient_privilege, "system table \"{}\" is read-only", table.name);
    }
    require(Privilege::usage, database);
    throw Error(SqlState::insufficient_privilege, "permission denied for table \"{}\"", table.name)
        .with_hint("It takes GRANT {} ON {}.{}.", privilege_name(privilege), quote_identifier(database.name),
                   quote_identifier(table.name));
}

void Rights::require_superuser(std::string_view action) const {
    if (!is_superuser_) {
        throw Error(SqlState::insufficient_privilege, "permission denied to {}", action)
            .with_hint("Only a superuser, such as \"default\", may do that.");
    }
}

}  // namespace howdah
