#include "core/file_system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/error.h"

namespace howdah {
namespace {

[[noreturn]] void fail(std::string_view action, const Path& path,
                       std::error_code cause = {errno, std::generic_category()}) {
    const bool is_full = cause.value() == ENOSPC || cause.value() == EDQUOT || cause.value() == EFBIG;
    throw Error(is_full ? SqlState::disk_full : SqlState::io_error, "could not {} \"{}\": {}", action, path.string(),
                cause.message());
}

/// Runs a function of std::filesystem, and reports its failure as an Error.
template <typename Operation>
auto attempt(std::string_view action, const Path& path, Operation operation) {
    try {
        return operation();
    } catch (const std::filesystem::filesystem_error& error) {
        fail(action, path, error.code());
    }
}

class OpenFile final : public WritableFile {
public:
    OpenFile(Path path, int flags) : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0640)) {
        if (descriptor_ < 0) {
            fail("open", path_);
        }
    }
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile() override { close(descriptor_); }

    const Path& path() const { return path_; }
    int descriptor() const { return descriptor_; }

    std::size_t size() const {
        struct stat status;
        if (fstat(descriptor_, &status) != 0) {
            fail("inspect", path_);
        }
        return status.st_size;
    }

    /// Returns how many bytes it filled, which are fewer than all only at the end of the file.
    std::size_t read(std::span<char> bytes) const {
        std::size_t filled = 0;
        while (filled < bytes.size()) {
            const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, &bytes[filled], bytes.size() - filled));
            if (count < 0) {
                fail("read", path_);
            }
            if (count == 0) {
                break;
            }
            filled += count;
        }
        return filled;
    }

    void write_at(std::uint64_t offset, std::string_view bytes) override {
        while (!bytes.empty()) {
            const ssize_t written = TEMP_FAILURE_RETRY(pwrite(descriptor_, bytes.data(), bytes.size(), offset));
            if (written < 0) {
                fail("write to", path_);
            }
            bytes.remove_prefix(written);
            offset += written;
        }
    }

    void sync() override {
        if (fdatasync(descriptor_) != 0) {
            fail("sync", path_);
        }
    }

private:
    Path path_;
    int descriptor_;
};

/// A process has only so many mappings, and needs some for its threads and its heap. Once files have most of them,
/// small files are copied into memory instead.
constexpr std::size_t largest_copied_file = 256 << 10;
std::atomic<std::size_t> mapped_files = 0;

bool are_mappings_scarce() {
    static const std::size_t allowed = [] {
        std::size_t count = 65'530;
        std::ifstream("/proc/sys/vm/max_map_count") >> count;
        return count;
    }();
    return mapped_files > allowed / 4 * 3;
}

MappedFile copy_file(const OpenFile& input, std::size_t size) {
    const MemoryBudgetScope shared_by_all(nullptr);
    const auto bytes = std::make_shared<CountedVector<char>>(size + padding_bytes, '\0');
    return {bytes, {bytes->data(), input.read({bytes->data(), size})}};
}

void* checked_mapping(void* start, const Path& file) {
    if (start != MAP_FAILED) {
        return start;
    }
    if (errno != ENOMEM) {
        fail("map", file);
    }
    throw Error(SqlState::out_of_memory, "could not map \"{}\": the process has no room for mappings", file.string())
        .with_hint("Each part takes one. Raise the system's vm.max_map_count, or use fewer partitions.");
}

MappedFile map_file(const OpenFile& input, std::size_t size) {
    // Pages past a file's end cannot be read, so the file is laid over zero pages that include the padding.
    const std::size_t reserved = size + padding_bytes;
    void* start = checked_mapping(mmap(nullptr, reserved, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), input.path());
    ++mapped_files;
    Owner owner(start, [reserved](void* memory) {
        munmap(memory, reserved);
        --mapped_files;
    });
    if (size > 0) {
        checked_mapping(mmap(start, size, PROT_READ, MAP_SHARED | MAP_FIXED, input.descriptor(), 0), input.path());
    }
    return {std::move(owner), {static_cast<const char*>(start), size}};
}

class RealFileSystem final : public FileSystem {
public:
    std::unique_ptr<WritableFile> create(const Path& file) override {
        // Truncating instead would also empty the old file's hard links and mappings.
        if (unlink(file.c_str()) != 0 && errno != ENOENT) {
            fail("replace", file);
        }
        return std::make_unique<OpenFile>(file, O_WRONLY | O_CREAT | O_EXCL);
    }

    std::unique_ptr<WritableFile> open_for_writing(const Path& file) override {
        return std::make_unique<OpenFile>(file, O_WRONLY);
    }

    std::string read(const Path& file) override {
        const OpenFile input(file, O_RDONLY);
        std::string bytes(input.size(), '\0');
        bytes.resize(input.read(bytes));
        return bytes;
    }

    MappedFile map(const Path& file) override {
        const OpenFile input(file, O_RDONLY);
        const std::size_t size = input.size();
        return size <= largest_copied_file && are_mappings_scarce() ? copy_file(input, size) : map_file(input, size);
    }

    bool exists(const Path& path) override {
        return attempt("inspect", path, [&] { return std::filesystem::exists(std::filesystem::symlink_status(path)); });
    }

    std::vector<std::string> list(const Path& folder) override {
        std::vector<std::string> names;
        std::error_code failure;
        for (std::filesystem::directory_iterator entry(folder, failure), end; entry != end; entry.increment(failure)) {
            names.push_back(entry->path().filename());
        }
        if (failure && failure != std::errc::no_such_file_or_directory && failure != std::errc::not_a_directory) {
            fail("list", folder, failure);
        }
        std::ranges::sort(names);
        return names;
    }

    void create_folders(const Path& folder) override {
        attempt("create folder", folder, [&] { std::filesystem::create_directories(folder); });
    }

    void sync_folder(const Path& folder) override {
        if (const OpenFile opened(folder, O_RDONLY | O_DIRECTORY); fsync(opened.descriptor()) != 0) {
            fail("sync", folder);
        }
    }

    void rename(const Path& from, const Path& to) override {
        attempt("rename", from, [&] { std::filesystem::rename(from, to); });
    }

    void hard_link(const Path& file, const Path& link) override {
        attempt("create link", link, [&] { std::filesystem::create_hard_link(file, link); });
    }

    void symbolic_link(const Path& target, const Path& link) override {
        attempt("create link", link, [&] { std::filesystem::create_symlink(target, link); });
    }

    void remove(const Path& path) override {
        attempt("remove", path, [&] { std::filesystem::remove_all(path); });
    }

    std::uint64_t free_bytes(const Path& folder) override {
        return attempt("measure the free space of", folder, [&] { return std::filesystem::space(folder).available; });
    }

    Owner try_lock(const Path& file) override {
        auto opened = std::make_shared<OpenFile>(file, O_RDWR | O_CREAT);
        if (flock(opened->descriptor(), LOCK_EX | LOCK_NB) == 0) {
            return opened;
        }
        if (errno != EWOULDBLOCK) {
            fail("lock", file);
        }
        return nullptr;
    }
};

}  // namespace

FileSystem& FileSystem::real() {
    static RealFileSystem file_system;
    return file_system;
}

}  // namespace howdah
