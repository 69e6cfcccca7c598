#include "server/server.h"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <cstdio>
#include <cstdlib>

#include "catalog/catalog.h"
#include "cluster/services.h"
#include "core/memory.h"
#include "core/scratch_file.h"
#include "exec/backup/disks.h"
#include "exec/gate.h"
#include "exec/query_log.h"
#include "exec/session.h"
#include "http/service.h"
#include "mysql/service.h"
#include "pgwire/service.h"
#include "server/listener.h"
#include "server/process.h"
#include "storage/state/store.h"

namespace howdah {
namespace {

constexpr std::chrono::seconds stop_patience{5};

Settings in_zone(Settings settings, const TimeZone* zone) {
    settings.time_zone = zone;
    return settings;
}

/// Scripts and tests wait for these lines, and read the ports from them.
std::string ready_message(const Configuration& configuration, const Port& postgres, const Port& http) {
    const std::string& address = configuration.listen;
    return fmt::format(
        "Howdah {0} is ready, with its data in {1}.\n"
        "Open the console at http://{4}:{5}/ in a browser, or connect with either of:\n\n"
        "    psql -h {2} -p {3} -U default\n"
        "    curl http://{4}:{5}/ -d 'SELECT 1'\n\n",
        HOWDAH_VERSION, configuration.data.string(), address, postgres.number(),
        address.find(':') == std::string::npos ? address : fmt::format("[{}]", address), http.number());
}

/// Whatever was acknowledged is on disk already, so work that will not end is safe to abandon.
void exit_if_stopping_stalls() {
    std::thread([] {
        std::this_thread::sleep_for(stop_patience);
        spdlog::warn("exiting without waiting for the work that is still running");
        std::_Exit(EXIT_SUCCESS);
    }).detach();
}

void apply_reloadable(const Configuration& configuration) {
    set_slow_query_time(configuration.slow_query_ms);
    set_backup_disks(configuration.backup_disks);
}

/// A file with a mistake changes nothing.
void reload(const std::function<Configuration()>& read, std::optional<TlsIdentity>& tls, cluster::Node& node) {
    try {
        const Configuration changed = read();
        if (tls.has_value() == changed.tls_key.empty()) {
            throw Error(SqlState::config_file_error, "turning TLS on or off takes a restart");
        }
        if (tls) {
            tls->reload(changed.tls_certificate, changed.tls_key);
        }
        node.replace_clusters(changed.cluster);
        apply_reloadable(changed);
        spdlog::info("reloaded the certificate, clusters, backup disks and slow_query_ms");
    } catch (const Error& error) {
        spdlog::error("keeping the configuration as it was: {}", error.message());
    }
}

}  // namespace

void run_server(const std::function<Configuration()>& read_configuration) {
    const Configuration configuration = read_configuration();
    prepare_process();
    spdlog::set_default_logger(spdlog::stderr_color_mt("howdah"));
    spdlog::set_pattern("%Y-%m-%d %T.%e %^%l%$: %v");
    if (configuration.memory_limit) {
        set_memory_limit(*configuration.memory_limit);
    }

    apply_reloadable(configuration);

    // These come first, so that a server which cannot have them leaves no data folder behind.
    const Port postgres_port(configuration.listen, configuration.port, "--port");
    const Port http_port(configuration.listen, configuration.http_port, "--http-port");
    std::optional<Port> unix_socket;
    if (!configuration.unix_socket_directory.empty()) {
        unix_socket.emplace(configuration.unix_socket_directory / fmt::format(".s.PGSQL.{}", postgres_port.number()));
    }
    std::optional<TlsIdentity> tls;
    if (!configuration.tls_key.empty()) {
        tls.emplace(configuration.tls_certificate, configuration.tls_key);
    }

    Engine engine(std::filesystem::absolute(configuration.data).lexically_normal());
    set_scratch_folder(engine.catalog().store().folder().temporary());
    cluster::Services cluster(engine, configuration.cluster, {configuration.listen, postgres_port.number()},
                              tls.has_value());
    mysql::Service mysql_copies(engine.catalog());
    const Gate gate(engine, !postgres_port.is_loopback(), tls ? &*tls : nullptr);
    if (gate.is_public() && !tls) {
        spdlog::warn("other machines can connect, and there is no TLS: data and HTTP passwords travel unencrypted");
    }
    Settings postgres_defaults = in_zone(Settings::for_postgres_port(), configuration.time_zone);
    if (const std::string most = std::to_string(configuration.max_connections);
        most != postgres_defaults.show("max_connections")) {
        postgres_defaults.others["max_connections"] = most;
    }
    pgwire::Service postgres(engine, gate, postgres_defaults, configuration.max_connections);
    postgres.on_link([&](Socket& socket) { cluster.node().serve(socket); });
    http::Service http(engine, gate, in_zone({}, configuration.time_zone));

    const auto serve_postgres = [&](Socket& socket) { postgres.serve(socket); };
    const Listener postgres_listener(postgres_port, serve_postgres);
    const Listener http_listener(http_port, [&](Socket& socket) { http.serve(socket); });
    std::optional<Listener> unix_listener;
    if (unix_socket) {
        unix_listener.emplace(*unix_socket, serve_postgres);
    }
    std::fputs(ready_message(configuration, postgres_port, http_port).c_str(), stdout);
    std::fflush(stdout);

    wait_for_stop_signal([&] { reload(read_configuration, tls, cluster.node()); });
    spdlog::info("stopping");
    exit_if_stopping_stalls();
}

}  // namespace howdah
