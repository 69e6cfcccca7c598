#include <doctest/doctest.h>

#include "core/settings.h"
#include "formats/formats.h"
#include "formats/parquet/parquet.h"
#include "tests/unit/random_values.h"

namespace howdah {
namespace {

/// The types that come back as they went.
Schema sample_columns() {
    const Type text = Type(TypeId::string).nullable();
    const Type pair = Type::tuple({Type::array(text), TypeId::uint8}, {"texts", "number"});
    Schema columns;
    for (const Type& type : {Type(TypeId::boolean).nullable(), Type(TypeId::int8), Type(TypeId::uint16).nullable(),
                             Type(TypeId::uint32), Type(TypeId::int64), Type(TypeId::uint64), Type(TypeId::float64),
                             text, Type::fixed_string(3), Type::decimal(9, 2), Type::decimal(30, 4), Type(TypeId::uuid),
                             Type::array(Type::array(text)), Type::array(pair), Type::map(TypeId::string, pair)}) {
        columns.push_back({fmt::format("c{}", columns.size()), type});
    }
    return columns;
}

Chunk random_rows(const Schema& columns, std::size_t rows) {
    RandomValues random(1);
    Chunk chunk{.rows = rows};
    for (const NamedType& column : columns) {
        chunk.columns.push_back(random.vector_of_any_layout(column.type, rows));
    }
    return chunk;
}

std::string written(const Schema& columns, const Chunk& rows, std::string_view method) {
    Settings settings;
    settings.set("output_format_parquet_compression_method", method);
    settings.set("output_format_parquet_row_group_size", "5000");
    const auto format = open_output_format("Parquet", columns, FormatOptions::of(settings));
    FormattedRows out;
    format->begin(out);
    format->write(rows, out);
    format->end(out);
    return out.bytes;
}

std::vector<Chunk> read_back(std::string_view bytes) {
    const ParquetFile file(UserFile::spool(stream_of(bytes)));
    const FormatOptions options{.convert = [](const Vector& /*values*/, const Type& /*type*/) -> Vector {
        throw Error(SqlState::datatype_mismatch, "two columns have one name");
    }};
    std::vector<Chunk> chunks;
    for (std::size_t group = 0; group < file.row_groups(); ++group) {
        for (const auto next = file.read(group, file.columns(), options); const std::optional<Chunk> chunk = next();) {
            chunks.push_back(*chunk);
        }
    }
    return chunks;
}

TEST_CASE("Parquet gives back what it was given, under each compression") {
    const Schema columns = sample_columns();
    const Chunk rows = random_rows(columns, 6000);
    for (const std::string_view method : {"none", "snappy", "gzip", "zstd", "lz4"}) {
        const Chunk again = concatenate(read_back(written(columns, rows, method)));
        REQUIRE(again.rows == rows.rows);
        for (std::size_t i = 0; i < columns.size(); ++i) {
            CAPTURE(columns[i].type.name());
            CHECK(again.columns[i].type() == columns[i].type);
            const Vector expected = to_text(rows.columns[i], {});
            const Vector found = to_text(again.columns[i], {});
            std::size_t equal = 0;
            for (std::size_t row = 0; row < rows.rows; ++row) {
                equal += expected.is_null(row) == found.is_null(row) &&
                                 (found.is_null(row) || expected.string_at(row) == found.string_at(row))
                             ? 1
                             : 0;
            }
            CHECK(equal == rows.rows);
        }
    }
}

TEST_CASE("a Parquet file with any byte changed is read, or refused as bad input") {
    const Schema columns = sample_columns();
    const std::string sound = written(columns, random_rows(columns, 8), "none");
    std::size_t refused = 0;
    for (std::size_t i = 0; i < sound.size(); ++i) {
        std::string damaged = sound;
        damaged[i] = static_cast<char>(damaged[i] ^ 1 << i % 8);
        try {
            read_back(damaged);
        } catch (const Error& error) {
            CAPTURE(error.message());
            CHECK(!sqlstate_code(error.state()).starts_with("XX"));
            ++refused;
        }
    }
    CHECK(refused > sound.size() / 2);
    CHECK_THROWS_WITH(read_back(sound.substr(0, sound.size() - 1)), doctest::Contains("cut short"));
}

}  // namespace
}  // namespace howdah
