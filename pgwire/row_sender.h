#pragma once
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "exec/session.h"
#include "formats/output_format.h"
#include "formats/postgres/values.h"
#include "pgwire/message.h"

namespace howdah::pgwire {

/// The columns that the client gets. `SELECT ... FORMAT X` gives one of text, with a row for each line. Comparisons are
/// bool only while the session has PostgreSQL's manners.
std::optional<Schema> columns_as_sent(const std::optional<Schema>& columns, const std::string& format,
                                      const Settings& session);

/// Sends a result as DataRow messages. It encodes a chunk at a time, column by column, and asks for the next chunk
/// only when a row of it is wanted.
class RowSender {
public:
    static constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

    RowSender(std::unique_ptr<Result> result, std::vector<ValueFormat> formats, const Settings& session);

    const std::optional<Schema>& columns() const { return columns_; }
    std::span<const TableColumn> origins() const {
        return line_format_ ? std::span<const TableColumn>() : result_->origins();
    }

    /// Sends up to `max_rows` more rows. Returns the command tag if the result has ended.
    std::optional<std::string> send(MessageWriter& output, std::uint64_t max_rows);

private:
    bool refill();
    std::optional<Chunk> next_lines();
    void encode(const Chunk& chunk);
    /// Sends some of the next `most` rows, and returns how many.
    std::size_t send_rows(MessageWriter& output, std::size_t most);

    std::unique_ptr<Result> result_;
    std::vector<ValueFormat> formats_;
    std::optional<Schema> columns_;
    std::unique_ptr<OutputFormat> line_format_;  // Only with FORMAT.
    FormattedRows lines_;                        // What line_format_ has written of an unfinished line.
    Chunk encoded_;
    CountedVector<std::uint64_t> lengths_;  // Of the message for each row of encoded_.
    std::size_t next_row_ = 0;              // In encoded_.
    bool has_ended_ = false;                // Whether result_ has given its last chunk.
};

}  // namespace howdah::pgwire
