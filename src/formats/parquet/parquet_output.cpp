#include <algorithm>
#include <numeric>

#include "core/bytes.h"
#include "core/memory_limit.h"
#include "core/parallel.h"
#include "formats/parquet/column_writer.h"
#include "formats/parquet/leaf_types.h"
#include "formats/parquet/page_codecs.h"
#include "formats/parquet/parquet.h"

namespace howdah {
namespace {

using namespace parquet;

/// A row group waits in memory until it is whole, and encoding it takes several times its size.
std::size_t row_group_bytes() {
    return std::clamp<std::size_t>(available_memory() / 16, 1 << 20, 32 << 20);
}

class ParquetOutput final : public OutputFormat {
public:
    ParquetOutput(const Schema& schema, const FormatOptions& options)
        : codec_(codec_named(options.setting("output_format_parquet_compression_method"))),
          most_rows_(std::max<std::uint64_t>(options.count("output_format_parquet_row_group_size"), 1)),
          footer_{.schema = schema_for(schema)},
          fields_(read_fields(footer_.schema)) {}

    std::string_view content_type() const override { return "application/octet-stream"; }

    void begin(FormattedRows& out) override { put(magic, out); }

    void write(const Chunk& chunk, FormattedRows& out) override {
        for (std::size_t first = 0; first < chunk.rows;) {
            const std::size_t count = std::min({chunk.rows - first, chunk_rows, most_rows_ - rows_});
            bytes_ += waiting_.emplace_back(chunk.slice(first, count)).byte_size();
            rows_ += count;
            first += count;
            if (rows_ == most_rows_ || bytes_ >= most_bytes_) {
                write_row_group(out);
            }
        }
    }

    void end(FormattedRows& out) override {
        if (rows_ > 0) {
            write_row_group(out);
        }
        std::string footer;
        append_footer(footer, footer_);
        ByteWriter tail;
        tail.write_fixed<std::uint32_t>(footer.size());
        tail.write_raw(magic);
        put(footer + tail.bytes(), out);
    }

private:
    void put(std::string_view bytes, FormattedRows& out) {
        out.bytes += bytes;
        out.end_row();
        offset_ += bytes.size();
    }

    void write_row_group(FormattedRows& out) {
        std::vector<WrittenChunk> chunks(fields_.leaves.size());
        const std::vector<std::size_t> order = largest_columns_first();
        parallel_for(order.size(), [&](std::size_t index) { write_column(order[index], chunks); });
        RowGroup& group = footer_.row_groups.emplace_back(RowGroup{.rows = rows_});
        auto next = chunks.begin();
        for (SchemaElement& element : footer_.schema) {
            if (element.stored) {
                WrittenChunk& written = *next++;
                // Other readers refuse a string that is not UTF-8, and the schema is written last.
                element.annotation = written.is_annotation_true ? element.annotation : Annotation::none;
                group.columns.emplace_back(std::move(written.chunk)).offset = offset_;
                put(written.pages, out);
            }
        }
        waiting_.clear();
        rows_ = bytes_ = 0;
    }

    /// So that the threads end at about the same time.
    std::vector<std::size_t> largest_columns_first() const {
        std::vector<std::size_t> sizes(fields_.columns.size());
        std::ranges::transform(waiting_[0].columns, sizes.begin(), &Vector::byte_size);
        std::vector<std::size_t> order(sizes.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, std::greater(), [&](std::size_t column) { return sizes[column]; });
        return order;
    }

    void write_column(std::size_t column, std::span<WrittenChunk> chunks) const {
        const Field& field = fields_.columns[column];
        std::vector<std::vector<LeafEntries>> pieces(field.end_leaf);
        std::vector<LeafEntries> entries(field.end_leaf);
        for (const Chunk& chunk : waiting_) {
            shred(field, chunk.columns[column], entries);
            for (std::size_t leaf = field.first_leaf; leaf < field.end_leaf; ++leaf) {
                entries[leaf].values = to_stored(entries[leaf].values, fields_.leaves[leaf].element);
                pieces[leaf].push_back(std::move(entries[leaf]));
            }
        }
        for (std::size_t leaf = field.first_leaf; leaf < field.end_leaf; ++leaf) {
            chunks[leaf] = write_column_chunk(fields_.leaves[leaf], pieces[leaf], codec_);
        }
    }

    PageCodec codec_;
    std::uint64_t most_rows_;
    std::size_t most_bytes_ = row_group_bytes();
    Footer footer_;
    FieldTree fields_;
    std::uint64_t offset_ = 0;
    std::vector<Chunk> waiting_;
    std::uint64_t rows_ = 0;
    std::size_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<OutputFormat> open_parquet_output(const Schema& schema, const FormatOptions& options) {
    return std::make_unique<ParquetOutput>(schema, options);
}

}  // namespace howdah
