#include "server/configuration.h"

#include <toml++/toml.h>

#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <functional>
#include <limits>
#include <map>

#include "core/error.h"

namespace howdah {
namespace {

constexpr std::size_t min_memory_limit = std::size_t{16} << 20;

std::optional<double> unit_bytes(std::string_view unit) {
    if (unit.empty() || boost::iequals(unit, "B")) {
        return 1;
    }
    double binary = 1;
    double decimal = 1;
    for (const std::string prefix : {"K", "M", "G", "T"}) {
        binary *= 1024;
        decimal *= 1000;
        if (boost::iequals(unit, prefix) || boost::iequals(unit, prefix + "iB")) {
            return binary;
        }
        if (boost::iequals(unit, prefix + "B")) {
            return decimal;
        }
    }
    return std::nullopt;
}

std::string text_of(const toml::node& value) {
    if (!value.is_string()) {
        throw Error(SqlState::config_file_error, "the value must be a string in quotes");
    }
    return value.as_string()->get();
}

std::int64_t integer_of(const toml::node& value, std::int64_t min, std::int64_t max) {
    const auto number = value.value_exact<std::int64_t>();
    if (!number || *number < min || *number > max) {
        throw Error(SqlState::config_file_error, "the value must be an integer from {} to {}", min, max);
    }
    return *number;
}

void set(Configuration& configuration, std::string_view key, const toml::node& value) {
    constexpr std::int64_t max_port = std::numeric_limits<std::uint16_t>::max();
    const std::map<std::string_view, std::function<void()>> setters = {
        {"data", [&] { configuration.data = text_of(value); }},
        {"listen", [&] { configuration.listen = text_of(value); }},
        {"port", [&] { configuration.port = integer_of(value, 0, max_port); }},
        {"http_port", [&] { configuration.http_port = integer_of(value, 0, max_port); }},
        {"memory_limit", [&] { configuration.memory_limit = parse_memory_limit(text_of(value)); }},
        {"time_zone", [&] { configuration.time_zone = &TimeZone::named(text_of(value)); }},
        {"unix_socket_directory", [&] { configuration.unix_socket_directory = text_of(value); }},
        {"tls_certificate", [&] { configuration.tls_certificate = text_of(value); }},
        {"tls_key", [&] { configuration.tls_key = text_of(value); }},
        {"max_connections", [&] { configuration.max_connections = integer_of(value, 1, 100'000); }},
    };
    if (const auto found = setters.find(key); found != setters.end()) {
        found->second();
        return;
    }
    std::vector<std::string> keys;
    keys.reserve(setters.size());
    for (const auto& [known, setter] : setters) {
        keys.emplace_back(known);
    }
    throw Error(SqlState::config_file_error, "there is no such key").suggesting(key, keys);
}

toml::table parse_file(const Path& file) {
    try {
        return toml::parse(FileSystem::real().read(file));
    } catch (const toml::parse_error& error) {
        throw Error(SqlState::config_file_error, "{}, line {}: {}", file.string(), error.source().begin.line,
                    error.description());
    }
}

}  // namespace

Configuration read_configuration(const Path& file) {
    Configuration configuration;
    for (const auto& [key, value] : parse_file(file)) {
        try {
            set(configuration, key.str(), value);
        } catch (Error& error) {
            throw error.within(
                fmt::format("{}, line {}, key \"{}\"", file.string(), key.source().begin.line, key.str()));
        }
    }
    if (configuration.tls_certificate.empty() != configuration.tls_key.empty()) {
        throw Error(SqlState::config_file_error, "{}: TLS needs both tls_certificate and tls_key", file.string());
    }
    return configuration;
}

std::size_t parse_memory_limit(std::string_view text) {
    double count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count, std::chars_format::fixed);
    const std::string_view unit(end + (end != text.end() && *end == ' ' ? 1 : 0), text.end());
    const double bytes = count * unit_bytes(unit).value_or(0);
    const bool is_in_range = bytes >= min_memory_limit && bytes < 0x1p63;
    if (error != std::errc() || !is_in_range) {
        throw Error(SqlState::config_file_error, "invalid memory limit \"{}\"", text)
            .with_hint("Give a size of at least {}MiB, such as 4GiB or 500MB.", min_memory_limit >> 20);
    }
    return static_cast<std::size_t>(bytes);
}

}  // namespace howdah
