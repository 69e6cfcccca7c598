// A data file is a header and then extents: runs of bytes that each have a checksum, kept by whoever refers to them.
#pragma once
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "core/error.h"
#include "core/file_system.h"
#include "storage/part/part_layout.h"
#include "storage/part/unpacked_cache.h"

namespace howdah {

/// An extent starts at a multiple of 8. Its checksum covers the zeros that pad it to the next.
struct Extent {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t checksum = 0;

    void write(ByteWriter& writer) const;
    static Extent read(ByteReader& reader);
};

/// Thread-safe.
class DataFileWriter {
public:
    DataFileWriter(FileSystem& files, const Path& file);

    Extent append(std::string_view bytes);
    /// Syncs the file, and returns its size.
    std::uint64_t finish();

private:
    std::unique_ptr<WritableFile> file_;
    std::atomic<std::uint64_t> size_ = 0;
};

/// Where a part is now. Thread-safe.
class PartFolder {
public:
    PartFolder(FileSystem& files, Path path) : files_(files), path_(std::move(path)) {}

    FileSystem& files() const { return files_; }
    Path path() const;
    void move_to(const Path& path);
    void link_file(const std::string& name, const Path& target_folder) const;

    /// The data_corrupted error that names this part.
    Error damage(std::string_view what) const;
    /// Whether `damage` has been called.
    bool is_known_damaged() const { return is_known_damaged_; }

private:
    FileSystem& files_;
    mutable std::mutex mutex_;
    Path path_;  // Guarded by mutex_.
    mutable std::atomic<bool> is_known_damaged_ = false;
};

/// A mapped data file. Thread-safe.
class DataFile {
public:
    /// Throws data_corrupted, without naming the part, if the file has not that size. It reads nothing yet.
    DataFile(const PartFolder& folder, std::string name, std::uint64_t size);

    /// Throws data_corrupted unless the bytes match their checksum.
    std::string_view verified(const Extent& extent) const;
    std::string_view unverified(const Extent& extent) const {
        return {file_.bytes.data() + extent.offset, extent.size};
    }
    const Owner& owner() const { return file_.owner; }

private:
    const PartFolder& folder_;
    std::string name_;
    MappedFile file_;
};

/// An extent of a column, which may be compressed.
struct ColumnExtent {
    Extent place;
    Compression::Method method = Compression::Method::none;
    std::uint64_t unpacked_size = 0;
};

/// Writes the extents of one column, and numbers them in order.
class ExtentWriter {
public:
    explicit ExtentWriter(DataFileWriter& file, Compression compression = {})
        : file_(file), compression_(compression) {}

    /// Compresses the bytes by the column's method, or else by `usual`, if that makes them smaller.
    std::size_t add(std::string_view bytes, Compression::Method usual = Compression::Method::none);
    /// Adds each of `pages`, on all processors, and returns the number of the first.
    std::size_t add_all(std::span<const std::string_view> pages, Compression::Method usual);
    std::uint64_t bytes() const;
    /// Writes what ExtentTable reads.
    void write_table(ByteWriter& directory) const;

private:
    ColumnExtent write(std::string_view bytes, Compression::Method usual) const;

    DataFileWriter& file_;
    Compression compression_;
    std::vector<ColumnExtent> extents_;
};

/// The extents of one column. Each is verified on first use. Thread-safe.
class ExtentTable {
public:
    ExtentTable(const DataFile& file, ByteReader& directory);

    std::size_t count() const { return extents_.size(); }
    /// Throws data_corrupted. Free the second time.
    void verify(std::size_t index) const;
    /// The bytes in the mapped file, or null if they are compressed.
    const char* mapped(std::size_t index) const;
    /// The bytes, by way of the cache if they are compressed.
    Buffer load(std::size_t index) const;
    std::size_t unpacked_size(std::size_t index) const { return extents_[index].unpacked_size; }
    /// Copies the bytes, past the cache.
    void unpack(std::size_t index, char* out) const;
    const Owner& owner() const { return file_.owner(); }

private:
    const DataFile& file_;
    std::vector<ColumnExtent> extents_;
    mutable std::vector<std::atomic<bool>> verified_;
    mutable std::vector<CacheEntry> cached_;
};

}  // namespace howdah
