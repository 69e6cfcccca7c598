#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/wire/driver.h"

namespace howdah::testing {
namespace {

struct Sample {
    const char* sql;
    ::Oid oid;
    const char* hex;  // The binary format of the value in PostgreSQL.
};

constexpr Sample samples[] = {
    {"true", 16, "01"},
    {"1 = 2", 16, "00"},
    {"toInt8(-2)", 21, "fffe"},
    {"toUInt8(255)", 21, "00ff"},
    {"toUInt16(65535)", 23, "0000ffff"},
    {"toUInt32(4294967295)", 20, "00000000ffffffff"},
    {"toInt64(-1)", 20, "ffffffffffffffff"},
    {"toFloat32(0.5)", 700, "3f000000"},
    {"toFloat64(-2)", 701, "c000000000000000"},
    {"toUInt64(0)", 1700, "0000000000000000"},
    {"toUInt64(100000000)", 1700, "00010002000000000001"},
    {"toUInt64(18446744073709551615)", 1700, "000500040000000007341a5802e103bb064f"},
    {"toDecimal64('-12345.678', 3)", 1700, "0003000140000003000109291a7c"},
    {"toDecimal128('0.00001', 5)", 1700, "0001fffe0000000503e8"},
    {"toDecimal32('600.5', 4)", 1700, "000200000000000402581388"},
    {"'茶'", 25, "e88cb6"},
    {"unhex('FF00')::bytea", 17, "ff00"},
    {"toUUID('00112233-4455-6677-8899-aabbccddeeff')", 2950, "00112233445566778899aabbccddeeff"},
    {"toIPv4('192.0.2.1')", 869, "02200004c0000201"},
    {"toIPv6('2001:db8::1')", 869, "0380001020010db8000000000000000000000001"},
    {"toDate('2000-01-02')", 1082, "00000001"},
    {"toDate32('1999-12-31')", 1082, "ffffffff"},
    {"toDateTime('2000-01-01 00:00:01')", 1184, "00000000000f4240"},
    {"toDateTime64('1999-12-31 23:59:59.999', 3)", 1184, "fffffffffffffc18"},
    {"[toInt32(7), NULL]", 1007, "00000001000000010000001700000002000000010000000400000007ffffffff"},
    {"['\"']", 1009, "00000001000000000000001900000001000000010000000122"},
    {"CAST([] AS Array(Int64))", 1016, "000000000000000000000014"},
    {"'2000-01-01 00:00:01'::timestamp", 1114, "00000000000f4240"},
    {"'00:00:01'::time", 1083, "00000000000f4240"},
    {"'1 mon 2 days 00:00:01'::interval", 1186, "00000000000f42400000000200000001"},
    {"7::oid", 26, "00000007"},
    {"'a'::name", 19, "61"},
    {"[[1]]", 114, "5b5b315d5d"},
};

std::string hex_of(std::string_view bytes) {
    return fmt::format("{:02x}", fmt::join(std::vector<std::uint8_t>(bytes.begin(), bytes.end()), ""));
}

TEST_CASE_FIXTURE(Connected, "each type has PostgreSQL's binary format, both ways") {
    for (const Sample& sample : samples) {
        const std::string sql = std::string("SELECT ") + sample.sql;
        CAPTURE(sql);
        const Reply binary = driver.run(sql, {}, true);
        CHECK(PQftype(binary.get(), 0) == sample.oid);
        CHECK(hex_of(binary.value()) == sample.hex);

        const Reply echo = driver.run("SELECT $1", {{binary.value(), sample.oid, true}});
        CHECK(echo.value() == driver.run(sql).value());
    }
}

TEST_CASE_FIXTURE(Connected, "an interval keeps its unit in both formats") {
    CHECK(driver.run("SELECT INTERVAL 3 DAY").value() == "3 days");
    CHECK(driver.run("SELECT INTERVAL -5 MINUTE").value() == "-00:05:00");
    CHECK(hex_of(driver.run("SELECT INTERVAL 2 QUARTER", {}, true).value()) == "00000000000000000000000000000006");
}

TEST_CASE_FIXTURE(Connected, "binary COPY reads what it writes, cut anywhere, and refuses damage") {
    driver.run("CREATE TABLE t (n UInt64, s Nullable(String), a Array(Date), d Decimal(9, 2)) ENGINE = Memory");
    const std::string rows =
        "SELECT number, if(number = 1, NULL, '茶'), [toDate(number)], toDecimal32(number, 2) / 4 FROM numbers(3)";
    REQUIRE(driver.run("COPY (" + rows + ") TO STDOUT (FORMAT binary)").status() == PGRES_COPY_OUT);
    std::string data;
    char* piece = nullptr;
    for (int size = 0; (size = PQgetCopyData(driver.get(), &piece, 0)) > 0; PQfreemem(piece)) {
        data.append(piece, size);
    }
    CHECK(hex_of(data).starts_with("5047434f50590aff0d0a0000000000000000000004"));

    const auto load = [&](std::string_view bytes) {
        REQUIRE(PQbinaryTuples(driver.run("COPY t FROM STDIN (FORMAT binary)").get()) == 1);
        for (const char& byte : bytes) {
            PQputCopyData(driver.get(), &byte, 1);
        }
        PQputCopyEnd(driver.get(), nullptr);
        return driver.next();
    };
    CHECK(load(data).tag() == "COPY 3");
    for (const std::string& damaged : {data.substr(1), data.substr(0, data.size() - 3), data + 'x'}) {
        CHECK(load(damaged).state() == "22P04");
    }
    const auto all_of = [&](const std::string& query) {
        return driver.run("SELECT toString(groupArray(tuple(*))) FROM (" + query + ")").value();
    };
    CHECK(all_of("SELECT * FROM t").starts_with("[(0,"));
    CHECK(all_of("SELECT * FROM t") == all_of(rows));
}

TEST_CASE_FIXTURE(Connected, "a malformed binary parameter is refused") {
    CHECK(driver.run("SELECT $1", {{"abc", 23, true}}).state() == "22P03");
    CHECK(driver.run("SELECT $1", {{"abcde", 23, true}}).state() == "22P03");
    CHECK(driver.run("SELECT $1", {{"\x7f\xff\xff\xff", 1082, true}}).state() == "22008");
}

TEST_CASE_FIXTURE(Connected, "text that is not UTF-8 is refused in both formats, by its column") {
    for (const char* value : {"unhex('FF')", "[unhex('FF')]"}) {
        for (const bool is_binary : {false, true}) {
            const Reply refused = driver.run(fmt::format("SELECT {} AS raw", value), {}, is_binary);
            CHECK(refused.state() == "22021");
            CHECK(refused.value().find("\"raw\"") != std::string::npos);
        }
    }
}

}  // namespace
}  // namespace howdah::testing
