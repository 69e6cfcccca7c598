#include "exec/operators/window/window.h"

#include "core/error.h"

namespace howdah {

OperatorPointer make_window(OperatorPointer /*input*/, WindowSpec /*spec*/, const QueryContext& /*context*/) {
    throw Error(SqlState::feature_not_supported, "window functions are not supported");
}

}  // namespace howdah
