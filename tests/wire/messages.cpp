// What libpq never sends: portals with row limits, newer protocols and broken messages.
#include <doctest/doctest.h>

#include "formats/postgres/binary_layout.h"
#include "tests/runner/raw_client.h"
#include "tests/runner/test_server.h"

namespace howdah::testing {
namespace {

using namespace std::string_literals;

std::string int32(std::uint32_t value) {
    std::string bytes;
    append_big_endian(bytes, value);
    return bytes;
}

std::string message(const std::string& type, const std::string& body = {}) {
    return type + int32(body.size() + 4) + body;
}

std::string startup(std::uint32_t version = 3 << 16) {
    return message("", int32(version) + "user\0default\0\0"s);
}

std::string query(const std::string& sql) {
    return message("Q", sql + '\0');
}

std::string open_portal(const std::string& name, const std::string& sql) {
    return message("P", '\0' + sql + "\0\0\0"s) + message("B", name + std::string(8, '\0'));
}

std::string execute(const std::string& portal, std::uint32_t max_rows) {
    return message("E", portal + '\0' + int32(max_rows));
}

/// Each reply's type, with the value of a row or the SQLSTATE of an error. Settings and keys are left out.
std::string summary(std::string_view replies) {
    std::string text;
    while (!replies.empty()) {
        FieldReader fields(replies);
        const auto type = fields.read<char>();
        const std::string_view body = fields.read_bytes(fields.read<std::uint32_t>() - 4);
        replies = fields.read_rest();
        if (type == 'D') {
            text += fmt::format("D({})", body.substr(6));
        } else if (type == 'E') {
            text += fmt::format("E({})", body.substr(body.find("\0C"s) + 2, 5));
        } else if (type != 'S' && type != 'K') {
            text += type;
        }
    }
    return text;
}

struct Conversation {
    TestServer server;

    std::string replies_to(const std::string& bytes) const { return send_and_drain(server.port(), bytes); }
    std::string after_login(const std::string& messages) const {
        return summary(replies_to(startup() + messages + message("X"))).substr(std::size("RZ") - 1);
    }
};

TEST_CASE_FIXTURE(Conversation, "encryption is declined and a newer protocol is negotiated down") {
    const std::string replies =
        replies_to(message("", int32(80877104)) + message("", int32(80877103)) + startup(3 << 16 | 2) + message("X"));
    CHECK(replies.starts_with("NN"));
    CHECK(summary(replies.substr(2)) == "vRZ");
    CHECK(summary(replies_to(startup(2 << 16))) == "E(0A000)");
}

TEST_CASE_FIXTURE(Conversation, "a portal is suspended at its row limit, and other statements run meanwhile") {
    CHECK(after_login(query("BEGIN") + open_portal("endless", "SELECT number FROM numbers(1000000000000000)") +
                      execute("endless", 2) + message("S") + query("SELECT 'between'") + execute("endless", 1) +
                      message("S")) == "CZ12D(0)D(1)sZTD(between)CZD(2)sZ");
    CHECK(after_login(open_portal("", "SELECT number FROM numbers(3)") + execute("", 2) + execute("", 2) +
                      message("S")) == "12D(0)D(1)sD(2)CZ");
}

TEST_CASE_FIXTURE(Conversation, "a portal ends with its transaction") {
    const std::string suspend = open_portal("rows", "SELECT number FROM numbers(9)") + execute("rows", 1);
    const std::string resume = execute("rows", 1) + message("S");
    CHECK(after_login(suspend + message("S") + resume) == "12D(0)sZE(34000)Z");
    CHECK(after_login(query("BEGIN") + suspend + open_portal("", "COMMIT") + execute("", 0) + resume) ==
          "CZ12D(0)s12CE(34000)Z");
}

TEST_CASE_FIXTURE(Conversation, "a malformed body costs its batch, and broken framing its connection") {
    CHECK(after_login(message("B", "cut") + execute("", 0) + message("S") + query("SELECT 1")) == "E(08P01)ZTD(1)CZ");
    CHECK(after_login(message("?") + query("SELECT 1")) == "E(08P01)");
    CHECK(after_login("Q" + int32(3)) == "E(08P01)");
    CHECK(after_login("Q" + int32(0x7FFF'FFFF)) == "E(08P01)");
    CHECK(summary(replies_to("GET / HTTP/1.1\r\n\r\n")) == "E(08P01)");
}

}  // namespace
}  // namespace howdah::testing
