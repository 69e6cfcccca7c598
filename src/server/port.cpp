#include "server/port.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>
#include <thread>

#include "core/error.h"

namespace howdah {
namespace {

union Address {
    sockaddr_in6 v6;
    sockaddr_in v4;
    sockaddr any;
};

Address loopback_address(const std::string& text, std::uint16_t port) {
    Address address{};
    if (in_addr v4{}; ::inet_pton(AF_INET, text == "localhost" ? "127.0.0.1" : text.c_str(), &v4) == 1) {
        address.v4 = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = v4};
        if (ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET) {
            return address;
        }
    } else if (in6_addr v6{}; ::inet_pton(AF_INET6, text.c_str(), &v6) == 1) {
        address.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = v6};
        if (IN6_IS_ADDR_LOOPBACK(&v6)) {
            return address;
        }
    }
    throw Error(SqlState::feature_not_supported, "cannot listen on \"{}\": it is not a loopback address", text)
        .with_hint("The user \"default\" has no password, so listen on 127.0.0.1 or ::1, and come in through SSH.");
}

void switch_on(int descriptor, int level, int option) {
    const int on = 1;
    ::setsockopt(descriptor, level, option, &on, sizeof(on));
}

}  // namespace

Port::Port(const std::string& address, std::uint16_t number, std::string_view option) {
    Address bound = loopback_address(address, number);
    socket_ = std::make_unique<Socket>(::socket(bound.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    switch_on(descriptor(), SOL_SOCKET, SO_REUSEADDR);
    switch_on(descriptor(), IPPROTO_TCP, TCP_NODELAY);  // Accepted sockets inherit it.

    socklen_t size = sizeof(bound);
    if (::bind(descriptor(), &bound.any, size) != 0 || ::listen(descriptor(), SOMAXCONN) != 0) {
        if (errno == EADDRINUSE) {
            throw Error(SqlState::object_in_use, "port {} is already in use", number)
                .with_hint("Stop the program that has it, or choose another port with {}.", option);
        }
        throw Error(SqlState::io_error, "cannot listen on port {} of {}: {}", number, address,
                    std::generic_category().message(errno));
    }
    ::getsockname(descriptor(), &bound.any, &size);
    number_ = ntohs(bound.any.sa_family == AF_INET ? bound.v4.sin_port : bound.v6.sin6_port);
}

std::unique_ptr<Socket> Port::accept() {
    if (const int accepted = ::accept4(descriptor(), nullptr, nullptr, SOCK_CLOEXEC); accepted >= 0) {
        return std::make_unique<Socket>(accepted);
    }
    if (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS) {
        spdlog::warn("cannot accept a connection: {}", std::generic_category().message(errno));
        std::this_thread::sleep_for(std::chrono::milliseconds(100));  // It stays in the queue, so we would spin.
    }
    return nullptr;
}

}  // namespace howdah
