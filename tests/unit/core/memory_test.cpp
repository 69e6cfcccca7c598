#include <doctest/doctest.h>
#include <unistd.h>

#include <fstream>

#include "core/cgroup.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/memory_limit.h"
#include "core/parallel.h"

namespace howdah {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

/// While it lives, the limit is that much above what is in use.
struct Room {
    explicit Room(std::size_t bytes) { set_memory_limit(before + bytes); }
    ~Room() { set_memory_limit(usual_limit); }

    std::size_t usual_limit = memory_limit();
    std::size_t before = memory_in_use();
};

/// Takes mebibytes until it is refused.
std::vector<Buffer> take_all(MemoryBudget& budget) {
    const MemoryBudgetScope scope(&budget);
    std::vector<Buffer> taken;
    CHECK_THROWS_AS(std::generate_n(std::back_inserter(taken), 1000, [] { return Buffer(mebibyte); }), Error);
    return taken;
}

struct BufferCache final : MemoryCache {
    BufferCache() { enlist(); }
    std::size_t bytes() const override { return buffers.size() * mebibyte; }
    void shrink_by(std::size_t bytes) override {
        buffers.resize(buffers.size() - std::min(buffers.size(), bytes / mebibyte + 1));
    }

    std::vector<Buffer> buffers;
};

struct FakeRoot {
    ~FakeRoot() { std::filesystem::remove_all(path); }

    void write(const std::string& file, std::string_view text) const {
        std::filesystem::create_directories((path / file).parent_path());
        std::ofstream(path / file) << text;
    }

    std::filesystem::path path = std::filesystem::temp_directory_path() / fmt::format("howdah-cgroup-{}", ::getpid());
};

TEST_CASE("memory past the limit is refused, and not counted") {
    const Room room(8 * mebibyte);
    {
        const Buffer held(6 * mebibyte);
        CHECK(memory_in_use() >= room.before + 6 * mebibyte);
        CHECK_THROWS_AS(Buffer(6 * mebibyte), Error);
        CHECK_THROWS_AS(Buffer(SIZE_MAX), Error);
    }
    CHECK(memory_in_use() == room.before);
}

TEST_CASE("a statement that takes all it can leaves room for a smaller one") {
    const Room room(90 * mebibyte);
    MemoryBudget large;
    MemoryBudget small;
    const std::vector<Buffer> of_large = take_all(large);
    const std::vector<Buffer> of_small = take_all(small);
    CHECK(of_large.size() == 79);
    CHECK(of_small.size() == 9);
}

TEST_CASE("a cache gives way before memory is refused") {
    static BufferCache& cache = *new BufferCache;
    const Room room(90 * mebibyte);
    std::generate_n(std::back_inserter(cache.buffers), 40, [] { return Buffer(mebibyte); });
    CHECK(reclaimable_memory() == 40 * mebibyte);
    CHECK(available_memory() > 79 * mebibyte);

    MemoryBudget budget;
    CHECK(take_all(budget).size() == 79);
    CHECK(reclaimable_memory() <= mebibyte);  // It keeps what would not have been enough.
}

TEST_CASE("work that must not fail is refused nothing, in any lane") {
    const Room room(mebibyte);
    const UnrefusedMemory unrefused;
    CHECK_NOTHROW(parallel_for(100, [](std::size_t /*index*/) { const Buffer held(4 * mebibyte); }));
}

TEST_CASE("the tightest of nested control groups sets the limits") {
    const FakeRoot root;
    CHECK(!read_cgroup_limits(root.path).memory_bytes);

    SUBCASE("version 2") {
        root.write("proc/self/cgroup", "0::/system.slice/howdah.service\n");
        root.write("sys/fs/cgroup/system.slice/memory.max", "1000\n");
        root.write("sys/fs/cgroup/system.slice/cpu.max", "max 100000\n");
        root.write("sys/fs/cgroup/system.slice/howdah.service/memory.max", "max\n");
        root.write("sys/fs/cgroup/system.slice/howdah.service/cpu.max", "250000 100000\n");
    }
    SUBCASE("version 1") {
        root.write("proc/self/cgroup", "4:memory:/a/b\n3:cpu,cpuacct:/docker/unseen\n0::/\n");
        root.write("sys/fs/cgroup/memory/a/memory.limit_in_bytes", "9223372036854771712\n");
        root.write("sys/fs/cgroup/memory/a/b/memory.limit_in_bytes", "1000\n");
        root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
        root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    }
    CHECK(read_cgroup_limits(root.path).memory_bytes == 1000);
    CHECK(read_cgroup_limits(root.path).processors == 3);
}

}  // namespace
}  // namespace howdah
