#include "http/request.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>

#include "core/error.h"
#include "core/socket.h"
#include "exec/gate.h"

namespace howdah::http {
namespace {

constexpr unsigned max_session_seconds = 3600;

/// Parameters that clients send and that change nothing here.
constexpr std::array inert_parameters = {"quota_key", "buffer_size", "stacktrace"};

std::string percent_decode(std::string_view text) {
    std::string decoded;
    for (std::size_t index = 0; index < text.size(); ++index) {
        if (text[index] != '%') {
            decoded += text[index] == '+' ? ' ' : text[index];
            continue;
        }
        const std::string_view digits = text.substr(index + 1, 2);
        std::uint8_t byte = 0;
        if (digits.size() != 2 || std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end()) {
            throw Error(SqlState::protocol_violation, "the URL has a malformed % escape")
                .with_hint("Write a percent sign as %25.");
        }
        decoded += static_cast<char>(byte);
        index += 2;
    }
    return decoded;
}

std::chrono::seconds read_session_timeout(std::string_view text) {
    unsigned seconds = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
    if (error != std::errc() || end != text.end() || seconds > max_session_seconds) {
        throw Error(SqlState::invalid_parameter_value, "session_timeout is \"{}\", but must be 0 to {} seconds", text,
                    max_session_seconds);
    }
    return std::chrono::seconds(seconds);
}

void apply_parameter(Request& request, std::string name, std::string value) {
    if (name == "query") {
        request.query = std::move(value);
    } else if (name == "user") {
        request.user = std::move(value);
    } else if (name == "password") {
        request.password = std::move(value);
    } else if (name == "database") {
        request.database = std::move(value);
    } else if (name == "default_format") {
        request.default_format = std::move(value);
    } else if (name == "query_id") {
        request.query_id = std::move(value);
    } else if (name == "session_id") {
        request.session_id = std::move(value);
    } else if (name == "session_timeout") {
        request.session_timeout = read_session_timeout(value);
    } else if (name == "session_check") {
        request.session_check = value != "0";
    } else if (!name.empty() && std::ranges::count(inert_parameters, name) == 0) {
        request.settings.emplace_back(std::move(name), std::move(value));
    }
}

/// Removes the text up to the first `separator`, and the separator, from `rest`.
std::string_view take_until(std::string_view& rest, char separator) {
    const std::string_view taken = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
    return taken;
}

bool names_loopback(std::string_view host) {
    if (host == "[::1]" || host.starts_with("[::1]:")) {
        return true;
    }
    const std::string name(take_until(host, ':'));
    in_addr address{};
    return boost::iequals(name, "localhost") ||
           (::inet_pton(AF_INET, name.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

}  // namespace

Request read_request(const Exchange& exchange) {
    if (const auto encoding = exchange.header("Content-Encoding"); encoding && encoding != "identity") {
        throw Error(SqlState::feature_not_supported, "Content-Encoding \"{}\" is not supported", *encoding);
    }
    Request request{.is_read_only = exchange.method() != "POST"};
    if (const auto credentials = exchange.basic_credentials()) {
        std::string_view password = *credentials;
        request.user = take_until(password, ':');
        request.password = password;
    }
    request.user = exchange.header("X-ClickHouse-User").value_or(request.user);
    request.password = exchange.header("X-ClickHouse-Key").value_or(request.password);
    request.database = exchange.header("X-ClickHouse-Database").value_or("");
    request.default_format = exchange.header("X-ClickHouse-Format").value_or(request.default_format);

    std::string_view parameters = exchange.target();
    take_until(parameters, '?');
    while (!parameters.empty()) {
        std::string_view value = take_until(parameters, '&');
        const std::string_view name = take_until(value, '=');
        apply_parameter(request, percent_decode(name), percent_decode(value));
    }
    return request;
}

void refuse_foreign_pages(const Exchange& exchange, const Socket& socket, const Gate& gate) {
    // A page can point its own domain at 127.0.0.1, and then has the same origin. Its Host gives it away.
    const auto host = exchange.header("Host");
    if (host && !gate.is_public() && !names_loopback(*host)) {
        throw Error(SqlState::insufficient_privilege, "requests for the host \"{}\" are refused", *host)
            .with_hint("Address the server as localhost or 127.0.0.1.");
    }
    const auto origin = exchange.header("Origin");
    if (origin && (!host || *origin != fmt::format("{}://{}", socket.is_encrypted() ? "https" : "http", *host))) {
        throw Error(SqlState::insufficient_privilege, "requests from the origin \"{}\" are refused", *origin);
    }
    // Browsers send no Origin for links, images and scripts.
    if (const auto site = exchange.header("Sec-Fetch-Site"); site == "cross-site" || site == "same-site") {
        throw Error(SqlState::insufficient_privilege, "requests from other sites' pages are refused");
    }
}

}  // namespace howdah::http
