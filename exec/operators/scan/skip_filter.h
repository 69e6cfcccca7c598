#pragma once
#include <span>
#include <string>
#include <vector>

#include "exec/operators/scan/entry_condition.h"
#include "exec/operators/scan/pruning.h"

namespace howdah {

/// Judges a scan's conditions by its table's skip indexes.
///
/// Parts store the indexes on plain columns. One on an expression, or one that was added after a part was written, is
/// built when a scan first needs it, and stays in memory with the part.
class SkipFilter {
public:
    /// A condition's column ids are positions in `columns`.
    SkipFilter(const TableSource& table, std::span<const ScanColumn> columns, std::span<const ScanCondition> conditions,
               const QueryContext& context);

    /// Those of `ranges` that no index rules out. They are split, but never joined.
    std::vector<RowRange> narrow(const Part& part, std::vector<RowRange> ranges) const;

private:
    struct Use {
        TableIndex index;
        std::string key;
        std::vector<EntryCondition> conditions;
    };

    Vector load_entries(const Part& part, const TableIndex& index) const;

    const QueryContext& context_;
    std::vector<Use> uses_;
};

}  // namespace howdah
