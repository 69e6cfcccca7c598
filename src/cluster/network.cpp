#include "cluster/network.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "core/error.h"

namespace howdah::cluster {
namespace {

using Candidates = std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)>;

/// Null if the host is unknown.
Candidates resolve(const std::string& host, std::uint16_t port) {
    const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    const int failure = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found);
    return {failure == 0 ? found : nullptr, &::freeaddrinfo};
}

std::unique_ptr<Socket> open_socket(const addrinfo& candidate) {
    return std::make_unique<Socket>(::socket(candidate.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
}

/// Returns an errno, or 0. The socket's timeout bounds each call, and the next one goes on with the same attempt.
int connect_socket(const Socket& socket, const addrinfo& candidate, const std::function<void(std::size_t)>& check) {
    for (std::size_t waits = 1; ::connect(socket.descriptor(), candidate.ai_addr, candidate.ai_addrlen) != 0; ++waits) {
        if (errno != EINPROGRESS && errno != EALREADY && errno != EINTR) {
            return errno == EISCONN ? 0 : errno;
        }
        check(waits);
    }
    return 0;
}

}  // namespace

std::unique_ptr<Socket> connect_to(const Address& address, const std::function<void(std::size_t waits)>& check) {
    const Candidates candidates = resolve(address.host, address.port);
    std::string reason = "its name is unknown";
    for (const addrinfo* candidate = candidates.get(); candidate != nullptr; candidate = candidate->ai_next) {
        std::unique_ptr<Socket> socket = open_socket(*candidate);
        const int on = 1;
        ::setsockopt(socket->descriptor(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
        socket->set_read_timeout(wait_step);
        socket->set_write_timeout(wait_step);
        const int failure = connect_socket(*socket, *candidate, check);
        if (failure == 0) {
            return socket;
        }
        reason = std::generic_category().message(failure);
    }
    throw Error(SqlState::connection_failure, "cannot connect to node {}: {}", address.text(), reason);
}

std::optional<bool> leads_to(const Address& address, const Address& listening) {
    if (address.port != listening.port) {
        return false;
    }
    const bool listens_everywhere = listening.host == "0.0.0.0" || listening.host == "::";
    const Candidates own = resolve(listening.host == "localhost" ? "127.0.0.1" : listening.host, 0);
    const Candidates candidates = resolve(address.host, 0);
    for (const addrinfo* one = candidates.get(); one != nullptr && own; one = one->ai_next) {
        // Only an address of this machine can be bound.
        if (listens_everywhere
                ? ::bind(open_socket(*one)->descriptor(), one->ai_addr, one->ai_addrlen) == 0
                : one->ai_addrlen == own->ai_addrlen && std::memcmp(one->ai_addr, own->ai_addr, own->ai_addrlen) == 0) {
            return true;
        }
    }
    return candidates ? std::optional(false) : std::nullopt;
}

}  // namespace howdah::cluster
