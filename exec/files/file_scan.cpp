#include "exec/files/file_scan.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "exec/operators/scan/range_condition.h"
#include "exec/query_context.h"
#include "formats/buffering_splitter.h"
#include "formats/formats.h"
#include "formats/parquet/parquet.h"
#include "formats/segment_reader.h"

namespace howdah {
namespace {

/// The rows of one file. Its chunks have the wanted columns that are stored.
class FileMorsels {
public:
    virtual ~FileMorsels() = default;
    virtual std::size_t count() const = 0;
    /// Thread-safe.
    virtual ChunkReader read(std::size_t morsel) = 0;
};

class RowGroups final : public FileMorsels {
public:
    RowGroups(const SourceFile& source, const FileScanSpec& spec) : file_(source.file), options_(spec.options) {
        for (const std::size_t position : spec.wanted) {
            if (position < spec.columns.size()) {
                wanted_.push_back(spec.columns[position]);
            }
        }
        for (std::size_t group = 0; group < file_.row_groups(); ++group) {
            const auto bounds_at = [&](std::size_t position) {
                const auto bounds =
                    position < spec.columns.size() ? file_.bounds(group, spec.columns[position]) : std::nullopt;
                return bounds ? Bounds{bounds->first, bounds->second, spec.columns[position].type.is_nullable()}
                              : Bounds();
            };
            if (!spec.may_be_wanted || spec.may_be_wanted(bounds_at)) {
                groups_.push_back(group);
            }
        }
    }

    std::size_t count() const override { return groups_.size(); }
    ChunkReader read(std::size_t morsel) override { return file_.read(groups_[morsel], wanted_, options_); }

private:
    ParquetFile file_;
    const FormatOptions& options_;
    Schema wanted_;
    std::vector<std::size_t> groups_;  // Those that are read.
};

/// A stream can only be cut in order, and nobody knows beforehand into how much. So the count is a guess: morsels past
/// the end are empty, and the last one takes whatever is left.
class SegmentRuns final : public FileMorsels {
public:
    SegmentRuns(const SourceFile& source, const FileScanSpec& spec, const QueryContext& context)
        : source_(source), spec_(spec), context_(context) {
        constexpr std::size_t most_likely_ratio = 20;
        FormatOptions options = spec.options;
        // Whether a row is skipped must not depend on the columns that a query reads.
        options.is_wanted.assign(spec.columns.size() + 2, spec.bad_rows->are_allowed());
        for (const std::size_t position : spec.wanted) {
            options.is_wanted[position] = true;
        }
        format_ = open_input_format(source.format, spec.columns, options);
        count_ = 1 + source.file.size() * (source.codec == StreamCodec::none ? 1 : most_likely_ratio) / run_bytes;
    }

    std::size_t count() const override { return count_; }

    ChunkReader read(std::size_t morsel) override {
        return [this, morsel, run = take_run(morsel), next_run = morsel + 1]() mutable -> std::optional<Chunk> {
            if (run.empty() && morsel + 1 == count_) {
                run = take_run(next_run++);
            }
            if (run.empty()) {
                return std::nullopt;
            }
            const Segment segment = std::move(run.front());
            run.pop_front();
            return wanted_of(spec_.bad_rows->parse(*format_, segment));
        };
    }

private:
    using Run = std::deque<Segment>;
    static constexpr std::size_t run_bytes = BufferingSplitter::segment_bytes * 3 / 4;

    /// Threads begin their morsels in nearly, but not quite, ascending order.
    Run take_run(std::size_t number) {
        const std::scoped_lock lock(mutex_);
        for (; runs_cut_ <= number && !has_ended_; ++runs_cut_) {
            has_ended_ = true;  // It stays so if cutting throws.
            waiting_[runs_cut_] = cut_run();
            has_ended_ = !reader_;
        }
        auto node = waiting_.extract(number);
        return node ? std::move(node.mapped()) : Run();
    }

    Run cut_run() {
        if (!reader_) {
            reader_.emplace(*format_, source_.stream([this](std::size_t /*bytes*/) { context_.check_cancelled(); }));
        }
        Run run;
        for (std::size_t bytes = 0; reader_ && bytes < run_bytes;) {
            if (std::optional<Segment> segment = reader_->next()) {
                bytes += run.emplace_back(*std::move(segment)).size + 1;
            } else {
                reader_.reset();
            }
        }
        return run;
    }

    Chunk wanted_of(Chunk all) const {
        Chunk chunk{.rows = all.rows};
        for (const std::size_t position : spec_.wanted) {
            if (position < spec_.columns.size()) {
                chunk.columns.push_back(std::move(all.columns[position]));
            }
        }
        return chunk;
    }

    const SourceFile& source_;
    const FileScanSpec& spec_;
    const QueryContext& context_;
    std::unique_ptr<InputFormat> format_;
    std::size_t count_ = 0;
    std::mutex mutex_;  // Guards the rest.
    std::optional<SegmentReader> reader_;
    std::size_t runs_cut_ = 0;
    bool has_ended_ = false;
    std::map<std::size_t, Run> waiting_;
};

class FileScan final : public Operator {
public:
    FileScan(FileScanSpec spec, QueryContext& context) : spec_(std::move(spec)), context_(context) {}

    std::size_t prepare() override {
        for (const SourceFile& source : spec_.files) {
            files_.push_back(source.naming_it([&]() -> std::unique_ptr<FileMorsels> {
                if (source.is_parquet()) {
                    return std::make_unique<RowGroups>(source, spec_);
                }
                return std::make_unique<SegmentRuns>(source, spec_, context_);
            }));
            first_morsels_.push_back(first_morsels_.back() + files_.back()->count());
        }
        return first_morsels_.back();
    }

    std::unique_ptr<Stream> open() override { return std::make_unique<FileStream>(*this); }
    std::string describe() const override {
        return spec_.files.size() == 1 ? fmt::format("File {}", spec_.files[0].name.string())
                                       : fmt::format("Files {}", spec_.files.size());
    }
    std::vector<const Operator*> inputs() const override { return {}; }

private:
    class FileStream final : public Stream {
    public:
        explicit FileStream(FileScan& scan) : scan_(scan) {}

        void start(std::size_t morsel) override {
            const std::vector<std::size_t>& firsts = scan_.first_morsels_;
            const std::size_t file = std::ranges::upper_bound(firsts, morsel) - firsts.begin() - 1;
            source_ = &scan_.spec_.files[file];
            chunks_ = source_->naming_it([&] { return scan_.files_[file]->read(morsel - firsts[file]); });
            rest_ = {};
        }

        std::optional<Chunk> next() override {
            while (rest_.rows == 0) {
                std::optional<Chunk> chunk = source_->naming_it([&] { return chunks_(); });
                if (!chunk) {
                    return std::nullopt;
                }
                rest_ = scan_.completed(*std::move(chunk), *source_);
            }
            if (rest_.rows <= chunk_rows) {
                return std::exchange(rest_, {});
            }
            return std::exchange(rest_, rest_.slice(chunk_rows, rest_.rows - chunk_rows)).slice(0, chunk_rows);
        }

    private:
        FileScan& scan_;
        const SourceFile* source_ = nullptr;
        ChunkReader chunks_;
        Chunk rest_;
    };

    /// Counts the rows, and adds `_file` and `_path`.
    Chunk completed(Chunk chunk, const SourceFile& source) const {
        context_.rows_read += chunk.rows;
        for (const std::size_t position : std::span(spec_.wanted).subspan(chunk.columns.size())) {
            const Path name = position == spec_.columns.size() ? source.name.filename() : source.name;
            chunk.columns.push_back(Vector::constant(TypeId::string, Value::string(name.string()), chunk.rows));
        }
        return chunk;
    }

    FileScanSpec spec_;
    QueryContext& context_;
    std::vector<std::unique_ptr<FileMorsels>> files_;
    std::vector<std::size_t> first_morsels_ = {0};  // Of each file, and then their total.
};

}  // namespace

OperatorPointer make_file_scan(FileScanSpec spec, QueryContext& context) {
    return std::make_unique<FileScan>(std::move(spec), context);
}

}  // namespace howdah
