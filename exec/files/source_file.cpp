#include "exec/files/source_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <map>
#include <mutex>

#include "core/ascii.h"
#include "formats/format_detection.h"

namespace howdah {
namespace {

bool is_pipe(const Path& path) {
    std::error_code ignored;
    return path == "-" || std::filesystem::is_fifo(path, ignored);
}

/// A statement may be bound more than once, and a pipe gives its bytes only once.
UserFile copy_of_pipe(const Path& path) {
    static std::mutex mutex;
    static std::map<Path, UserFile> copies;
    const std::scoped_lock lock(mutex);
    if (!copies.contains(path)) {
        const int descriptor = path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
        const Owner closer(nullptr, [descriptor](const void* /*nothing*/) { ::close(descriptor); });
        copies.emplace(path, UserFile::spool(stream_of_descriptor(descriptor)));
    }
    return copies.at(path);
}

}  // namespace

SourceFile SourceFile::open(const Path& path, const FileAccess& access, const FileArguments& arguments,
                            const FormatOptions& options) {
    SourceFile source{.name = access.shown(path),
                      .file = !access.is_confined() && is_pipe(path) ? copy_of_pipe(path) : UserFile::open(path),
                      .format = arguments.format};
    source.codec = arguments.codec.value_or(detect_compression(source.file.head(4)));
    source.naming_it([&] {
        const auto ignore = [](std::size_t /*bytes*/) {};
        if (source.format.empty()) {
            DetectedFormat detected = detect_format(path, source.stream(ignore), options);
            source.format = std::move(detected.name);
            source.note = std::move(detected.note);
        }
        if (source.is_parquet() && source.codec != StreamCodec::none) {
            source.file = UserFile::spool(source.stream(ignore));
            source.codec = StreamCodec::none;
        }
    });
    return source;
}

ByteSource SourceFile::stream(std::function<void(std::size_t bytes)> on_read) const {
    return decompressing(codec, [stored = file.stream(), on_read = std::move(on_read)] {
        const std::optional<std::string_view> bytes = stored();
        on_read(bytes ? bytes->size() : 0);
        return bytes;
    });
}

bool SourceFile::is_parquet() const {
    return equal_ignoring_case(format, "Parquet");
}

}  // namespace howdah
