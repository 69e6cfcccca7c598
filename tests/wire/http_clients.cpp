// What ClickHouse's clients and Prometheus ask of HTTP. tests/web has the clients themselves.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <boost/algorithm/hex.hpp>

#include "tests/runner/raw_client.h"
#include "tests/wire/driver.h"

namespace howdah::testing {
namespace {

using namespace std::string_literals;

struct HttpClient : Connected {
    HttpResponse post(std::string_view body, const std::string& parameters = {}, std::string_view headers = {}) const {
        return http_request(server.http_port(), "POST /?wait_end_of_query=1&" + parameters, body, headers);
    }
    std::string run(std::string_view body) const {
        const HttpResponse response = post(body);
        REQUIRE_MESSAGE(response.status == 200, response.body);
        return response.body;
    }
};

TEST_CASE_FIXTURE(HttpClient, "binary formats have ClickHouse's bytes") {
    CHECK(run("SELECT toDecimal32(1, 2), toUUID('00000000-0000-0001-0000-000000000002'), toIPv6('::3'), NULL, ['a'] "
              "FORMAT RowBinary") == "d\0\0\0\1\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0"s + std::string(15, '\0') + "\3\1\1\1a");
    CHECK(run("SELECT nullIf(toUInt8(number + 7), 7) AS n FROM numbers(1) FORMAT Native") ==
          "\1\1\1n\17Nullable(UInt8)\1\0"s);
    CHECK(run("SELECT 7 AS n FORMAT RowBinaryWithNamesAndTypes") == "\1\1n\5UInt8\7");
    CHECK(run("SELECT [toLowCardinality('x')] AS n FORMAT Native") ==
          "\1\1\1n\35Array(LowCardinality(String))\1\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\0\6\0\0\0\0\0\0"
          "\2\0\0\0\0\0\0\0\0\1x\1\0\0\0\0\0\0\0\1"s);
}

TEST_CASE_FIXTURE(HttpClient, "every type survives each binary format, over many segments") {
    run(R"(CREATE TABLE source ENGINE = MergeTree ORDER BY n AS
           SELECT number AS n, n % 2 = 0 ? true : false AS b, toInt128(n) * -1000000000000000000 AS wide,
                  toFloat32(n / 8) AS f, toDecimal32(n / 4, 2) AS d4, toDecimal64(n, 5) AS d8, toDecimal128(n, 20) AS d16,
                  toString(n) AS s, toFixedString(toString(n), 5) AS fixed, CAST(n % 2 + 1, 'Enum8(\'a\' = 1, \'b\' = 2)') AS e,
                  generateUUIDv4() AS u, toIPv4(toUInt32(n)) AS v4, toIPv6('2001:db8::1') AS v6, toDate(n) AS day,
                  toDate32('1950-01-01') + n AS day32, toDateTime(n, 'Asia/Tokyo') AS t, toDateTime64(n / 8, 3) AS t64,
                  nullIf(n % 3, 0) AS maybe, toLowCardinality(nullIf(toString(n % 300), '7')) AS coded,
                  arrayMap(x -> [nullIf(x, 1)], range(n % 4)) AS nested, map(s, (n, [s])) AS m, (fixed, maybe) AS pair,
                  initializeAggregation('uniqState', n) AS state
           FROM numbers(20000))");
    const std::string digest =
        "SELECT count(), sum(cityHash64(toString(tuple(* EXCEPT state)))), uniqMerge(state) FROM ";
    for (const std::string format : {"Native", "RowBinary", "RowBinaryWithNames", "RowBinaryWithNamesAndTypes"}) {
        CAPTURE(format);
        run("CREATE OR REPLACE TABLE copy AS source");
        const std::string insert =
            "INSERT INTO copy FORMAT " + format + "\n" + run("SELECT * FROM source FORMAT " + format);
        CHECK(post(insert.substr(0, insert.size() - 1)).body.find("cut short") != std::string::npos);
        run(insert);
        CHECK(run(digest + "copy") == run(digest + "source"));
    }
}

TEST_CASE_FIXTURE(HttpClient, "PostgreSQL's types survive binary formats") {
    REQUIRE(
        driver.run("CREATE TABLE source (v varchar(5), t timestamp, c time, i interval, b bytea, n numeric, j json)")
            .state()
            .empty());
    run("INSERT INTO source VALUES ('a', '2024-02-29 01:02:03.5', '01:02:03', '1 day', 'xy', 1.50, '{}'), "
        "(NULL, NULL, NULL, NULL, NULL, NULL, NULL)");
    const std::string rows = run("SELECT * FROM source");
    for (const std::string format : {"Native", "RowBinary"}) {
        const std::string data = run("SELECT * FROM source FORMAT " + format);
        run("TRUNCATE source");
        run(fmt::format("INSERT INTO source FORMAT {}\n{}", format, data));
        CHECK(run("SELECT * FROM source") == rows);
    }
}

TEST_CASE_FIXTURE(HttpClient, "an Accept-Encoding that is declined or unknown leaves a result as it is") {
    CHECK(post("SELECT 1", "", "Accept-Encoding: br, gzip;q=0\r\n").body == "1\n");
    CHECK(post("SELECT 1", "enable_http_compression=0", "Accept-Encoding: gzip\r\n").body == "1\n");
    CHECK(post("SELECT 1", "", "Accept-Encoding: br, gzip;q=0.5\r\n").body.starts_with("\x1f\x8b"));
    CHECK(post("SELECT 1", "", "Content-Encoding: br\r\n").status == 501);
}

TEST_CASE_FIXTURE(HttpClient, "ClickHouse's compressed frames go both ways, and are checked") {
    run("CREATE TABLE t (n UInt32) ENGINE = Memory");
    const std::string insert = "decompress=1&query=INSERT+INTO+t+FORMAT+CSV";
    // ClickHouse made these: plain, LZ4 and ZSTD.
    const std::string frames = boost::algorithm::unhex(
        "309cc6f4ac5c75a2cf4998cac37d707802130000000a000000313233343536370a310a"
        "aff61c1ee2cf9ba8c333652999398736821c000000f40100008f313233343536370a0800ffd5500a3132330a"
        "03009b134d8c61a9d97c28afefbc65149023000000f401000028b52ffd60f40085000048313233343536370a0a0100e8530b17"s);
    CHECK(post(frames, insert).status == 200);
    CHECK(post("x" + frames.substr(1), insert).body.find("checksum") != std::string::npos);
    CHECK(post(frames.substr(0, frames.size() - 1), insert).body.find("cut short") != std::string::npos);
    CHECK(post(post("SELECT number FROM numbers(300000)", "compress=1").body, insert).status == 200);
    CHECK(run("SELECT count() FROM t") == "300128\n");
}

TEST_CASE_FIXTURE(HttpClient, "a query's id cannot add a header") {
    CHECK(post("SELECT 1", "query_id=a%0D%0AInjected:+1").head.find("\nInjected") == std::string::npos);
}

TEST_CASE_FIXTURE(HttpClient, "a session can be closed, and keeps no parameter") {
    CHECK(post("SELECT {n:UInt8}", "session_id=s&param_n=4").body == "4\n");
    CHECK(post("SELECT {n:UInt8}", "session_id=s&close_session=1").status == 400);
    CHECK(post("SELECT 1", "session_id=s&session_check=1").status == 404);
}

TEST_CASE_FIXTURE(HttpClient, "metrics count statements and rows, and need the password") {
    run(R"(CREATE TABLE `a"b` ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(5))");
    post("SELECT absent");
    const std::string metrics = http_request(server.http_port(), "GET /metrics").body;
    for (const char* line :
         {"# TYPE howdah_queries_total counter\nhowdah_queries_total 2\n", "howdah_failed_queries_total 1\n",
          "howdah_written_rows_total 5\n", "# TYPE howdah_query_duration_seconds histogram\n",
          "howdah_query_duration_seconds_bucket{le=\"+Inf\"} 2\n",
          "howdah_table_rows{database=\"default\",table=\"a\\\"b\"} 5\n"}) {
        CHECK_MESSAGE(metrics.find(line) != std::string::npos, std::string(line));
    }
    run("ALTER USER default PASSWORD 'secret'");
    CHECK(http_request(server.http_port(), "GET /metrics").status == 401);
}

TEST_CASE_FIXTURE(HttpClient, "an uploaded file becomes a table, but not by GET or under a path") {
    const auto upload = [&](const std::string& request) {
        return http_request(server.http_port(), request, "a,b\n1,x\n");
    };
    CHECK(upload("GET /import?file=t.csv").status == 403);
    CHECK(upload("POST /import?file=t.csv&readonly=1").status == 403);
    CHECK(upload("POST /import?file=../t.csv").status == 400);
    CHECK(upload("POST /import?file=t.csv").body == "{\"table\":\"t\",\"rows\":1,\"notices\":[]}\n");
    CHECK(upload("POST /import?file=t.csv").body.find("42P07") != std::string::npos);
    CHECK(upload("POST /import?file=more.csv&table=t").status == 200);
    CHECK(run("SELECT sum(a) FROM t") == "2\n");
}

TEST_CASE_FIXTURE(HttpClient, "an upload needs its rights before it is read, and may have an empty key") {
    CHECK(http_request(server.http_port(), "POST /import?file=t.jsonl", R"({"a":1,"":2,"b":{"":3}})").status == 200);
    CHECK(run("SELECT a, c2, b FROM t") == "1\t2\t{\"\":3}\n");

    run("CREATE USER reader");
    run("GRANT SELECT ON t TO reader");
    // Had the body been read, its encoding would be the error.
    const HttpResponse refusal =
        http_request(server.http_port(), "POST /import?file=t.csv&table=t&user=reader", "\xFF\n");
    CHECK(refusal.body.find("42501") != std::string::npos);
}

TEST_CASE_FIXTURE(HttpClient, "only a browser gets the console at /, and only from the server's own host") {
    const HttpResponse page = http_request(server.http_port(), "GET /", {}, "Accept: text/html\r\n");
    CHECK(page.body.starts_with("<!doctype html>"));
    CHECK(page.head.find("frame-ancestors 'none'") != std::string::npos);
    CHECK(http_request(server.http_port(), "GET /").body == "Ok.\n");
    CHECK(http_request(server.http_port(), "GET /console/main.js", {}, "Host: evil.example\r\n").status == 403);
}

}  // namespace
}  // namespace howdah::testing
