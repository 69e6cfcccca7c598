#include <doctest/doctest.h>

#include <algorithm>

#include "core/error.h"
#include "core/parallel.h"
#include "storage/merge/sorting.h"
#include "storage/part/column_reader.h"
#include "storage/part/memory_part.h"
#include "storage/part/part_rows.h"
#include "storage/part/part_writer.h"
#include "tests/unit/storage/random_rows.h"

namespace howdah {
namespace {

FileSystem& files = FileSystem::real();

PartLayoutPtr layout_of(const std::vector<Type>& types, const std::vector<std::size_t>& key = {}) {
    PartLayout layout{.sorting_key = key, .primary_key = key};
    for (const Type& type : types) {
        layout.schema.push_back({fmt::format("c{}", layout.schema.size()), type});
    }
    return std::make_shared<PartLayout>(std::move(layout));
}

Chunk random_sorted_rows(const PartLayout& layout, std::size_t rows, std::size_t distinct, std::mt19937_64& random) {
    Chunk chunk{.rows = rows};
    for (const NamedType& column : layout.schema) {
        chunk.columns.push_back(random_vector(column.type, rows, distinct, random));
    }
    return sort_and_reduce(layout, *plain_rule(), chunk);
}

void check_sparse_read(ColumnReader& reader, const Vector& expected, std::size_t gap, std::mt19937_64& random) {
    std::vector<std::uint32_t> rows;
    for (std::size_t row = random() % expected.size(); row < expected.size(); row += 1 + random() % gap) {
        rows.push_back(row);
    }
    REQUIRE(same_rows(read_rows(reader, rows), expected.take(rows)));
}

void check_summary_and_filter(const Part& part, std::size_t column, const Vector& expected, std::mt19937_64& random) {
    const std::size_t begin = (part.blocks() - 1) * block_rows;
    const IntegerRange range{static_cast<Int128>(random() % 9) - 4, random() % 300};
    const bool inside = random() % 2 == 0;
    std::vector<std::uint8_t> kept;
    ColumnSummary summary;
    for (std::size_t row = begin; row < part.rows(); ++row) {
        const Value value = expected.value_at(row);
        kept.push_back(value.is_integer() && range.contains(value.as_integer()) == inside);
        summary.include(value.is_null() ? ColumnSummary{.nulls = 1}
                                        : ColumnSummary{IntegerRange{value.as_integer(), value.as_integer()}});
    }
    CountedVector<std::uint8_t> keep(kept.size(), 1);
    part.read_column(column)->keep_in_range(begin, keep.size(), range, inside, keep.data());
    REQUIRE(std::ranges::equal(keep, kept));

    const ColumnSummary stored = part.summary(column, part.blocks() - 1);
    REQUIRE(stored.nulls == summary.nulls);
    REQUIRE(stored.range.has_value() == summary.range.has_value());
    REQUIRE((!stored.range || (stored.range->min == summary.range->min && stored.range->max == summary.range->max)));
}

void check_reads(const Part& part, const Chunk& expected, std::mt19937_64& random) {
    for (std::size_t column = 0; column < expected.columns.size(); ++column) {
        const Vector& values = expected.columns[column];
        CAPTURE(values.type().name());
        for (const std::size_t gap : {20'000, 100, 3}) {
            check_sparse_read(*part.read_column(column), values, gap, random);
        }
        REQUIRE(same_rows(read_rows(*part.read_column(column), 0, part.rows()), values));
        if (range_of(values.type().physical())) {
            check_summary_and_filter(part, column, values, random);
        }
    }
}

/// Whether `action` fails as it should for a damaged part.
bool reports_damage(const std::function<void()>& action) {
    try {
        action();
        return false;
    } catch (const Error& error) {
        return error.state() == SqlState::data_corrupted && error.message().find("all_1_1_0") != std::string::npos;
    }
}

}  // namespace

TEST_CASE("parts on disk and in memory give back values of every type") {
    const Type text = TypeId::string;
    const Type number = Type(TypeId::int32).nullable();
    const PartLayoutPtr layout =
        layout_of({number, text, TypeId::uint8, TypeId::int16, TypeId::uint64, TypeId::float32, TypeId::float64,
                   TypeId::uuid, Type::decimal(30, 2).nullable(), text.nullable(), Type(TypeId::int8).nullable(),
                   Type::array(Type::array(number)), Type::tuple({text, number}), Type::map(text, TypeId::date)},
                  {0, 1});
    std::mt19937_64 random(1);
    const ScratchFolder scratch;
    for (const std::size_t rows : {std::size_t{1}, granule_rows + 1, block_rows + 4500}) {
        for (const std::size_t distinct : {1, 300, 50'000'000}) {
            CAPTURE(rows);
            CAPTURE(distinct);
            const Chunk chunk = random_sorted_rows(*layout, rows, distinct, random);
            const auto on_disk = write_part(scratch / "part", layout, chunk);
            const MemoryPart in_memory(layout, chunk);
            check_reads(*on_disk, chunk, random);
            check_reads(in_memory, chunk, random);
            CHECK(same_rows(on_disk->primary_index(), in_memory.primary_index()));
            CHECK(on_disk->has_unique_keys() ==
                  (rows == 1 || distinct > 1'000'000 ? in_memory.has_unique_keys() : false));
        }
    }
}

TEST_CASE("every changed byte of a part is noticed, and never gives a wrong row") {
    const PartLayoutPtr layout = layout_of({TypeId::int64, Type::array(Type(TypeId::string).nullable())}, {0});
    std::mt19937_64 random(2);
    const ScratchFolder scratch;
    const Path folder = scratch / "all_1_1_0";
    const Chunk chunk = random_sorted_rows(*layout, 40, 9, random);
    write_part(folder, layout, chunk);

    for (const std::string& name : files.list(folder)) {
        const std::string bytes = files.read(folder / name);
        const auto file = files.open_for_writing(folder / name);
        for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
            CAPTURE(name);
            CAPTURE(offset);
            file->write_at(offset, std::string(1, static_cast<char>(bytes[offset] ^ 1 << offset % 8)));
            const auto part = DiskPart::open(files, folder, layout, chunk.rows);
            REQUIRE(reports_damage([&] { part->verify(Cancellation()); }));
            bool right = false;
            REQUIRE((reports_damage([&] { right = same_rows(read_part(*part), chunk); }) || right));
            file->write_at(offset, bytes.substr(offset, 1));
        }
    }
    CHECK(DiskPart::open_checked(files, folder, layout)->rows() == chunk.rows);
    CHECK_THROWS_WITH(DiskPart::open_checked(files, folder, layout_of({TypeId::int32})), doctest::Contains("not fit"));
}

TEST_CASE("an open part outlives its folder, and one without a folder fails only when read") {
    const PartLayoutPtr layout = layout_of({TypeId::string}, {0});
    std::mt19937_64 random(3);
    const ScratchFolder scratch;
    const Chunk chunk = random_sorted_rows(*layout, 1000, 100, random);
    const auto part = write_part(scratch / "tmp", layout, chunk);
    part->move_to(scratch / "all_1_1_0");
    part->verify(Cancellation());
    files.remove(scratch / "all_1_1_0");

    CHECK(same_rows(read_part(*part), chunk));
    CHECK(reports_damage([&] { part->verify(Cancellation()); }));
    const auto missing = DiskPart::open(files, scratch / "all_1_1_0", layout, chunk.rows);
    CHECK(missing->rows() == chunk.rows);
    CHECK(reports_damage([&] { read_part(*missing); }));
}

TEST_CASE("a derived part writes only the columns that it replaces") {
    const PartLayoutPtr layout = layout_of({TypeId::int64, TypeId::string, TypeId::uint8}, {0});
    std::mt19937_64 random(4);
    const ScratchFolder scratch;
    Chunk chunk = random_sorted_rows(*layout, 3000, 500, random);
    std::shared_ptr<const Part> part = std::make_shared<MemoryPart>(layout, chunk);

    for (const std::string_view name : {"first", "second", "third"}) {
        chunk.columns[1] = random_vector(TypeId::string, chunk.rows, 20, random);
        PartWriter writer(files, scratch / name, layout, *part, {1});
        writer.write({{chunk.columns[1]}, chunk.rows});
        part = writer.finish();
        CHECK(same_rows(read_part(*part), chunk));
        CHECK(same_rows(part->primary_index(), MemoryPart(layout, chunk).primary_index()));
    }
    CHECK(files.list(scratch / "third") == std::vector<std::string>{"data_0.bin", "data_2.bin", "manifest.bin"});
    CHECK(std::filesystem::equivalent(scratch / "first/data_0.bin", scratch / "third/data_0.bin"));
    CHECK(same_rows(read_part(*PartWriter(files, scratch / "linked", layout, *part, {}).finish()), chunk));
}

TEST_CASE("a writer that does not finish leaves no folder") {
    const ScratchFolder scratch;
    PartWriter(files, scratch / "part", layout_of({TypeId::uint8})).write({{Vector::defaults(TypeId::uint8, 9)}, 9});
    CHECK_FALSE(files.exists(scratch / "part"));
}

}  // namespace howdah
