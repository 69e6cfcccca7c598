#include "formats/field_index.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/ascii.h"
#include "core/escaping.h"
#include "core/set_bits.h"
#include "formats/byte_search.h"
#include "formats/plain_integers.h"
#include "formats/separator_scanner.h"

namespace howdah {
namespace {

using EightPositions [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = std::uint32_t;

/// For each byte, the positions of its set bits.
alignas(32) constexpr auto positions_in_byte = [] {
    std::array<std::array<std::uint32_t, 8>, 256> table{};
    for (unsigned byte = 0; byte < table.size(); ++byte) {
        for (unsigned bits = byte, i = 0; bits != 0; bits &= bits - 1) {
            table[byte][i++] = std::countr_zero(bits);
        }
    }
    return table;
}();

/// Writes `base` plus the position of each set bit, and up to eight more numbers, without a branch.
void write_positions(std::uint32_t* out, std::uint32_t base, std::uint64_t bits) {
#pragma clang loop unroll(full)
    for (unsigned shift = 0; shift < 64; shift += 8) {
        const auto byte = static_cast<std::uint8_t>(bits >> shift);
        *reinterpret_cast<EightPositions*>(out) =
            *reinterpret_cast<const EightPositions*>(positions_in_byte[byte].data()) + base + shift;
        out += std::popcount(byte);
    }
}

bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

[[noreturn]] void refuse_field(Error error, std::size_t row) {
    throw BadValue(std::move(error), row);
}

/// Turns the fields that are not their own value into it. They may end with the CR of a CRLF.
class FieldDecoder {
public:
    FieldDecoder(const DelimitedSyntax& syntax, const Type& type, bool ends_line)
        : syntax_(syntax), is_nested_(type.is_nested()), ends_line_(ends_line) {}

    /// Nothing for NULL. The result lasts until the next call.
    std::optional<std::string_view> decode(std::string_view field, std::size_t row) {
        row_ = row;
        value_.clear();
        const std::string_view trimmed = syntax_.is_clickhouse_csv() ? trim_spaces(field) : without_line_end(field);
        if (trimmed == syntax_.null_text || (trimmed.empty() && syntax_.is_clickhouse_csv())) {
            return std::nullopt;
        }
        if (syntax_.is_clickhouse_csv()) {
            if (!trimmed.starts_with(syntax_.quote)) {
                return trimmed;
            }
            if (read_quoted(trimmed, 1) != trimmed.size()) {
                refuse("text follows the closing quote", "Double each quote inside a quoted field.");
            }
        } else if (syntax_.is_csv) {
            read_postgres_csv(trimmed);
        } else if (syntax_.is_postgres()) {
            read_postgres_text(trimmed);
        } else if (is_nested_ || syntax_.is_raw) {
            return trimmed;  // In TabSeparated, its escapes belong to the strings inside it.
        } else {
            append_without_backslashes(value_, trimmed);
        }
        return value_;
    }

private:
    [[noreturn]] void refuse(std::string_view fact, std::string_view hint) const {
        refuse_field(Error(SqlState::bad_copy_file_format, "{}", fact).with_hint("{}", hint), row_);
    }

    std::string_view without_line_end(std::string_view field) const {
        if (!ends_line_ || !field.ends_with('\r')) {
            return field;
        }
        const std::string_view before = field.substr(0, field.size() - 1);
        const std::size_t backslashes = before.size() - (before.find_last_not_of('\\') + 1);
        return syntax_.is_csv || backslashes % 2 == 0 ? before : field;
    }

    /// Reads from just after an opening quote, and returns the position after the closing one.
    std::size_t read_quoted(std::string_view field, std::size_t i) {
        for (; i < field.size(); ++i) {
            const bool is_escape = field[i] == syntax_.escape && i + 1 < field.size() &&
                                   (field[i + 1] == syntax_.quote || field[i + 1] == syntax_.escape);
            if (!is_escape && field[i] == syntax_.quote) {
                return i + 1;
            }
            value_ += field[is_escape ? ++i : i];
        }
        return i;
    }

    void read_postgres_csv(std::string_view field) {
        for (std::size_t i = 0; i < field.size();) {
            if (field[i] == syntax_.quote) {
                i = read_quoted(field, i + 1);
            } else if (field[i] == '\r') {
                refuse("unquoted carriage return found in data", "Quote a field that holds a carriage return.");
            } else {
                value_ += field[i++];
            }
        }
    }

    void read_postgres_text(std::string_view field) {
        while (!field.empty()) {
            const char c = field[0];
            field.remove_prefix(1);
            if (c == '\r') {
                refuse("literal carriage return found in data", "Write a carriage return as \\r.");
            }
            value_ += c == '\\' && !field.empty() ? take_postgres_escape(field) : c;
        }
    }

    char take_postgres_escape(std::string_view& rest) const {
        const auto take_number = [&](int base, int most_digits) {
            int number = 0;
            for (;
                 most_digits-- > 0 && !rest.empty() && hex_digit_value(rest[0]) >= 0 && hex_digit_value(rest[0]) < base;
                 rest.remove_prefix(1)) {
                number = number * base + hex_digit_value(rest[0]);
            }
            return static_cast<char>(number);
        };
        const char letter = rest[0];
        if (letter >= '0' && letter <= '7') {
            return take_number(8, 3);
        }
        rest.remove_prefix(1);
        if (letter == 'x' && !rest.empty() && hex_digit_value(rest[0]) >= 0) {
            return take_number(16, 2);
        }
        if (letter == '.') {
            refuse("end-of-copy marker is not alone on its line", "Write a backslash as \\\\.");
        }
        const std::size_t known = std::string_view("bfnrtv").find(letter);
        return known == std::string_view::npos ? letter : "\b\f\n\r\t\v"[known];
    }

    const DelimitedSyntax& syntax_;
    bool is_nested_;
    bool ends_line_;
    std::size_t row_ = 0;
    std::string value_;
};

/// A column of texts while it is being filled.
class TextColumn {
public:
    TextColumn(std::size_t rows, Owner segment) : texts_(Vector::allocate(TypeId::string, rows)) {
        texts_.keep_alive(std::move(segment));
    }

    std::string_view* views() { return texts_.mutable_values<std::string_view>(); }

    void set_null(std::size_t row) {
        if (!nulls_) [[unlikely]] {
            nulls_ = Buffer(texts_.size());
            std::fill_n(nulls_.as<std::uint8_t>(), texts_.size(), 0);
        }
        nulls_.as<std::uint8_t>()[row] = 1;
        views()[row] = views()[row].substr(0, 0);
    }

    void set_decoded(std::size_t row, std::optional<std::string_view> text) {
        if (!text) {
            set_null(row);
            return;
        }
        if (!decoded_) {
            decoded_ = std::make_shared<Arena>();
            texts_.keep_alive(decoded_);
        }
        views()[row] = decoded_->store(*text);
    }

    Vector finish() const { return texts_.with_nulls(nulls_); }

private:
    Vector texts_;
    Buffer nulls_;
    std::shared_ptr<Arena> decoded_;
};

}  // namespace

FieldIndex::FieldIndex(const Segment& segment, const DelimitedSyntax& syntax, const Schema& columns)
    : segment_(segment), syntax_(syntax), text_(segment.bytes.as<const char>(), segment.size), width_(columns.size()) {
    CountedVector<std::uint32_t> irregular_fields;
    const std::size_t fields = find_separators(columns, irregular_fields);
    if (starts_[rows_ * width_] != text_.size() || fields != rows_ * width_) {
        throw Error(SqlState::bad_copy_file_format, "line {}: {}", line_of(rows_),
                    syntax.is_csv ? "unterminated CSV quoted field" : "the data ends with a backslash");
    }
    irregular_rows_.resize(width_);
    for (const std::uint32_t field : irregular_fields) {
        irregular_rows_[field % width_].push_back(field / width_);
    }
}

std::size_t FieldIndex::find_separators(const Schema& columns, CountedVector<std::uint32_t>& irregular_fields) {
    constexpr std::size_t block_bytes = SeparatorScanner::block_bytes;
    constexpr std::size_t batch_bytes = SeparatorScanner::batch_blocks * block_bytes;
    starts_.resize(text_.size() / 4 + 2 * batch_bytes);
    starts_[0] = 0;
    std::size_t fields = 0;
    for (SeparatorScanner scanner(text_, syntax_); scanner.next_batch();) {
        if (fields + 1 + batch_bytes > starts_.size()) {
            starts_.resize(2 * starts_.size());
        }
        const SeparatorScanner::FieldMarks marks = scanner.find_fields();
        std::array<std::size_t, SeparatorScanner::batch_blocks> first_fields;
        for (std::size_t block = 0; block < scanner.blocks(); ++block) {
            write_positions(starts_.data() + fields + 1, scanner.offset_of(block) + 1, marks.separators[block]);
            first_fields[block] = std::exchange(fields, fields + std::popcount(marks.separators[block]));
        }
        const auto field_at = [&](std::size_t position) -> std::uint32_t {
            const std::uint64_t below = (std::uint64_t{1} << position % block_bytes) - 1;
            return first_fields[position / block_bytes] +
                   std::popcount(marks.separators[position / block_bytes] & below);
        };
        for_each_set_bit(std::span(scanner.row_ends()).first(scanner.blocks()),
                         [&](std::size_t position) { add_row(field_at(position) + 1 - rows_ * width_, columns); });
        for_each_set_bit(std::span(marks.irregular).first(scanner.blocks()), [&](std::size_t position) {
            if (irregular_fields.empty() || irregular_fields.back() != field_at(position)) {
                irregular_fields.push_back(field_at(position));
            }
        });
    }
    return fields;
}

void FieldIndex::add_row(std::size_t fields, const Schema& columns) {
    if (fields != width_) [[unlikely]] {
        refuse_row(fields, columns);
    }
    ++rows_;
}

void FieldIndex::refuse_row(std::size_t fields, const Schema& columns) const {
    const std::string_view rest = text_.substr(starts_[rows_ * width_]);
    const std::string fact = fields < width_ ? fmt::format("missing data for column \"{}\"", columns[fields].name)
                                             : "extra data after last expected column";
    throw Error(SqlState::bad_copy_file_format, "line {}: {}", line_of(rows_), fact)
        .with_detail("The line has {} fields, and {} were expected: {}", fields, width_,
                     quote_for_message(trim_spaces(rest.substr(0, rest.find('\n')))));
}

std::string_view FieldIndex::raw_field(std::size_t row, std::size_t column) const {
    const std::uint32_t* start = &starts_[row * width_ + column];
    return {text_.data() + start[0], start[1] - start[0] - 1};
}

bool FieldIndex::is_quoted(std::size_t row, std::size_t column) const {
    return syntax_.is_csv && trim_spaces(raw_field(row, column)).starts_with(syntax_.quote);
}

Vector FieldIndex::texts(std::size_t column, const Type& type) const {
    const bool ends_line = column + 1 == width_;
    const bool is_trimmed = syntax_.is_clickhouse_csv();
    const int quote = syntax_.is_csv ? syntax_.quote : 256;
    const std::string_view null_text = syntax_.null_text;
    TextColumn texts(rows_, segment_.bytes.owner());
    FieldDecoder decoder(syntax_, type, ends_line);

    // Only a field that starts or ends with one of these needs a closer look. An empty one has a separator there.
    std::array<bool, 256> is_notable{};
    for (const char byte : {' ', '\t', '\r', '\n', syntax_.delimiter, null_text.empty() ? '\n' : null_text[0]}) {
        is_notable[static_cast<unsigned char>(byte)] = true;
    }
    const auto unquoted = [quote](std::string_view field) {
        const std::size_t quotes = *field.begin() == quote ? 1 : 0;
        return std::string_view(field.begin() + quotes, field.size() - 2 * quotes);
    };
    std::string_view* views = texts.views();
    const char* text = text_.data();
    const std::uint32_t* start = starts_.data() + column;
    for (std::size_t row = 0, rows = rows_, width = width_; row < rows; ++row, start += width) {
        std::string_view field(text + start[0], start[1] - start[0] - 1);
        field.remove_suffix(ends_line && field.ends_with('\r') ? 1 : 0);
        views[row] = unquoted(field);
        if (!is_notable[static_cast<unsigned char>(*field.begin())] &&
            !is_notable[static_cast<unsigned char>(field.back())]) [[likely]] {
            continue;
        }
        if (field == null_text) {
            texts.set_null(row);
        } else if (is_trimmed && (field.empty() || is_blank(field.front()) || is_blank(field.back()))) {
            texts.set_decoded(row, decoder.decode(field, row));
        }
    }
    for (const std::uint32_t row : irregular_rows_[column]) {
        texts.set_decoded(row, decoder.decode(raw_field(row, column), row));
    }
    return texts.finish();
}

std::optional<Vector> FieldIndex::plain_integers(std::size_t column, const Type& type) const {
    const auto is_in_numbers = [](char c) { return is_ascii_digit(c) || c == '-'; };
    if (std::ranges::any_of(syntax_.null_text, is_in_numbers) || is_in_numbers(syntax_.quote)) {
        return std::nullopt;
    }
    return read_plain_integers({text_.begin(), starts_.data() + column, width_, rows_}, type);
}

bool FieldIndex::has_leading_zeros(std::size_t column) const {
    bool is_found = false;
    for (std::size_t row = 0; row < rows_; ++row) {
        const std::string_view field = raw_field(row, column);
        is_found |= field[field[0] == '-' ? 1 : 0] == '0' && field.size() > 1;
    }
    return is_found;
}

std::uint64_t FieldIndex::line_of(std::size_t row) const {
    return segment_.first_line + count_line_feeds(text_.substr(0, starts_[row * width_]));
}

}  // namespace howdah
