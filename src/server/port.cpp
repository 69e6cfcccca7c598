#include "server/port.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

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

Address parse_address(const std::string& text, std::uint16_t port) {
    Address address{};
    if (in_addr v4{}; ::inet_pton(AF_INET, text == "localhost" ? "127.0.0.1" : text.c_str(), &v4) == 1) {
        address.v4 = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = v4};
    } else if (in6_addr v6{}; ::inet_pton(AF_INET6, text.c_str(), &v6) == 1) {
        address.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = v6};
    } else {
        throw Error(SqlState::config_file_error, "cannot listen on \"{}\": it is not an IP address", text)
            .with_hint("Give one such as 127.0.0.1, or 0.0.0.0 for all of this machine's.");
    }
    return address;
}

std::unique_ptr<Socket> open_socket(int family) {
    return std::make_unique<Socket>(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

Error cannot_listen(std::string_view place) {
    return {SqlState::io_error, "cannot listen on {}: {}", place, std::generic_category().message(errno)};
}

void switch_on(int descriptor, int level, int option) {
    const int on = 1;
    ::setsockopt(descriptor, level, option, &on, sizeof(on));
}

}  // namespace

Port::Port(const std::string& address, std::uint16_t number, std::string_view option) {
    Address bound = parse_address(address, number);
    const bool is_v4 = bound.any.sa_family == AF_INET;
    is_loopback_ =
        is_v4 ? ntohl(bound.v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET : IN6_IS_ADDR_LOOPBACK(&bound.v6.sin6_addr);
    socket_ = open_socket(bound.any.sa_family);
    switch_on(descriptor(), SOL_SOCKET, SO_REUSEADDR);
    // Accepted sockets inherit these.
    switch_on(descriptor(), SOL_SOCKET, SO_KEEPALIVE);
    switch_on(descriptor(), IPPROTO_TCP, TCP_NODELAY);

    socklen_t size = sizeof(bound);
    if (::bind(descriptor(), &bound.any, size) != 0) {
        if (errno == EADDRINUSE) {
            throw Error(SqlState::object_in_use, "port {} is already in use", number)
                .with_hint("Stop the program that has it, or choose another port with {}.", option);
        }
        throw cannot_listen(fmt::format("port {} of {}", number, address));
    }
    ::getsockname(descriptor(), &bound.any, &size);
    number_ = ntohs(is_v4 ? bound.v4.sin_port : bound.v6.sin6_port);
}

Port::Port(const std::filesystem::path& file) : socket_(open_socket(AF_UNIX)), file_(file) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (file.native().copy(address.sun_path, sizeof(address.sun_path)) == sizeof(address.sun_path)) {
        throw Error(SqlState::config_file_error, "the path of the Unix socket {} is too long", file.string());
    }
    const auto* any = reinterpret_cast<const sockaddr*>(&address);
    if (std::error_code ignored; is_socket(file, ignored) &&
                                 ::connect(open_socket(AF_UNIX)->descriptor(), any, sizeof(address)) != 0 &&
                                 errno == ECONNREFUSED) {
        ::unlink(file.c_str());  // A server that was killed has left it.
    }
    if (::bind(descriptor(), any, sizeof(address)) != 0) {
        throw cannot_listen(file.string());
    }
    ::chmod(file.c_str(), ACCESSPERMS);  // As with a loopback port, the machine's other users may connect.
}

Port::~Port() {
    if (!file_.empty()) {
        ::unlink(file_.c_str());
    }
}

void Port::listen() const {
    if (::listen(descriptor(), SOMAXCONN) != 0) {
        throw cannot_listen(file_.empty() ? fmt::format("port {}", number_) : file_.string());
    }
}

std::unique_ptr<Socket> Port::accept() const {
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
