// PostgreSQL's protocol: a choice between the whole stream of a client, and one bound value after its type and format.
// The client's user can change nothing, so that one input leaves no trace for the next.
#include <sys/socket.h>

#include <future>

#include "core/socket.h"
#include "exec/gate.h"
#include "formats/postgres/binary_layout.h"
#include "pgwire/parameter.h"
#include "pgwire/service.h"
#include "tests/fuzz/target.h"
#include "tests/unit/exec/test_session.h"

namespace howdah::fuzz {
namespace {
using namespace std::string_literals;

enum Form : std::uint8_t { stream, value, forms };

struct Server {
    Server() {
        TestSession(engine).run(R"(CREATE TABLE t (n Int32, s String) ENGINE = Null;
            CREATE USER u; GRANT SELECT, INSERT ON default.t TO u; ALTER USER default PASSWORD 'not for the fuzzer')");
    }
    static Settings impatient() {
        Settings settings;
        settings.statement_timeout = std::chrono::seconds(1);
        return settings;
    }

    FakeFileSystem disk;
    Engine engine{"/db", disk};
    Gate gate{engine, false, nullptr};
    pgwire::Service service{engine, gate, impatient(), 1};
};

std::string replies_to(std::string_view requests) {
    static Server server;
    std::array<int, 2> ends{};
    HOWDAH_ASSERT(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
    Socket client(ends[0]);
    client.write(requests.substr(0, 65'536));
    ::shutdown(ends[0], SHUT_WR);
    std::future<std::string> replies = std::async(std::launch::async, [&] {
        std::string all;
        std::array<char, 4096> piece{};
        for (ssize_t size = 1; size > 0;) {
            size = ::recv(ends[0], piece.data(), piece.size(), 0);
            all.append(piece.data(), std::max<ssize_t>(size, 0));
        }
        return all;
    });
    try {
        Socket socket(ends[1]);
        server.service.serve(socket);
    } catch (const Disconnected&) {
        return replies.get();
    }
    return replies.get();
}

template <typename Integer>
std::string number(Integer value) {
    std::string bytes;
    append_big_endian(bytes, value);
    return bytes;
}

std::string message(std::string_view type, const std::string& body = "") {
    return std::string(type) + number<std::int32_t>(body.size() + 4) + body;
}

std::string login(const std::string& user) {
    return message("", "\0\3\0\0user\0"s + user + "\0database\0default\0options\0-c TimeZone=UTC\0\0"s);
}

std::string query(const std::string& sql) {
    return message("Q", sql + '\0');
}

/// Binds one binary value, and fetches the rows one at a time.
std::string extended_query(const std::string& sql, Oid oid, std::string_view bytes) {
    const std::string fetch = message("E", "p\0\0\0\0\1"s);
    const std::string values = "\0\1\0\1\0\1"s + number<std::int32_t>(bytes.size()) + std::string(bytes);
    return message("P", "s\0"s + sql + "\0\0\1"s + number(static_cast<std::uint32_t>(oid))) + message("D", "Ss\0"s) +
           message("B", "p\0s\0"s + values + "\0\1\0\1"s) + message("D", "Pp\0"s) + fetch + message("H") + fetch +
           message("C", "Pp\0"s) + message("S");
}

std::vector<std::string> conversations() {
    const std::string start = login("u");
    const std::string seven = number<std::int32_t>(7);
    const std::string rows = "PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0\0\2\0\0\0\4"s + seven + "\0\0\0\1x\xff\xff"s;
    const std::string first = "n,,n=,r=nonce";
    return {
        message("", number<std::int32_t>(80'877'103)) + start + query("SELECT 1; SHOW TimeZone") + message("X"),
        message("", number<std::int32_t>(80'877'102) + seven + seven),
        login("default") + message("p", "SCRAM-SHA-256\0"s + number<std::int32_t>(first.size()) + first) +
            message("p", "c=biws,r=nonce,p=AAAA"),
        start + query("COPY t FROM STDIN") + message("d", "1\tx\n") + message("c") + query("COPY t TO STDOUT"),
        start + query("COPY t FROM STDIN BINARY") + message("d", rows) + message("f", "no\0"s) + message("F"),
        start + query("BEGIN") + extended_query("SELECT $1 FROM numbers(3)", Oid::int4, seven) + query("COMMIT"),
        start + extended_query("INSERT INTO t VALUES ($1, 'x')", Oid::unspecified, seven) + query("DEALLOCATE s"),
    };
}

/// The scalar types, and then their arrays.
Oid oid_of(std::size_t choice) {
    const std::span types = postgres_types();
    return choice < types.size() ? types[choice].oid : types[choice % types.size()].array;
}

void bind_value(Oid oid, ValueFormat format, std::string_view bytes) {
    const pgwire::Parameter parameter{.declared = oid, .type = type_of_oid(oid)};
    if (parameter.type.id() != TypeId::nothing) {
        const Vector bound = decode_parameter(parameter, bytes, format, TimeZone::utc());
        encode_values(bound, ValueFormat::binary, TimeZone::utc());
        touch(bound);
    }
}

/// In both formats, for each type that takes this text.
void add_values(std::string_view text, std::vector<std::string>& seeds) {
    for (std::size_t choice = 0; choice < 2 * postgres_types().size(); ++choice) {
        const Type type = type_of_oid(oid_of(choice));
        const std::string written = element_of(oid_of(choice)) ? fmt::format("{{{},NULL}}", text) : std::string(text);
        is_accepted([&] {
            bind_value(oid_of(choice), ValueFormat::text, written);
            const Vector bound =
                pgwire::decode_parameter({oid_of(choice), type}, written, ValueFormat::text, TimeZone::utc());
            const std::string bytes(encode_values(bound, ValueFormat::binary, TimeZone::utc()).string_at(0));
            seeds.push_back(choices({value, choice, 0}) + written);
            seeds.push_back(choices({value, choice, 1}) + bytes);
            if (text.size() == 1) {
                seeds.push_back(choices({stream}) + login("u") + extended_query("SELECT $1", oid_of(choice), bytes));
            }
        });
    }
}

}  // namespace

std::vector<std::string> make_seeds() {
    std::vector<std::string> seeds;
    for (const std::string& conversation : conversations()) {
        seeds.push_back(choices({stream}) + conversation);
    }
    for (const std::string_view text : {"1", "-12345.678", "2024-02-29 21:05:09.5+02", "21:05:09", "1 mon 2 days",
                                        "[1]", "10.0.0.0/8", "::1", "550e8400-e29b-41d4-a716-446655440000"}) {
        add_values(text, seeds);
    }
    return seeds;
}

void try_input(std::string_view input) {
    if (take_choice(input, forms) == value) {
        const Oid oid = oid_of(take_choice(input));
        const auto format = static_cast<ValueFormat>(take_choice(input, 2));
        return bind_value(oid, format, input);
    }
    const std::string replies = replies_to(input);
    if (const std::size_t found = replies.find("\0CXX000\0M"s); found != std::string::npos) {
        throw Error(SqlState::internal_error, "the server answered {}", replies.c_str() + found + 9);
    }
}

}  // namespace howdah::fuzz
