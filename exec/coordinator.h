#pragma once
#include <string_view>

#include "catalog/definitions.h"
#include "exec/statements/outcome.h"

namespace howdah {
class Transaction;
struct StatementContext;

/// What statements need of other servers. A server without ZooKeeper has none. Thread-safe.
class Coordinator {
public:
    virtual ~Coordinator() = default;

    /// Whether `run` must run the statement. No rollback undoes one that it does.
    virtual bool takes(const ast::Statement& statement, const Transaction& transaction, std::string_view database) = 0;
    /// In place of `run_statement`.
    virtual Outcome run(const ast::Statement& statement, StatementContext& context) = 0;

    /// Expands the macros in what a Replicated engine was given, and checks the result.
    virtual Replication resolve(const Replication& written, const Database& database, const std::string& table,
                                const Settings& settings) = 0;
};

}  // namespace howdah
