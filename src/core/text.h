// Each type's text form, both ways.
#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/calendar.h"
#include "core/error.h"
#include "core/vector.h"

namespace howdah {

enum class TextStyle : std::uint8_t {
    /// As `toString` gives it: `true`, `600.5`, `2024-02-29 21:05:09`, `['a','b']`, `(1,'a')`.
    clickhouse,
    /// As the PostgreSQL type that it travels as: `t` (also for a predicate), `600.5000`, `2024-02-29 21:05:09+00`,
    /// `\xff`, `{a,b}`, and JSON for tuples, maps and arrays of nested types.
    postgres,
};

struct TextOptions {
    TextStyle style = TextStyle::clickhouse;
    /// For types that name no zone; in PostgreSQL's style, instants are always written in it.
    const TimeZone* zone = &TimeZone::utc();
};

/// A String vector with the text of each row, unquoted and unescaped. NULLs stay NULL.
Vector to_text(const Vector& values, const TextOptions& options);

/// One row as a ClickHouse literal: `'it\'s'`, `'2024-02-29'`, `[1,2]`, `NULL`.
std::string to_literal(const Vector& values, std::size_t row, const TextOptions& options = {});

enum class OnBadText : std::uint8_t { fail, give_null, give_default };

/// An Error about one row of a vector, so that the caller can say which line or row of its input that was.
class BadValue : public Error {
public:
    BadValue(Error error, std::size_t row) : Error(std::move(error)), row_(row) {}
    std::size_t row() const { return row_; }

private:
    std::size_t row_;
};

/// Reads strings as values of `type`, in either style; the options give only the zone. NULLs stay NULL, and the result
/// is Nullable if it can hold any. Text that is malformed or does not fit (300 as UInt8, 30 February) is bad;
/// failing throws BadValue, which quotes the text and names the type.
Vector from_text(const Vector& texts, const Type& type, const TextOptions& options, OnBadText on_bad = OnBadText::fail);

bool is_valid_utf8(std::string_view text);

}  // namespace howdah
