#include "formats/separator_scanner.h"

#include <hwy/highway.h>

#include <bit>
#include <utility>

namespace howdah {
namespace {

namespace simd = hwy::HWY_NAMESPACE;

std::uint64_t bytes_equal_to(const char* block, char wanted) {
    const simd::CappedTag<std::uint8_t, SeparatorScanner::block_bytes> bytes;
    std::uint64_t marks = 0;
    for (std::size_t i = 0; i < SeparatorScanner::block_bytes; i += simd::Lanes(bytes)) {
        const auto loaded = simd::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(block + i));
        std::uint64_t bits = 0;
        simd::StoreMaskBits(bytes, simd::Eq(loaded, simd::Set(bytes, wanted)), reinterpret_cast<std::uint8_t*>(&bits));
        marks |= bits << i;
    }
    return marks;
}

/// Sets each bit that has an odd number of set bits at or below it.
std::uint64_t running_parity(std::uint64_t bits) {
    for (unsigned shift = 1; shift < 64; shift *= 2) {
        bits ^= bits << shift;
    }
    return bits;
}

std::uint64_t lowest_bit(std::uint64_t bits) {
    return bits & -bits;
}

}  // namespace

BlockMarks SeparatorScanner::scan(std::size_t offset) {
    const std::size_t size = text_.size() - offset;
    const std::uint64_t present = size >= block_bytes ? ~std::uint64_t{0} : (std::uint64_t{1} << size) - 1;
    const auto find = [&](char wanted) { return bytes_equal_to(text_.data() + offset, wanted) & present; };

    std::uint64_t specials = find(syntax_.is_csv ? syntax_.quote : '\\');
    std::uint64_t escapes = 0;
    std::uint64_t shielded = 0;
    if (syntax_.is_csv) {
        escapes = syntax_.escape != syntax_.quote ? find(syntax_.escape) : 0;
        const bool every_quote_counts = syntax_.is_postgres() && syntax_.escape == syntax_.quote;
        const std::uint64_t quotes = every_quote_counts ? specials : effective_quotes(offset, specials | escapes);
        shielded = running_parity(quotes) ^ (is_in_quotes_ ? ~std::uint64_t{0} : 0);
        is_in_quotes_ = shielded >> 63 != 0;
    } else {
        escapes = std::exchange(specials, 0);
        shielded = escaped_bytes(escapes);
    }

    const std::uint64_t line_feeds = find('\n');
    line_feeds_ += std::popcount(line_feeds);
    BlockMarks marks{.row_ends = line_feeds & ~shielded};
    marks.separators = marks.row_ends | (find(syntax_.delimiter) & ~shielded);
    const std::uint64_t field_edges = marks.separators << 1 | (follows_separator_ ? 1 : 0) | marks.separators >> 1;
    follows_separator_ = marks.separators >> 63 != 0;
    marks.irregular = escapes | (specials & ~field_edges) | (find('\r') & ~shielded & ~(marks.row_ends >> 1));
    return marks;
}

std::uint64_t SeparatorScanner::escaped_bytes(std::uint64_t backslashes) {
    std::uint64_t escaped = std::exchange(is_escaped_, false) ? 1 : 0;
    for (backslashes &= ~escaped; backslashes != 0;) {
        const std::uint64_t backslash = lowest_bit(backslashes);
        escaped |= backslash << 1;
        is_escaped_ = backslash >> 63 != 0;
        backslashes &= ~(backslash | backslash << 1);
    }
    return escaped;
}

/// The quotes that open or close, where that depends on what comes before each.
std::uint64_t SeparatorScanner::effective_quotes(std::size_t offset, std::uint64_t candidates) {
    std::uint64_t quotes = 0;
    for (bool is_inside = is_in_quotes_; candidates != 0; candidates &= candidates - 1) {
        const std::size_t position = offset + std::countr_zero(candidates);
        if (position == escaped_at_) {
            continue;
        }
        if (text_[position] != syntax_.quote) {
            escaped_at_ = is_inside ? position + 1 : escaped_at_;
        } else if (is_inside || syntax_.is_postgres() || position == reopening_at_ || opens_field(position)) {
            quotes |= lowest_bit(candidates);
            reopening_at_ = is_inside ? position + 1 : reopening_at_;
            is_inside = !is_inside;
        }
    }
    return quotes;
}

bool SeparatorScanner::opens_field(std::size_t position) const {
    while (position > 0 && text_[position - 1] != syntax_.delimiter && text_[position - 1] != '\n') {
        if (const char before = text_[--position]; before != ' ' && before != '\t') {
            return false;
        }
    }
    return true;
}

}  // namespace howdah
