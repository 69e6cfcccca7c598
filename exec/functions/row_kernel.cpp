#include "exec/functions/row_kernel.h"

namespace howdah {

Type row_parameter(const CallSite& call, std::size_t index, const Type& wanted) {
    const Type& given = call.type(index);
    if (wanted.is_string()) {
        call.require(given.is_string() || given.is_enum());
        return given.is_string() ? given : wanted;  // A cast would cut off a FixedString's zero bytes.
    }
    call.require(wanted.is_float() ? given.is_number() : given.is_integer());
    return wanted;
}

}  // namespace howdah
