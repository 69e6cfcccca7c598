// HTTP/1.1 itself. Only exchange.cpp includes Boost.Beast.
#pragma once
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace howdah {
class Socket;
}

namespace howdah::http {

enum class Status : unsigned {
    ok = 200,
    bad_request = 400,
    unauthorized = 401,
    forbidden = 403,
    not_found = 404,
    method_not_allowed = 405,
    conflict = 409,
    internal_server_error = 500,
    not_implemented = 501,
    service_unavailable = 503,
    insufficient_storage = 507,
};

/// One request and its response. A short response is held back and sent whole, so that a failure can still set its
/// status; a long one is streamed. Reading and writing throw Disconnected.
class Exchange {
public:
    virtual ~Exchange() = default;

    virtual std::string_view method() const = 0;
    /// The path and the query string, still encoded.
    virtual std::string_view target() const = 0;
    virtual std::optional<std::string_view> header(std::string_view name) const = 0;
    /// The `user:password` of an `Authorization: Basic` header.
    virtual std::optional<std::string> basic_credentials() const = 0;
    /// The next bytes of the body, valid until the next call. Nothing at its end.
    virtual std::optional<std::string_view> read_body() = 0;

    /// Has no effect once the response is streaming. Control characters in `value` become spaces.
    virtual void set_header(std::string_view name, std::string_view value) = 0;
    /// Sends a header ahead of the others, after which the status stays 200. Any thread may call it. It does nothing
    /// while the connection is in use, or once the response is streaming.
    virtual void try_send_header(std::string_view name, std::string_view value) = 0;
    /// Lets the response grow to 256 MiB before it is streamed, instead of 1 MiB.
    virtual void hold_back_more() = 0;
    virtual bool is_streaming() const = 0;
    virtual void write(std::string_view bytes) = 0;
    /// Sends what a streaming response has gathered.
    virtual void flush() = 0;
    /// Ends the response with `message` in place of what was written. If some has been sent already, the message
    /// follows it and the connection is cut, so that no client takes the response for complete.
    virtual void fail(Status status, std::string_view message) = 0;
};

/// Calls `answer` for each request of a connection, and completes the response when it returns.
void serve_exchanges(Socket& socket, const std::function<void(Exchange&)>& answer);

}  // namespace howdah::http
