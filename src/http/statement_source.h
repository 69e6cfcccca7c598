#pragma once
#include <optional>
#include <string>

#include "exec/session.h"
#include "formats/compression.h"

namespace howdah::http {

/// A request's statement and its data. The text is the `query` parameter followed by the body. It ends after
/// `INSERT ... FORMAT name`, so that the data is loaded as it arrives.
class StatementSource {
public:
    StatementSource(std::string query, ByteSource body) : sql_(std::move(query)), body_(std::move(body)) {}

    /// Throws unless there is exactly one.
    StatementPointer read_statement(Session& session);
    /// What has been read as the statement's text.
    std::string_view sql() const { return sql_; }
    /// The next bytes after the statement.
    std::optional<std::string_view> read_data();

private:
    StatementPointer cut_before_data(Session& session);

    std::string sql_;
    ByteSource body_;
    /// The data that arrived together with the statement.
    std::string first_data_;
    bool has_given_first_data_ = false;
};

}  // namespace howdah::http
