#include "storage/part/part_writer.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <numeric>

#include "core/parallel.h"
#include "storage/part/column_reader.h"
#include "storage/part/column_writer.h"
#include "storage/part/key_index.h"
#include "storage/part/manifest.h"
#include "storage/part/skip_index.h"
#include "storage/part/string_writer.h"

namespace howdah {
namespace {

/// Selections and merges name a part's rows in 32 bits.
constexpr std::size_t max_part_rows = std::numeric_limits<std::uint32_t>::max();
/// Fewer values than this are encoded sooner than another thread could join in.
constexpr std::size_t min_parallel_values = 32'768;

/// A folder that is removed again unless it is kept.
class NewFolder {
public:
    NewFolder(FileSystem& files, Path path) : files_(files), path_(std::move(path)) {
        files_.remove(path_);
        files_.create_folders(path_);
    }
    ~NewFolder() {
        try {
            if (!kept_) {
                files_.remove(path_);
            }
        } catch (const std::exception& error) {
            spdlog::warn("an unfinished part stays until the next start: {}", error.what());
        }
    }

    const Path& path() const { return path_; }
    void keep() { kept_ = true; }

private:
    FileSystem& files_;
    Path path_;
    bool kept_ = false;
};

/// For each column, the one of the base part that it is taken from, if any.
using Sources = std::vector<std::optional<std::size_t>>;

Sources all_but(const std::vector<std::size_t>& replaced, std::size_t columns) {
    Sources sources(columns);
    std::iota(sources.begin(), sources.end(), std::size_t{0});
    for (const std::size_t position : replaced) {
        sources[position].reset();
    }
    return sources;
}

std::vector<std::size_t> without_source(const Sources& sources) {
    std::vector<std::size_t> positions;
    for (std::size_t position = 0; position < sources.size(); ++position) {
        if (!sources[position]) {
            positions.push_back(position);
        }
    }
    return positions;
}

/// A column that is being written.
struct OutputColumn {
    OutputColumn(std::size_t position, const Type& type, const ColumnOptions& options, DataFileWriter& file,
                 SegmentRoom& room)
        : position(position), extents(file, options.compression), writer(make_column_writer(type, extents, room)) {
        for (const SkipIndex& index : options.skip_indexes) {
            skip_indexes.emplace_back(index, type);
        }
    }

    /// Requires: at most a block, so that what is flattened stays small.
    void append(const Vector& values) {
        if (key) {
            key->append(values, repeats.empty() ? nullptr : repeats.data() + (repeats.size() - rows_due));
        }
        writer->append(values);
        for (SkipIndexBuilder& index : skip_indexes) {
            index.append(values);
        }
        plain_bytes += values.byte_size();
        rows_due -= values.size();
    }

    std::size_t position;  // In the layout's schema.
    ExtentWriter extents;
    std::unique_ptr<ColumnWriter> writer;
    std::vector<SkipIndexBuilder> skip_indexes;
    std::uint64_t plain_bytes = 0;
    std::size_t rows_due = 0;  // Of the rows of the current `write`.
    std::optional<KeyColumnTracker> key;
    CountedVector<std::uint8_t> repeats;  // For those rows, whether this key column equals the row before.
};

}  // namespace

class PartWriter::State {
public:
    State(FileSystem& files, Path folder, PartLayoutPtr layout, const Part* base, const Sources& sources,
          std::vector<std::size_t> written)
        : files_(files),
          folder_(files, std::move(folder)),
          layout_(std::move(layout)),
          supplied_(written.size()),
          linked_(dynamic_cast<const DiskPart*>(base)),
          base_rows_(base != nullptr ? std::optional(base->rows()) : std::nullopt) {
        if (linked_ != nullptr) {
            file_number_ = linked_->manifest().file_sizes.rbegin()->first + 1;
            link_files(sources);
        } else {
            manifest_ = {.has_unique_keys = true, .columns = std::vector<Manifest::Column>(sources.size())};
            for (std::size_t position = 0; position < sources.size(); ++position) {
                if (sources[position]) {
                    written.push_back(position);
                }
            }
        }
        manifest_.sorting_key = layout_->sorting_key;
        manifest_.primary_key = layout_->primary_key;
        if (linked_ == nullptr || !written.empty()) {
            open_columns(written);
        }
        if (linked_ == nullptr && base != nullptr) {
            copy_columns(*base, sources);
        }
    }

    const PartLayoutPtr& layout() const { return layout_; }
    std::size_t rows() const { return rows_; }

    void write(const Rows& rows, const Producer& produce) {
        if (rows.count > max_part_rows - rows_) {
            throw Error(SqlState::program_limit_exceeded, "a part cannot hold more than {} rows", max_part_rows);
        }
        write_columns(0, supplied_, rows, produce);
        rows_ += rows.count;
    }

    std::shared_ptr<const DiskPart> finish() {
        HOWDAH_ASSERT(!base_rows_ || supplied_ == 0 || rows_ == *base_rows_);
        manifest_.rows = base_rows_.value_or(rows_);
        for_columns(columns_.size(), {manifest_.rows}, [&](std::size_t index) { finish_column(columns_[index]); });
        if (linked_ == nullptr) {
            finish_keys();
        }
        if (file_) {
            manifest_.file_sizes[file_number_] = file_->finish();
        }
        write_manifest();
        files_.sync_folder(folder_.path());

        auto part = DiskPart::open(files_, folder_.path(), layout_, manifest_.rows);
        part->manifest();  // Throws if the files could not be opened.
        folder_.keep();
        return part;
    }

private:
    static void for_columns(std::size_t columns, const Rows& rows, const std::function<void(std::size_t)>& job) {
        if (columns * rows.count >= min_parallel_values) {
            return parallel_for(columns, job, std::min(rows.columns_at_once, processor_count()));
        }
        for (std::size_t column = 0; column < columns; ++column) {
            job(column);
        }
    }

    void open_columns(const std::vector<std::size_t>& positions) {
        file_.emplace(files_, folder_.path() / Manifest::data_file_name(file_number_));
        for (const std::size_t position : positions) {
            const ColumnOptions options =
                position < layout_->options.size() ? layout_->options[position] : ColumnOptions();
            columns_.emplace_back(position, layout_->schema[position].type, options, *file_, segment_room_);
            if (linked_ == nullptr && std::ranges::count(layout_->sorting_key, position) != 0) {
                columns_.back().key.emplace();
            }
        }
    }

    /// Links the base's files, but for those that hold only replaced columns.
    void link_files(const Sources& sources) {
        manifest_ = linked_->manifest();
        const std::vector<Manifest::Column> stored = std::exchange(manifest_.columns, {});
        for (const std::optional<std::size_t>& source : sources) {
            manifest_.columns.push_back(source ? stored[*source]
                                               : Manifest::Column{.directory = {.file = file_number_}});
        }
        std::erase_if(manifest_.file_sizes, [&](const auto& file) {
            const auto uses_file = [&](const Manifest::Column& column) { return column.directory.file == file.first; };
            const bool holds_index = manifest_.primary_index && manifest_.primary_index->file == file.first;
            return !holds_index && std::ranges::none_of(manifest_.columns, uses_file);
        });
        for (const auto& [number, size] : manifest_.file_sizes) {
            linked_->link_data_file(number, folder_.path());
        }
    }

    void copy_columns(const Part& base, const Sources& sources) {
        write_columns(supplied_, columns_.size(), {.count = base.rows(), .are_last = true},
                      [&](std::size_t index, const ColumnSink& sink) {
                          const std::unique_ptr<ColumnReader> reader =
                              base.read_column(*sources[columns_[index].position]);
                          for (std::size_t row = 0; row < base.rows(); row += block_rows) {
                              sink(reader->read(row, std::min(block_rows, base.rows() - row)));
                          }
                      });
    }

    void write_columns(std::size_t first, std::size_t end, const Rows& rows, const Producer& produce) {
        for_columns(end - first, rows, [&](std::size_t index) {
            OutputColumn& column = columns_[first + index];
            column.rows_due = rows.count;
            if (column.key && manifest_.has_unique_keys) {
                column.repeats.assign(rows.count, 1);
            }
            produce(first + index, [&](const Vector& values) {
                HOWDAH_ASSERT(values.size() <= column.rows_due);
                for (std::size_t row = 0; row < values.size(); row += block_rows) {
                    column.append(values.slice(row, std::min(block_rows, values.size() - row)));
                }
            });
            HOWDAH_ASSERT(column.rows_due == 0);
            if (rows.are_last) {
                finish_column(column);
            }
        });
        look_for_repeated_keys();
    }

    void look_for_repeated_keys() {
        CountedVector<std::uint8_t> repeats;
        for (OutputColumn& column : columns_) {
            CountedVector<std::uint8_t> own = std::exchange(column.repeats, {});
            if (repeats.empty()) {
                repeats = std::move(own);
            } else if (!own.empty()) {
                std::ranges::transform(own, repeats, repeats.begin(), std::bit_and());
            }
        }
        if (std::ranges::count(repeats, 1) != 0) {
            manifest_.has_unique_keys = false;
        }
    }

    void finish_column(OutputColumn& column) {
        if (!column.writer) {
            return;
        }
        ByteWriter description;
        std::exchange(column.writer, nullptr)->finish(description);
        description.write_varint(column.skip_indexes.size());
        for (SkipIndexBuilder& builder : column.skip_indexes) {
            ByteWriter entries;
            entries.write_vector(builder.finish());
            write_skip_index(description, builder.index());
            description.write_varint(column.extents.add(entries.bytes(), Compression::Method::lz4));
        }
        ByteWriter directory;
        column.extents.write_table(directory);
        directory.write_raw(description.bytes());
        manifest_.columns[column.position] = {.directory = {file_number_, file_->append(directory.bytes())},
                                              .encoded_bytes = column.extents.bytes(),
                                              .plain_bytes = column.plain_bytes};
    }

    void finish_keys() {
        if (layout_->sorting_key.empty()) {
            manifest_.has_unique_keys = manifest_.rows <= 1;
        }
        if (layout_->primary_key.empty()) {
            return;
        }
        ByteWriter index;
        for (const std::size_t position : layout_->primary_key) {
            const OutputColumn& column = *std::ranges::find(columns_, position, &OutputColumn::position);
            index.write_vector(column.key->index(layout_->schema[position].type));
        }
        manifest_.primary_index = {file_number_, file_->append(index.bytes())};
    }

    void write_manifest() {
        for (std::size_t position = 0; position < layout_->schema.size(); ++position) {
            manifest_.columns[position].name = layout_->schema[position].name;
            manifest_.columns[position].type = layout_->schema[position].type.name();
        }
        const std::unique_ptr<WritableFile> file = files_.create(folder_.path() / Manifest::file_name);
        file->write_at(0, manifest_.serialize());
        file->sync();
    }

    FileSystem& files_;
    NewFolder folder_;
    PartLayoutPtr layout_;
    std::size_t supplied_;    // The first columns are the caller's to write; any others are copied from a base.
    const DiskPart* linked_;  // The base, if it is on disk.
    std::optional<std::size_t> base_rows_;
    Manifest manifest_;
    std::uint64_t file_number_ = 0;
    std::optional<DataFileWriter> file_;
    SegmentRoom segment_room_;
    std::deque<OutputColumn> columns_;
    std::size_t rows_ = 0;
};

PartWriter::PartWriter(FileSystem& files, Path folder, PartLayoutPtr layout) {
    const Sources none(layout->schema.size());
    state_ = std::make_unique<State>(files, std::move(folder), std::move(layout), nullptr, none, without_source(none));
}

PartWriter::PartWriter(FileSystem& files, Path folder, PartLayoutPtr layout, const Part& base,
                       std::vector<std::size_t> replaced) {
    const Sources sources = all_but(replaced, layout->schema.size());
    state_ = std::make_unique<State>(files, std::move(folder), std::move(layout), &base, sources, std::move(replaced));
}

PartWriter::PartWriter(FileSystem& files, Path folder, PartLayoutPtr layout, const Part& base,
                       const ColumnSources& sources)
    : state_(std::make_unique<State>(files, std::move(folder), std::move(layout), &base, sources.positions,
                                     without_source(sources.positions))) {}

PartWriter::~PartWriter() = default;

const PartLayoutPtr& PartWriter::layout() const {
    return state_->layout();
}

std::size_t PartWriter::rows() const {
    return state_->rows();
}

void PartWriter::write(const Chunk& chunk) {
    write({chunk.rows}, [&](std::size_t position, const ColumnSink& sink) { sink(chunk.columns[position]); });
}

void PartWriter::write(const Rows& rows, const Producer& produce) {
    if (rows.count > 0) {
        state_->write(rows, produce);
    }
}

std::shared_ptr<const DiskPart> PartWriter::finish() {
    return state_->finish();
}

}  // namespace howdah
