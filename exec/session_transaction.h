#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "catalog/transaction.h"
#include "exec/session.h"
#include "exec/session_cursors.h"

namespace howdah {

/// A session's way through its transactions, by PostgreSQL's rules, and its settings, which roll back with them.
class SessionTransaction {
public:
    SessionTransaction(Catalog& catalog, Login& login, const Cancellation& cancellation, Settings settings);

    TransactionStatus status() const { return status_; }
    /// The transaction under way, which begins when it is first asked for.
    Transaction& current();

    Settings& settings() { return settings_.effective; }
    /// A change that is `local` lasts until the transaction ends.
    void change_settings(bool local, const std::function<void(Settings&)>& change);

    bool is_read_only() const { return is_read_only(modes_); }
    /// Makes `transaction_isolation` and `transaction_read_only` in a statement's settings tell this transaction's.
    void show_modes_in(Settings& settings) const;

    /// Throws in_failed_sql_transaction if the transaction has failed, unless the statement would end that.
    void require_usable(const ast::Statement& statement) const;
    /// Returns the command tag.
    std::string control(const ast::TransactionControl& command, Client& client);
    /// Makes way for a statement that no rollback undoes, or throws.
    void prepare_irrevocable();

    /// Throws unless inside BEGIN.
    void require_block(std::string_view command) const;

    SessionCursors& cursors() { return cursors_; }
    /// For DISCARD ALL: closes the cursors. Throws inside BEGIN.
    void discard_state();

    void finish_batch();
    bool has_written() const { return transaction_ && transaction_->has_changes(); }
    /// See `Session::commit_later`.
    bool commit_later(std::function<void(std::exception_ptr failure)> then);
    void fail();
    void on_end(std::function<void()> callback) { on_end_ = std::move(callback); }

private:
    struct Modes {
        Isolation isolation = Isolation::read_committed;
        std::optional<bool> read_only;  // If not said, `default_transaction_read_only` decides.
    };
    struct SettingsState {
        Settings effective;
        /// What COMMIT leaves, if SET LOCAL has made that differ.
        std::optional<Settings> lasting;
    };
    struct Savepoint {
        std::string name;
        Transaction::Savepoint position;
        SettingsState settings;
    };

    bool is_read_only(const Modes& modes) const {
        return modes.read_only.value_or(settings_.effective.default_transaction_read_only);
    }
    static void change_modes(const ast::TransactionControl& command, Modes& modes);
    void set_default_modes(const ast::TransactionControl& command);
    void set_modes(const ast::TransactionControl& command);
    std::string end_block(bool wants_commit, Client& client);
    std::vector<Savepoint>::iterator find_savepoint(const ast::Name& name);
    void commit();
    void reset();

    Catalog& catalog_;
    Login& login_;
    const Cancellation& cancellation_;
    std::optional<Transaction> transaction_;
    SessionCursors cursors_;
    TransactionStatus status_ = TransactionStatus::idle;
    Modes modes_;
    SettingsState settings_;
    /// What a rollback returns to, if the settings have changed.
    std::optional<Settings> settings_before_;
    std::vector<Savepoint> savepoints_;
    bool ran_irrevocable_ = false;
    std::function<void()> on_end_ = [] {};
};

}  // namespace howdah
