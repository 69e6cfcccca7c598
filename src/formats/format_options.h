#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/loose_time.h"
#include "core/text.h"

namespace howdah {
struct Settings;

/// What a statement may say about a format. Whatever is absent is the format's own default.
struct FormatOptions {
    static FormatOptions of(const Settings& settings);

    /// One of ClickHouse's settings, by its name in lower case.
    std::string setting(std::string_view name) const;
    bool is_on(std::string_view name) const;
    std::uint64_t count(std::string_view name) const;
    /// Whether the setting has been given a value, be it the default.
    bool is_given(std::string_view name) const;
    std::size_t threads() const;

    /// The zone in which times are read and written.
    const TimeZone* zone = &TimeZone::utc();
    /// Null for the defaults.
    std::shared_ptr<const Settings> settings;

    // The options of PostgreSQL's COPY. Values that it refuses are refused when the format is opened.
    std::optional<std::string> delimiter;
    std::optional<std::string> null_text;
    std::optional<std::string> quote;
    std::optional<std::string> escape;
    /// The first line names the columns: it is written on output, and skipped on input.
    bool header = false;

    /// Files are read more leniently than the data of a statement. An unnamed file is one whose format was guessed.
    enum class Origin : std::uint8_t { statement, file, unnamed_file };
    Origin origin = Origin::statement;
    bool is_file() const { return origin != Origin::statement; }
    /// The columns were inferred from this data, which must then be laid out as it was for that.
    bool is_inferred = false;
    /// What inference has proved, for want of a setting.
    std::optional<DayOrder> day_order;
    /// If it is not empty, a format need read only these columns, and may give constants for the others.
    std::vector<bool> is_wanted;
    bool wants(std::size_t column) const { return is_wanted.empty() || is_wanted[column]; }

    // For reading formats that name their types. `format_options_for`, in exec, fills them in.
    std::function<Type(std::string_view name)> parse_type;
    /// Converts as an insert does: a value that does not fit throws BadValue.
    std::function<Vector(const Vector& values, const Type& type)> convert;
};

}  // namespace howdah
