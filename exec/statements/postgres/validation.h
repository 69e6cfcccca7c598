// Rows that exist cannot be checked against a new constraint.
#pragma once
#include "exec/statements/statement_context.h"

namespace howdah::postgres {

inline void validate_key(const TablePtr& table, const TableMember& added, StatementContext& context) {
    if (!context.transaction.snapshot().parts(*table).empty()) {
        throw Error(SqlState::feature_not_supported, "adding \"{}\" to a table that has rows is not supported",
                    added.name);
    }
}
inline constexpr auto validate_check = validate_key;
inline constexpr auto validate_foreign_key = validate_key;

}  // namespace howdah::postgres
