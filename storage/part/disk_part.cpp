#include "storage/part/disk_part.h"

#include <atomic>
#include <mutex>

#include "core/parallel.h"
#include "storage/encoding/integer_format.h"
#include "storage/part/manifest.h"
#include "storage/part/skip_index.h"
#include "storage/part/stored_column.h"

namespace howdah {
namespace {

/// A value that is made on first use. If making it throws, the next use tries again. Thread-safe.
template <typename T>
class Lazy {
public:
    template <typename Make>
    const T& get(Make make) const {
        if (!ready_.load(std::memory_order_acquire)) {
            const std::lock_guard lock(mutex_);
            if (!value_) {
                value_ = make();
            }
            ready_.store(true, std::memory_order_release);
        }
        return *value_;
    }

private:
    mutable std::atomic<bool> ready_ = false;
    mutable std::mutex mutex_;
    mutable std::unique_ptr<const T> value_;
};

struct OpenColumn {
    OpenColumn(const Type& type, const DataFile& file, ByteReader directory)
        : extents(file, directory), values(open_stored_column(type, extents, directory)) {
        skip_indexes.resize(read_count(directory));
        for (auto& [index, extent] : skip_indexes) {
            index = read_skip_index(directory);
            extent = directory.read_varint();
            require_intact(extent < extents.count());
        }
    }

    Vector skip_entries(const Type& type, const SkipIndex& index, std::size_t extent) const {
        const Buffer bytes = extents.load(extent);
        return ByteReader({bytes.as<char>(), extents.unpacked_size(extent)}).read_vector(skip_entry_type(index, type));
    }

    void check(const Type& type, std::size_t rows, const Cancellation& cancellation) const {
        for (std::size_t extent = 0; extent < extents.count(); ++extent) {
            cancellation.check();
            extents.verify(extent);
        }
        values->check(rows);
        for (const auto& [index, extent] : skip_indexes) {
            require_intact(index.rows_per_entry > 0 &&
                           skip_entries(type, index, extent).size() == groups_of(index.rows_per_entry, rows));
        }
    }

    ExtentTable extents;
    std::unique_ptr<const StoredColumn> values;
    ColumnSummary summary;
    std::vector<std::pair<SkipIndex, std::size_t>> skip_indexes;  // Each with its extent.
};

class FolderPart final : public DiskPart {
public:
    /// Without `rows`, it takes the manifest's word for them.
    FolderPart(FileSystem& files, Path folder, PartLayoutPtr layout, std::optional<std::size_t> rows)
        : folder_(files, std::move(folder)), layout_(std::move(layout)), columns_(layout_->schema.size()) {
        try {
            open_files();
            if (rows && *rows != manifest_.rows) {
                damage_ = fmt::format("it has {} rows instead of {}", manifest_.rows, *rows);
            }
        } catch (const Error& error) {
            if (error.state() == SqlState::out_of_memory) {
                throw;
            }
            damage_ = error.message();
        }
        rows_ = rows.value_or(manifest_.rows);
    }

    std::size_t rows() const override { return rows_; }
    const Schema& schema() const override { return layout_->schema; }
    bool has_unique_keys() const override { return manifest().has_unique_keys; }
    ColumnSummary summary(std::size_t column) const override { return open_column(column).summary; }
    ColumnSummary summary(std::size_t column, std::size_t block) const override {
        return open_column(column).values->summary(block);
    }
    std::unique_ptr<ColumnReader> read_column(std::size_t column) const override {
        return open_column(column).values->reader();
    }

    std::optional<Vector> stored_skip_index(std::size_t column, const SkipIndex& index) const override {
        const OpenColumn& open = open_column(column);
        for (const auto& [stored, extent] : open.skip_indexes) {
            if (stored == index) {
                return open.skip_entries(schema()[column].type, index, extent);
            }
        }
        return std::nullopt;
    }

    const Chunk& primary_index() const override {
        return primary_index_.get([&] {
            auto index = std::make_unique<Chunk>();
            if (const std::optional<Manifest::Place>& place = manifest().primary_index) {
                ByteReader reader = read(*place);
                index->rows = rows_ == 0 ? 0 : groups_of(granule_rows, rows_) + 1;
                for (const std::size_t column : layout_->primary_key) {
                    index->columns.push_back(reader.read_vector(schema()[column].type));
                    require_intact(index->columns.back().size() == index->rows);
                }
            }
            return index;
        });
    }

    Path folder() const override { return folder_.path(); }
    void move_to(const Path& folder) const override { folder_.move_to(folder); }
    void link_data_file(std::uint64_t number, const Path& target_folder) const override {
        folder_.link_file(Manifest::data_file_name(number), target_folder);
    }

    const Manifest& manifest() const override {
        if (damage_ || misfit_) {
            throw folder_.damage(damage_ ? *damage_ : *misfit_);
        }
        return manifest_;
    }

    PartSizes sizes() const override { return sizes_; }
    PartSizes sizes(std::size_t column) const override {
        if (column >= manifest_.columns.size()) {
            return {};
        }
        const Manifest::Column& stored = manifest_.columns[column];
        return {stored.encoded_bytes + stored.directory.extent.size, stored.encoded_bytes, stored.plain_bytes};
    }

    void verify(const Cancellation& cancellation) const override {
        // A second opening has verified nothing yet, and sees files that were replaced or removed.
        const FolderPart again(folder_.files(), folder(), layout_, rows_);
        try {
            again.verify_unused(cancellation);
        } catch (const Error&) {
            failed_verification_ = again.is_known_damaged();
            throw;
        }
    }

    bool is_known_damaged() const { return damage_ || failed_verification_ || folder_.is_known_damaged(); }

    /// Checks the form of the contents too: checksums show accidents, but not that Howdah was the writer.
    void verify_unused(const Cancellation& cancellation) const {
        try {
            primary_index();
            parallel_for(columns_.size(), [&](std::size_t column) { open_column(column, &cancellation); });
        } catch (const Error& error) {
            if (error.state() != SqlState::data_corrupted || !error.detail().empty()) {
                throw;
            }
            throw folder_.damage(error.message());
        }
    }

    const std::optional<std::string>& misfit() const { return misfit_; }

private:
    void open_files() {
        const std::string bytes = folder_.files().read(folder() / Manifest::file_name);
        manifest_ = Manifest::parse(bytes);
        misfit_ = manifest_.difference_from(*layout_);
        sizes_.on_disk = bytes.size();
        for (const Manifest::Column& column : manifest_.columns) {
            sizes_.compressed += column.encoded_bytes;
            sizes_.uncompressed += column.plain_bytes;
        }
        for (const auto& [number, size] : manifest_.file_sizes) {
            sizes_.on_disk += size;
            files_.try_emplace(number, folder_, Manifest::data_file_name(number), size);
        }
    }

    ByteReader read(const Manifest::Place& place) const {
        return ByteReader(files_.at(place.file).verified(place.extent));
    }

    /// With `checking`, the first opening checks all of the column, unless that cancels it.
    const OpenColumn& open_column(std::size_t column, const Cancellation* checking = nullptr) const {
        return columns_[column].get([&] {
            const Manifest::Place& place = manifest().columns[column].directory;
            auto open = std::make_unique<OpenColumn>(schema()[column].type, files_.at(place.file), read(place));
            if (checking != nullptr) {
                open->check(schema()[column].type, rows_, *checking);
            }
            for (std::size_t block = 0; block < blocks(); ++block) {
                open->summary.include(open->values->summary(block));
            }
            return open;
        });
    }

    mutable PartFolder folder_;
    PartLayoutPtr layout_;
    std::size_t rows_ = 0;
    std::optional<std::string> damage_;  // Why the files could not be opened.
    std::optional<std::string> misfit_;  // How they differ from the layout.
    mutable std::atomic<bool> failed_verification_ = false;
    Manifest manifest_;
    PartSizes sizes_;
    std::map<std::uint64_t, DataFile> files_;
    Lazy<Chunk> primary_index_;
    std::vector<Lazy<OpenColumn>> columns_;
};

}  // namespace

bool is_known_damaged(const DiskPart& part) {
    return static_cast<const FolderPart&>(part).is_known_damaged();
}

std::shared_ptr<const DiskPart> DiskPart::open(FileSystem& files, Path folder, PartLayoutPtr layout, std::size_t rows) {
    return std::make_shared<FolderPart>(files, std::move(folder), std::move(layout), rows);
}

std::shared_ptr<const DiskPart> DiskPart::open_checked(FileSystem& files, Path folder, PartLayoutPtr layout) {
    auto part = std::make_shared<FolderPart>(files, std::move(folder), std::move(layout), std::nullopt);
    if (part->misfit()) {
        throw Error(SqlState::datatype_mismatch, "part \"{}\" does not fit the table: {}",
                    part->folder().filename().string(), *part->misfit());
    }
    part->verify_unused(Cancellation());
    return part;
}

}  // namespace howdah
