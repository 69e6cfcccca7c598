#include <doctest/doctest.h>

#include <thread>

#include "core/hash.h"
#include "storage/part/string_column.h"
#include "storage/part/string_writer.h"
#include "storage/part/unpacked_cache.h"
#include "tests/unit/storage/random_rows.h"

namespace howdah {
namespace {

/// Random strings, written as a column of their own and opened again.
class StoredStrings {
public:
    StoredStrings(std::size_t rows, std::size_t distinct, std::size_t segment_bytes = 256 << 20) {
        std::mt19937_64 random(rows);
        expected = random_vector(TypeId::string, rows, distinct, random);
        DataFileWriter file(folder_.files(), scratch_ / "data");
        ExtentWriter extents(file);
        SegmentRoom room;
        room.for_each = segment_bytes;
        const auto writer = make_string_writer(extents, room);
        writer->append(expected);
        ByteWriter description;
        writer->finish(description);
        ByteWriter table;
        extents.write_table(table);

        ByteReader table_reader(table.bytes());
        ByteReader description_reader(description.bytes());
        extents_.emplace(file_.emplace(folder_, "data", file.finish()), table_reader);
        column_ = open_string_column(TypeId::string, *extents_, description_reader);
    }

    Vector read(std::size_t begin, std::size_t count) const { return column_->reader()->read(begin, count); }
    Vector read(Selection rows) const { return column_->reader()->read(0, rows); }

    Vector expected;

private:
    ScratchFolder scratch_;
    PartFolder folder_{FileSystem::real(), scratch_ / ""};
    std::optional<DataFile> file_;
    std::optional<ExtentTable> extents_;
    std::unique_ptr<const StoredColumn> column_;
};

}  // namespace

TEST_CASE("threads that read a column at once get one dictionary, in order of first appearance") {
    const StoredStrings strings(300'000, 150'000);
    std::vector<Vector> reads(4);
    {
        std::vector<std::jthread> threads;
        threads.reserve(reads.size());
        for (std::size_t i = 0; i < reads.size(); ++i) {
            threads.emplace_back([&, i] { reads[i] = strings.read(i * block_rows, chunk_rows); });
        }
    }
    for (std::size_t i = 0; i < reads.size(); ++i) {
        REQUIRE(reads[i].is_dictionary());
        CHECK(reads[i].dictionary() == reads[0].dictionary());
        CHECK(same_rows(reads[i], strings.expected.slice(i * block_rows, chunk_rows)));
    }
    CHECK(reads[0].codes()[0] == 0);
    const Dictionary& dictionary = *reads[0].dictionary();
    for (std::size_t code = 1; code < dictionary.values.size(); code += 97) {
        REQUIRE(dictionary.values.string_at(code).data() == dictionary.values.string_at(code - 1).end());
        REQUIRE(dictionary.hashes.as<std::uint64_t>()[code] == hash_bytes(dictionary.values.string_at(code)));
    }
}

TEST_CASE("a few rows are fetched without unpacking the dictionary, until that would have been cheaper") {
    const StoredStrings strings(200'000, 100'000);
    const std::size_t cached = unpacked_cache_bytes();
    const std::vector<std::uint32_t> rows = {0, 5, 70'000, 199'999};
    CHECK(same_rows(strings.read(rows), strings.expected.take(rows)));
    CHECK(unpacked_cache_bytes() == cached);

    for (int i = 0; i < 50; ++i) {
        REQUIRE(same_rows(strings.read(rows), strings.expected.take(rows)));
    }
    CHECK(unpacked_cache_bytes() > cached);
}

TEST_CASE("a dictionary starts anew past its bound, and nearly unique strings get none") {
    const StoredStrings bounded(100'000, 3000, 150'000);
    CHECK(bounded.read(0, chunk_rows).dictionary() != bounded.read(block_rows, chunk_rows).dictionary());
    CHECK(same_rows(bounded.read(0, 100'000), bounded.expected));

    const StoredStrings unique(150'000, 1'000'000'000);
    CHECK(unique.read(block_rows, chunk_rows).is_flat());
    CHECK(same_rows(unique.read(0, 150'000), unique.expected));
}

TEST_CASE("the cache keeps to its bound, and a dictionary in use is not unpacked twice") {
    const StoredStrings strings(10'000, 1000);
    const Vector held = strings.read(0, chunk_rows);
    set_unpacked_cache_limit(100);
    CHECK(strings.read(chunk_rows, chunk_rows).dictionary() == held.dictionary());
    CHECK(unpacked_cache_bytes() <= 100);
    set_unpacked_cache_limit(memory_limit() / 4);
}

}  // namespace howdah
