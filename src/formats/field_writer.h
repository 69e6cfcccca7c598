#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "core/vector.h"
#include "formats/format_options.h"
#include "formats/row_joiner.h"

namespace howdah {

/// ClickHouse's ways to write one value inside a format.
enum class Escaping : std::uint8_t {
    raw,          // The text as it is.
    backslashes,  // As in TabSeparated.
    markdown,     // With a backslash before all punctuation.
    csv,
    literal,  // As in SQL.
    json,
    json_string,  // The text as a JSON string.
};

/// Writes the rows of one column. Its texts are made once, a vector at a time.
class FieldWriter {
public:
    /// With a `depth`, JSON's arrays and objects are spread over lines, indented by that many tabs.
    FieldWriter(const Vector& values, Escaping escaping, const FormatOptions& options, std::size_t depth = 0);

    void append(std::string& out, std::size_t row) const;
    /// All rows at once, which is quicker.
    Cells cells() const;
    const std::string& null_text() const { return null_text_; }

private:
    enum class Shape : std::uint8_t { verbatim, text, json_float, json_array, json_map, json_tuple };

    void prepare_json(const FormatOptions& options);
    void append_text(std::string& out, std::string_view text) const;
    void append_json_text(std::string& out, std::string_view text) const;
    void append_json_items(std::string& out, std::size_t row) const;
    void append_line_break(std::string& out, std::size_t depth) const;

    Vector values_;
    Vector texts_;
    std::vector<FieldWriter> children_;  // JSON's elements, keys and values, or fields.
    std::vector<std::string> keys_;      // Of a tuple that is a JSON object, with their quotes.
    std::string null_text_;
    Escaping escaping_;
    Shape shape_ = Shape::text;
    std::size_t depth_;
    bool doubles_quotes_ = false;
    bool escapes_slashes_ = false;
    bool quotes_denormals_ = false;
};

/// Whether a table shows values of this type at the right of their cells.
inline bool is_aligned_right(const Type& type) {
    return type.is_number() || type.is_date() || type.is_date_time();
}

/// One string, such as a column's name, as a value.
std::string escaped(std::string_view text, Escaping escaping, const FormatOptions& options);

}  // namespace howdah
