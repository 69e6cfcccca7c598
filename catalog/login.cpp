#include "catalog/login.h"

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "core/error.h"
#include "core/parallel.h"
#include "storage/state/store.h"

namespace howdah {

Login::Login(Catalog& catalog, std::string_view user) : catalog_(catalog), user_(catalog.find_role(user)) {
    if (!user_) {
        throw Error(SqlState::invalid_authorization_specification, "user \"{}\" does not exist", user)
            .with_hint("Connect as the user \"default\", or create this one with CREATE USER.");
    }
    if (!user_->definition.can_login) {
        throw Error(SqlState::invalid_authorization_specification, "role \"{}\" is not permitted to log in", user);
    }
}

Login::~Login() {
    attempt("drop temporary tables", [this] { drop_temporary_tables(); });
}

ast::Settings Login::settings() const {
    return Rights(catalog_.store().root()->definitions, user_->id).settings();
}

const Database& Login::open_temporary_database() {
    if (!temporary_) {
        temporary_ = make_database(catalog_.store().new_object_id(), "pg_temp", user_->id);
    }
    return *temporary_;
}

bool Login::follow_search_path(const std::string* setting) {
    if (setting == nullptr ? !search_path_ : search_path_ && search_path_->setting == *setting) {
        return false;
    }
    search_path_ = setting == nullptr ? nullptr : std::make_shared<const SearchPath>(*setting, user_->name);
    return true;
}

void Login::drop_temporary_tables() {
    if (!temporary_) {
        return;
    }
    const Cancellation uncancelled;
    Transaction transaction(catalog_, uncancelled);
    transaction.act_for(*this);
    for (const TablePtr& table : transaction.snapshot().tables(*temporary_)) {
        transaction.drop_table(*table);
    }
    transaction.commit();
}

}  // namespace howdah
