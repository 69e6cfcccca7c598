#pragma once
#include <memory>

#include "exec/functions/row_kernel.h"

namespace howdah {

/// A function of a string and a pattern, and perhaps further strings. `prepare` makes a shared pointer of a pattern's
/// text, and `apply(prepared, arguments, rows)` computes with it. A constant pattern is prepared once; otherwise each
/// run of rows with an equal pattern is computed on its own.
template <typename Prepare, typename Apply>
BoundFunction pattern_kernel(const CallSite& call, const Type& result, Prepare prepare, Apply apply) {
    BoundFunction function = {.result = result};
    for (std::size_t i = 0; i < call.size(); ++i) {
        function.parameters.push_back(row_parameter(call, i, TypeId::string));
    }
    if (call.is_constant(1) && call.type(1).is_string()) {
        function.kernel = [apply, prepared = prepare(call.constant_string(1))](Arguments arguments, std::size_t rows) {
            return apply(*prepared, arguments, rows);
        };
        return function;
    }
    function.may_throw = true;
    function.kernel = [=](Arguments arguments, std::size_t rows) {
        std::vector<Vector> pieces;
        for (std::size_t begin = 0, end = 0; begin < rows; begin = end) {
            const std::string_view pattern = arguments[1].string_at(begin);
            while (end < rows && arguments[1].string_at(end) == pattern) {
                ++end;
            }
            std::vector<Vector> run;
            for (const Vector& argument : arguments) {
                run.push_back(argument.slice(begin, end - begin));
            }
            pieces.push_back(apply(*prepare(pattern), run, end - begin));
        }
        return concatenate(result, pieces);
    };
    return function;
}

}  // namespace howdah
