// The system tables about users, roles and their rights. No password or verifier is in any of them.
#include "catalog/grants.h"
#include "catalog/system/built_in.h"
#include "catalog/transaction.h"
#include "sql/printer.h"

namespace howdah {
namespace {

/// A superuser sees all, and others themselves and the roles that they have.
std::vector<RolePtr> visible_roles(Transaction& transaction) {
    std::vector<RolePtr> roles = transaction.snapshot().roles();
    const Rights& rights = transaction.rights();
    std::erase_if(roles, [&](const RolePtr& role) { return !rights.is_superuser() && !rights.has_role(role->id); });
    return roles;
}

auto roles_that_log_in(bool can_login) {
    return [can_login](Transaction& transaction) {
        std::vector<RolePtr> roles = visible_roles(transaction);
        std::erase_if(roles, [&](const RolePtr& role) {
            return role->definition.can_login != can_login || role->id == public_role;
        });
        return roles;
    };
}

Value name_or_null(const ObjectPtr& object) {
    return object ? Value::string(object->name) : Value();
}

SystemTable users_table() {
    using Row = RolePtr;
    return make_system_table<Row>(
        "users", "The roles that can log in.", roles_that_log_in(true),
        {
            {"name", TypeId::string, "The user's name.", name_or_null},
            {"auth_type", TypeId::string, "scram_sha256_password, or no_password.",
             [](const Row& row) {
                 return Value::string(row->definition.password ? "scram_sha256_password" : "no_password");
             }},
            {"is_superuser", TypeId::uint8, "Whether it may do anything.",
             [](const Row& row) { return flag(row->definition.is_superuser); }},
            {"settings", TypeId::string, "The settings that its sessions begin with.",
             [](const Row& row) { return Value::string(to_sql(row->definition.settings)); }},
        });
}

SystemTable roles_table() {
    return make_system_table<RolePtr>("roles", "The roles that cannot log in.", roles_that_log_in(false),
                                      {{"name", TypeId::string, "The role's name.", name_or_null}});
}

template <typename Row>
SystemColumn<Row> grantee_column(std::string name, bool can_login) {
    return {std::move(name), Type(TypeId::string).nullable(),
            can_login ? "The user who has it." : "The role that has it.", [can_login](const Row& row) {
                return name_or_null(row.grantee->definition.can_login == can_login ? row.grantee : nullptr);
            }};
}

struct GrantRow {
    RolePtr grantee;
    ListedGrant grant;
};

std::vector<GrantRow> grant_rows(Transaction& transaction) {
    std::vector<GrantRow> rows;
    for (const RolePtr& role : visible_roles(transaction)) {
        for (const ListedGrant& grant : grants_of(transaction.snapshot(), *role)) {
            for (const Privilege privilege : privileges_in(grant.privileges)) {
                rows.emplace_back(GrantRow{role, grant}).grant.privileges = bits_of(privilege);
            }
        }
    }
    return rows;
}

SystemTable grants_table() {
    using Row = GrantRow;
    const Type name = Type(TypeId::string).nullable();
    return make_system_table<Row>(
        "grants", "The privileges that have been granted.", grant_rows,
        {
            grantee_column<Row>("user_name", true),
            grantee_column<Row>("role_name", false),
            {"access_type", TypeId::string, "The privilege.",
             [](const Row& row) {
                 return Value::string(std::string(privilege_name(privileges_in(row.grant.privileges).front())));
             }},
            {"database", name, "NULL for all databases.",
             [](const Row& row) { return name_or_null(row.grant.database); }},
            {"table", name, "NULL for all tables.", [](const Row& row) { return name_or_null(row.grant.table); }},
            {"is_partial_revoke", TypeId::uint8, "Whether it is an exception to a wider grant.",
             [](const Row& row) { return flag(row.grant.is_revoke); }},
        });
}

struct MembershipRow {
    RolePtr grantee;
    RolePtr role;
};

std::vector<MembershipRow> membership_rows(Transaction& transaction) {
    std::vector<MembershipRow> rows;
    for (const RolePtr& member : visible_roles(transaction)) {
        for (const ObjectId id : member->definition.member_of) {
            if (RolePtr role = transaction.snapshot().find_role(id)) {
                rows.push_back({member, std::move(role)});
            }
        }
    }
    return rows;
}

SystemTable role_grants_table() {
    using Row = MembershipRow;
    return make_system_table<Row>("role_grants", "The roles that have been granted.", membership_rows,
                                  {
                                      grantee_column<Row>("user_name", true),
                                      grantee_column<Row>("role_name", false),
                                      {"granted_role_name", TypeId::string, "The role that it has.",
                                       [](const Row& row) { return name_or_null(row.role); }},
                                  });
}

}  // namespace

void add_access_tables(SystemTables& tables) {
    tables.add(users_table());
    tables.add(roles_table());
    tables.add(grants_table());
    tables.add(role_grants_table());
}

}  // namespace howdah
