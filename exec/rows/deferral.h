// Constraints that wait for the commit. Every check runs with its statement, and only one that fails is put off, so a
// transaction that keeps its constraints carries nothing to its commit.
#pragma once
#include <functional>
#include <optional>
#include <vector>

#include "catalog/transaction.h"
#include "core/error.h"

namespace howdah {

/// A constraint, by what no rename changes.
struct ConstraintId {
    ObjectId table = no_object;
    std::uint32_t number = 0;
    bool operator==(const ConstraintId&) const = default;
};

/// Gives the violation, if there is one now.
using ConstraintCheck = std::function<std::optional<Error>(Transaction& transaction)>;

/// Throws `violation` unless the constraint is deferred. If it is, `check` runs when it no longer is.
void throw_or_defer(const Error& violation, ConstraintId constraint, Deferral deferral, ConstraintCheck check,
                    Transaction& transaction);

/// SET CONSTRAINTS. None stands for all. Making them immediate runs the checks that wait.
void set_deferred(std::vector<ConstraintId> constraints, bool deferred, Transaction& transaction);

}  // namespace howdah
