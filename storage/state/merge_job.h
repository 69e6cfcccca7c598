// Writing parts anew, for flushes, merges and copies.
#pragma once
#include <memory>

#include "storage/state/merge_policy.h"
#include "storage/state/object.h"

namespace howdah {
class Cancellation;
class Store;

/// Writes `rows` to `folder` unchanged, by hard links if they are on disk.
std::shared_ptr<const DiskPart> copy_part(FileSystem& files, const Path& folder, const PartLayoutPtr& layout,
                                          const Part& rows);

/// Carries out `plan` and commits it. A lone part in memory keeps its name and rows; any other group is merged.
/// Requires: nothing else replaces these parts meanwhile.
void run_merge_job(Store& store, const Object& table, const MergePlan& plan, const Cancellation& cancellation);

}  // namespace howdah
