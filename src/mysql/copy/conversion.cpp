#include "mysql/copy/conversion.h"

#include "core/interval.h"
#include "core/text.h"
#include "mysql/copy/value_text.h"

namespace howdah::mysql {
namespace {

bool is_any(Kind kind, std::initializer_list<Kind> kinds) {
    return std::ranges::count(kinds, kind) > 0;
}

bool is_number(Kind kind) {
    return is_any(kind, {Kind::integer, Kind::decimal, Kind::float32, Kind::float64});
}

bool has_date(Kind kind) {
    return is_any(kind, {Kind::date, Kind::date_time, Kind::timestamp});
}

/// What a NOT NULL column without a default is filled with.
std::string_view zero_of(const SourceColumn& column) {
    switch (column.kind) {
        case Kind::text:
        case Kind::bytes:
        case Kind::set: return "";
        case Kind::enumeration: return column.labels.at(0);
        case Kind::json: return "null";
        case Kind::year: return "0000";
        case Kind::time: return "00:00:00";
        case Kind::uuid: return "00000000000000000000000000000000";
        case Kind::inet4: return "0.0.0.0";
        case Kind::inet6: return "::";
        default: return has_date(column.kind) ? "0000-00-00" : "0";
    }
}

Fault unknown_default(const SourceColumn& column) {
    return Fault("the source has filled its new column \"{}\", and the binlog does not show with what", column.name)
        .advising("Add such a column with a constant default, and fill it by UPDATE.");
}

void append_number(ColumnBuilder& builder, const std::string& text) {
    const SourceColumn& column = builder.column();
    const std::size_t point = text.find('.');
    const bool prints_as_written =
        rescale_decimal(text, point == std::string::npos ? 0 : text.size() - point - 1) == text;
    if (text == "0" && (has_date(column.kind) || is_any(column.kind, {Kind::time, Kind::year}))) {
        builder.append_assigned(zero_of(column));
    } else if (is_number(column.kind) || (prints_as_written && !is_any(column.kind, {Kind::enumeration, Kind::set}))) {
        builder.append_assigned(text);
    } else {
        throw unknown_default(column);
    }
}

void append_now(ColumnBuilder& builder, unsigned digits, const AlterSession& session) {
    const SourceColumn& column = builder.column();
    if (!has_date(column.kind)) {
        throw unknown_default(column);
    }
    // NOW() without digits means the column's own, on MariaDB. MySQL insists that they agree.
    const auto tick =
        static_cast<std::int64_t>(power_of_ten(6 - (digits == 0 ? column.scale : std::min(digits, column.scale))));
    const std::int64_t time = session.microseconds_since_1970 / tick * tick;
    const std::string utc = date_text(civil_from_days(static_cast<std::int32_t>(time / microseconds_per_day))) + " " +
                            time_text(time % microseconds_per_day);
    builder.append_assigned(column.kind == Kind::timestamp || session.is_in_utc ? utc : session.local_time(utc));
}

bool is_longer(const SourceColumn& to, const SourceColumn& from, const AlterSession& session) {
    constexpr std::uint64_t most_bytes_of_character = 4;
    const bool may_be_clipped = !session.is_strict && !is_utf8_charset(from.charset) && from.charset != to.charset;
    const bool changes_unit =
        from.kind == Kind::text && to.extent == Extent::large && (from.extent != Extent::large || may_be_clipped);
    return to.size >= from.size * (changes_unit ? most_bytes_of_character : 1);
}

}  // namespace

void append_initial(ColumnBuilder& builder, const InitialValue& initial, const AlterSession& session) {
    using enum InitialValue::Form;
    const SourceColumn& column = builder.column();
    const std::string& text = initial.text;
    if (initial.form == expression) {
        throw unknown_default(column);
    }
    const bool depends_on_zone = column.kind == Kind::timestamp && !session.is_in_utc && !text.starts_with("0000");
    if (initial.form == null || (initial.form == none && column.is_nullable)) {
        builder.append_null();
    } else if (initial.form == none) {
        builder.append_assigned(zero_of(column));
    } else if (initial.form == now) {
        append_now(builder, std::stoul(text), session);
    } else if (initial.form == number) {
        append_number(builder, text);
    } else if (column.kind == Kind::bit ||
               (initial.form == bytes && column.kind == Kind::integer && text.size() == 1 && text[0] < ' ')) {
        builder.append_assigned(std::to_string(WireReader(text).big_endian(text.size())));
    } else if (initial.form == bytes && column.kind == Kind::text) {
        builder.append_assigned(Decoder(column.charset).to_utf8(text));
    } else if (!depends_on_zone &&
               (initial.form == bytes ? column.kind == Kind::bytes
                                      : column.kind != Kind::bytes || session.speaks_utf8 || is_ascii(text))) {
        builder.append_assigned(text);
    } else {
        throw unknown_default(column);
    }
}

Conversion::Conversion(SourceColumn from, SourceColumn to, const AlterSession& session)
    : from_(std::move(from)), to_(std::move(to)), session_(session) {}

/// Whether text beyond ASCII stays the same bytes here.
bool Conversion::keeps_characters() const {
    if (to_.kind == Kind::bytes) {
        return from_.kind != Kind::text || is_utf8_charset(from_.charset);
    }
    return to_.kind != Kind::text || from_.charset == to_.charset || is_universal_charset(to_.charset) ||
           session_.is_strict;
}

bool Conversion::keeps_values() const {
    if (from_.kind != to_.kind || (from_.is_nullable && !to_.is_nullable) ||
        (to_.is_auto_increment && !from_.is_auto_increment)) {
        return false;
    }
    switch (to_.kind) {
        case Kind::text:
        case Kind::bytes:
            if (to_.extent == Extent::fixed &&
                (from_.extent != Extent::fixed || (to_.kind == Kind::bytes && to_.size != from_.size))) {
                return false;
            }
            return is_longer(to_, from_, session_) && keeps_characters();
        case Kind::enumeration:
        case Kind::set: return std::ranges::mismatch(from_.labels, to_.labels).in1 == from_.labels.end();
        default:
            return to_.size >= from_.size && to_.scale == from_.scale && to_.is_unsigned == from_.is_unsigned &&
                   to_.extent == from_.extent;
    }
}

/// Whether the source converts as if it printed each value, and assigned that text.
bool Conversion::is_predictable() const {
    using enum Kind;
    const Kind to = to_.kind;
    if ((from_.kind == timestamp) != (to == timestamp) && !session_.is_in_utc) {
        return false;
    }
    switch (from_.kind) {
        case integer:
        case decimal:
            return is_number(to) || (is_any(to, {text, bytes, year}) && !from_.is_zero_filled) ||
                   (to == bit && from_.kind == integer);
        case year: return to == year || (is_number(to) && from_.size != 2);  // YEAR(2) loses its century.
        case bit: return is_number(to) || to == from_.kind;
        case float32:
        case float64: return is_any(to, {float32, float64, decimal});
        case date:
        case date_time:
        case timestamp: return has_date(to) || to == text;
        case time: return to == time || (to == text && from_.scale == 0);
        case text: return to != bit && (to != bytes || extends_ascii(from_.charset));
        case bytes: return is_any(to, {bytes, text});
        case enumeration:
        case set: return is_any(to, {text, enumeration, set});
        default: return to == from_.kind || to == text;
    }
}

Vector Conversion::prepare(const Vector& values) const {
    const Type& type = values.type();
    if (from_.kind == Kind::float32) {
        VectorBuilder wide(Type(TypeId::float64).nullable());
        for (std::size_t row = 0; row < values.size(); ++row) {
            wide.append_value(values.value_at(row));
        }
        return to_text(wide.finish(), {});
    }
    if (from_.kind == Kind::date_time) {  // This type is printed with all its digits.
        return to_text(values.with_type(Type::date_time64(type.scale()).nullable(type.is_nullable())), {});
    }
    return to_text(values, {.style = from_.kind == Kind::decimal ? TextStyle::postgres : TextStyle::clickhouse});
}

void Conversion::append(ColumnBuilder& builder, const Vector& prepared, std::size_t row) const {
    const auto unknown = [&] {
        return Fault("the source has converted column \"{}\", and the binlog does not show how", to_.name)
            .advising("Add a new column instead, and fill it by UPDATE.");
    };
    if (prepared.is_null(row)) {
        // It may stand for a date that does not exist, which no conversion to a date changes.
        const bool may_be_zero_date = has_date(from_.kind) && session_.zero_dates_as_null;
        return may_be_zero_date && !has_date(to_.kind) ? throw unknown() : builder.append_null();
    }
    const std::string_view text = prepared.string_at(row);
    const bool is_renumbered = to_.is_auto_increment && !from_.is_auto_increment && text == "0";
    if (!is_predictable() || is_renumbered || (!keeps_characters() && !is_ascii(text))) {
        throw unknown();
    }
    if (from_.kind == Kind::bytes && to_.kind == Kind::text) {
        Decoder decoder(to_.charset);
        return is_valid_utf8(decoder.to_utf8(text)) ? builder.append_assigned(decoder.to_utf8(text)) : throw unknown();
    }
    return from_.kind == Kind::json && to_.kind == Kind::json ? builder.append_selected(text)
                                                              : builder.append_assigned(text);
}

}  // namespace howdah::mysql
