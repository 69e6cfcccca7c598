#include "exec/files/file_writer.h"

#include <unistd.h>

#include <atomic>
#include <mutex>

#include "exec/files/appending.h"
#include "formats/format_detection.h"
#include "formats/formats.h"
#include "formats/parallel_output.h"

namespace howdah {
namespace {

/// A hidden file beside the one that it is for, which goes away unless it takes that one's place.
class Draft {
public:
    explicit Draft(const Path& target) : target_(target) {
        static std::atomic<std::uint64_t> drafts = 0;
        path_ = target.parent_path() / fmt::format(".howdah-{}-{}", ::getpid(), drafts++);
        FileSystem::real().create_folders(folder());
        file_ = UserFile::open_for_writing(path_);
        if (file_->size() > 0) {  // Left by a crash. On ext4, truncating makes closing wait for the writes to start.
            file_->truncate(0);
        }
        // The rows for a private file stay private.
        std::error_code ignored;
        if (const auto status = std::filesystem::status(target, ignored); is_regular_file(status)) {
            std::filesystem::permissions(path_, status.permissions() | std::filesystem::perms::owner_write, ignored);
        }
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() { ::unlink(path_.c_str()); }

    void append(std::string_view bytes) const { file_->append(bytes); }

    void replace_target(bool is_durable) const {
        if (is_durable) {
            file_->sync();
        }
        FileSystem::real().rename(path_, target_);
        if (is_durable) {
            FileSystem::real().sync_folder(folder());
        }
    }

    void append_to_target() const {
        const UserFile target = UserFile::open_for_writing(target_);
        const std::uint64_t size = target.size();
        try {
            const ByteSource stream = UserFile::open(path_).stream();
            while (const std::optional<std::string_view> bytes = stream()) {
                target.append(*bytes);
            }
            target.sync();
        } catch (const Error&) {
            target.truncate(size);
            throw;
        }
    }

private:
    Path folder() const { return target_.has_parent_path() ? target_.parent_path() : "."; }

    Path target_;
    Path path_;
    std::optional<UserFile> file_;
};

/// Opening refuses what is not a regular file.
bool has_contents(const Path& path) {
    return FileSystem::real().exists(path) && UserFile::open(path).size() > 0;
}

bool has_row_per_line(const OutputFormat& format) {
    const std::string_view type = format.content_type();
    return type.starts_with("text/csv") || type.starts_with("text/tab-") || type.starts_with("application/x-ndjson");
}

/// Whether its last line lacks a line break, so that the next row would become part of it. Requires: it has contents.
bool ends_in_open_line(const Path& path, StreamCodec codec) {
    const UserFile file = UserFile::open(path);
    if (codec == StreamCodec::none) {
        return *file.read(file.size() - 1, 1).as<char>() != '\n';
    }
    bool is_open = false;
    for (const ByteSource text = decompressing(codec, file.stream()); const auto bytes = text();) {
        is_open = bytes->empty() ? is_open : bytes->back() != '\n';
    }
    return is_open;
}

template <typename Columns>
Columns in_order(Columns columns, const std::vector<std::size_t>& order) {
    if (order.empty()) {
        return columns;
    }
    Columns ordered;
    ordered.reserve(order.size());
    for (const std::size_t position : order) {
        ordered.push_back(std::move(columns[position]));
    }
    return ordered;
}

}  // namespace

std::uint64_t write_file(const FileAccess& access, const FileArguments& arguments, const Schema& columns,
                         const ChunkReader& rows, const FormatOptions& options) {
    if (arguments.path.find_first_of("*?{") != std::string::npos) {
        throw Error(SqlState::invalid_name, "a pattern such as \"{}\" cannot be written to", arguments.path);
    }
    const Path path = access.locate(arguments.path);
    const std::string name = arguments.format.empty() ? std::string(format_for_new_file(path)) : arguments.format;
    std::unique_ptr<OutputFormat> format = open_output_format(name, columns, options);
    FormattedRows edge;
    format->begin(edge);
    const bool truncates = options.is_on("engine_file_truncate_on_insert");
    const bool appends = has_contents(path) && !truncates;
    if (appends && !format->is_stateless()) {
        throw Error(SqlState::duplicate_object, "\"{}\" exists, and format {} cannot be appended to", arguments.path,
                    name)
            .with_hint("Set engine_file_truncate_on_insert = 1 to replace it.");
    }

    const StreamCodec codec = arguments.codec.value_or(codec_of_name(path));
    FileLayout layout{name, options};
    if (appends) {
        layout = layout_for_appending(path, codec, columns, layout, !arguments.format.empty());
        format = open_output_format(layout.format, in_order(columns, layout.order), layout.options);
    }

    const Draft draft(path);
    const std::unique_ptr<Compressor> compressor = Compressor::make(codec);
    const auto put = [&](std::string_view bytes, Compressor::Flush flush = Compressor::Flush::no) {
        std::string packed;
        if (codec != StreamCodec::none) {
            compressor->write(std::exchange(bytes, {}), flush, packed);
        }
        draft.append(packed.empty() ? bytes : packed);
    };
    std::uint64_t count = 0;
    const auto counted_rows = [&] {
        std::optional<Chunk> chunk = rows();
        if (chunk) {
            count += chunk->rows;
            chunk->columns = in_order(std::move(chunk->columns), layout.order);
        }
        return chunk;
    };
    if (!appends) {
        put(edge.bytes);
    } else if (has_row_per_line(*format) && ends_in_open_line(path, codec)) {
        put("\n");
    }
    write_chunks(*format, counted_rows, options.threads(), put);
    edge.clear();
    format->end(edge);
    put(edge.bytes, Compressor::Flush::end);

    static std::mutex publishing;
    const std::scoped_lock lock(publishing);
    if (!appends && !truncates && has_contents(path)) {
        throw Error(SqlState::serialization_failure, "\"{}\" was made by someone else meanwhile", arguments.path);
    }
    appends ? draft.append_to_target() : draft.replace_target(access.is_confined());
    return count;
}

}  // namespace howdah
