#include "formats/user_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/error.h"

namespace howdah {
namespace {

constexpr std::size_t piece_bytes = 128 << 10;

/// The result of a system call, unless that is a failure.
template <typename Result>
Result checked(Result result, std::string_view action, const Path& path) {
    if (result >= 0) {
        return result;
    }
    const int code = errno;
    const SqlState state = code == ENOSPC || code == EDQUOT ? SqlState::disk_full
                           : code == ENOENT                 ? SqlState::undefined_file
                           : code == EACCES                 ? SqlState::insufficient_privilege
                                                            : SqlState::io_error;
    throw Error(state, "could not {} \"{}\": {}", action, path.string(), std::generic_category().message(code));
}

}  // namespace

struct UserFile::Handle {
    Handle(const Path& its_path, int flags)
        : path(its_path), descriptor(checked(::open(path.c_str(), flags | O_CLOEXEC, 0666), "open", path)) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() { ::close(descriptor); }

    struct stat status() const {
        struct stat result{};
        checked(::fstat(descriptor, &result), "examine", path);
        return result;
    }

    Path path;
    int descriptor;
};

// Without O_NONBLOCK, opening a pipe would wait for its other end.
UserFile::UserFile(const Path& path, int flags) : handle_(std::make_shared<Handle>(path, flags | O_NONBLOCK)) {
    if (!S_ISREG(handle_->status().st_mode)) {
        throw Error(SqlState::wrong_object_type, "\"{}\" is not a regular file", path.string());
    }
}

UserFile UserFile::open(const Path& path) {
    return {path, O_RDONLY};
}

UserFile UserFile::open_for_writing(const Path& path) {
    return {path, O_WRONLY | O_CREAT | O_APPEND};
}

UserFile UserFile::temporary() {
    std::string name = std::filesystem::temp_directory_path() / "howdah-XXXXXX";
    ::close(checked(::mkstemp(name.data()), "create", name));
    UserFile file(name, O_RDWR | O_APPEND);
    ::unlink(name.c_str());
    return file;
}

UserFile UserFile::spool(const ByteSource& stream) {
    UserFile file = temporary();
    while (const std::optional<std::string_view> bytes = stream()) {
        file.append(*bytes);
    }
    return file;
}

std::uint64_t UserFile::size() const {
    return handle_->status().st_size;
}

std::string UserFile::version() const {
    const struct stat status = handle_->status();
    return fmt::format("{} {} {} {}.{}", status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec);
}

std::size_t UserFile::read_some(std::uint64_t offset, char* out, std::size_t size) const {
    return checked(::pread(handle_->descriptor, out, size, static_cast<off_t>(offset)), "read", handle_->path);
}

Buffer UserFile::read(std::uint64_t offset, std::size_t size) const {
    Buffer bytes(size);
    for (std::size_t filled = 0; filled < size;) {
        const std::size_t count = read_some(offset + filled, bytes.as<char>() + filled, size - filled);
        if (count == 0) {
            throw Error(SqlState::io_error, "\"{}\" was cut short while it was read", handle_->path.string());
        }
        filled += count;
    }
    return bytes;
}

std::string UserFile::head(std::size_t size) const {
    std::string bytes(size, '\0');
    bytes.resize(read_some(0, bytes.data(), size));
    return bytes;
}

ByteSource UserFile::stream() const {
    return [file = *this, piece = Buffer(piece_bytes), offset = std::uint64_t{0}]() mutable {
        const std::size_t count = file.read_some(offset, piece.as<char>(), piece_bytes);
        offset += count;
        return count > 0 ? std::optional(std::string_view(piece.as<char>(), count)) : std::nullopt;
    };
}

void UserFile::append(std::string_view bytes) const {
    while (!bytes.empty()) {
        bytes.remove_prefix(checked(::write(handle_->descriptor, bytes.data(), bytes.size()), "write", handle_->path));
    }
}

void UserFile::truncate(std::uint64_t size) const {
    checked(::ftruncate(handle_->descriptor, static_cast<off_t>(size)), "truncate", handle_->path);
}

void UserFile::sync() const {
    checked(::fdatasync(handle_->descriptor), "sync", handle_->path);
}

ByteSource stream_of_descriptor(int descriptor) {
    return [descriptor, piece = Buffer(piece_bytes)] {
        const std::size_t count = checked(::read(descriptor, piece.as<char>(), piece_bytes), "read", "the input");
        return count > 0 ? std::optional(std::string_view(piece.as<char>(), count)) : std::nullopt;
    };
}

}  // namespace howdah
