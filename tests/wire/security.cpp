// Passwords and TLS, on both ports.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "tests/runner/raw_client.h"
#include "tests/wire/driver.h"

namespace howdah::testing {
namespace {

/// A server with a self-signed certificate, and the user `ann` with a password.
struct Secured {
    ScratchFolder folder;
    std::string certificate = folder.path() / "certificate.pem";
    TestServer server{{"--config", configure_tls()}};
    Driver admin{server};

    Secured() { REQUIRE(admin.run("CREATE USER ann PASSWORD 'sésame:1'").state().empty()); }

    std::string configure_tls() const {
        const std::string key = folder.path() / "key.pem";
        REQUIRE(run_to_end({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                            "-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out",
                            certificate})
                    .status == 0);
        return folder.write("howdah.toml", fmt::format("tls_certificate = '{}'\ntls_key = '{}'", certificate, key));
    }

    std::string refusal(const std::string& options) const { return PQerrorMessage(Driver(server, options).get()); }
};

TEST_CASE_FIXTURE(Secured, "SCRAM lets in only the right password, with and without TLS and channel binding") {
    for (const std::string mode :
         {"sslmode=disable", "sslmode=require channel_binding=disable", "channel_binding=require"}) {
        CAPTURE(mode);
        const Driver ann(server, "user=ann password=sésame:1 " + mode);
        CHECK(ann.run("SELECT current_user").value() == "ann");
        CHECK(PQsslInUse(ann.get()) == (mode == "sslmode=disable" ? 0 : 1));
        CHECK(refusal("user=ann password=sesame:1 " + mode).find("authentication failed") != std::string::npos);
    }
    CHECK(refusal("sslmode=verify-full sslrootcert=" + certificate).empty());
}

TEST_CASE_FIXTURE(Secured, "SIGHUP brings a new certificate into use, and leaves connections open") {
    const std::string verified = "user=ann password=sésame:1 channel_binding=require sslmode=verify-full sslrootcert=";
    configure_tls();
    REQUIRE(!refusal(verified + certificate).empty());
    server.send_signal(SIGHUP);
    for (int tries = 0; tries < 1000 && !refusal(verified + certificate).empty(); ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    CHECK(refusal(verified + certificate).empty());
    CHECK(admin.run("SELECT 1").value() == "1");

    folder.write("key.pem", "damaged");
    server.send_signal(SIGHUP);
    CHECK(refusal(verified + certificate).empty());
    CHECK(server.stop(SIGTERM) == 0);
}

TEST_CASE_FIXTURE(Secured, "a large statement and a large result pass through TLS") {
    const std::string text(1'000'000, 'x');
    REQUIRE(PQsslInUse(admin.get()) == 1);
    CHECK((admin.run("SELECT $1", {{text}}).value() == text));
}

TEST_CASE_FIXTURE(Secured, "bytes sent in the clear after the request for TLS are refused") {
    using namespace std::string_literals;
    CHECK(send_and_drain(server.port(), "\0\0\0\x08\x04\xd2\x16\x2f"s + "smuggled").find("08P01") != std::string::npos);
}

TEST_CASE_FIXTURE(Secured, "HTTP checks the same passwords, and speaks TLS on the same port") {
    const auto status_of = [&](const std::string& parameters, std::string_view headers = {}) {
        return http_request(server.http_port(), "POST /?" + parameters, "SELECT 1", headers).status;
    };
    CHECK(status_of("user=ann") == 401);
    CHECK(status_of("user=ann&password=wrong") == 401);
    CHECK(status_of("user=ann&password=s%C3%A9same:1") == 200);
    CHECK(status_of("", "X-ClickHouse-User: ann\r\nX-ClickHouse-Key: sésame:1\r\n") == 200);
    CHECK(run_to_end({"curl", "--silent", "--show-error", "--noproxy", "*", "--cacert", certificate, "--user",
                      "ann:sésame:1", "--data", "SELECT currentUser()",
                      fmt::format("https://127.0.0.1:{}/", server.http_port())})
              .output == "ann\n");
}

TEST_CASE_FIXTURE(Secured, "a user can neither read nor stop another's session, and passwords are never shown") {
    const Driver ann(server, "user=ann password=sésame:1");
    CHECK(std::string(PQparameterStatus(ann.get(), "is_superuser")) == "off");
    CHECK(std::string(PQparameterStatus(ann.get(), "session_authorization")) == "ann");
    const std::string admin_id = std::to_string(PQbackendPID(admin.get()));
    CHECK(ann.run("SELECT query FROM pg_stat_activity WHERE pid = " + admin_id).value() == "<insufficient privilege>");
    CHECK(ann.run("SELECT pg_terminate_backend(" + admin_id + ")").state() == "42501");
    CHECK(Driver(server).run("SELECT count() FROM pg_stat_activity WHERE query LIKE 'CREATE%'").value() == "0");
}

}  // namespace
}  // namespace howdah::testing
