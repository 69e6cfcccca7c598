// `howdah import` and `howdah local`, and what a client sees of file().
#include <doctest/doctest.h>

#include <fstream>

#include "tests/wire/driver.h"

namespace howdah::testing {
namespace {

std::string output_of(std::vector<std::string> arguments, int status = 0) {
    arguments.insert(arguments.begin(), server_program());
    const Outcome outcome = run_to_end(arguments);
    CAPTURE(outcome.output);
    CHECK(outcome.status == status);
    return outcome.output;
}

bool has(const std::string& text, std::string_view part) {
    return text.find(part) != std::string::npos;
}

TEST_CASE("howdah import makes a table on a server, and adds to it only when told") {
    const TestServer server;
    const ScratchFolder folder;
    const std::string port = "--port=" + std::to_string(server.port());
    const std::string file = folder.write("Sales 2024.csv", "Zip;Amount\r\n00501;1.5\r\n10001;\r\n");

    CHECK(has(output_of({"import", file, port}), "Created table sales_2024 with 2 rows"));
    CHECK(has(output_of({"import", file, port}, 1), "already exists"));
    output_of({"import", folder.write("more.jsonl", R"({"amount": 2, "zip": 7})"), "--table=sales_2024", port});
    CHECK(has(output_of({"import", folder.write("bad.csv", "zip,amount\n1,2\n2,x\n"), "--table=sales_2024", port}, 1),
              "line 3"));

    CHECK(Driver(server)
              .run("SELECT concat(min(Zip), ' ', toString(sum(Amount)), ' ', toString(count())) FROM sales_2024")
              .value() == "00501 3.5 3");
}

TEST_CASE("howdah local reads files, and the tables of a data folder") {
    const ScratchFolder folder;
    const std::string data = "--data=" + (folder.path() / "data").string();
    const std::string file = folder.write("a.csv", "n,s\n1,x\n2,y,extra\n");

    CHECK(has(output_of({"import", file, data}, 1), "line 3"));
    CHECK(has(output_of({"import", file, data, "--set", "input_format_allow_errors_num=1"}), "skipped 1 bad row"));
    CHECK(output_of({"local", data, "--query", R"(SELECT '\\G'; SELECT s FROM a\G SELECT n FROM a)"}) ==
          "\\\\G\nRow 1:\n──────\ns: x\n1\n");
    CHECK(output_of({"local", "--query", "SELECT count() FROM file('" + file + "', LineAsString)"}) == "3\n");
}

TEST_CASE("a private file stays private when it is replaced") {
    using std::filesystem::perms;
    const ScratchFolder folder;
    const std::string file = folder.write("a.csv", "n\n1\n");
    std::filesystem::permissions(file, perms::owner_read | perms::owner_write);
    output_of({"local", "--set", "engine_file_truncate_on_insert=1", "--query",
               "INSERT INTO FUNCTION file('" + file + "') SELECT 2"});
    CHECK(std::filesystem::status(file).permissions() == (perms::owner_read | perms::owner_write));
}

TEST_CASE("file() sees a file as it is now, follows no link out of user_files, and is for superusers") {
    const TestServer server;
    const ScratchFolder outside;
    const Driver driver(server);
    driver.run("INSERT INTO FUNCTION file('a.csv') SELECT 1 AS n");
    for (const char* number : {"2", "3", "4.5"}) {
        std::ofstream(server.data_folder() / "user_files/a.csv") << "n\n" << number;
        CHECK(driver.run("SELECT n FROM file('a.csv') WHERE n > 1").value() == number);
    }

    create_symlink(std::filesystem::path(outside.write("b.csv", "n\n1\n")), server.data_folder() / "user_files/b.csv");
    CHECK(driver.run("SELECT * FROM file('b.csv')").state() == "42501");
    CHECK(driver.run("SELECT count() FROM file('*.csv')").value() == "1");

    driver.run("CREATE USER reader");
    const Driver reader(server, "user=reader");
    CHECK(reader.run("SELECT * FROM file('a.csv')").state() == "42501");
    CHECK(reader.run("INSERT INTO FUNCTION file('c.csv') SELECT 1").state() == "42501");
}

}  // namespace
}  // namespace howdah::testing
