// TTL: rows that are deleted, and values that are reset, once their time has come.
#pragma once
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "catalog/chore.h"
#include "exec/statements/mutation.h"

namespace howdah {

class PartChoice;

/// One of a table's TTL clauses, bound.
struct ExpiryRule {
    /// Seconds since 1970, or NULL for never.
    ExpressionPointer time;
    /// What is done at that time. Its condition holds for the rows on which that would change anything.
    Mutation action;
};

bool has_expiry(const TableDefinition& table);
/// Throws if a clause could give a row different times, unless `settings` allow that.
void check_new_expiry(const TableDefinition& table, const Settings& settings);

/// Throws if a clause is not valid for the table.
std::vector<ExpiryRule> bind_expiry_rules(const TableDefinition& table);

/// Applies the table's rules now. Requires: it is locked for rewriting.
void expire_rows(const Table& table, const PartChoice& choice, StatementContext& context);

/// Applies each table's rules as they fall due, on a thread of its own.
class Expirer {
public:
    Expirer(Catalog& catalog, TableKeysCache& keys);

private:
    struct Watch {
        /// For each part, the earliest time at which a rule changes it. So a part is read once.
        std::map<std::weak_ptr<const StoredPart>, std::int64_t, std::owner_less<>> due;
        Clock::time_point rest_until;
    };

    Clock::time_point work_on(Transaction& transaction, const TablePtr& table);

    TableKeysCache& keys_;
    std::map<std::weak_ptr<const Table>, Watch, std::owner_less<>> watches_;
    Chore chore_;
};

}  // namespace howdah
