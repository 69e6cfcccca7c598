// The server's messages that describe things: errors, columns and the end of a statement.
#pragma once
#include <cstdint>
#include <span>
#include <string_view>

#include "exec/session.h"
#include "formats/postgres/values.h"
#include "pgwire/message.h"

namespace howdah::pgwire {

/// `sql` is the text that the error's offset counts in, if any.
void send_error(MessageWriter& output, const Error& error, std::string_view sql);
void send_fatal_error(MessageWriter& output, const Error& error);
void send_notice(MessageWriter& output, const Error& notice);

/// Bind gives no formats for all text, one for all values, or one for each.
ValueFormat format_at(std::span<const ValueFormat> formats, std::size_t index);

void send_row_description(MessageWriter& output, const Schema& columns, std::span<const TableColumn> origins,
                          std::span<const ValueFormat> formats);
void send_command_complete(MessageWriter& output, std::string_view tag);

}  // namespace howdah::pgwire
