#include "mysql/copy/column_builder.h"

#include <bit>
#include <cfloat>
#include <cmath>
#include <ranges>

#include "core/ascii.h"
#include "core/interval.h"
#include "core/physical.h"
#include "mysql/copy/value_text.h"
#include "mysql/source/binary_rows.h"

namespace howdah::mysql {
namespace {

constexpr unsigned microsecond_digits = 6;

bool is_temporal(Kind kind) {
    return kind == Kind::date_time || kind == Kind::timestamp || kind == Kind::time;
}

bool exists(CivilDate date) {
    return date.year > 0 && date.month >= 1 && date.month <= 12 && date.day >= 1 &&
           (date.day <= 28 || date.day <= days_in_month(date.year, date.month));
}

IntegerRange range_of(const SourceColumn& column) {
    if (column.kind == Kind::year) {
        return {1901, 2155};
    }
    const Int128 count = Int128{1} << (column.kind == Kind::bit ? column.size : 8 * column.size);
    return column.is_unsigned || column.kind == Kind::bit ? IntegerRange{0, count - 1}
                                                          : IntegerRange{-count / 2, count / 2 - 1};
}

std::string_view without_trailing_spaces(std::string_view text) {
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

ColumnBuilder::ColumnBuilder(SourceColumn column, const Type& type, bool zero_dates_as_null)
    : column_(std::move(column)),
      zero_dates_as_null_(zero_dates_as_null),
      decoder_(column_.charset),
      values_(type),
      width_(width_of(type.physical())),
      microseconds_per_tick_(
          is_temporal(column_.kind) ? static_cast<std::int64_t>(power_of_ten(microsecond_digits - column_.scale)) : 1) {
}

Fault ColumnBuilder::cannot_hold(std::string_view text) const {
    constexpr std::size_t most_shown = 40;
    const std::string shown = is_ascii(text) && text.size() <= most_shown ? fmt::format("'{}'", text) : "a value";
    return Fault("the source has stored {} in column \"{}\", and the binlog does not show as what", shown,
                 column_.name);
}

// What a SELECT gives.

std::string ColumnBuilder::selected(const SourceColumn& column) {
    std::string name = quoted_name(column.name);
    switch (column.kind) {
        case Kind::bit:
        case Kind::enumeration:
        case Kind::set: return fmt::format("CAST({} AS UNSIGNED)", name);
        // YEAR(2) is sent without its century, and takes its zero for 1900.
        case Kind::year: return column.size == 2 ? fmt::format("YEAR({0}) * (YEAR({0}) <> 1900)", name) : name;
        default: return name;
    }
}

void ColumnBuilder::append_selected(std::string_view value) {
    if (value.data() == nullptr) {
        return append_null();
    }
    switch (column_.kind) {
        case Kind::integer:
        case Kind::year:
        case Kind::bit:
        case Kind::float32:
        case Kind::float64: return append_integer(WireReader(value).little_endian(value.size()));
        case Kind::enumeration:
        case Kind::set: return append_code(WireReader(value).little_endian(value.size()));
        case Kind::decimal: return append_decimal(value);
        case Kind::date:
        case Kind::date_time:
        case Kind::timestamp: return append_reading(reading_in_cell(value));
        case Kind::time: return append_ticks(time_in_cell(value));
        case Kind::text:
        case Kind::bytes:
        case Kind::json: return values_.append_string(decoder_.to_utf8(value));
        default: return append_parsed(value);
    }
}

/// For the kinds that are neither integers nor strings.
void ColumnBuilder::append_parsed(std::string_view text) {
    const auto required = [&](auto parsed) {
        if (!parsed) {
            throw cannot_hold(text);
        }
        return std::move(*parsed);
    };
    switch (column_.kind) {
        case Kind::decimal: return append_decimal(text);
        case Kind::float32:
        case Kind::float64: return append_real(required(parse_real(text)));
        case Kind::time: return append_ticks(required(parse_time(text)));
        case Kind::uuid: return append_bytes(required(parse_uuid(text)));
        case Kind::inet4:
        case Kind::inet6: return append_bytes(required(parse_address(text, column_.size)));
        default: return append_reading(required(parse_reading(text)));
    }
}

// What the binlog gives.

bool ColumnBuilder::is_logged_as(const SourceColumn& column, const WireColumn& wire) {
    using enum WireType;
    const auto is_any = [&](auto... types) { return ((wire.type == types) || ...); };
    switch (column.kind) {
        case Kind::integer: return is_any(int8, int16, int24, int32, int64) && wire.width == column.size;
        case Kind::year: return is_any(year);
        case Kind::bit: return is_any(bit) && wire.width == (column.size + 7) / 8;
        case Kind::decimal: return is_any(decimal) && wire.precision == column.size && wire.scale == column.scale;
        case Kind::float32: return is_any(float32);
        case Kind::float64: return is_any(float64);
        case Kind::date: return is_any(date);
        case Kind::date_time: return is_any(date_time) && wire.scale == column.scale;
        case Kind::timestamp: return is_any(timestamp) && wire.scale == column.scale;
        case Kind::time: return is_any(time) && wire.scale == column.scale;
        case Kind::json: return is_any(json);
        case Kind::enumeration: return is_any(enumeration);
        case Kind::set: return is_any(set);
        default: return column.extent == Extent::fixed ? is_any(string) : is_any(varchar, blob, geometry, vector);
    }
}

void ColumnBuilder::append_logged(const WireColumn& wire, std::string_view value) {
    constexpr unsigned year_before_first = 1900;
    if (value.data() == nullptr) {
        return append_null();
    }
    WireReader in(value);
    switch (column_.kind) {
        case Kind::integer:
            return append_integer(column_.is_unsigned ? in.little_endian(wire.width)
                                                      : in.signed_little_endian(wire.width));
        case Kind::year: return append_integer(value[0] == 0 ? 0 : year_before_first + in.byte());
        case Kind::bit: return append_integer(in.big_endian(wire.width));
        case Kind::enumeration:
        case Kind::set: return append_code(in.little_endian(wire.width));
        case Kind::float32:
        case Kind::float64: return append_integer(in.little_endian(wire.width));
        case Kind::decimal: return append_decimal(unpack_decimal(value, wire.precision, wire.scale));
        case Kind::date: return append_reading(unpack_date(value));
        case Kind::date_time: return append_reading(unpack_date_time(value));
        case Kind::time: return append_ticks(unpack_time(value));
        case Kind::timestamp: {
            const std::int64_t microseconds = unpack_timestamp(value);
            return microseconds == 0 ? append_zero_date({0, 0, 0}) : append_ticks(microseconds);
        }
        case Kind::text: {
            const std::string_view text = decoder_.to_utf8(value);
            return values_.append_string(column_.extent == Extent::fixed ? without_trailing_spaces(text) : text);
        }
        case Kind::json: return values_.append_string(unpack_json(value));
        default: return append_bytes(value);
    }
}

// What the source makes of text.

void ColumnBuilder::append_assigned(std::string_view text) {
    switch (column_.kind) {
        case Kind::integer:
        case Kind::year:
        case Kind::bit: return assign_integer(text);
        case Kind::enumeration:
        case Kind::set: return assign_labels(text);
        case Kind::text:
        case Kind::bytes: return assign_string(text);
        case Kind::json:
            if (text != "{}" && text != "[]" && text != "null") {  // Others it may print differently.
                throw cannot_hold(text);
            }
            return values_.append_string(text);
        case Kind::decimal:
        case Kind::float32:
        case Kind::float64: return assign_fraction(text);
        default: return append_parsed(text);
    }
}

void ColumnBuilder::assign_integer(std::string_view text) {
    const std::optional<Int128> number = parse_decimal(text, 0);
    if (!number || !(range_of(column_).contains(*number) || text == "0000")) {
        throw cannot_hold(text);
    }
    append_integer(static_cast<std::uint64_t>(*number));
}

void ColumnBuilder::assign_fraction(std::string_view text) {
    const bool is_rounded_float = column_.extent == Extent::fixed;
    const double beyond = is_rounded_float || column_.is_wide_decimal() ? std::pow(10, column_.size - column_.scale)
                          : column_.kind == Kind::float32               ? FLT_MAX
                                                                        : DBL_MAX;
    if ((column_.is_unsigned && text.starts_with('-')) || (is_rounded_float && !rescale_decimal(text, column_.scale)) ||
        std::abs(parse_real(text).value_or(0)) >= beyond) {
        throw cannot_hold(text);
    }
    append_parsed(text);
}

void ColumnBuilder::assign_string(std::string_view text) {
    if (column_.kind == Kind::text && column_.extent == Extent::fixed) {
        text = without_trailing_spaces(text);
    }
    const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
    const bool counts_characters = column_.kind == Kind::text && column_.extent != Extent::large;
    if ((counts_characters ? std::ranges::count_if(text, starts_character) : text.size()) > column_.size) {
        throw cannot_hold(text);
    }
    append_bytes(text);
}

void ColumnBuilder::assign_labels(std::string_view text) {
    const std::vector<std::string>& labels = column_.labels;
    const auto position_of = [&](std::string_view label) {
        const auto found = std::ranges::find(labels, label);
        // A label that differs only by case matches, unless the collation is such that the source would refuse it.
        const auto alike =
            std::ranges::find_if(labels, [&](const std::string& one) { return equal_ignoring_case(one, label); });
        if (alike == labels.end()) {
            throw cannot_hold(text);
        }
        return (found != labels.end() ? found : alike) - labels.begin();
    };
    if (column_.kind == Kind::enumeration) {
        return append_code(text.empty() && std::ranges::count(labels, "") == 0 ? 0 : position_of(text) + 1);
    }
    std::uint64_t members = 0;
    for (const auto label : std::views::split(text, ',')) {
        members |= std::uint64_t{1} << position_of({label.begin(), label.end()});
    }
    append_code(members);
}

// The values themselves.

void ColumnBuilder::append_null() {
    if (!values_.type().is_nullable()) {
        throw cannot_hold("NULL");
    }
    values_.append_null();
}

void ColumnBuilder::append_integer(std::uint64_t bits) {
    visit_width(width_, [&]<typename T>() { values_.append_number(static_cast<T>(bits)); });
}

void ColumnBuilder::append_real(double value) {
    append_integer(column_.kind == Kind::float32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                                 : std::bit_cast<std::uint64_t>(value));
}

/// The number of an ENUM's label, counted from 1; or a bit for each label of a SET.
void ColumnBuilder::append_code(std::uint64_t code) {
    const std::vector<std::string>& labels = column_.labels;
    const auto label = [&](std::uint64_t index) -> const std::string& {
        if (index >= labels.size() || labels[index].starts_with(unknown_label)) {
            throw Fault("column \"{}\" has a label that the source has not shown in full", column_.name);
        }
        return labels[index];
    };
    if (column_.kind == Kind::enumeration) {
        const std::string_view text = code == 0 ? std::string_view("") : label(code - 1);
        if (!values_.type().is_enum()) {
            return values_.append_string(text);
        }
        return append_integer(code != 0 ? code : values_.type().enum_number("").value_or(0));
    }
    std::string members;
    for (; code != 0; code &= code - 1) {
        members += (members.empty() ? "" : ",") + label(std::countr_zero(code));
    }
    values_.append_string(members);
}

void ColumnBuilder::append_decimal(std::string_view text) {
    if (column_.is_wide_decimal()) {
        const std::optional<std::string> exact = rescale_decimal(text, column_.scale);
        return exact ? values_.append_string(*exact) : throw cannot_hold(text);
    }
    const std::optional<Int128> number = parse_decimal(text, column_.scale);
    if (!number || (*number < 0 ? -*number : *number) >= power_of_ten(column_.size)) {
        throw cannot_hold(text);
    }
    visit_width(width_, [&]<typename T>() { values_.append_number(static_cast<T>(*number)); });
}

void ColumnBuilder::append_reading(const ClockReading& reading) {
    if (!exists(reading.date)) {
        return append_zero_date(reading.date);
    }
    const std::int64_t day = days_from_civil(reading.date);
    if (column_.kind != Kind::date) {
        return append_ticks(day * microseconds_per_day + reading.microseconds);
    }
    append_integer(day);
}

void ColumnBuilder::append_ticks(std::int64_t microseconds) {
    const bool is_out_of_range =
        column_.kind == Kind::timestamp && (microseconds <= 0 || microseconds / 1'000'000 > UINT32_MAX);
    if (is_out_of_range || microseconds % microseconds_per_tick_ != 0) {  // MySQL would round it, and MariaDB cut it.
        throw Fault("the source has rounded a time in column \"{}\", and the binlog does not show how", column_.name);
    }
    if (column_.kind == Kind::time) {
        return values_.append_number(Interval{.microseconds = microseconds}.pack());
    }
    append_integer(microseconds / microseconds_per_tick_);
}

void ColumnBuilder::append_zero_date(CivilDate date) {
    if (!zero_dates_as_null_ || !values_.type().is_nullable()) {
        throw Fault("column \"{}\" holds the date {}, which does not exist", column_.name, date_text(date))
            .advising("Correct it on the source or, unless it is in the key, set zero_dates_as_null = 1.");
    }
    values_.append_null();
}

/// The binlog leaves out the zeros that a value of a fixed size ends with.
void ColumnBuilder::append_bytes(std::string_view bytes) {
    if (column_.kind == Kind::text || column_.extent != Extent::fixed) {
        return values_.append_string(bytes);
    }
    std::string padded(bytes);
    padded.resize(column_.size, '\0');
    if (column_.kind == Kind::bytes) {
        return values_.append_string(padded);
    }
    WireReader in(padded);
    if (column_.kind == Kind::inet4) {
        return append_integer(in.big_endian(4));
    }
    const UInt128 high = in.big_endian(8);
    values_.append_number(high << 64 | in.big_endian(8));
}

}  // namespace howdah::mysql
