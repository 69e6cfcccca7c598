#include "http/form.h"

#include <optional>

#include "core/ascii.h"
#include "core/error.h"
#include "http/request.h"

namespace howdah::http {
namespace {

/// The value of `name` in headers such as `form-data; name="query"`.
std::optional<std::string_view> attribute(std::string_view headers, std::string_view name) {
    while (!headers.empty()) {
        std::string_view value = take_until(headers, ';');
        if (equal_ignoring_case(trim_spaces(take_until(value, '=')), name)) {
            value = trim_spaces(take_until(value, '\r'));
            return value.size() >= 2 && value.starts_with('"') ? value.substr(1, value.size() - 2) : value;
        }
    }
    return std::nullopt;
}

Error malformed() {
    return {SqlState::protocol_violation, "the multipart/form-data body is malformed"};
}

std::string_view take_before(std::string_view& rest, std::string_view separator) {
    const std::size_t end = rest.find(separator);
    if (end == std::string_view::npos) {
        throw malformed();
    }
    return std::exchange(rest, rest.substr(end + separator.size())).substr(0, end);
}

}  // namespace

std::vector<std::pair<std::string, std::string>> read_form(std::string_view content_type, std::string_view body) {
    const std::string boundary = fmt::format("--{}", attribute(content_type, "boundary").value_or(""));
    take_before(body, boundary);
    std::vector<std::pair<std::string, std::string>> fields;
    while (!body.starts_with("--")) {
        const std::string_view headers = take_before(body, "\r\n\r\n");
        const auto name = attribute(headers, "name");
        if (!name) {
            throw malformed();
        }
        if (attribute(headers, "filename") && name != "query" && !name->starts_with("param_")) {
            throw Error(SqlState::feature_not_supported, "a file in a form, as for external data, is not supported")
                .with_hint(
                    "Send it as the whole body, as curl's --data-binary does. A temporary table can hold it for the "
                    "requests with one session_id.");
        }
        fields.emplace_back(*name, take_before(body, "\r\n" + boundary));
    }
    return fields;
}

}  // namespace howdah::http
