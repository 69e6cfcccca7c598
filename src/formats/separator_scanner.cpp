#include "formats/separator_scanner.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "formats/byte_search.h"

namespace howdah {
namespace {

std::uint64_t bytes_equal_to(const char* block, unsigned char wanted) {
    const auto is_wanted = [&](Bytes32 bytes) { return bytes == wanted; };
    return mark_32_bytes(block, is_wanted) | std::uint64_t{mark_32_bytes(block + sizeof(Bytes32), is_wanted)} << 32;
}

/// Sets each bit that has an odd number of set bits at or below it.
std::uint64_t running_parity(std::uint64_t bits) {
#pragma clang loop unroll(full)
    for (unsigned shift = 1; shift < 64; shift *= 2) {
        bits ^= bits << shift;
    }
    return bits;
}

std::uint64_t lowest_bit(std::uint64_t bits) {
    return bits & -bits;
}

}  // namespace

bool SeparatorScanner::next_batch() {
    offset_ = offset_of(blocks_);
    if (offset_ >= text_.size()) {
        return false;
    }
    blocks_ = std::min(batch_blocks, (text_.size() - offset_ + block_bytes - 1) / block_bytes);
    if (!syntax_.is_raw) {
        syntax_.is_csv ? shield_quoted() : shield_escaped();
    }
    const Marks line_feeds = find('\n');
    for (std::size_t block = 0; block < blocks_; ++block) {
        row_ends_[block] = line_feeds[block] & ~shielded_[block];
    }
    return true;
}

SeparatorScanner::FieldMarks SeparatorScanner::find_fields() {
    FieldMarks marks{.separators = find(syntax_.delimiter), .irregular = find('\r')};
    // With a word for the block on either side. What the next batch starts with is unknown, which only costs time.
    std::array<std::uint64_t, batch_blocks + 2> edges;
    edges[0] = follows_separator_ ? std::uint64_t{1} << 63 : 0;
    edges[blocks_ + 1] = 0;
    for (std::size_t block = 0; block < blocks_; ++block) {
        edges[block + 1] = marks.separators[block] = row_ends_[block] | (marks.separators[block] & ~shielded_[block]);
    }
    follows_separator_ = edges[blocks_] >> 63 != 0;
    for (std::size_t block = 0; block < blocks_; ++block) {
        const std::uint64_t firsts = edges[block + 1] << 1 | edges[block] >> 63;
        const std::uint64_t lasts = edges[block + 1] >> 1 | edges[block + 2] << 63;
        const std::uint64_t lone_returns = marks.irregular[block] & ~shielded_[block] & ~(row_ends_[block] >> 1);
        marks.irregular[block] = escapes_[block] | (quotes_[block] & ~(firsts | lasts)) | lone_returns;
    }
    return marks;
}

SeparatorScanner::Marks SeparatorScanner::find(char wanted) const {
    Marks marks;
    const char* batch = text_.data() + offset_;
    for (std::size_t block = 0, blocks = blocks_; block < blocks; ++block) {
        marks[block] = bytes_equal_to(batch + block * block_bytes, wanted);
    }
    if (const std::size_t end = offset_of(blocks_); end > text_.size()) {
        marks[blocks_ - 1] &= ~std::uint64_t{0} >> (end - text_.size());
    }
    return marks;
}

void SeparatorScanner::shield_quoted() {
    shielded_ = quotes_ = find(syntax_.quote);
    if (syntax_.escape != syntax_.quote) {
        escapes_ = find(syntax_.escape);
    }
    if (!syntax_.is_postgres() || syntax_.escape != syntax_.quote) {
        bool is_inside = is_in_quotes_;
        for (std::size_t block = 0; block < blocks_; ++block) {
            if (syntax_.is_postgres() || !has_regular_quotes(block, is_inside)) {
                shielded_[block] = effective_quotes(offset_of(block), quotes_[block] | escapes_[block], is_inside);
            }
        }
    }
    const std::span shielded = std::span(shielded_).first(blocks_);
    std::ranges::transform(shielded, shielded.begin(), [](std::uint64_t quotes) { return running_parity(quotes); });
    std::uint64_t carry = is_in_quotes_ ? ~std::uint64_t{0} : 0;
    for (std::uint64_t& bits : shielded) {
        bits ^= carry;
        carry = -(bits >> 63);
    }
    is_in_quotes_ = carry != 0;
}

void SeparatorScanner::shield_escaped() {
    escapes_ = find('\\');
    for (std::size_t block = 0; block < blocks_; ++block) {
        std::uint64_t escaped = std::exchange(is_escaped_, false) ? 1 : 0;
        for (std::uint64_t backslashes = escapes_[block] & ~escaped; backslashes != 0;) {
            const std::uint64_t backslash = lowest_bit(backslashes);
            escaped |= backslash << 1;
            is_escaped_ = backslash >> 63 != 0;
            backslashes &= ~(backslash | backslash << 1);
        }
        shielded_[block] = escaped;
    }
}

/// Whether each quote that opens, if all are taken in turn, starts a field or doubles a quote. Then all are effective,
/// and this moves past the block.
bool SeparatorScanner::has_regular_quotes(std::size_t block, bool& is_inside) {
    const std::uint64_t quotes = quotes_[block];
    if (quotes == 0) {
        return true;
    }
    const std::size_t offset = offset_of(block);
    const char* bytes = text_.data() + offset;
    const std::uint64_t inside = running_parity(quotes) ^ (is_inside ? ~std::uint64_t{0} : 0);
    const bool may_open_first = (quotes & 1) != 0 && (offset == reopening_at_ || opens_field(offset));
    const std::uint64_t may_open = (quotes | bytes_equal_to(bytes, syntax_.delimiter) | bytes_equal_to(bytes, '\n'))
                                       << 1 |
                                   (may_open_first ? 1 : 0);
    if ((quotes & inside & ~may_open) != 0) {
        return false;
    }
    is_inside = inside >> 63 != 0;
    reopening_at_ = (quotes & ~inside) >> 63 != 0 ? offset + block_bytes : reopening_at_;
    return true;
}

/// The quotes that open or close, where that depends on what comes before each.
std::uint64_t SeparatorScanner::effective_quotes(std::size_t offset, std::uint64_t candidates, bool& is_inside) {
    std::uint64_t quotes = 0;
    for (; candidates != 0; candidates &= candidates - 1) {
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
