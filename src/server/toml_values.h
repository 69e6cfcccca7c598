// Reading values of the configuration file, with errors that name their key.
#pragma once
#include <toml++/toml.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace howdah {

std::string text_of(const toml::node& value);
std::int64_t integer_of(const toml::node& value, std::int64_t min, std::int64_t max);
/// Throws unless it is a list with at least one element.
const toml::array& list_of(const toml::node& value);

using ValueReader = std::function<void(const toml::node& value)>;

/// Calls `read` for each key of a table. What that throws gets the line, and the key with those around it.
void for_each_key(const toml::node& table, const std::function<void(std::string_view, const toml::node&)>& read);
/// The same for a table whose keys are known. Throws for any other.
void read_keys(const toml::node& table, const std::map<std::string_view, ValueReader>& readers);

}  // namespace howdah
