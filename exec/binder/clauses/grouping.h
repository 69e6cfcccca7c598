#pragma once
#include <string>
#include <unordered_map>
#include <vector>

#include "exec/binder/made_columns.h"

namespace howdah::binder {

/// The keys of a GROUP BY or a DISTINCT, and the way from expressions over rows to expressions over groups.
class Grouping {
public:
    /// Keys that repeat are dropped, and so are constants, unless nothing else is left.
    /// `can_be_null` says which keys' columns are Nullable whatever their values are.
    Grouping(const Expressions& keys, MadeColumns& made, Binding& binding,
             const std::function<bool(const Type&)>& can_be_null = nullptr);

    const std::vector<Computed>& keys() const { return keys_; }
    const Expressions& key_columns() const { return key_columns_; }
    std::optional<std::size_t> position_of(const Expression& key) const;

    /// `expression` over the keys and aggregates. Throws grouping_error if it reads any other column,
    /// but for those of a table whose primary key is among the keys. They become keys too.
    ExpressionPointer lift(const ExpressionPointer& expression);

    /// Whether the keys alone determine `expression`.
    bool determines(const Expression& expression) const;

private:
    void add_key(const ExpressionPointer& key, bool is_nullable);
    /// The key's column, or null if `expression` is no key.
    ExpressionPointer find_key(const Expression& expression) const;
    bool has_primary_key_of(const Expression& column) const;

    MadeColumns& made_;
    Binding& binding_;
    bool has_sets_;
    std::vector<Computed> keys_;
    Expressions key_columns_;
    /// Positions of keys, by a hash that equal expressions share.
    std::unordered_multimap<std::size_t, std::size_t> keys_by_hash_;
    /// The columns that need no more lifting.
    std::unordered_set<ColumnId> lifted_;
};

}  // namespace howdah::binder
