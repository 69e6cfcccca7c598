// Tables of the Join engine: `joinGet`, and the one kind of join that each serves.
#pragma once
#include "exec/binder/binding.h"

namespace howdah::binder {

/// One column of a Join table, to be looked up by key.
class JoinLookup {
public:
    /// Throws unless the table is a `Join(ANY, LEFT, ...)` that has the column.
    JoinLookup(const ast::TableName& table, std::string column, const Environment& environment);

    std::vector<Type> key_types() const;

    /// The column's value in the first row that has `keys`. Without one it is NULL if `or_null`, and else the default.
    /// Reads the table, unless the statement is only described.
    ExpressionPointer find(Expressions keys, bool or_null) const;

private:
    Chunk read(const std::vector<Type>& key_types) const;

    const Environment& environment_;
    std::shared_ptr<const TableSource> table_;
    std::size_t column_ = 0;
};

/// The table in `'table'` or `'database.table'`.
ast::TableName table_in_string(const std::string& text, std::size_t offset);

/// Throws unless `join`, whose right side is `table` of the Join engine, is of the table's kind and strictness.
void check_join_suits_table(const ast::Join& join, const TableSource& table);

}  // namespace howdah::binder
