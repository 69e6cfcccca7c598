#include "http/request.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <map>

#include "core/error.h"
#include "core/setting_list.h"
#include "core/socket.h"
#include "exec/gate.h"
#include "http/form.h"
#include "http/framing.h"

namespace howdah::http {
namespace {

constexpr unsigned max_session_seconds = 3600;
constexpr std::size_t max_form_bytes = std::size_t{256} << 20;

/// Parameters that clients send and that change nothing here. A query always stops when its client goes.
constexpr std::array inert_parameters = {"quota_key", "buffer_size", "stacktrace",
                                         "cancel_http_readonly_queries_on_client_close"};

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
    static const std::map<std::string_view, std::string Request::*> texts = {
        {"query", &Request::query},
        {"user", &Request::user},
        {"password", &Request::password},
        {"database", &Request::database},
        {"default_format", &Request::default_format},
        {"query_id", &Request::query_id},
        {"session_id", &Request::session_id},
        {"client_protocol_version", &Request::protocol_version},
        {"file", &Request::file},
        {"table", &Request::table}};
    static const std::map<std::string_view, bool Request::*> switches = {
        {"session_check", &Request::session_check},     {"close_session", &Request::closes_session},
        {"wait_end_of_query", &Request::waits_for_end}, {"http_wait_end_of_query", &Request::waits_for_end},
        {"compress", &Request::wants_frames},           {"decompress", &Request::sends_frames}};
    if (const auto text = texts.find(name); text != texts.end()) {
        request.*text->second = std::move(value);
    } else if (const auto flag = switches.find(name); flag != switches.end()) {
        request.*flag->second = parse_switch(value).value_or(true);
    } else if (name == "session_timeout") {
        request.session_timeout = read_session_timeout(value);
    } else if (name == "role") {
        throw Error(SqlState::feature_not_supported, "the parameter \"role\" is not supported")
            .with_hint("A user has the rights of all their roles.");
    } else if (!name.empty() && std::ranges::count(inert_parameters, name) == 0) {
        request.settings.emplace_back(std::move(name), std::move(value));
    }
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

std::string_view take_until(std::string_view& rest, char separator) {
    const std::string_view taken = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
    return taken;
}

Request read_request(const Exchange& exchange) {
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

void read_form_parameters(Exchange& exchange, Request& request) {
    const std::string_view content_type = exchange.header("Content-Type").value_or("");
    if (!boost::istarts_with(content_type, "multipart/form-data")) {
        return;
    }
    std::string body;
    for (const ByteSource read = decoded_body(exchange, request); const auto piece = read();) {
        if (body.append(*piece).size() > max_form_bytes) {
            throw Error(SqlState::program_limit_exceeded, "a form may have up to {} bytes", max_form_bytes);
        }
    }
    for (auto& [name, value] : read_form(content_type, body)) {
        if (name == "user" || name == "password") {  // They have been checked by now.
            throw Error(SqlState::protocol_violation, "a form cannot hold the parameter \"{}\"", name);
        }
        apply_parameter(request, std::move(name), std::move(value));
    }
}

ByteSource decoded_body(Exchange& exchange, const Request& request) {
    const std::string_view encoding = exchange.header("Content-Encoding").value_or("identity");
    const std::optional<StreamCodec> codec = find_compression(encoding);
    if (!codec) {
        throw Error(SqlState::feature_not_supported, "Content-Encoding \"{}\" is not supported", encoding)
            .with_hint("Use gzip, deflate, zstd or lz4.");
    }
    const ByteSource body = decompressing(*codec, [&exchange] { return exchange.read_body(); });
    return request.sends_frames ? unframing(body) : body;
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
