#pragma once
#include <optional>

#include "exec/rows/row_locking.h"

namespace howdah {

/// A foreign key between two tables, which it locks for writing. `keys` have its columns, of either table's types.
///
/// Whoever refers to a key holds a shared lock on it, and whoever removes a key an exclusive one, both until they
/// commit. So after taking its lock, each finds in the latest rows all that the other has done.
class Reference {
public:
    /// Nothing if the table or its foreign key with this number has been dropped.
    static std::optional<Reference> open(ObjectId child, std::uint32_t number, Transaction& transaction);

    const ForeignKey& definition() const { return *key_; }
    const RowTablePtr& child() const { return child_; }

    /// The rows of the referencing table that have these keys, locked.
    KeyMatches lock_children(const Chunk& keys, RowLockMode mode) const;

    /// What was done to the keys, which decides the wording of an error.
    enum class Change : std::uint8_t { referred_to, removed };
    /// The error, if a row refers to one of `keys` and the referenced table lacks it.
    std::optional<Error> find_violation(const Chunk& keys, Change change) const;
    /// Throws it, unless the constraint is deferred.
    void require(const Chunk& keys, Change change) const;
    /// For RESTRICT: throws if a row refers to one of `keys`.
    void require_unreferenced(const Chunk& keys) const;

private:
    Reference(RowTablePtr child, RowTablePtr parent, const ForeignKey& key, Transaction& transaction)
        : child_(std::move(child)), parent_(std::move(parent)), key_(&key), transaction_(&transaction) {}

    Chunk distinct_keys(const Chunk& keys, Change change) const;
    Chunk missing_in_parent(const Chunk& keys) const;
    Error violation(const Chunk& keys, std::size_t row, Change change) const;
    Error child_violation() const;

    RowTablePtr child_;
    RowTablePtr parent_;
    const ForeignKey* key_;  // In the definition of `child_`.
    Transaction* transaction_;
};

/// These columns of `rows`.
Chunk columns_at(const Chunk& rows, const std::vector<std::size_t>& columns);

}  // namespace howdah
