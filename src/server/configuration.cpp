#include "server/configuration.h"

#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <functional>
#include <limits>
#include <map>

#include "core/error.h"
#include "server/cluster_keys.h"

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

std::map<std::string_view, ValueReader> keys_of(Configuration& configuration) {
    using Node = const toml::node&;
    constexpr std::int64_t max_port = std::numeric_limits<std::uint16_t>::max();
    std::map<std::string_view, ValueReader> keys = {
        {"data", [&](Node value) { configuration.data = text_of(value); }},
        {"listen", [&](Node value) { configuration.listen = text_of(value); }},
        {"port", [&](Node value) { configuration.port = integer_of(value, 0, max_port); }},
        {"http_port", [&](Node value) { configuration.http_port = integer_of(value, 0, max_port); }},
        {"memory_limit", [&](Node value) { configuration.memory_limit = parse_memory_limit(text_of(value)); }},
        {"time_zone", [&](Node value) { configuration.time_zone = &TimeZone::named(text_of(value)); }},
        {"unix_socket_directory", [&](Node value) { configuration.unix_socket_directory = text_of(value); }},
        {"tls_certificate", [&](Node value) { configuration.tls_certificate = text_of(value); }},
        {"tls_key", [&](Node value) { configuration.tls_key = text_of(value); }},
        {"max_connections", [&](Node value) { configuration.max_connections = integer_of(value, 1, 100'000); }},
        {"slow_query_ms",
         [&](Node value) {
             configuration.slow_query_ms = std::chrono::milliseconds(integer_of(value, 0, 86'400'000));
         }},
        {"backup_disks",
         [&](Node disks) {
             for_each_key(disks, [&](std::string_view name, Node folder) {
                 configuration.backup_disks.emplace(name, std::filesystem::absolute(text_of(folder)));
             });
         }},
    };
    keys.merge(cluster_keys(configuration.cluster));
    return keys;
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
    const toml::table table = parse_file(file);
    try {
        read_keys(table, keys_of(configuration));
    } catch (const Error& error) {
        throw Error(error.state(), "{}, {}", file.string(), error.message()).with_hint("{}", error.hint());
    }
    const bool has_peers = !configuration.cluster.clusters.empty() || !configuration.cluster.zookeeper_hosts.empty();
    if (has_peers && configuration.cluster.secret.empty()) {
        throw Error(SqlState::config_file_error, "{}: clusters and ZooKeeper need the key \"cluster.secret\"",
                    file.string())
            .with_hint("Give every node the same one, under [cluster].");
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
