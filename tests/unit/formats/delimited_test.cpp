#include <doctest/doctest.h>

#include "core/ordering.h"
#include "formats/formats.h"
#include "tests/unit/random_values.h"

namespace howdah {
namespace {

/// Feeds `bytes` in pieces of `piece_size`.
std::vector<Chunk> load(std::string_view name, const Schema& schema, const FormatOptions& options,
                        std::string_view bytes, std::size_t piece_size) {
    const auto format = open_input_format(name, schema, options);
    const auto splitter = format->make_splitter();
    for (std::size_t offset = 0; offset < bytes.size(); offset += piece_size) {
        splitter->append(bytes.substr(offset, piece_size));
    }
    splitter->finish();
    std::vector<Chunk> chunks;
    while (const std::optional<Segment> segment = splitter->next()) {
        chunks.emplace_back(format->parse(*segment)).columns.resize(schema.size());
    }
    return chunks;
}

/// Each row of (n Nullable(UInt8), s Nullable(String)) as literals, or the error's message.
std::string outcome(std::string_view name, std::string_view bytes, const FormatOptions& options = {}) {
    const Schema schema = {{"n", Type(TypeId::uint8).nullable()}, {"s", Type(TypeId::string).nullable()}};
    std::string rows;
    try {
        for (const Chunk& chunk : load(name, schema, options, bytes, 3)) {
            for (std::size_t row = 0; row < chunk.rows; ++row) {
                rows += fmt::format("({},{})", to_literal(chunk.columns[0], row), to_literal(chunk.columns[1], row));
            }
        }
    } catch (const Error& error) {
        return error.message();
    }
    return rows;
}

TEST_CASE("each format reads what it wrote, across segments") {
    RandomValues random(1);
    Schema schema;
    Chunk chunk{.rows = 4000};
    std::vector<SortKey> all_columns;
    for (const Type& type : sample_types()) {
        all_columns.push_back({schema.size()});
        schema.push_back({fmt::format("column\t\"{}", schema.size()), type});
        chunk.columns.push_back(random.vector_of_any_layout(type, chunk.rows));
    }
    const std::vector<std::pair<std::string_view, FormatOptions>> cases = {
        {copy_text_format, {}},
        {copy_text_format, {.delimiter = ":", .null_text = "\\-", .header = true}},
        {copy_csv_format, {}},
        {copy_csv_format, {.delimiter = "|", .null_text = "NULL", .quote = "'", .escape = "\\", .header = true}},
        {"TSV", {}},
        {"TSVWithNames", {}},
        {"CSV", {}},
        {"CSVWithNamesAndTypes", {}}};
    for (const auto& each : cases) {
        CAPTURE(each.first);
        FormattedRows text;
        const auto output = open_output_format(each.first, schema, each.second);
        output->begin(text);
        output->write(chunk, text);

        const std::vector<Chunk> chunks = load(each.first, schema, each.second, text.bytes, 1 + random.below(100'000));
        CHECK(chunks.size() > 1);
        const Chunk loaded = concatenate(chunks);
        REQUIRE(loaded.rows == chunk.rows);
        for (std::size_t row = 0; row < chunk.rows; ++row) {
            REQUIRE(compare_rows(chunk, row, loaded, row, all_columns) == 0);
        }
    }
}

TEST_CASE("COPY's text format follows PostgreSQL") {
    CHECK(outcome(copy_text_format, "1\ta\\tb\\101\\x42\\q\r\n\\N\t\\\\N") == R"((1,'a\tbABq')(NULL,'\\N'))");
    CHECK(outcome(copy_text_format, "1\ta\\\nb\n2\t\n\\.\nignored") == R"((1,'a\nb')(2,''))");
    CHECK(outcome(copy_text_format, "1\ta\n2\n") == "line 2: missing data for column \"s\"");
    CHECK(outcome(copy_text_format, "1\ta\t\n") == "line 1: extra data after last expected column");
    CHECK(outcome(copy_text_format, "1\ta\rb\n") == "line 1, column \"s\": literal carriage return found in data");
    CHECK(outcome(copy_text_format, "\ta\n") == "line 1, column \"n\": invalid input syntax for type UInt8: \"\"");
}

TEST_CASE("COPY's CSV format follows PostgreSQL") {
    CHECK(outcome(copy_csv_format, ",\n\"1\",\"\"\r\n 2 , a\"b,\"\"\"c\n") == R"((NULL,NULL)(1,'')(2,' ab,"c'))");
    CHECK(outcome(copy_csv_format, "1,\"\n\\.\n\"\n\\.\r\n2,b\n") == R"((1,'\n\\.\n'))");
    CHECK(outcome(copy_csv_format, "any\n1,a", {.header = true}) == "(1,'a')");
    CHECK(outcome(copy_csv_format, "1,a\n2,\"b\n3,c\n") == "line 2: unterminated CSV quoted field");
    CHECK(outcome(copy_csv_format, "n,s\r1,a\r", {.header = true}) == "line 1: carriage return found in the header");
    CHECK(outcome(copy_csv_format, "", {.delimiter = "\""}) == "COPY delimiter and quote must be different");
}

TEST_CASE("ClickHouse's CSV trims fields, allows a quote inside one, and matches a header by name") {
    CHECK(outcome("CSV", " 1 , 5\" disk \n\\N, \"a,b\" \n,\"\"\n") == R"((1,'5" disk')(NULL,'a,b')(NULL,''))");
    CHECK(outcome("CSVWithNames", "s,n\na,1\n") == "(1,'a')");
    CHECK(outcome("CSVWithNames", "s\na\n") == "(NULL,'a')");
    CHECK(outcome("CSVWithNames", "n,x\n1,a\n") == "line 1: the header names an unknown column \"x\"");
}

TEST_CASE("an error names its line in the whole input") {
    std::string bytes = "n,s\n";
    for (int row = 0; row < 300'000; ++row) {
        bytes += "1,\"a\nb\"\n";
    }
    CHECK(outcome(copy_csv_format, bytes + "300,c\n", {.header = true}) ==
          "line 600002, column \"n\": value \"300\" is out of range for type UInt8");
}

TEST_CASE("a row may be longer than a segment") {
    const std::string long_text(3'000'000, 'x');
    CHECK(outcome(copy_csv_format, "1," + long_text + "\n2,b\n") == "(1,'" + long_text + "')(2,'b')");
}

TEST_CASE("a column of plain integers is read, or refused, just as its texts would be") {
    std::vector<std::string> fields = {"-", "-0", "--1", "1-", "+5", "007", "1a", "a", "/", ":", "12345678 9"};
    for (const unsigned bits : {0, 7, 8, 15, 16, 27, 31, 32, 54, 63, 64, 70, 90}) {
        for (const int step : {-1, 0, 1}) {
            fields.push_back(fmt::format("{}", (Int128{1} << bits) + step));
            fields.push_back("-" + fields.back());
        }
    }
    const auto text_or_state = [](auto read) -> std::string {
        try {
            return read();
        } catch (const Error& error) {
            return fmt::format("error {}", static_cast<int>(error.state()));
        }
    };
    for (const Type type : {TypeId::uint8, TypeId::int8, TypeId::uint16, TypeId::int16, TypeId::uint32, TypeId::int32,
                            TypeId::uint64, TypeId::int64}) {
        for (const std::string& field : fields) {
            CAPTURE(type.name());
            CAPTURE(field);
            const std::string expected = text_or_state([&] {
                return to_literal(from_text(Vector::constant(TypeId::string, Value::string(field), 1), type, {}), 0);
            });
            const std::string loaded = text_or_state([&] {
                const Vector column =
                    load(copy_csv_format, {{"n", type}}, {}, "1\n" + field + "\n23\n", 99)[0].columns[0];
                REQUIRE(to_literal(column, 0) + to_literal(column, 2) == "123");
                return to_literal(column, 1);
            });
            CHECK(loaded == expected);
        }
    }
}

}  // namespace
}  // namespace howdah
