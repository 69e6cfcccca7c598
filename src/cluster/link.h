// Messages between two nodes. Each travels as a frame:
//
//     u32 size of the body, u32 size of the message, u8 kind, body
//
// The body is the message itself if both sizes are equal, and its LZ4 form otherwise.
#pragma once
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/error.h"

namespace howdah {
class Socket;
}

namespace howdah::cluster {

/// A message in the form in which it travels. Any thread can make or open one, so that compression is shared out.
struct Frame {
    /// Throws program_limit_exceeded past 1 GiB.
    static Frame of(std::string_view message);
    std::string message() const;

    std::string bytes;
};

/// One end of a connection between nodes. For one thread at a time.
///
/// If the peer goes away, calls throw connection_failure, which names it. So do all calls after one that
/// was cut short in any way.
class Link {
public:
    Link(Socket& socket, std::string peer) : socket_(socket), peer_(std::move(peer)) {}

    /// As errors name it.
    const std::string& peer() const { return peer_; }

    void send(std::string_view message) { send(Frame::of(message)); }
    void send(const Frame& frame) { write(frame.bytes); }
    /// Makes the peer's `receive` throw it.
    void send(const Error& error);

    std::string receive() { return receive_frame().message(); }
    Frame receive_frame();

    /// Bytes without a frame, for the handshake.
    void write(std::string_view bytes);
    std::string read(std::size_t size);

    /// `check` is called each time that the socket's timeout passes in silence, with the number of such times in a
    /// row. It throws to give up.
    void while_waiting(std::function<void(std::size_t waits)> check) { check_ = std::move(check); }

private:
    void read_into(std::span<char> bytes);
    std::size_t patiently(const std::function<std::size_t()>& transfer);

    Socket& socket_;
    std::string peer_;
    std::function<void(std::size_t)> check_;
    bool is_broken_ = false;
};

}  // namespace howdah::cluster
