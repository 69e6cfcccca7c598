#pragma once
#include "exec/statements/statements.h"
#include "formats/compression.h"

namespace howdah {

/// The data of an INSERT ... FORMAT: from its text, or else from the client, which it asks for so many columns.
ByteSource stream_of_data(const ast::FormattedData& data, std::size_t columns, StatementContext& context);

/// INSERT INTO FUNCTION file(...). It checks the user's rights itself.
Outcome insert_into_file(const ast::Insert& insert, const ast::TableFunction& function, StatementContext& context);

}  // namespace howdah
