#pragma once
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace howdah::http {

/// The names and values in a multipart/form-data body, in which clients send what is too long for a URL.
/// Throws if it is malformed or holds a file.
std::vector<std::pair<std::string, std::string>> read_form(std::string_view content_type, std::string_view body);

}  // namespace howdah::http
