#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/delimited_syntax.h"
#include "formats/input_format.h"

namespace howdah {

/// Where each field of a segment lies, so that it can be read a column at a time.
class FieldIndex {
public:
    /// Throws unless each row has a field for each of `columns`.
    FieldIndex(const Segment& segment, const DelimitedSyntax& syntax, const Schema& columns);

    std::size_t rows() const { return rows_; }

    /// The fields of a column of `type` as Nullable(String), without the format's quotes and escapes. Throws BadValue.
    Vector texts(std::size_t column, const Type& type) const;

    bool is_quoted(std::size_t row, std::size_t column) const;

    /// A column's values, if `read_plain_integers` can give them. Requires: the segment is from a line splitter.
    std::optional<Vector> plain_integers(std::size_t column, const Type& type) const;
    /// Whether one of those is written like `007` or `-0`. Requires: `plain_integers` gave them.
    bool has_leading_zeros(std::size_t column) const;

    /// The line of the whole input on which a row starts.
    std::uint64_t line_of(std::size_t row) const;

private:
    std::size_t find_separators(const Schema& columns, CountedVector<std::uint32_t>& irregular_fields);
    void add_row(std::size_t fields, const Schema& columns);
    [[noreturn]] void refuse_row(std::size_t fields, const Schema& columns) const;
    std::string_view raw_field(std::size_t row, std::size_t column) const;

    const Segment& segment_;
    const DelimitedSyntax& syntax_;
    std::string_view text_;
    std::size_t width_;
    std::size_t rows_ = 0;
    /// Field i, counted through all rows, is the bytes from `starts_[i]` up to the separator before `starts_[i + 1]`.
    CountedVector<std::uint32_t> starts_;
    std::vector<std::vector<std::uint32_t>> irregular_rows_;  // For each column: the rows that need decoding.
};

}  // namespace howdah
