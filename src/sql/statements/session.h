#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "sql/query.h"

/// The statements about a session: its settings, cursors and transaction.
namespace howdah::ast {

struct Use {
    Name database;
};

/// `SET TIME ZONE x` sets `TimeZone`, and `SET NAMES x` sets `client_encoding`.
struct Set {
    Settings assignments;
    bool local = false;
};

struct Reset {
    std::optional<Name> name;  ///< Nothing stands for ALL.
};

/// `SHOW TIME ZONE` names `TimeZone`, and `SHOW TRANSACTION ISOLATION LEVEL` names `transaction_isolation`.
struct ShowSetting {
    std::optional<Name> name;  ///< Nothing stands for ALL.
};

struct Deallocate {
    std::optional<Name> name;  ///< Nothing stands for ALL.
};

struct Statement;

/// `PREPARE name (types) AS statement`.
struct Prepare {
    Name name;
    std::vector<TypeName> parameter_types;
    std::shared_ptr<const Statement> statement;
};

struct Execute {
    Name name;
    Expressions arguments;
};

struct DeclareCursor {
    Name name;
    bool binary = false;
    bool scroll = false;
    bool with_hold = false;
    std::shared_ptr<const Statement> statement;  ///< A SelectStatement.
};

/// FETCH or MOVE, forward. The other directions are refused.
struct Fetch {
    Name cursor;
    std::optional<std::uint64_t> count;  ///< Nothing stands for ALL.
    bool move = false;
};

struct CloseCursor {
    std::optional<Name> name;  ///< Nothing stands for ALL.
};

struct Discard {
    enum class Target : std::uint8_t { all, plans, sequences, temporary };
    Target target = Target::all;
};

struct Unlisten {};

enum class IsolationLevel : std::uint8_t { read_uncommitted, read_committed, repeatable_read, serializable };

struct TransactionControl {
    enum class Action : std::uint8_t {
        begin,
        commit,
        rollback,
        savepoint,
        release_savepoint,
        rollback_to_savepoint,
        set_transaction,
        set_session_characteristics,
    };
    Action action = Action::begin;
    std::optional<IsolationLevel> isolation;
    std::optional<bool> read_only;
    Name savepoint;
};

}  // namespace howdah::ast
