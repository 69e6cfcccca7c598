#pragma once
#include <string_view>

#include "catalog/definitions.h"
#include "catalog/role.h"
#include "catalog/search_path.h"
#include "catalog/sequences.h"

namespace howdah {
class Catalog;

/// What the transactions of one session share: its user, and its temporary tables, which it drops when it ends.
/// It outlives them. Passwords are the protocols' to check.
class Login {
public:
    /// Throws invalid_authorization_specification unless there is a user of exactly this name.
    Login(Catalog& catalog, std::string_view user);
    ~Login();
    Login(const Login&) = delete;
    Login& operator=(const Login&) = delete;

    /// As it was when the session began.
    const Role& user() const { return *user_; }
    /// What the user and the user's roles say that a session begins with.
    ast::Settings settings() const;

    /// The database `pg_temp`, which only this session sees. Its tables are never durable, and hide those of the
    /// current database. Null until `open_temporary_database` is called.
    const DatabasePtr& temporary_database() const { return temporary_; }
    const Database& open_temporary_database();
    /// Requires: none of the session's transactions holds a lock.
    void drop_temporary_tables();

    /// Null while it is the default.
    const SearchPathPtr& search_path() const { return search_path_; }
    /// Takes the setting's text, or null for the default. Gives whether that is a change.
    bool follow_search_path(const std::string* setting);
    SequenceHistory& sequence_history() { return sequence_history_; }

private:
    Catalog& catalog_;
    RolePtr user_;
    SearchPathPtr search_path_;
    SequenceHistory sequence_history_;
    DatabasePtr temporary_;
};

}  // namespace howdah
