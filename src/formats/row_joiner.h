// The last step of writing text: from a vector of texts for each column to rows.
#pragma once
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
    Cells cells{Vector::allocate(texts.type(), texts.size()), quote};
    const Vector flat = texts.flatten();
    const auto arena = std::make_shared<Arena>();
    const std::size_t quotes = quote != 0 ? 1 : 0;
    auto* out = cells.texts.mutable_values<std::string_view>();
    std::string written;
    for (std::size_t row = 0; row < flat.size(); ++row) {
        out[row] = flat.values<std::string_view>()[row];
        if (!flat.is_null(row) && is_special(out[row])) {
            written.clear();
            write(written, row);
            out[row] = arena->store(std::string_view(written).substr(quotes, written.size() - 2 * quotes));
        }
    }
    cells.texts.keep_alive(flat);
    cells.texts.keep_alive(arena);
    cells.texts = cells.texts.with_nulls(flat.null_buffer());
    return cells;
}

/// Appends `rows` rows, in each of which every cell follows its label.
void join_rows(std::span<const Cells> columns, std::size_t rows, std::span<const std::string> labels,
               std::string_view row_end, std::string_view null_text, FormattedRows& out);

}  // namespace howdah
