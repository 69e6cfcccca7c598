#include "formats/field_values.h"

#include <array>

#include "core/ascii.h"
#include "core/escaping.h"
#include "core/vector_builder.h"

namespace howdah {
namespace {

using Text = std::string_view;
using Respell = std::function<std::optional<std::string>(Text text, std::size_t row)>;

/// A text for which `respell` gives nothing stays as it is.
Vector respelled(const Vector& texts, const Respell& respell) {
    VectorBuilder result(texts.type());
    for (std::size_t row = 0; row < texts.size(); ++row) {
        if (texts.is_null(row)) {
            result.append_null();
        } else {
            const std::optional<std::string> text = respell(trim_spaces(texts.string_at(row)), row);
            result.append_string(text ? *text : texts.string_at(row));
        }
    }
    return result.finish();
}

std::string iso_text(const SpelledTime& spelled) {
    const auto& [local, nanoseconds, offset] = spelled.time;
    const std::int64_t days = floor_divide(local, seconds_per_day);
    const std::int64_t second = local - days * seconds_per_day;
    const CivilDate date = civil_from_days(static_cast<std::int32_t>(days));
    std::string text = fmt::format("{:04}-{:02}-{:02}", date.year, date.month, date.day);
    if (spelled.has_clock) {
        text += fmt::format(" {:02}:{:02}:{:02}.{:09}", second / 3600, second / 60 % 60, second % 60, nanoseconds);
    }
    if (spelled.has_clock && offset) {
        text += fmt::format("{}{:02}:{:02}", *offset < 0 ? '-' : '+', std::abs(*offset) / 3600,
                            std::abs(*offset) / 60 % 60);
    }
    return text;
}

Vector in_iso_spelling(const Vector& texts, std::optional<DayOrder> order) {
    return respelled(texts, [&](Text text, std::size_t row) {
        const std::optional<SpelledTime> spelled = read_spelled_time(text, order.value_or(DayOrder::day_first));
        if (spelled && spelled->is_ambiguous && !order) {
            throw BadValue(Error(SqlState::invalid_datetime_format, "the date {} is ambiguous", quote_for_message(text))
                               .with_hint("{}", day_order_hint),
                           row);
        }
        return spelled ? std::optional(iso_text(*spelled)) : std::nullopt;
    });
}

/// These formats write a bytea as its bytes, so none of those is PostgreSQL's escape. Nothing if there is no bytea.
std::optional<Type> as_plain_strings(const Type& type) {
    if (type.id() == TypeId::bytea) {
        return Type(TypeId::string).nullable(type.is_nullable());
    }
    const std::optional<Type> element = type.id() == TypeId::array ? as_plain_strings(type.element()) : std::nullopt;
    return element ? std::optional(Type::array(*element).nullable(type.is_nullable())) : std::nullopt;
}

}  // namespace

Vector from_spelled_text(const Vector& texts, const Type& type, const TimeZone* zone, const Spelling& spelling) {
    if (const std::optional<Type> raw = as_plain_strings(type)) {
        return from_spelled_text(texts, *raw, zone, spelling)
            .with_type(type.nullable(type.is_nullable() || texts.type().is_nullable()));
    }
    const TextOptions options{.zone = zone};
    if (const char separator = spelling.decimal_separator; separator != 0 && type.is_number()) {
        const auto respell = [&](Text text, std::size_t /*row*/) { return plain_number(text, separator); };
        return from_text(respelled(texts, respell), type, options);
    }
    try {
        return from_text(texts, type, options);
    } catch (BadValue& bad) {
        if (type.is_date() || type.is_date_time()) {
            return from_text(in_iso_spelling(texts, spelling.day_order), type, options);
        }
        if (const Text text = texts.string_at(bad.row());
            type.is_number() && text.find(',') != Text::npos && (plain_number(text, ',') || plain_number(text, '.'))) {
            bad.with_hint("{}", decimal_separator_hint);
        }
        throw;
    }
}

Vector nulls_to_defaults(const Vector& values, const Type& type) {
    if (values.nulls() == nullptr) {
        return values.without_nulls();
    }
    CountedVector<std::uint32_t> rows(values.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        rows[row] = values.is_null(row) ? rows.size() : row;
    }
    return concatenate(type, std::array{values.without_nulls(), Vector::defaults(type, 1)}).take(rows);
}

Vector fit_to_column(const Vector& values, const Type& type, const FormatOptions& options) {
    const Type wanted = type.nullable(type.is_nullable() || values.type().is_nullable());
    const Vector converted = values.type() == wanted ? values : options.convert(values, wanted);
    return type.is_nullable() ? converted : nulls_to_defaults(converted, type);
}

Vector same_flags(bool is_left_out, std::size_t rows) {
    return Vector::from_buffer(TypeId::uint8, rows,
                               Buffer::adopt(CountedVector<std::uint8_t>(rows, is_left_out ? 1 : 0)));
}

}  // namespace howdah
