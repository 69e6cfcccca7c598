// The statements about users, roles and their rights.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "sql/query.h"

namespace howdah::ast {

/// What CREATE or ALTER says of a user or role, in either dialect's words. What it does not say is absent.
struct RoleOptions {
    /// `PASSWORD 'x'` or `IDENTIFIED [WITH method] BY 'x'`. Empty for `PASSWORD NULL` and `NOT IDENTIFIED`.
    std::optional<std::string> password;
    std::optional<bool> login;
    std::optional<bool> superuser;
    std::optional<bool> create_database;
    std::optional<bool> create_role;
    Names member_of;  ///< `IN ROLE a, b`.
    /// `SETTINGS a = 1` or `SET a = 1`. `RESET a` is a setting without a value.
    Settings settings;
    bool reset_settings = false;  ///< `RESET ALL` or `SETTINGS NONE`.
};

struct CreateRole {
    Name name;
    bool is_user = false;  ///< CREATE USER, which may log in unless it says NOLOGIN.
    bool if_not_exists = false;
    bool or_replace = false;
    RoleOptions options;
};

struct AlterRole {
    Name name;
    bool if_exists = false;
    std::optional<Name> new_name;
    RoleOptions options;
};

struct DropRole {
    Names names;
    bool if_exists = false;
};

struct GrantTarget {
    enum class Kind : std::uint8_t {
        everything,        ///< `*.*`
        database_tables,   ///< `database.*`, or `*` for the current one: then `table.database` is absent
        database,          ///< `DATABASE name`: in `table.database`
        schema,            ///< `SCHEMA name`: in `table.database`
        schema_tables,     ///< `ALL TABLES IN SCHEMA name`: in `table.database`
        table,             ///< `[TABLE] name`
        sequence,          ///< `SEQUENCE name`
        schema_sequences,  ///< `ALL SEQUENCES IN SCHEMA name`: in `table.database`
    };
    Kind kind = Kind::table;
    TableName table;
};

/// GRANT or REVOKE of privileges.
struct Grant {
    bool revoke = false;
    /// In upper case, with one space between words: `SELECT`, `ALTER UPDATE`. `ALL PRIVILEGES` is `ALL`.
    Names privileges;
    std::vector<GrantTarget> targets;
    Names grantees;  ///< May hold the word PUBLIC.
};

/// GRANT or REVOKE of membership in roles.
struct GrantRole {
    bool revoke = false;
    Names roles;
    Names grantees;
};

struct ShowGrants {
    std::optional<Name> role;
};

}  // namespace howdah::ast
