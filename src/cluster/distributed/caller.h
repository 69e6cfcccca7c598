// On whose behalf one node asks another.
#pragma once
#include <string>

#include "catalog/login.h"
#include "cluster/settings_encoding.h"
#include "core/bytes.h"
#include "exec/statements/statement_context.h"

namespace howdah::cluster {
class Node;

/// The user and the settings of a statement, as they go to a shard.
struct Caller {
    /// `target` names what is asked for. Throws if the statement has come from there already.
    Caller(std::string its_user, Settings its_settings, const std::string& target);
    explicit Caller(ByteReader& in);
    void write(ByteWriter& out) const;

    std::string user;
    Settings settings;
};

/// One transaction on this node for the user of that name, who has this node's rights.
class CallerSession {
public:
    /// Throws if there is no such user.
    CallerSession(const Node& node, const std::string& user, Cancellation& cancellation);
    ~CallerSession();

    Transaction& transaction() { return transaction_; }
    /// Throws object_not_in_prerequisite_state if the table is a replica that has fallen behind.
    void require_current(const TablePtr& table);
    /// Its snapshot is that of the last `Transaction::begin_statement`.
    std::unique_ptr<StatementContext> make_context(const Settings& settings, const std::string& database);

private:
    const Node& node_;
    Cancellation& cancellation_;
    Login login_;
    Transaction transaction_;
    std::unique_ptr<TableKeysCache> keys_;
    std::unique_ptr<Client> client_;
};

}  // namespace howdah::cluster
