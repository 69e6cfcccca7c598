#pragma once
#include <string_view>

#include "core/vector_builder.h"
#include "mysql/schema/charset.h"
#include "mysql/schema/source_table.h"
#include "mysql/source/events.h"
#include "mysql/source/values.h"

namespace howdah::mysql {

/// What a label starts with if the source has not told it. No value may have it.
inline constexpr std::string_view unknown_label = "unknown label #";

/// Makes a vector of one column's values, from any of the forms in which the source gives them. A NULL has no data
/// pointer. Whatever the vector could not hold exactly is a Fault.
class ColumnBuilder {
public:
    /// `type` is the column's own, but perhaps for Nullable.
    ColumnBuilder(SourceColumn column, const Type& type, bool zero_dates_as_null);

    /// What to select so that `append_selected` gets each value exactly, from `stream_rows`. Text must come
    /// unconverted, and times in UTC.
    static std::string selected(const SourceColumn& column);
    void append_selected(std::string_view value);

    /// Whether the binlog holds such a column in this way.
    static bool is_logged_as(const SourceColumn& column, const WireColumn& wire);
    void append_logged(const WireColumn& wire, std::string_view value);

    /// What the source stores when it is assigned this text, which is UTF-8 unless the column holds bytes.
    void append_assigned(std::string_view text);
    void append_null();
    /// For a row that nobody reads.
    void append_anything() { values_.append_default(); }

    const SourceColumn& column() const { return column_; }
    Vector finish() { return values_.finish(); }

private:
    void append_parsed(std::string_view text);
    void append_integer(std::uint64_t bits);
    void append_real(double value);
    void append_code(std::uint64_t code);
    void append_decimal(std::string_view text);
    void append_reading(const ClockReading& reading);
    void append_ticks(std::int64_t microseconds);
    void append_zero_date(CivilDate date);
    void append_bytes(std::string_view bytes);
    void assign_integer(std::string_view text);
    void assign_fraction(std::string_view text);
    void assign_string(std::string_view text);
    void assign_labels(std::string_view text);
    Fault cannot_hold(std::string_view text) const;

    SourceColumn column_;
    bool zero_dates_as_null_;
    Decoder decoder_;
    VectorBuilder values_;
    std::size_t width_;
    std::int64_t microseconds_per_tick_;
};

}  // namespace howdah::mysql
