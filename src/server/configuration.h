#pragma once
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "cluster/configuration.h"
#include "core/calendar.h"
#include "core/file_system.h"

namespace howdah {

/// How to run a server. Each field is a key of the configuration file.
struct Configuration {
    Path data = "howdah-data";
    std::string listen = "127.0.0.1";
    /// For both ports, 0 takes any that is free.
    std::uint16_t port = 5433;
    std::uint16_t http_port = 8123;
    /// Without one, it is most of the machine's memory.
    std::optional<std::size_t> memory_limit;
    const TimeZone* time_zone = &TimeZone::utc();
    std::size_t max_connections = 4096;
    /// Empty for no Unix socket.
    Path unix_socket_directory;
    /// Both are empty for no TLS.
    Path tls_certificate;
    Path tls_key;
    /// Zero logs none.
    std::chrono::milliseconds slow_query_ms{0};
    /// The table `[backup_disks]`.
    std::map<std::string, Path> backup_disks;
    /// The tables `[macros]`, `[zookeeper]`, `[cluster]` and `[clusters]`.
    cluster::Configuration cluster;
};

/// Reads a TOML file over the defaults. Throws config_file_error for an unknown key or a bad value.
Configuration read_configuration(const Path& file);

/// Reads a size such as `4GiB`, `500MB` or `1048576`.
std::size_t parse_memory_limit(std::string_view text);

}  // namespace howdah
