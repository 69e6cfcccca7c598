// What a request asks for, in the terms of ClickHouse's HTTP interface.
#pragma once
#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "formats/compression.h"
#include "http/exchange.h"

namespace howdah {
class Gate;
}

namespace howdah::http {

struct Request {
    std::string query;
    std::string user = "default";
    std::string password;
    /// Empty for the session's current one, which starts as `default`.
    std::string database;
    std::string default_format = "TabSeparated";
    std::string query_id;
    std::string session_id;
    std::chrono::seconds session_timeout{60};
    /// Refuses a session_id that is not in use, where otherwise it would start a session.
    bool session_check = false;
    bool closes_session = false;
    bool waits_for_end = false;
    /// Whether the response, and the body, are in the frames of framing.h.
    bool wants_frames = false;
    bool sends_frames = false;
    /// The revision of ClickHouse's protocol that Native results follow, or empty.
    std::string protocol_version;
    /// For /import: the name of the file that the body holds, and the table to make of it, which may be empty.
    std::string file;
    std::string table;
    /// The parameters that are none of the above.
    std::vector<std::pair<std::string, std::string>> settings;
    bool is_read_only = false;
};

/// Reads the query string and the headers, but not the body.
Request read_request(const Exchange& exchange);
/// If the body is a form, reads it as more parameters.
void read_form_parameters(Exchange& exchange, Request& request);

/// What is left of the body, decompressed.
ByteSource decoded_body(Exchange& exchange, const Request& request);

/// Removes the text up to the first `separator`, and the separator, from `rest`.
std::string_view take_until(std::string_view& rest, char separator);

/// Throws insufficient_privilege if a web page could have made its visitor's browser send the request.
void refuse_foreign_pages(const Exchange& exchange, const Socket& socket, const Gate& gate);

}  // namespace howdah::http
