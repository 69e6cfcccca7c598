#include "exec/session_transaction.h"

#include <algorithm>

namespace howdah {

using Action = ast::TransactionControl::Action;

constexpr std::string_view default_isolation = "default_transaction_isolation";
constexpr std::string_view repeatable_read = "repeatable read";

SessionTransaction::SessionTransaction(Catalog& catalog, Login& login, const Cancellation& cancellation,
                                       Settings settings)
    : catalog_(catalog), login_(login), cancellation_(cancellation), settings_{.effective = std::move(settings)} {}

Transaction& SessionTransaction::current() {
    if (!transaction_) {
        const auto chosen = settings().others.find(default_isolation);
        const bool is_repeatable = chosen != settings().others.end() && chosen->second == repeatable_read;
        modes_.isolation = is_repeatable ? Isolation::repeatable_read : Isolation::read_committed;
        transaction_.emplace(catalog_, cancellation_, modes_.isolation).act_for(login_);
    }
    return *transaction_;
}

void SessionTransaction::change_settings(bool local, const std::function<void(Settings&)>& change) {
    SettingsState changed = settings_;
    change(changed.effective);
    if (local && !changed.lasting) {
        changed.lasting = settings_.effective;
    } else if (!local && changed.lasting) {
        change(*changed.lasting);
    }
    if (!settings_before_) {
        settings_before_ = settings_.effective;
    }
    settings_ = std::move(changed);
}

void SessionTransaction::show_modes_in(Settings& settings) const {
    if (modes_.isolation == Isolation::repeatable_read) {
        settings.others["transaction_isolation"] = repeatable_read;
    }
    if (is_read_only()) {
        settings.others["transaction_read_only"] = "on";
    }
}

void SessionTransaction::require_usable(const ast::Statement& statement) const {
    const auto* command = statement.as<ast::TransactionControl>();
    const bool recovers =
        command != nullptr && (command->action == Action::commit || command->action == Action::rollback ||
                               command->action == Action::rollback_to_savepoint);
    if (status_ == TransactionStatus::failed && !recovers) {
        throw Error(SqlState::in_failed_sql_transaction,
                    "current transaction is aborted, commands ignored until end of transaction block");
    }
}

std::string SessionTransaction::control(const ast::TransactionControl& command, Client& client) {
    switch (command.action) {
        case Action::begin:
            if (status_ != TransactionStatus::idle) {
                client.notice(Error(SqlState::active_sql_transaction, "there is already a transaction in progress"));
            }
            set_modes(command);
            status_ = TransactionStatus::open;
            return "BEGIN";
        case Action::commit:
        case Action::rollback: return end_block(command.action == Action::commit, client);
        case Action::savepoint:
            require_block("SAVEPOINT");
            savepoints_.push_back({folded_name(command.savepoint), current().savepoint(), settings_});
            return "SAVEPOINT";
        case Action::release_savepoint:
            require_block("RELEASE SAVEPOINT");
            savepoints_.erase(find_savepoint(command.savepoint), savepoints_.end());
            return "RELEASE";
        case Action::rollback_to_savepoint:
            require_block("ROLLBACK TO SAVEPOINT");
            savepoints_.erase(find_savepoint(command.savepoint) + 1, savepoints_.end());
            current().rollback_to(savepoints_.back().position);
            settings_ = savepoints_.back().settings;
            status_ = TransactionStatus::open;
            return "ROLLBACK";
        case Action::set_transaction: set_modes(command); return "SET";
        case Action::set_session_characteristics: set_default_modes(command); return "SET";
    }
    return {};
}

void SessionTransaction::change_modes(const ast::TransactionControl& command, Modes& modes) {
    if (command.isolation == ast::IsolationLevel::serializable) {
        throw Error(SqlState::feature_not_supported, "isolation level SERIALIZABLE is not supported")
            .with_hint("Use REPEATABLE READ, which keeps one snapshot.");
    }
    if (command.isolation) {
        const bool repeatable = command.isolation == ast::IsolationLevel::repeatable_read;
        modes.isolation = repeatable ? Isolation::repeatable_read : Isolation::read_committed;
    }
    modes.read_only = command.read_only ? command.read_only : modes.read_only;
}

void SessionTransaction::set_default_modes(const ast::TransactionControl& command) {
    Modes modes;
    change_modes(command, modes);
    change_settings(false, [&](Settings& settings) {
        if (command.isolation) {
            settings.set(default_isolation,
                         modes.isolation == Isolation::repeatable_read ? repeatable_read : "read committed");
        }
        settings.default_transaction_read_only = modes.read_only.value_or(settings.default_transaction_read_only);
    });
}

void SessionTransaction::set_modes(const ast::TransactionControl& command) {
    Modes modes = modes_;
    change_modes(command, modes);
    current().set_isolation(modes.isolation);
    modes_ = modes;
}

std::string SessionTransaction::end_block(bool wants_commit, Client& client) {
    if (status_ == TransactionStatus::idle) {
        client.notice(Error(SqlState::no_active_sql_transaction, "there is no transaction in progress"));
    }
    if (wants_commit && status_ != TransactionStatus::failed) {
        commit();
        return "COMMIT";
    }
    if (ran_irrevocable_) {
        client.notice(
            Error(SqlState::warning,
                  "OPTIMIZE, SYSTEM, ON CLUSTER and changes to replicated tables are not undone by a rollback"));
    }
    on_end_();
    reset();
    return "ROLLBACK";
}

std::vector<SessionTransaction::Savepoint>::iterator SessionTransaction::find_savepoint(const ast::Name& name) {
    const auto found = std::ranges::find(savepoints_.rbegin(), savepoints_.rend(), folded_name(name), &Savepoint::name);
    if (found == savepoints_.rend()) {
        throw Error(SqlState::invalid_savepoint_specification, "savepoint \"{}\" does not exist", name.text)
            .at(name.offset);
    }
    return std::prev(found.base());
}

void SessionTransaction::require_block(std::string_view command) const {
    if (status_ == TransactionStatus::idle) {
        throw Error(SqlState::no_active_sql_transaction, "{} can only be used in transaction blocks", command);
    }
}

void SessionTransaction::prepare_irrevocable() {
    if (status_ == TransactionStatus::idle) {
        if (current().has_changes()) {
            commit();
        }
    } else if (current().has_changes()) {
        throw Error(SqlState::active_sql_transaction,
                    "OPTIMIZE, SYSTEM, BACKUP, ON CLUSTER and changes to replicated tables cannot run in a "
                    "transaction that has written")
            .with_hint("They cannot be undone. COMMIT first.");
    } else {
        ran_irrevocable_ = true;
    }
}

void SessionTransaction::discard_state() {
    if (status_ != TransactionStatus::idle) {
        throw Error(SqlState::active_sql_transaction, "DISCARD ALL cannot run inside a transaction block");
    }
    cursors_.close(std::nullopt);
}

void SessionTransaction::finish_batch() {
    if (status_ == TransactionStatus::idle) {
        commit();
    }
}

bool SessionTransaction::commit_later(std::function<void(std::exception_ptr failure)> then) {
    if (status_ != TransactionStatus::idle || !transaction_) {
        return false;
    }
    on_end_();
    cursors_.before_commit();
    return transaction_->commit_later(std::move(then));
}

void SessionTransaction::fail() {
    if (status_ == TransactionStatus::idle) {
        on_end_();
        reset();
        return;
    }
    // What can no longer be committed is given up at once, so that its locks hold nobody up.
    status_ = TransactionStatus::failed;
    current().rollback_to(savepoints_.empty() ? Transaction::Savepoint() : savepoints_.back().position);
}

void SessionTransaction::commit() {
    on_end_();
    status_ = TransactionStatus::idle;  // If it throws, `fail` ends the transaction.
    cursors_.before_commit();
    if (transaction_) {
        transaction_->commit();
    }
    settings_before_ = std::move(settings_.lasting);
    reset();
}

void SessionTransaction::reset() {
    cursors_.before_rollback();  // After a commit, none is left for it.
    transaction_.reset();
    if (settings_before_) {
        settings_.effective = std::move(*settings_before_);
    }
    settings_before_.reset();
    settings_.lasting.reset();
    savepoints_.clear();
    status_ = TransactionStatus::idle;
    modes_ = {};
    ran_irrevocable_ = false;
}

}  // namespace howdah
