// Talking to a test's server without a driver.
#pragma once
#include <memory>
#include <string>
#include <string_view>

#include "core/socket.h"

namespace howdah::testing {

/// A connection to a port of 127.0.0.1.
std::unique_ptr<Socket> connect_to(int port);

/// Sends `bytes` on a new connection, and returns all that comes back until the server closes it.
std::string send_and_drain(int port, std::string_view bytes);

struct HttpResponse {
    int status = 0;
    std::string head;
    std::string body;
};

/// `request` is a method and a target, such as `GET /ping`. Each of `headers` ends with CRLF.
HttpResponse http_request(int port, std::string_view request, std::string_view body = {},
                          std::string_view headers = {});

}  // namespace howdah::testing
