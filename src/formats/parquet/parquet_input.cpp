// Parquet that arrives as a stream.
#include <algorithm>

#include "formats/column_names.h"
#include "formats/field_values.h"
#include "formats/parquet/parquet.h"

namespace howdah {
namespace {

class ParquetSplitter final : public Splitter {
public:
    ParquetSplitter(const Schema& schema, const FormatOptions& options) : schema_(schema), options_(options) {}

    void append(std::string_view bytes) override { spool_.append(bytes); }

    void finish() override {
        const Schema present = file_.emplace(spool_).columns();
        for (const NamedType& column : schema_) {
            is_missing_.push_back(!find_column(present, column.name));
        }
        if (std::ranges::count(is_missing_, false) == 0) {
            throw Error(SqlState::undefined_column, "the Parquet data has none of the columns, such as \"{}\"",
                        schema_[0].name);
        }
    }

    std::optional<Segment> next() override {
        for (; file_ && row_group_ < file_->row_groups(); ++row_group_) {
            if (!chunks_) {
                chunks_ = file_->read(row_group_, schema_, options_);
            }
            if (std::optional<Chunk> chunk = chunks_()) {
                for (const bool is_missing : is_missing_) {
                    chunk->columns.push_back(same_flags(is_missing, chunk->rows));
                }
                return Segment{.decoded = *std::move(chunk)};
            }
            chunks_ = nullptr;
        }
        return std::nullopt;
    }

private:
    const Schema& schema_;
    const FormatOptions& options_;
    UserFile spool_ = UserFile::temporary();
    std::optional<ParquetFile> file_;
    std::vector<bool> is_missing_;
    std::size_t row_group_ = 0;
    std::function<std::optional<Chunk>()> chunks_;
};

class ParquetInput final : public InputFormat {
public:
    ParquetInput(Schema schema, FormatOptions options) : schema_(std::move(schema)), options_(std::move(options)) {}

    std::unique_ptr<Splitter> make_splitter() const override {
        return std::make_unique<ParquetSplitter>(schema_, options_);
    }

    Chunk parse(const Segment& segment) const override {
        Chunk chunk = segment.decoded;
        std::ranges::transform(chunk.columns, chunk.columns.begin(), &Vector::flatten);
        return chunk;
    }

private:
    Schema schema_;
    FormatOptions options_;
};

}  // namespace

std::unique_ptr<InputFormat> open_parquet_input(const Schema& schema, const FormatOptions& options) {
    return std::make_unique<ParquetInput>(schema, options);
}

}  // namespace howdah
