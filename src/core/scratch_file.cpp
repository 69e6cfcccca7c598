#include "core/scratch_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>
#include <vector>

#include "core/error.h"

namespace howdah {
namespace {

/// What is left for tables: a twentieth of the disk, up to this.
constexpr std::uint64_t most_reserved_bytes = 1 << 30;
constexpr std::uint64_t bytes_between_checks = 4 << 20;

std::filesystem::path chosen_folder;
std::atomic<std::uint64_t> bytes_taken = 0;

std::filesystem::path folder() {
    return chosen_folder.empty() ? std::filesystem::temp_directory_path() : chosen_folder;
}

[[noreturn]] void fail(int cause) {
    throw Error(cause == ENOSPC || cause == EDQUOT ? SqlState::disk_full : SqlState::io_error,
                "could not spill to \"{}\": {}", folder().string(), std::generic_category().message(cause))
        .with_hint("The statement needs more than the memory limit allows, and the rest goes to disk.");
}

template <typename Result>
Result checked(Result result) {
    if (result < 0) {
        fail(errno);
    }
    return result;
}

}  // namespace

void set_scratch_folder(std::filesystem::path folder) {
    chosen_folder = std::move(folder);
}

std::uint64_t scratch_bytes_taken() {
    return bytes_taken;
}

ScratchFile::ScratchFile() {
    std::string name = folder() / "scratch-XXXXXX";
    descriptor_ = checked(mkostemp(name.data(), O_CLOEXEC));
    unlink(name.c_str());
}

ScratchFile::~ScratchFile() {
    close(descriptor_);
}

std::uint64_t ScratchFile::append(std::span<const std::string> pieces) {
    std::vector<iovec> all(pieces.size());
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        all[i] = {const_cast<char*>(pieces[i].data()), pieces[i].size()};
        bytes += pieces[i].size();
    }
    grow(bytes);
    for (std::span<iovec> rest = all; !rest.empty();) {
        std::size_t written = checked(TEMP_FAILURE_RETRY(writev(descriptor_, rest.data(), rest.size())));
        for (; !rest.empty() && written >= rest[0].iov_len; rest = rest.subspan(1)) {
            written -= rest[0].iov_len;
        }
        if (written > 0) {
            rest[0] = {static_cast<char*>(rest[0].iov_base) + written, rest[0].iov_len - written};
        }
    }
    return size_ - bytes;
}

void ScratchFile::read(std::uint64_t offset, std::span<char> bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = checked(TEMP_FAILURE_RETRY(pread(descriptor_, bytes.data(), bytes.size(), offset)));
        if (count == 0) {
            fail(EIO);
        }
        bytes = bytes.subspan(count);
        offset += count;
    }
}

void* ScratchFile::map(std::size_t bytes) {
    grow(bytes);
    // A page for which the disk had no room would end the process when it was first written.
    if (const int cause = posix_fallocate(descriptor_, 0, bytes)) {
        fail(cause);
    }
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
    if (memory == MAP_FAILED) {
        fail(errno);
    }
    return memory;
}

void ScratchFile::grow(std::size_t bytes) {
    if (size_ + bytes > room_) {
        struct statvfs disk;
        checked(fstatvfs(descriptor_, &disk));
        if (disk.f_bavail * disk.f_frsize < bytes + std::min(disk.f_blocks * disk.f_frsize / 20, most_reserved_bytes)) {
            fail(ENOSPC);
        }
        room_ = size_ + bytes + bytes_between_checks;
    }
    size_ += bytes;
    bytes_taken += bytes;
}

}  // namespace howdah
