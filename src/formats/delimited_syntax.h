// CSV, TabSeparated and the two formats of COPY are one kind of format: a line for each row, a delimiter between
// fields.
#pragma once
#include <cstdint>
#include <string>

#include "core/chunk.h"
#include "formats/format_options.h"
#include "formats/input_format.h"

namespace howdah {

enum class Header : std::uint8_t { none, names, names_and_types };

struct DelimitedSyntax {
    /// Both throw on options that PostgreSQL refuses.
    static DelimitedSyntax copy_text(const FormatOptions& options);
    static DelimitedSyntax copy_csv(const FormatOptions& options);
    static DelimitedSyntax tab_separated(const FormatOptions& options, Header header);
    static DelimitedSyntax csv(const FormatOptions& options, Header header);
    /// These two have no escapes: TabSeparatedRaw, and LineAsString, which has no NULL and no delimiter either.
    static DelimitedSyntax raw(const FormatOptions& options, Header header);
    static DelimitedSyntax whole_lines(const FormatOptions& options);

    /// With the delimiter that the splitter has found.
    DelimitedSyntax in(const Segment& segment) const;

    bool has_backslashes() const { return !is_csv && !is_raw; }
    bool is_postgres() const { return text.style == TextStyle::postgres; }
    /// This one trims unquoted fields, and gives each field of a tuple a column of its own.
    bool is_clickhouse_csv() const { return is_csv && !is_postgres(); }

    TextOptions text;
    /// Whether quotes protect special characters. Otherwise a backslash protects the character after it.
    bool is_csv = false;
    /// Nothing protects anything.
    bool is_raw = false;
    char delimiter = '\t';
    char quote = '"';
    /// Between quotes, it protects a quote or itself.
    char escape = '"';
    std::string null_text = "\\N";
    Header header = Header::none;

    // What `find_layout` may do.
    FormatOptions::Origin origin = FormatOptions::Origin::statement;
    bool guesses_delimiter = false;
    bool detects_header = false;
    std::uint64_t skipped_lines = 0;
};

/// The columns that `syntax` has in its lines. A tuple's own columns are named `tuple.field`.
Schema columns_in_lines(const Schema& schema, const DelimitedSyntax& syntax);

/// Whether a column of this type becomes a column for each of its fields.
bool is_spread(const Type& type, const DelimitedSyntax& syntax);

}  // namespace howdah
