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

/// Gives the rows that `compute` returns, which is called when the operator is prepared. `input` may be null.
OperatorPointer make_sequence(std::string description, OperatorPointer input,
                              std::function<RowSequence(Operator* input)> compute);

/// One UInt64 column.
OperatorPointer make_numbers(std::uint64_t first, std::uint64_t count);

/// The morsels of each input in turn.
OperatorPointer make_union(std::vector<OperatorPointer> inputs);

}  // namespace howdah
