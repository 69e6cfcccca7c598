#include "formats/separator_scanner.h"

#include <algorithm>
#include <bit>

#include "formats/byte_marks.h"

namespace howdah {
namespace {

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
    row_ends_ = find('\n');
    if (!syntax_.is_raw) {
        syntax_.is_csv ? shield_quoted() : shield_escaped();
    }
    for (std::size_t block = 0; block < blocks_; ++block) {
        row_ends_[block] &= ~shielded_[block];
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
    quotes_ = find(syntax_.quote);
    shield_between(quotes_);
    const bool has_escapes = syntax_.escape != syntax_.quote;
    if (has_escapes) {
        escapes_ = find(syntax_.escape);
    }
    if (syntax_.is_postgres() ? has_escapes : !has_regular_quotes()) {
        Marks effective{};
        bool is_inside = is_in_quotes_;
        for (std::size_t block = 0; block < blocks_; ++block) {
            effective[block] = effective_quotes(offset_of(block), quotes_[block] | escapes_[block], is_inside);
        }
        shield_between(effective);
    }
    is_in_quotes_ = shielded_[blocks_ - 1] >> 63 != 0;
}

void SeparatorScanner::shield_between(const Marks& quotes) {
    Marks parities;
    std::transform(quotes.begin(), quotes.begin() + blocks_, parities.begin(),
                   [](std::uint64_t bits) { return running_parity(bits); });
    std::uint64_t carry = is_in_quotes_ ? ~std::uint64_t{0} : 0;
    for (std::size_t block = 0, blocks = blocks_; block < blocks; ++block) {
        shielded_[block] = parities[block] ^ carry;
        carry ^= -(parities[block] >> 63);
    }
}

void SeparatorScanner::shield_escaped() {
    escapes_ = find('\\');
    for (std::size_t block = 0; block < blocks_; ++block) {
        shielded_[block] = escaped_bytes(escapes_[block], is_escaped_);
    }
}

/// Whether each quote that opens, if all are taken in turn, starts a field or doubles a quote. Then all are effective.
bool SeparatorScanner::has_regular_quotes() {
    if (std::all_of(quotes_.begin(), quotes_.begin() + blocks_, [](std::uint64_t quotes) { return quotes == 0; })) {
        return true;
    }
    const Marks delimiters = find(syntax_.delimiter);
    std::uint64_t may_open_first = (quotes_[0] & 1) != 0 && (offset_ == reopening_at_ || opens_field(offset_)) ? 1 : 0;
    std::uint64_t misplaced = 0;
    for (std::size_t block = 0; block < blocks_; ++block) {
        const std::uint64_t precedes = quotes_[block] | delimiters[block] | row_ends_[block];
        misplaced |= quotes_[block] & shielded_[block] & ~(precedes << 1 | may_open_first);
        may_open_first = precedes >> 63;
    }
    if (misplaced == 0 && (quotes_[blocks_ - 1] & ~shielded_[blocks_ - 1]) >> 63 != 0) {
        reopening_at_ = offset_of(blocks_);
    }
    return misplaced == 0;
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
