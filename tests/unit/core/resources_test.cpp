// Threads and files.
#include <doctest/doctest.h>
#include <unistd.h>

#include <algorithm>

#include "core/error.h"
#include "core/file_system.h"
#include "core/memory.h"
#include "core/parallel.h"

namespace howdah {
namespace {

TEST_CASE("nested parallel loops visit each index once") {
    std::vector<int> visits(50 * 50);
    parallel_for(50, [&](std::size_t outer) { parallel_for(50, [&](std::size_t i) { ++visits[outer * 50 + i]; }); });
    CHECK(std::ranges::count(visits, 1) == visits.size());
}

TEST_CASE("an exception in any lane reaches the caller") {
    for (std::size_t failing = 0; failing < 100; ++failing) {
        const auto job = [&](std::size_t index) { HOWDAH_ASSERT(index != failing); };
        CHECK_THROWS_AS(parallel_for(100, job), Error);
    }
}

TEST_CASE("a mapped file is followed by padding, and outlives its name") {
    FileSystem& files = FileSystem::real();
    const Path path = std::filesystem::temp_directory_path() / fmt::format("howdah_map_test_{}", getpid());
    for (const std::size_t size : {0, 100, 4096, 65'536}) {
        files.create(path)->write_at(0, std::string(size, 'x'));
        const MappedFile mapped = files.map(path);
        files.remove(path);
        CHECK(std::string_view(mapped.bytes.begin(), size + padding_bytes) ==
              std::string(size, 'x') + std::string(padding_bytes, '\0'));
    }
}

TEST_CASE("more small files can be mapped than a process has mappings by default") {
    FileSystem& files = FileSystem::real();
    const Path path = std::filesystem::temp_directory_path() / fmt::format("howdah_many_maps_test_{}", getpid());
    files.create(path)->write_at(0, "small");
    std::vector<MappedFile> mapped(70'000);
    std::ranges::generate(mapped, [&] { return files.map(path); });
    files.remove(path);
    CHECK(mapped.back().bytes == "small");
    CHECK(mapped.back().bytes.begin()[mapped.back().bytes.size() + padding_bytes - 1] == '\0');
}

}  // namespace
}  // namespace howdah
