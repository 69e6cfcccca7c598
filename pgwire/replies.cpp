#include "pgwire/replies.h"

#include <algorithm>
#include <limits>

namespace howdah::pgwire {
namespace {

/// Clients count characters from 1, where an Error counts bytes from 0.
std::size_t character_position(std::string_view sql, std::size_t offset) {
    return 1 + std::ranges::count_if(sql.substr(0, offset), [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

void send_report(MessageWriter& output, Reply type, std::string_view severity, const Error& error,
                 std::string_view sql = {}) {
    const auto add_field = [&](char code, std::string_view text) {
        if (!text.empty()) {
            output.add(code).add_string(text);
        }
    };
    output.begin(type);
    add_field('S', severity);
    add_field('V', severity);
    add_field('C', sqlstate_code(error.state()));
    add_field('M', error.message());
    add_field('D', error.detail());
    add_field('H', error.hint());
    if (const ErrorSubject* subject = error.subject()) {
        add_field('s', subject->schema);
        add_field('t', subject->table);
        add_field('c', subject->column);
        add_field('n', subject->constraint);
    }
    if (error.offset() && !sql.empty() && *error.offset() <= sql.size()) {
        add_field('P', std::to_string(character_position(sql, *error.offset())));
    }
    output.add('\0').end();
}

}  // namespace

void send_error(MessageWriter& output, const Error& error, std::string_view sql) {
    send_report(output, Reply::error, "ERROR", error, sql);
}

void send_fatal_error(MessageWriter& output, const Error& error) {
    send_report(output, Reply::error, "FATAL", error);
}

void send_notice(MessageWriter& output, const Error& notice) {
    const bool is_warning = notice.state() != SqlState::successful_completion;
    send_report(output, Reply::notice, is_warning ? "WARNING" : "NOTICE", notice);
}

ValueFormat format_at(std::span<const ValueFormat> formats, std::size_t index) {
    return formats.empty() ? ValueFormat::text : formats[formats.size() == 1 ? 0 : index];
}

void send_row_description(MessageWriter& output, const Schema& columns, std::span<const TableColumn> origins,
                          std::span<const ValueFormat> formats) {
    constexpr std::size_t max_columns = std::numeric_limits<std::int16_t>::max();
    if (columns.size() > max_columns) {
        throw Error(SqlState::program_limit_exceeded, "a result may have up to {} columns", max_columns);
    }
    output.begin(Reply::row_description).add<std::int16_t>(columns.size());
    for (std::size_t index = 0; index < columns.size(); ++index) {
        const auto& [name, type] = columns[index];
        const Oid oid = travels_as(type);
        const TableColumn origin = origins.size() == columns.size() ? origins[index] : TableColumn();
        output.add_string(name)
            .add(origin.table)
            .add(origin.number)
            .add(static_cast<std::uint32_t>(oid))
            .add(type_size(oid))
            .add(type_modifier(type))
            .add(static_cast<std::int16_t>(format_at(formats, index)));
    }
    output.end();
}

void send_command_complete(MessageWriter& output, std::string_view tag) {
    output.begin(Reply::command_complete).add_string(tag).end();
}

}  // namespace howdah::pgwire
