#include "storage/log/log.h"

#include <doctest/doctest.h>

#include "tests/unit/fake_file_system.h"

namespace howdah {
namespace {

using Frames = std::vector<std::string>;
constexpr auto takes_space = Log::Purpose::takes_space;

struct LogFixture {
    LogFixture() {
        Log::create(disk, folder);
        disk.sync_folder("/");
        reopen();
    }

    /// The frames that recovery finds, but for empty ones.
    Frames reopen(std::uint64_t after = 0) {
        Frames frames;
        log.emplace(disk, folder, after, [&](std::string_view frame) { frames.emplace_back(frame); });
        std::erase(frames, "");
        return frames;
    }

    void damage(std::string_view text) {
        const Path segment = folder / disk.list(folder).front();
        disk.flip_bit(segment, disk.read(segment).find(text));
    }

    const Path folder = "/log";
    FakeFileSystem disk;
    std::optional<Log> log;
};

}  // namespace

TEST_CASE_FIXTURE(LogFixture, "the log keeps frames of any size across segments and power loss") {
    Frames written;
    for (const std::size_t size : {1, 7, 8, 200'000, 100'000, 3'000'000, 5}) {
        log->append(written.emplace_back(size, static_cast<char>('a' + written.size())), takes_space);
        if (const auto room = log->take_spare_request()) {
            log->prepare_spare(*room);
        }
    }
    disk.lose_power();
    CHECK((reopen() == written));

    const std::size_t segments = disk.list(folder).size();
    log->discard_through(5);
    CHECK(disk.list(folder).size() < segments);
    CHECK((reopen(5) == Frames(written.begin() + 5, written.end())));
    CHECK(outcome_of([&] { reopen(0); }) == SqlState::data_corrupted);
}

TEST_CASE_FIXTURE(LogFixture, "a torn last frame ends the log, and later frames follow the one before it") {
    log->append("first", takes_space);
    log->append("torn", takes_space);
    damage("torn");
    CHECK(reopen() == Frames{"first"});
    log->append("second", takes_space);
    CHECK(reopen() == Frames{"first", "second"});
}

TEST_CASE_FIXTURE(LogFixture, "damage before the last frame is refused, not skipped") {
    log->append("first", takes_space);
    log->append("second", takes_space);
    damage("first");
    CHECK(outcome_of([&] { reopen(); }) == SqlState::data_corrupted);
}

TEST_CASE_FIXTURE(LogFixture, "a frame whose sync failed is never recovered, and its file is never synced again") {
    log->append("first", takes_space);
    disk.fail_after(1, 1);
    CHECK(outcome_of([&] { log->append("failed", takes_space); }) == SqlState::io_error);
    log->append("second", takes_space);
    CHECK(disk.read(folder / disk.list(folder).front()).find("second") == std::string::npos);
    CHECK(reopen() == Frames{"first", "second"});
}

TEST_CASE_FIXTURE(LogFixture, "a frame that cannot be withdrawn is in doubt until the next one succeeds") {
    disk.fail_after(1);
    CHECK_THROWS_AS(log->append("doubtful", takes_space), AppendInDoubt);
    disk.stop_failing();
    log->append("next", takes_space);
    CHECK(reopen() == Frames{"next"});
}

TEST_CASE_FIXTURE(LogFixture, "on a full disk the log still takes frames that free space") {
    disk.set_full(true);
    const std::string rows(1000, 'x');
    while (outcome_of([&] { log->append(rows, takes_space); }) != SqlState::disk_full) {
    }
    log->append("drop", Log::Purpose::frees_space);
    CHECK(disk.list(folder).size() == 1);
    CHECK(reopen().back() == "drop");
}

}  // namespace howdah
