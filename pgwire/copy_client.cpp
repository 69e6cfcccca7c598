#include "pgwire/copy_client.h"

#include "core/socket.h"
#include "pgwire/replies.h"

namespace howdah::pgwire {

std::unique_ptr<Result> CopyClient::execute(Session& session, const StatementPointer& statement,
                                            std::span<const Vector> parameters) {
    is_receiving_ = false;
    format_ = ValueFormat::text;
    auto result = session.execute(statement, parameters, *this);
    while (read_input()) {
    }
    return result;
}

void CopyClient::notice(const Error& notice) {
    send_notice(output_, notice);
}

void CopyClient::begin_input(std::size_t columns) {
    announce_copy(Reply::copy_in, columns);
    output_.flush();
    is_receiving_ = true;
}

std::optional<std::string_view> CopyClient::read_input() {
    while (is_receiving_) {
        auto [type, body] = input_.read();
        switch (type) {
            case Request::copy_data: return body.read_rest();
            case Request::copy_done: is_receiving_ = false; break;
            case Request::copy_fail:
                throw Error(SqlState::query_canceled, "COPY from stdin failed: {}", body.read_string());
            case Request::flush:
            case Request::sync: break;  // Drivers send them after Execute, before they know that it is a COPY.
            case Request::terminate: throw Disconnected();
            default:
                throw FatalError(Error(SqlState::protocol_violation, "unexpected message '{}' during COPY from stdin",
                                       static_cast<char>(type)));
        }
    }
    return std::nullopt;
}

void CopyClient::begin_output(std::size_t columns) {
    announce_copy(Reply::copy_out, columns);
}

void CopyClient::write_output(std::string_view row) {
    output_.begin(Reply::copy_data).add_bytes(row).end();
}

void CopyClient::end_output() {
    output_.send(Reply::copy_done);
}

void CopyClient::announce_copy(Reply direction, std::size_t columns) {
    output_.begin(direction).add(static_cast<std::int8_t>(format_)).add<std::int16_t>(columns);
    for (std::size_t column = 0; column < columns; ++column) {
        output_.add(static_cast<std::int16_t>(format_));
    }
    output_.end();
}

}  // namespace howdah::pgwire
