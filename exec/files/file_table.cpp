#include "exec/files/file_table.h"

#include <map>
#include <mutex>
#include <numeric>

#include "core/settings.h"
#include "exec/files/file_scan.h"
#include "formats/formats.h"
#include "formats/parquet/parquet.h"

namespace howdah {
namespace {

/// What was inferred from large files lately. Thread-safe.
class InferenceMemory {
public:
    std::optional<InferredColumns> recall(const std::string& key) {
        const std::scoped_lock lock(mutex_);
        const auto found = known_.find(key);
        return found != known_.end() ? std::optional(found->second) : std::nullopt;
    }

    void keep(const std::string& key, const InferredColumns& columns) {
        constexpr std::size_t most = 64;
        const std::scoped_lock lock(mutex_);
        if (known_.size() == most) {
            known_.clear();
        }
        known_.emplace(key, columns);
    }

private:
    std::mutex mutex_;
    std::map<std::string, InferredColumns> known_;
};

/// All that the outcome of inference depends on.
std::string inference_key(const std::vector<SourceFile>& files, const FormatOptions& options) {
    std::string key = std::to_string(static_cast<int>(options.origin));
    for (const SourceFile& source : files) {
        key += fmt::format("\n{} {} {}", source.file.version(), source.format, static_cast<int>(source.codec));
    }
    for (const auto& [name, value] : options.settings->others) {
        key += name.find("format") != std::string::npos ? fmt::format("\n{}={}", name, value) : "";
    }
    return key;
}

}  // namespace

FileTable::FileTable(const std::vector<Path>& paths, const FileAccess& access, const FileArguments& arguments,
                     FormatOptions options, const OnProgress& on_progress)
    : options_(std::move(options)) {
    options_.origin = arguments.format.empty() ? FormatOptions::Origin::unnamed_file : FormatOptions::Origin::file;
    files_.reserve(paths.size());
    for (const Path& path : paths) {
        files_.push_back(SourceFile::open(path, access, arguments, options_));
    }
    inferred_ = arguments.structure ? InferredColumns{*arguments.structure} : infer_or_recall(on_progress);
    options_.is_inferred = !arguments.structure;
    options_.day_order = inferred_.day_order;
    if (files_[0].note) {
        inferred_.notes.push_back(*files_[0].note);
    }
}

InferredColumns FileTable::infer_or_recall(const OnProgress& on_progress) const {
    // A small file is quickly read again, and could be written anew within one tick of the clock that dates it.
    constexpr std::uint64_t large_bytes = 32 << 20;
    static InferenceMemory memory;
    if (bytes() < large_bytes || !options_.is_on("schema_inference_use_cache_for_file")) {
        return infer(on_progress);
    }
    const std::string key = inference_key(files_, options_);
    std::optional<InferredColumns> columns = memory.recall(key);
    if (!columns) {
        memory.keep(key, columns.emplace(infer(on_progress)));
    }
    return *std::move(columns);
}

InferredColumns FileTable::infer(const OnProgress& on_progress) const {
    Inference inference(options_);
    std::uint64_t parquet_rows = 0;
    std::uint64_t done = 0;
    const auto on_read = [&, all = bytes()](std::size_t size) { on_progress(done += size, all); };
    for (const SourceFile& source : files_) {
        if (source.is_parquet() != files_[0].is_parquet()) {
            throw Error(SqlState::datatype_mismatch, "only one of {} and {} is Parquet", files_[0].name.string(),
                        source.name.string())
                .with_hint("Read them one by one, or give a structure.");
        }
        source.naming_it([&] {
            if (source.is_parquet()) {
                const ParquetFile file(source.file);
                inference.add_declared(file.columns());
                parquet_rows += file.rows();
            } else {
                infer_from(source.format, source.stream(on_read), inference);
            }
        });
    }
    const auto finish = [&] { return inference.finish(); };
    InferredColumns result = files_.size() == 1 ? files_[0].naming_it(finish) : finish();
    result.rows += parquet_rows;
    return result;
}

std::uint64_t FileTable::bytes() const {
    return std::accumulate(files_.begin(), files_.end(), std::uint64_t{0},
                           [](std::uint64_t sum, const SourceFile& source) { return sum + source.file.size(); });
}

std::uint64_t FileTable::estimated_rows() const {
    constexpr std::uint64_t bytes_per_row = 32;
    return inferred_.rows > 0 ? inferred_.rows : bytes() / bytes_per_row;
}

std::optional<Error> FileTable::find_bad_rows(QueryContext& context) const {
    const auto bad_rows = std::make_shared<BadRows>(options_);
    if (bad_rows->are_allowed()) {
        drain(*make_file_scan({files_, inferred_.columns, {}, options_, bad_rows}, context), context,
              [](std::size_t /*lane*/, std::size_t /*morsel*/, const Chunk& /*rows*/) {});
    }
    return bad_rows->report();
}

OperatorPointer FileTable::read(std::vector<std::size_t> columns, QueryContext& context) const {
    return read_where(std::move(columns), nullptr, context);
}

OperatorPointer FileTable::read_where(std::vector<std::size_t> columns, const BoundsTest& may_be_wanted,
                                      QueryContext& context) const {
    return make_file_scan(
        {files_, inferred_.columns, std::move(columns), options_, std::make_shared<BadRows>(options_), may_be_wanted},
        context);
}

}  // namespace howdah
