// The sequences that columns own.
#pragma once
#include "exec/statements/statement_context.h"
#include "sql/ddl.h"

namespace howdah::postgres {

/// Makes the sequence of a serial or identity column, of the column's type.
ObjectId create_owned_sequence(const Table& table, const ColumnDefinition& column, const ddl::SequenceOptions& options,
                               StatementContext& context);
/// Applies all options but OWNED BY.
void alter_sequence(ObjectId sequence, const ddl::SequenceOptions& options, StatementContext& context);
/// Gives it another integer type.
void resize_sequence(ObjectId sequence, const Type& type, StatementContext& context);
std::vector<ObjectId> owned_sequences(const Table& table);

}  // namespace howdah::postgres
