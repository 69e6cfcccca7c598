#pragma once
#include "exec/functions/array_writer.h"
#include "exec/functions/row_kernel.h"

namespace howdah {

using StringList = CountedVector<std::string_view>;

/// For each of the flat or constant `texts`, the array of the parts of it that `list(text, parts)` appends.
template <typename List>
Vector list_parts(const Vector& texts, const List& list) {
    const Rows<std::string_view> rows(texts);
    StringList parts;
    parts.reserve(4 * texts.size());
    SliceWriter slices;
    for (std::size_t row = 0; row < texts.size(); ++row) {
        list(rows[row], parts);
        slices.end_row(parts.size());
    }
    return slices.finish(parts_of(texts, std::move(parts)));
}

/// A function from one string to an array of its parts.
template <void (*List)(std::string_view, StringList&)>
BoundFunction list_kernel(const CallSite& call) {
    return {.result = Type::array(TypeId::string),
            .parameters = row_parameters<std::string_view>(call),
            .kernel = on_first([](const Vector& texts) { return list_parts(texts, List); })};
}

}  // namespace howdah
