#include "formats/row_joiner.h"

#include <cstring>

namespace howdah {
namespace {

using Text = std::string_view;

constexpr std::size_t copy_step = 16;

/// Requires: padding follows both. Returns the end of the copy.
[[gnu::always_inline]] inline char* copy_in_steps(char* out, Text text) {
    std::memcpy(out, text.begin(), copy_step);
    for (std::size_t i = copy_step; i < text.size(); i += copy_step) [[unlikely]] {
        std::memcpy(out + i, text.begin() + i, copy_step);
        asm("");  // Keeps the compiler from making one call of memcpy of the loop.
    }
    return out + text.size();
}

struct JoinedColumn {
    const Text* texts;
    const std::uint8_t* nulls;
    Text opening;  // The label and the quote.
    Text null;     // The label and the text of a NULL.
    char quote;
};

}  // namespace

void join_rows(std::span<const Cells> columns, std::size_t rows, std::span<const std::string> labels, Text row_end,
               Text null_text, FormattedRows& out) {
    Arena padded;
    std::vector<JoinedColumn> joined(columns.size());
    std::size_t room = rows * row_end.size() + copy_step;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const auto& [texts, quote] = columns[i];
        joined[i] = {texts.values<Text>(), texts.nulls(),
                     padded.store(labels[i] + std::string(quote != 0 ? 1 : 0, quote)),
                     padded.store(labels[i] + std::string(null_text)), quote};
        room += rows * (joined[i].opening.size() + 1 + (texts.nulls() != nullptr ? null_text.size() : 0));
        for (const Text text : std::span(joined[i].texts, rows)) {
            room += text.size();
        }
    }
    row_end = padded.store(row_end);

    const std::size_t start = out.bytes.size();
    out.bytes.resize(start + room);
    char* const first = out.bytes.data();
    char* next = first + start;
    for (std::size_t row = 0; row < rows; ++row) {
        for (const JoinedColumn& column : std::span(joined)) {
            if (column.nulls != nullptr && column.nulls[row] != 0) {
                next = copy_in_steps(next, column.null);
            } else {
                const Text text = column.texts[row];
                next = copy_in_steps(next, column.opening);
                next = text.empty() ? next : copy_in_steps(next, text);  // An empty one may point nowhere.
                *next = column.quote;
                next += column.quote != 0 ? 1 : 0;
            }
        }
        next = copy_in_steps(next, row_end);
        out.row_ends.push_back(next - first);
    }
    out.bytes.resize(next - first);
}

}  // namespace howdah
