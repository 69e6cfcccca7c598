#pragma once
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/chunk.h"

namespace howdah {

/// Bytes that a format has written. Formats only append; whoever sends the bytes clears them.
struct FormattedRows {
    std::string bytes;
    /// Where each row ends in `bytes`, its line break included. A header is a row too.
    std::vector<std::size_t> row_ends;

    void end_row() { row_ends.push_back(bytes.size()); }
    std::string_view row(std::size_t index) const {
        const std::size_t begin = index == 0 ? 0 : row_ends[index - 1];
        return std::string_view(bytes).substr(begin, row_ends[index] - begin);
    }
    void clear() {
        bytes.clear();
        row_ends.clear();
    }
};

/// Writes one result: call `begin`, then `write` for each chunk, then `end`. formats.h opens one.
class OutputFormat {
public:
    virtual ~OutputFormat() = default;

    /// For HTTP's Content-Type header.
    virtual std::string_view content_type() const = 0;
    /// Whether `write` may run on several threads at once, each with its own `out`.
    virtual bool is_stateless() const { return false; }
    virtual void begin(FormattedRows& /*out*/) {}
    /// Requires: the columns have the types of the schema that the format was opened with.
    virtual void write(const Chunk& chunk, FormattedRows& out) = 0;
    /// These may come after the rows: the one row of WITH TOTALS, and then the least and the greatest values.
    /// A format that has no place for them leaves them out, as ClickHouse's does.
    virtual void write_totals(const Chunk& /*totals*/, FormattedRows& /*out*/) {}
    virtual void write_extremes(const Chunk& /*extremes*/, FormattedRows& /*out*/) {}
    virtual void end(FormattedRows& /*out*/) {}
};

}  // namespace howdah
