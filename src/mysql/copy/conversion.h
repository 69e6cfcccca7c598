// What ALTER TABLE does to the rows that are there, which the binlog does not show. Where the outcome is not certain,
// these throw a Fault.
#pragma once
#include <functional>
#include <string>

#include "mysql/copy/column_builder.h"
#include "mysql/schema/ddl.h"

namespace howdah::mysql {

/// The session in which the source ran the statement.
struct AlterSession {
    /// Whether the statement would have failed, had a value not fitted.
    bool is_strict = false;
    bool is_in_utc = false;
    bool speaks_utf8 = true;
    /// The copy's own setting.
    bool zero_dates_as_null = false;
    std::int64_t microseconds_since_1970 = 0;
    /// What the session's clock shows at a time that is given in UTC, both as text.
    std::function<std::string(const std::string& utc)> local_time;
};

/// Appends what a new column holds in each old row.
void append_initial(ColumnBuilder& builder, const InitialValue& initial, const AlterSession& session);

/// Turns the values of a column into those of its new declaration.
class Conversion {
public:
    Conversion(SourceColumn from, SourceColumn to, const AlterSession& session);

    /// Whether each value stays what it is, so that a copy of the same type needs no work.
    bool keeps_values() const;

    /// The form of the old values that `append` takes.
    Vector prepare(const Vector& values) const;
    void append(ColumnBuilder& builder, const Vector& prepared, std::size_t row) const;

private:
    bool is_predictable() const;
    bool keeps_characters() const;

    SourceColumn from_;
    SourceColumn to_;
    const AlterSession& session_;
};

}  // namespace howdah::mysql
