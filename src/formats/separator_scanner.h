#pragma once
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "formats/delimited_syntax.h"

namespace howdah {

/// What 64 bytes of text hold. Bit i is about byte i.
struct BlockMarks {
    /// Delimiters and line feeds that nothing protects.
    std::uint64_t separators = 0;
    /// The line feeds among them.
    std::uint64_t row_ends = 0;
    /// A field without any of these is its own value, once a pair of quotes around it and a final CR are cut off.
    std::uint64_t irregular = 0;
};

/// Finds the structure of delimited text with SIMD, a block at a time.
class SeparatorScanner {
public:
    static constexpr std::size_t block_bytes = 64;

    /// Requires: `text` starts with a row, and is followed by padding.
    SeparatorScanner(std::string_view text, const DelimitedSyntax& syntax) : text_(text), syntax_(syntax) {}

    /// Requires: it is called with 0, 64, 128 and so on.
    BlockMarks scan(std::size_t offset);
    /// In the blocks so far, protected or not.
    std::size_t line_feeds() const { return line_feeds_; }

private:
    std::uint64_t escaped_bytes(std::uint64_t backslashes);
    std::uint64_t effective_quotes(std::size_t offset, std::uint64_t candidates);
    bool opens_field(std::size_t position) const;

    std::string_view text_;
    const DelimitedSyntax& syntax_;
    std::size_t line_feeds_ = 0;
    // What the next block starts with.
    bool is_in_quotes_ = false;
    bool follows_separator_ = true;
    bool is_escaped_ = false;
    std::size_t reopening_at_ = 0;  // Just after the latest closing quote, where a quote is the second of a pair.
    std::size_t escaped_at_ = std::string_view::npos;
};

}  // namespace howdah
