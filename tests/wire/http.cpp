#include <doctest/doctest.h>

#include "tests/runner/raw_client.h"
#include "tests/wire/driver.h"

namespace howdah::testing {
namespace {

struct OverHttp : Connected {
    OverHttp() { REQUIRE(post("", "CREATE TABLE t (id Int32) ENGINE = MergeTree ORDER BY id").status == 200); }

    HttpResponse get(const std::string& target, std::string_view headers = {}) const {
        return http_request(server.http_port(), "GET " + target, {}, headers);
    }
    HttpResponse post(const std::string& parameters, std::string_view body) const {
        return http_request(server.http_port(), "POST /?" + parameters, body);
    }
    std::string count() const { return post("", "SELECT count() FROM t").body; }
};

TEST_CASE_FIXTURE(OverHttp, "a statement comes in the body, the query parameter or both") {
    CHECK(get("/ping").body == "Ok.\n");
    CHECK(post("", "SELECT 1, 'a'").body == "1\ta\n");
    CHECK(get("/?query=SELECT+1%2B1").body == "2\n");
    CHECK(post("query=SELECT+1", ", 'a' FORMAT CSV").body == "1,\"a\"\n");
    CHECK(post("default_format=CSV", "SELECT 1, 2").body == "1,2\n");
    CHECK(post("database=system", "SELECT currentDatabase()").body == "system\n");

    CHECK(post("query=INSERT+INTO+t+FORMAT+CSV", "1\n2\n").status == 200);
    CHECK(post("query=INSERT+INTO+t+VALUES", "(3)").status == 200);
    CHECK(post("", "INSERT INTO t FORMAT CSV\n4\n").status == 200);
    CHECK(count() == "4\n");
}

TEST_CASE_FIXTURE(OverHttp, "a failure has a status, a SQLSTATE and a place") {
    const HttpResponse unknown = post("", "SELECT\n  absent");
    CHECK(unknown.status == 404);
    CHECK(unknown.body.starts_with("Code: 47. DB::Exception: line 2, column 3"));
    CHECK(unknown.body.ends_with("(UNKNOWN_IDENTIFIER) (SQLSTATE 42703)\n"));
    CHECK(post("", "SELECT 1; SELECT 2").status == 400);
    CHECK(post("no_such_setting=1", "SELECT 1").body.find("no_such_setting") != std::string::npos);
    CHECK(post("max_execution_time=0.01", "SELECT sleep(1)").status == 500);
    CHECK(get("/?query=%zz").status == 400);
    CHECK(get("/elsewhere").status == 404);
    CHECK(send_and_drain(server.http_port(), "nonsense\r\n\r\n").starts_with("HTTP/1.1 400"));
}

TEST_CASE_FIXTURE(OverHttp, "GET never writes") {
    REQUIRE(post("", "CREATE SEQUENCE s").status == 200);
    for (const char* query :
         {"INSERT+INTO+t+VALUES+(1)", "INSERT+INTO+t+VALUES+(1)&readonly=0", "DROP+TABLE+t",
          "INSERT+INTO+t+SETTINGS+readonly=0+VALUES+(1)", "INSERT+INTO+t+SELECT+1+SETTINGS+readonly=0",
          "SELECT+nextval('s')+SETTINGS+readonly=0", "SELECT+nextval('s')+FORMAT+CSV+SETTINGS+readonly=0",
          "CREATE+DATABASE+d", "SYSTEM+STOP+MERGES"}) {
        CAPTURE(std::string(query));
        CHECK(get(std::string("/?query=") + query).status == 403);
    }
    CHECK(count() == "0\n");
}

TEST_CASE_FIXTURE(OverHttp, "requests that a foreign page could cause are refused") {
    CHECK(get("/ping", "Host: localhost:1\r\nOrigin: http://localhost:1\r\n").status == 200);
    CHECK(get("/ping", "Host: [::1]:1\r\n").status == 200);
    for (const char* headers : {"Host: evil.example\r\n", "Host: 127.0.0.1.evil.example\r\n",
                                "Host: localhost:1\r\nOrigin: http://localhost:2\r\n",
                                "Host: localhost\r\nOrigin: null\r\n", "Sec-Fetch-Site: cross-site\r\n"}) {
        CAPTURE(std::string(headers));
        CHECK(get("/?query=SELECT+1", headers).status == 403);
    }
}

TEST_CASE_FIXTURE(OverHttp, "a session keeps what SET and BEGIN do, but not a request's own settings") {
    const char* epoch = "SELECT toDateTime(0)";
    post("session_id=a", "SET session_timezone = 'Asia/Tokyo'");
    CHECK(post("session_id=a&session_timezone=Asia/Shanghai", epoch).body == "1970-01-01 08:00:00\n");
    CHECK(post("session_id=a", epoch).body == "1970-01-01 09:00:00\n");
    CHECK(post("session_id=b", epoch).body == "1970-01-01 00:00:00\n");
    CHECK(get("/?session_id=a&query=SELECT+1").status == 200);

    post("session_id=a", "BEGIN");
    post("session_id=a", "INSERT INTO t VALUES (1)");
    CHECK(get("/?session_id=a&query=COMMIT").status == 403);
    CHECK(count() == "0\n");
    post("session_id=a", "COMMIT");
    CHECK(count() == "1\n");
}

TEST_CASE_FIXTURE(OverHttp, "a session that expires rolls back and frees its locks") {
    post("session_id=a", "BEGIN");
    REQUIRE(post("session_id=a&session_timeout=0", "DROP TABLE t").status == 200);
    CHECK(driver.run("DROP TABLE t").tag() == "DROP TABLE");
    CHECK(post("session_id=a&session_check=1", "SELECT 1").status == 404);
}

TEST_CASE_FIXTURE(OverHttp, "one connection carries several requests, with bodies in chunks") {
    const std::string responses = send_and_drain(server.http_port(),
                                                 "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
                                                 "4\r\nSELE\r\n5\r\nCT 42\r\n0\r\n\r\n"
                                                 "GET /ping HTTP/1.1\r\nConnection: close\r\n\r\n");
    CHECK(responses.find("\r\n\r\n42\nHTTP/1.1 200") != std::string::npos);
    CHECK(responses.ends_with("Ok.\n"));
}

TEST_CASE_FIXTURE(OverHttp, "a long result is streamed, and lacks its last chunk if it fails") {
    const auto stream = [&](const std::string& divisor) {
        return send_and_drain(server.http_port(), "GET /?query=SELECT+number,intDiv(1," + divisor +
                                                      ")+FROM+numbers(2000000) HTTP/1.1\r\nConnection: close\r\n\r\n");
    };
    CHECK(stream("1").ends_with("\r\n0\r\n\r\n"));
    const std::string failed = stream("1999999-number");
    CHECK(failed.starts_with("HTTP/1.1 200"));
    CHECK(failed.find("SQLSTATE 22012") != std::string::npos);
    CHECK(!failed.ends_with("\r\n0\r\n\r\n"));
}

}  // namespace
}  // namespace howdah::testing
