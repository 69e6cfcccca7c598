#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "exec/files/source_file.h"
#include "exec/planner/external_rows.h"
#include "formats/inference.h"

namespace howdah {

/// The rows of some files, as one table. After its columns come two more: `_file` and `_path`.
class FileTable final : public ExternalRows {
public:
    /// Is told how many of the files' bytes have been inspected, by one thread at a time. It may throw to stop that.
    using OnProgress = std::function<void(std::uint64_t done, std::uint64_t all)>;

    /// Opens the files. Unless `arguments` has a structure, it reads them to infer one.
    FileTable(const std::vector<Path>& paths, const FileAccess& access, const FileArguments& arguments,
              FormatOptions options, const OnProgress& on_progress);

    /// With a given structure, only that and the notes.
    const InferredColumns& inferred() const { return inferred_; }
    const std::vector<SourceFile>& files() const { return files_; }
    /// Reads the columns as these types instead.
    void retype(Schema columns) { inferred_.columns = std::move(columns); }

    /// Reads all rows if `input_format_allow_errors_num` is set, and reports those that reading will skip.
    std::optional<Error> find_bad_rows(QueryContext& context) const;

    std::uint64_t estimated_rows() const override;
    OperatorPointer read(std::vector<std::size_t> columns, QueryContext& context) const override;
    OperatorPointer read_where(std::vector<std::size_t> columns, const BoundsTest& may_be_wanted,
                               QueryContext& context) const override;

private:
    InferredColumns infer(const OnProgress& on_progress) const;
    InferredColumns infer_or_recall(const OnProgress& on_progress) const;
    std::uint64_t bytes() const;

    std::vector<SourceFile> files_;
    FormatOptions options_;
    InferredColumns inferred_;
};

}  // namespace howdah
