// The framing of PostgreSQL's protocol. A message is a type byte, a big-endian 32-bit length that counts itself, and a
// body. The first packet of a connection has no type byte.
#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/error.h"
#include "formats/postgres/binary_layout.h"

namespace howdah {
class Socket;
}

namespace howdah::pgwire {

/// The types of the messages that clients send after the startup.
enum class Request : char {
    bind = 'B',
    close = 'C',
    copy_data = 'd',
    copy_done = 'c',
    copy_fail = 'f',
    describe = 'D',
    execute = 'E',
    flush = 'H',
    function_call = 'F',
    parse = 'P',
    query = 'Q',
    sync = 'S',
    terminate = 'X',
};

/// The types of the messages that the server sends.
enum class Reply : char {
    authentication = 'R',
    backend_key_data = 'K',
    bind_complete = '2',
    close_complete = '3',
    command_complete = 'C',
    copy_data = 'd',
    copy_done = 'c',
    copy_in = 'G',
    copy_out = 'H',
    data_row = 'D',
    empty_query = 'I',
    error = 'E',
    negotiate_protocol_version = 'v',
    no_data = 'n',
    notice = 'N',
    parameter_description = 't',
    parameter_status = 'S',
    parse_complete = '1',
    portal_suspended = 's',
    ready_for_query = 'Z',
    row_description = 'T',
};

/// An error after which the connection cannot go on.
class FatalError : public Error {
public:
    explicit FatalError(Error error) : Error(std::move(error)) {}
};

struct Message {
    Request type;
    FieldReader body;
};

/// The messages from a client. Each is valid until the next is read. Broken framing throws FatalError.
class MessageReader {
public:
    explicit MessageReader(Socket& socket) : socket_(socket) {}

    FieldReader read_startup_packet();
    /// The body of a client's answer to an authentication request.
    FieldReader read_password_message();
    Message read();
    /// Whether bytes have been received beyond what was read.
    bool has_more() const { return begin_ != end_; }

private:
    std::string_view read_body(std::size_t max_bytes);
    std::string_view take(std::size_t size);
    void receive_more();

    Socket& socket_;
    std::unique_ptr<char[]> buffer_;
    std::size_t capacity_ = 0;
    std::size_t begin_ = 0;  // The bytes from begin_ to end_ have been received and not yet taken.
    std::size_t end_ = 0;
};

/// Gathers messages for a client, and sends them when it is told to or has many.
class MessageWriter {
public:
    /// It sends without being asked once it holds this much.
    static constexpr std::size_t batch_bytes = std::size_t{64} << 10;

    explicit MessageWriter(Socket& socket) : socket_(socket) {}

    /// Starts a message, which `end` completes. Starting another first drops it, so an error can always be sent.
    MessageWriter& begin(Reply type);
    template <typename Integer>
    MessageWriter& add(Integer value) {
        append_big_endian(buffer_, value);
        return *this;
    }
    MessageWriter& add_bytes(std::string_view bytes);
    /// Ends the text with a zero byte. Bytes in it that are zero or not UTF-8, which drivers choke on, become `?`.
    MessageWriter& add_string(std::string_view text);
    void end();

    /// Has `fill` write whole messages of `size` bytes in all, into room that is followed by padding.
    void add_messages(std::size_t size, const std::function<void(char*)>& fill);
    /// A message without a body.
    void send(Reply type) { begin(type).end(); }
    /// Sends bytes that are no message, at once.
    void send_unframed(std::string_view bytes);
    void flush();
    std::size_t unsent_bytes() const { return complete_; }

private:
    void complete(std::size_t size);

    Socket& socket_;
    std::string buffer_;
    std::size_t complete_ = 0;  // The bytes of buffer_ that are whole messages.
};

}  // namespace howdah::pgwire
