// Reading and rewriting a part block by block, for mutations and changes of columns. Blocks have `size` rows: those
// of storage, or fewer if the rows are long.
#pragma once
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "exec/statements/statement_context.h"

namespace howdah {

using RowList = CountedVector<std::uint32_t>;

/// The size of block that suits a part of which any columns may be read.
std::size_t block_size_for(const Part& part);

/// A block with a column for each of the part's. Those that are not `wanted` are placeholders.
Chunk read_block(const Part& part, std::size_t block, std::span<const ColumnId> wanted, std::size_t size = block_rows);
/// The rows of a block that are not deleted, counted from its start; nothing if that is all of them.
std::optional<RowList> live_rows(const PartView& view, std::size_t block, std::size_t size = block_rows);

/// Where each column of a new part comes from: a column of the old part, or nothing if it is computed.
using ColumnOrigins = std::vector<std::optional<std::size_t>>;

/// Makes a part of `table` from `base`. `compute` gives a block's computed columns, in ascending order, on any thread.
/// The other columns are hard-linked. If all are computed, blocks may come back with fewer rows.
std::shared_ptr<const Part> derive_part(const Table& table, const Part& base, const ColumnOrigins& origins,
                                        const std::function<Chunk(std::size_t block)>& compute,
                                        StatementContext& context, std::size_t size = block_rows);

}  // namespace howdah
