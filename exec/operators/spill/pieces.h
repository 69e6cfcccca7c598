#pragma once
#include <cstddef>
#include <functional>

#include "exec/operators/operator.h"

namespace howdah {
class SpillGauge;

/// Thread-safe.
using PieceMaker = std::function<OperatorPointer(std::size_t piece)>;

/// The rows of `count` operators in turn. Each is made when its turn comes and dropped at its end, and no more run at
/// once than there is room for, if each takes `bytes_each`.
OperatorPointer make_pieces(std::size_t count, std::size_t bytes_each, PieceMaker make_piece, const SpillGauge& gauge,
                            const QueryContext& context);

}  // namespace howdah
