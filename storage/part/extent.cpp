#include "storage/part/extent.h"

#include "core/hash.h"
#include "core/parallel.h"
#include "storage/log/sealed.h"
#include "storage/part/compression.h"

namespace howdah {
namespace {

using Method = Compression::Method;

constexpr std::size_t max_compressed_bytes = std::size_t{1} << 30;
constexpr std::string_view data_file_header{"howdahDT\x01\0\0\0\0\0\0\0", 16};  // The mark, and the format's version.
static_assert(data_file_header[8] == format_version);

std::uint64_t padded(std::uint64_t size) {
    return (size + 7) / 8 * 8;
}

}  // namespace

void Extent::write(ByteWriter& writer) const {
    writer.write_varint(offset);
    writer.write_varint(size);
    writer.write_fixed(checksum);
}

Extent Extent::read(ByteReader& reader) {
    return {reader.read_varint(), reader.read_varint(), reader.read_fixed<std::uint64_t>()};
}

DataFileWriter::DataFileWriter(FileSystem& files, const Path& file) : file_(files.create(file)) {
    append(data_file_header);
}

Extent DataFileWriter::append(std::string_view bytes) {
    const std::uint64_t size = bytes.size();
    std::string with_padding;
    if (size != padded(size)) {
        with_padding.reserve(padded(size));
        with_padding.append(bytes).resize(padded(size));
        bytes = with_padding;
    }
    const std::uint64_t offset = size_.fetch_add(bytes.size());
    file_->write_at(offset, bytes);
    return {offset, size, hash_bytes(bytes)};
}

std::uint64_t DataFileWriter::finish() {
    file_->sync();
    return size_;
}

Path PartFolder::path() const {
    const std::lock_guard lock(mutex_);
    return path_;
}

void PartFolder::move_to(const Path& path) {
    const std::lock_guard lock(mutex_);
    files_.rename(path_, path);
    path_ = path;
}

void PartFolder::link_file(const std::string& name, const Path& target_folder) const {
    const std::lock_guard lock(mutex_);
    files_.hard_link(path_ / name, target_folder / name);
}

Error PartFolder::damage(std::string_view what) const {
    is_known_damaged_ = true;
    const Path folder = path();
    return Error(SqlState::data_corrupted, "part \"{}\" is damaged: {}", folder.filename().string(), what)
        .with_detail("Its folder is {}.", folder.string())
        .with_hint("Restore the folder from a backup, or detach its partition to use the rest of the table.");
}

DataFile::DataFile(const PartFolder& folder, std::string name, std::uint64_t size)
    : folder_(folder), name_(std::move(name)), file_(folder.files().map(folder.path() / name_)) {
    if (file_.bytes.size() != size) {
        throw Error(SqlState::data_corrupted, "{} has {} bytes instead of {}", name_, file_.bytes.size(), size);
    }
}

std::string_view DataFile::verified(const Extent& extent) const {
    const std::string_view bytes = file_.bytes;
    if (!bytes.starts_with(data_file_header)) {
        throw folder_.damage(fmt::format("{} has a wrong header", name_));
    }
    if (extent.offset > bytes.size() || extent.size > bytes.size() - extent.offset ||
        hash_bytes(bytes.substr(extent.offset, padded(extent.size))) != extent.checksum) {
        throw folder_.damage(
            fmt::format("the {} bytes at offset {} of {} fail their checksum", extent.size, extent.offset, name_));
    }
    return unverified(extent);
}

std::size_t ExtentWriter::add(std::string_view bytes, Method usual) {
    extents_.push_back(write(bytes, usual));
    return extents_.size() - 1;
}

std::size_t ExtentWriter::add_all(std::span<const std::string_view> pages, Method usual) {
    const std::size_t first = extents_.size();
    extents_.resize(first + pages.size());
    parallel_for(pages.size(), [&](std::size_t page) { extents_[first + page] = write(pages[page], usual); });
    return first;
}

ColumnExtent ExtentWriter::write(std::string_view bytes, Method usual) const {
    const Compression compression = compression_.method == Method::usual ? Compression{usual} : compression_;
    const bool compresses = compression.method != Method::none && bytes.size() <= max_compressed_bytes;
    const CountedVector<char> packed = compresses ? compress(bytes, compression) : CountedVector<char>();
    if (compresses && packed.size() < bytes.size() - bytes.size() / 16) {
        return {file_.append({packed.data(), packed.size()}), compression.method, bytes.size()};
    }
    return {file_.append(bytes), Method::none, bytes.size()};
}

std::uint64_t ExtentWriter::bytes() const {
    std::uint64_t total = 0;
    for (const ColumnExtent& extent : extents_) {
        total += extent.place.size;
    }
    return total;
}

void ExtentWriter::write_table(ByteWriter& directory) const {
    directory.write_varint(extents_.size());
    for (const ColumnExtent& extent : extents_) {
        extent.place.write(directory);
        directory.write_fixed(extent.method);
        directory.write_varint(extent.unpacked_size);
    }
}

ExtentTable::ExtentTable(const DataFile& file, ByteReader& directory)
    : file_(file), extents_(read_count(directory)), verified_(extents_.size()), cached_(extents_.size()) {
    for (ColumnExtent& extent : extents_) {
        extent = {Extent::read(directory), directory.read_fixed<Method>(), directory.read_varint()};
        require_intact(extent.place.offset == padded(extent.place.offset) && extent.method < Method::usual);
        require_intact(extent.method == Method::none ? extent.unpacked_size == extent.place.size
                                                     : extent.unpacked_size <= max_compressed_bytes);
    }
}

void ExtentTable::verify(std::size_t index) const {
    if (!verified_[index].load(std::memory_order_relaxed)) {
        file_.verified(extents_[index].place);
        verified_[index].store(true, std::memory_order_relaxed);
    }
}

const char* ExtentTable::mapped(std::size_t index) const {
    verify(index);
    return extents_[index].method == Method::none ? file_.unverified(extents_[index].place).data() : nullptr;
}

Buffer ExtentTable::load(std::size_t index) const {
    if (const char* bytes = mapped(index)) {
        return {owner(), bytes};
    }
    Owner contents = cached_[index].find();
    if (!contents) {
        const MemoryBudgetScope shared_by_all(nullptr);
        auto unpacked = std::make_shared<CountedVector<char>>(unpacked_size(index));
        unpack(index, unpacked->data());
        contents = owned_by_nobody({unpacked, unpacked->data()});
        cached_[index].keep(contents, unpacked_size(index));
    }
    return {contents, contents.get()};
}

void ExtentTable::unpack(std::size_t index, char* out) const {
    const ColumnExtent& extent = extents_[index];
    if (const char* bytes = mapped(index)) {
        std::memcpy(out, bytes, extent.unpacked_size);
    } else {
        decompress(file_.unverified(extent.place), extent.method, {out, extent.unpacked_size});
    }
}

}  // namespace howdah
