#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "formats/delimited_syntax.h"

namespace howdah {

/// Finds the structure of delimited text with SIMD, a few kilobytes at a time.
class SeparatorScanner {
public:
    static constexpr std::size_t block_bytes = 64;
    static constexpr std::size_t batch_blocks = 64;
    /// A bit for each byte of a batch, and so a word for each block.
    using Marks = std::array<std::uint64_t, batch_blocks>;

    struct FieldMarks {
        /// Delimiters and line feeds that nothing protects.
        Marks separators;
        /// A field without any of these is its own value, once a pair of quotes around it and a final CR are cut off.
        Marks irregular;
    };

    /// Requires: `text` starts with a row, and is followed by padding.
    SeparatorScanner(std::string_view text, const DelimitedSyntax& syntax) : text_(text), syntax_(syntax) {}

    /// Moves to the first batch, or the next. False at the text's end.
    bool next_batch();
    std::size_t blocks() const { return blocks_; }
    /// Where one of the batch's blocks starts in the text.
    std::size_t offset_of(std::size_t block) const { return offset_ + block * block_bytes; }

    /// The line feeds that nothing protects.
    const Marks& row_ends() const { return row_ends_; }
    /// Requires: it is called once for each batch, or never.
    FieldMarks find_fields();

private:
    Marks find(char wanted) const;
    void shield_quoted();
    void shield_escaped();
    void shield_between(const Marks& quotes);
    bool has_regular_quotes();
    std::uint64_t effective_quotes(std::size_t offset, std::uint64_t candidates, bool& is_inside);
    bool opens_field(std::size_t position) const;

    std::string_view text_;
    const DelimitedSyntax& syntax_;

    std::size_t offset_ = 0;
    std::size_t blocks_ = 0;
    Marks quotes_{};
    Marks escapes_{};
    Marks shielded_{};
    Marks row_ends_{};

    // What the next batch starts with.
    bool is_in_quotes_ = false;
    bool follows_separator_ = true;
    bool is_escaped_ = false;
    std::size_t reopening_at_ = 0;  // Just after the latest closing quote, where a quote is the second of a pair.
    std::size_t escaped_at_ = std::string_view::npos;
};

}  // namespace howdah
