#pragma once
#include <cstddef>
#include <memory>
#include <vector>

#include "exec/files/source_file.h"
#include "exec/planner/external_rows.h"
#include "formats/bad_rows.h"

namespace howdah {

struct FileScanSpec {
    std::vector<SourceFile> files;
    Schema columns;
    /// The ascending positions to give. The two after the last column are `_file` and `_path`.
    std::vector<std::size_t> wanted;
    FormatOptions options;
    std::shared_ptr<BadRows> bad_rows;
    /// If given, Parquet's row groups that fail it are left out.
    BoundsTest may_be_wanted;
};

/// A morsel is a row group of Parquet, or about a megabyte of any other format.
OperatorPointer make_file_scan(FileScanSpec spec, QueryContext& context);

}  // namespace howdah
