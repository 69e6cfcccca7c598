#include "tests/runner/raw_client.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <stdexcept>

namespace howdah::testing {

std::unique_ptr<Socket> connect_to(int port) {
    auto socket = std::make_unique<Socket>(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (::connect(socket->descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
        throw std::runtime_error(fmt::format("cannot connect to port {}", port));
    }
    return socket;
}

std::string send_and_drain(int port, std::string_view bytes) {
    const auto socket = connect_to(port);
    socket->write(bytes);
    std::string received;
    try {
        for (std::array<char, 65'536> buffer{};;) {
            received.append(buffer.data(), socket->read_some(buffer));
        }
    } catch (const Disconnected&) {
        return received;
    }
}

HttpResponse http_request(int port, std::string_view request, std::string_view body, std::string_view headers) {
    // In HTTP/1.0 a response has no chunks, and ends with its connection.
    const std::string response = send_and_drain(
        port, fmt::format("{} HTTP/1.0\r\nContent-Length: {}\r\n{}\r\n{}", request, body.size(), headers, body));
    const std::size_t head_end = response.find("\r\n\r\n");
    if (head_end == std::string::npos) {
        throw std::runtime_error("the server sent no HTTP response");
    }
    return {.status = std::stoi(response.substr(response.find(' '), 4)),
            .head = response.substr(0, head_end),
            .body = response.substr(head_end + 4)};
}

}  // namespace howdah::testing
