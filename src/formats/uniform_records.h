#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/record_input.h"

namespace howdah {

/// The short way through most JSON that programs write: a segment of flat objects that differ only in their values.
/// Those are found with SIMD, and can then be read a column at a time. It reports no errors: whatever it declines is
/// left to RecordCursor.
class UniformRecords {
public:
    enum class Kind : std::uint8_t { word, null, string, escaped_string };

    struct Column {
        std::string key;
        /// What stands between the value before and this one, such as `, "city": ` or `}\n{"id":`.
        std::string_view label;
        /// As they are written, but without quotes.
        Vector texts;
        CountedVector<Kind> kinds;
    };

    /// Nothing unless the segment is of that kind. `segment` outlives the result.
    static std::optional<UniformRecords> of(const Segment& segment, RecordSyntax syntax);

    std::size_t rows() const { return rows_; }
    const std::vector<Column>& columns() const { return columns_; }
    /// What RecordCursor::read_text would give for each value, or NULL. Nothing if an escape is malformed.
    static std::optional<Vector> unescaped(const Column& column);

private:
    struct Separators;

    std::optional<std::size_t> read_labels(const Segment& segment, RecordSyntax syntax);
    bool read_values(const Segment& segment, const Separators& separators, std::size_t first_value);

    std::size_t rows_ = 0;
    std::vector<Column> columns_;
};

}  // namespace howdah
