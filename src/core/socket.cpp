#include "core/socket.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "core/parallel.h"

namespace howdah {

Socket::InterruptHandler::InterruptHandler(Socket& socket, std::function<void()> stop_work) : socket_(socket) {
    const std::lock_guard lock(socket_.mutex_);
    socket_.stop_work_ = std::move(stop_work);
}

Socket::InterruptHandler::~InterruptHandler() {
    const std::lock_guard lock(socket_.mutex_);
    socket_.stop_work_ = nullptr;
}

Socket::~Socket() {
    ::close(descriptor_);
}

/// `get_name` is getpeername or getsockname.
static Peer end_of(int descriptor, int (*get_name)(int, sockaddr*, socklen_t*)) {
    union {
        sockaddr_in6 v6;
        sockaddr_in v4;
        sockaddr any;
    } address{};
    socklen_t size = sizeof(address);
    get_name(descriptor, &address.any, &size);
    std::array<char, INET6_ADDRSTRLEN> text{};
    switch (address.any.sa_family) {
        case AF_INET:
            return {::inet_ntop(AF_INET, &address.v4.sin_addr, text.data(), text.size()), ntohs(address.v4.sin_port),
                    ntohl(address.v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET};
        case AF_INET6:
            return {::inet_ntop(AF_INET6, &address.v6.sin6_addr, text.data(), text.size()), ntohs(address.v6.sin6_port),
                    IN6_IS_ADDR_LOOPBACK(&address.v6.sin6_addr)};
        default: return {.is_local = address.any.sa_family == AF_UNIX};
    }
}

Peer Socket::peer() const {
    Peer peer = end_of(descriptor_, ::getpeername);
    Peer server = end_of(descriptor_, ::getsockname);
    peer.server_address = std::move(server.address);
    peer.server_port = server.port;
    return peer;
}

bool Socket::peer_starts_tls() const {
    constexpr char handshake_record = 22;
    char first = 0;
    while (::recv(descriptor_, &first, 1, MSG_PEEK) < 0) {
        if (errno != EINTR) {
            throw Disconnected();
        }
    }
    return first == handshake_record;
}

// Putting a thread to sleep and waking it takes longer than a small statement. So while one client has the server to
// itself and sends each request right after the last reply, its thread polls briefly. It does not yield meanwhile,
// since on a busy machine that would cost it a whole time slice.
void Socket::poll_briefly() {
    constexpr std::chrono::microseconds patience{100};
    constexpr unsigned reads_between_attempts = 64;
    static std::atomic<const Socket*> last_reader = nullptr;

    if (last_reader.exchange(this, std::memory_order_relaxed) != this || processor_count() == 1) {
        return;
    }
    if (reads_until_polling_ > 0) {
        --reads_until_polling_;
        return;
    }
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (pollfd wanted{.fd = descriptor_, .events = POLLIN}; ::poll(&wanted, 1, 0) == 0;) {
        if (std::chrono::steady_clock::now() > deadline) {
            reads_until_polling_ = reads_between_attempts;
            return;
        }
    }
}

std::size_t Socket::read_some(std::span<char> buffer) {
    if (!tls_) {  // TLS may hold bytes that a poll would not see.
        poll_briefly();
    }
    // Linux goes on delivering what arrives after a shutdown, so a busy peer would never see the end.
    while (!dismissed_) {
        const ssize_t count = tls_ ? tls_->read_some(buffer) : ::recv(descriptor_, buffer.data(), buffer.size(), 0);
        if (count > 0) {
            return count;
        }
        if (count < 0 && errno == EAGAIN) {
            throw TimedOut();
        }
        if (count == 0 || errno != EINTR) {
            break;
        }
    }
    throw Disconnected();
}

void Socket::write(std::string_view bytes) {
    while (!bytes.empty()) {
        bytes.remove_prefix(write_some(bytes));
    }
}

std::size_t Socket::write_some(std::string_view bytes) {
    while (true) {
        const ssize_t count =
            tls_ ? tls_->write_some(bytes) : ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count >= 0) {
            return count;
        }
        if (errno == EAGAIN) {
            throw TimedOut();
        }
        if (errno != EINTR) {
            throw Disconnected();
        }
    }
}

static void set_timeout(int descriptor, int option, std::chrono::milliseconds timeout) {
    const timeval limit{.tv_sec = timeout.count() / 1000, .tv_usec = timeout.count() % 1000 * 1000};
    ::setsockopt(descriptor, SOL_SOCKET, option, &limit, sizeof(limit));
}

bool Socket::has_room_to_write() const {
    pollfd wanted{.fd = descriptor_, .events = POLLOUT};
    return ::poll(&wanted, 1, 0) == 1 && wanted.revents == POLLOUT;
}

void Socket::await_input() const {
    pollfd wanted{.fd = descriptor_, .events = POLLIN};
    while (::poll(&wanted, 1, -1) < 0 && errno == EINTR) {
    }
}

void Socket::set_read_timeout(std::chrono::milliseconds timeout) {
    set_timeout(descriptor_, SO_RCVTIMEO, timeout);
}

void Socket::set_write_timeout(std::chrono::milliseconds timeout) {
    set_timeout(descriptor_, SO_SNDTIMEO, timeout);
}

void Socket::linger() {
    constexpr std::chrono::seconds patience{1};
    if (tls_) {
        tls_->finish();
    }
    ::shutdown(descriptor_, SHUT_WR);
    set_read_timeout(patience);
    const auto deadline = std::chrono::steady_clock::now() + patience;
    std::array<char, 16'384> discarded;
    while (::recv(descriptor_, discarded.data(), discarded.size(), 0) > 0 &&
           std::chrono::steady_clock::now() < deadline) {
    }
}

void Socket::interrupt() {
    const std::lock_guard lock(mutex_);
    if (stop_work_) {
        stop_work_();
    }
}

void Socket::dismiss() {
    dismissed_ = true;
    ::shutdown(descriptor_, SHUT_RD);
}

void Socket::sever() {
    ::shutdown(descriptor_, SHUT_RDWR);
}

}  // namespace howdah
