#pragma once
#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/tls.h"

namespace howdah {

/// The peer has gone. It is no Error, as there is nobody left to tell.
class Disconnected : public std::exception {
public:
    const char* what() const noexcept override { return "the client has disconnected"; }
};

/// The peer has sent nothing for as long as a read may wait.
class TimedOut : public Disconnected {};

/// Where a connection comes from.
struct Peer {
    /// Empty, with port -1, on a Unix socket.
    std::string address;
    int port = -1;
    /// Whether it is on this machine.
    bool is_local = true;
    /// Where it has connected to, in the same way.
    std::string server_address;
    int server_port = -1;
};

/// A connected, blocking stream socket. One thread reads and writes it; any thread may interrupt or shut it.
class Socket {
public:
    /// While this lives, `Socket::interrupt` calls `stop_work`.
    class InterruptHandler {
    public:
        InterruptHandler(Socket& socket, std::function<void()> stop_work);
        InterruptHandler(const InterruptHandler&) = delete;
        InterruptHandler& operator=(const InterruptHandler&) = delete;
        ~InterruptHandler();

    private:
        Socket& socket_;
    };

    /// Takes ownership of `descriptor`.
    explicit Socket(int descriptor) : descriptor_(descriptor) {}
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;
    ~Socket();

    int descriptor() const { return descriptor_; }

    Peer peer() const;

    /// Waits for the first byte, and tells whether it starts a TLS handshake. It stays unread.
    bool peer_starts_tls() const;
    /// Encrypts all that follows.
    void start_tls(const TlsIdentity& identity) { tls_.emplace(identity, descriptor_); }
    /// The same for the side that has connected. It trusts any certificate: see `channel_key`.
    void start_tls_as_client() { tls_.emplace(descriptor_); }
    /// As `TlsStream::channel_key`. Empty without TLS.
    std::string channel_key() const { return tls_ ? tls_->channel_key() : ""; }
    /// As `TlsStream::end_point_hash`. Empty without TLS.
    std::string end_point_hash() const { return tls_ ? tls_->end_point_hash() : ""; }
    bool is_encrypted() const { return tls_.has_value(); }

    /// Waits for at least one byte. Throws Disconnected at the end of the stream.
    std::size_t read_some(std::span<char> buffer);
    void write(std::string_view bytes);
    /// Writes at least one byte, and returns how many.
    std::size_t write_some(std::string_view bytes);
    /// Whether a short write is sure not to wait.
    bool has_room_to_write() const;
    /// Waits until a read would not. While it does, another thread may write, which TLS does not allow beside a read.
    void await_input() const;
    /// How long one read may wait before it throws TimedOut. Zero is for ever.
    void set_read_timeout(std::chrono::milliseconds timeout);
    /// The same for one write.
    void set_write_timeout(std::chrono::milliseconds timeout);
    /// Ends the output and briefly discards input. Closing with input unread would reset the connection, and the peer
    /// could lose the last reply.
    void linger();

    /// Asks the work that is being done for this peer to stop.
    void interrupt();
    /// Ends the input because the server is stopping or the session is being terminated. A farewell can still be
    /// written.
    void dismiss();
    bool is_dismissed() const { return dismissed_; }
    /// Makes reads and writes fail, those that are waiting too.
    void sever();

private:
    void poll_briefly();

    int descriptor_;
    unsigned reads_until_polling_ = 0;
    std::optional<TlsStream> tls_;
    std::atomic<bool> dismissed_ = false;
    std::mutex mutex_;
    std::function<void()> stop_work_;  // Guarded by mutex_.
};

}  // namespace howdah
