// The last step of writing text: from a vector of texts for each column to rows.
#pragma once
#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/output_format.h"

namespace howdah {

/// One column's texts as they are to be written.
struct Cells {
    /// Flat and escaped. NULLs are still NULL.
    Vector texts;
    /// What stands on both sides of each text but a NULL's, or 0.
    char quote = 0;
};

/// `texts` as cells. Those for which `is_special(text)` holds are written by `write(out, row)`, quotes included.
template <typename IsSpecial, typename Write>
Cells cells_of(const Vector& texts, char quote, IsSpecial is_special, Write write) {
    const Vector flat = texts.flatten();
    const std::span given(flat.values<std::string_view>(), flat.size());
    const std::uint8_t* nulls = flat.nulls();
    const auto needs_writing = [&](std::size_t row) {
        return (nulls == nullptr || nulls[row] == 0) && is_special(given[row]);
    };
    std::size_t row = 0;
    while (row < given.size() && !needs_writing(row)) {
        ++row;
    }
    if (row == given.size()) {
        return {flat, quote};
    }
    Vector changed = Vector::allocate(texts.type(), given.size());
    auto* out = changed.mutable_values<std::string_view>();
    std::ranges::copy(given, out);
    const auto arena = std::make_shared<Arena>();
    const std::size_t quotes = quote != 0 ? 1 : 0;
    for (std::string written; row < given.size(); ++row) {
        if (needs_writing(row)) {
            written.clear();
            write(written, row);
            out[row] = arena->store(std::string_view(written).substr(quotes, written.size() - 2 * quotes));
        }
    }
    changed.keep_alive(flat);
    changed.keep_alive(arena);
    return {changed.with_nulls(flat.null_buffer()), quote};
}

/// Appends `rows` rows, in each of which every cell follows its label.
void join_rows(std::span<const Cells> columns, std::size_t rows, std::span<const std::string> labels,
               std::string_view row_end, std::string_view null_text, FormattedRows& out);

}  // namespace howdah
