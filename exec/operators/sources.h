// Operators that make morsels of their own out of ranges, chunks or other operators.
#pragma once
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "exec/operators/operator.h"

namespace howdah {

/// Some rows, any run of which can be made at any time, by any thread.
struct RowSequence {
    std::uint64_t rows = 0;
    std::function<Chunk(std::uint64_t begin, std::size_t count)> make;
};

RowSequence rows_of(Chunk chunk);
/// The rows of `chunk` at `positions`.
RowSequence rows_of(Chunk chunk, CountedVector<std::uint32_t> positions);

OperatorPointer make_rows(RowSequence rows);

/// One morsel, of the chunks that `next` gives. Requires: none is empty.
OperatorPointer make_generated(std::function<std::optional<Chunk>()> next);

/// Gives the rows of the operator that `compute` returns, which is called when this is prepared. `input` may be null.
OperatorPointer make_blocking(std::string description, OperatorPointer input,
                              std::function<OperatorPointer(Operator* input)> compute);
/// The same for a sequence.
OperatorPointer make_sequence(std::string description, OperatorPointer input,
                              std::function<RowSequence(Operator* input)> compute);

/// One UInt64 column.
OperatorPointer make_numbers(std::uint64_t first, std::uint64_t count);

/// The morsels of each input in turn.
OperatorPointer make_union(std::vector<OperatorPointer> inputs);

}  // namespace howdah
