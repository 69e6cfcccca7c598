#include "exec/operators/spill/countdown.h"

#include <algorithm>

#include "exec/operators/cursor.h"
#include "exec/operators/sources.h"

namespace howdah {

OperatorPointer make_countdown(OperatorPointer input, const QueryContext& context) {
    return make_blocking("Number the rows", std::move(input), [&context](Operator* rows) {
        return make_generated([cursor = std::make_shared<Cursor>(*rows, context), next = UINT64_MAX]() mutable {
            std::optional<Chunk> chunk = cursor->next();
            if (chunk) {
                Vector& numbers = chunk->columns.emplace_back(Vector::allocate(TypeId::uint64, chunk->rows));
                std::generate_n(numbers.mutable_values<std::uint64_t>(), chunk->rows, [&] { return next--; });
            }
            return chunk;
        });
    });
}

}  // namespace howdah
