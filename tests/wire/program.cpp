// Starting, configuring and stopping `howdah serve`.
#include <doctest/doctest.h>

#include <csignal>

#include "tests/runner/raw_client.h"
#include "tests/wire/driver.h"

namespace howdah::testing {
namespace {

void check_refusal(std::vector<std::string> options, const std::string& cause) {
    options.insert(options.begin(), {server_program(), "serve", "--http-port=0"});
    const Outcome outcome = run_to_end(options);
    CAPTURE(outcome.output);
    CHECK(outcome.status == 1);
    CHECK(outcome.output.find(cause) != std::string::npos);
}

TEST_CASE("a server that cannot start says why") {
    const TestServer running;
    const ScratchFolder folder;
    const std::string data = "--data=" + (folder.path() / "data").string();
    const std::string port = std::to_string(running.port());

    check_refusal({"--port=0", "--data", running.data_folder()}, running.data_folder());
    check_refusal({data, "--port", port}, "port " + port + " is already in use");
    check_refusal({data, "--port=0", "--listen=nowhere"}, "not an IP address");
    check_refusal({data, "--port=0", "--config",
                   folder.write("tls.toml", "tls_certificate = 'absent.pem'\ntls_key = 'absent.pem'")},
                  "absent.pem");
    check_refusal({data, "--memory-limit=plenty"}, "plenty");
    check_refusal({data, "--config", folder.write("key.toml", "prot = 1")}, "line 1, key \"prot\"");
    check_refusal({data, "--config", folder.write("value.toml", "port = 70000")}, "from 0 to 65535");
    check_refusal({data, "--config", folder.write("syntax.toml", "\nport =")}, "line 2");
    check_refusal({data, "--config", folder.write("open.toml", "zookeeper.hosts = ['127.0.0.1:" + port + "']")},
                  "cluster.secret");
    check_refusal({data, "--config", folder.write("shard.toml", "clusters.main.shards = [{replicas = ['node']}]")},
                  "key \"clusters.main.shards.replicas\"");
    CHECK(!exists(folder.path() / "data"));
    check_refusal({data, "--port=0", "--listen=0.0.0.0"}, "user \"default\" has no password");
}

TEST_CASE("the configuration file sets the zone and the limit on connections") {
    const ScratchFolder folder;
    const TestServer server({"--config", folder.write("howdah.toml", "time_zone = 'Asia/Tokyo'\nmax_connections = 1")});
    const Driver first(server);
    CHECK(first.run("SELECT toDateTime(0)").value() == "1970-01-01 09:00:00+09");
    CHECK(std::string(PQerrorMessage(Driver(server).get())).find("max_connections") != std::string::npos);
}

TEST_CASE("a slow query is one line in the log") {
    const ScratchFolder folder;
    Process server({server_program(), "serve", "--port=0", "--http-port=0", "--data", folder.path() / "data",
                    "--config", folder.write("howdah.toml", "slow_query_ms = 50")},
                   Process::Capture::output_and_errors);
    const auto line_with = [&](std::string_view text) {
        std::optional<std::string> line = server.read_line();
        while (line && line->find(text) == std::string::npos) {
            line = server.read_line();
        }
        return line.value_or("");
    };
    const std::string curl = line_with("curl");
    http_request(std::stoi(curl.substr(curl.rfind(':') + 1)), "POST /?query_id=nap", "SELECT\nsleep(0.06)");
    server.send_signal(SIGTERM);
    CHECK(line_with("slow query").ends_with("id=\"nap\" query=\"SELECT\\nsleep(0.06)\"\n"));
}

TEST_CASE("a Unix socket serves clients, and goes with its server") {
    const ScratchFolder folder;
    TestServer server({"--unix-socket-directory", folder.path()});
    const Driver driver(server, "host=" + folder.path().string());
    CHECK(driver.run("SELECT client_port FROM pg_stat_activity").value() == "-1");
    server.stop(SIGINT);
    CHECK(is_empty(folder.path()));
}

TEST_CASE("a signal stops the server cleanly, whatever its clients are doing") {
    for (const int signal : {SIGINT, SIGTERM}) {
        TestServer server;
        const Driver idle(server);
        const Driver busy(server);
        const Driver not_reading(server);
        const auto silent = connect_to(server.http_port());
        PQsendQuery(busy.get(), "SELECT sum(intHash64(number)) FROM numbers(1000000000000000)");
        PQsendQuery(not_reading.get(), "SELECT number FROM numbers(1000000000000000)");

        CHECK(server.stop(signal) == 0);
        idle.run("SELECT 1");
        CHECK(std::string(PQerrorMessage(idle.get())).find("administrator command") != std::string::npos);
    }
}

}  // namespace
}  // namespace howdah::testing
