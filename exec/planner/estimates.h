#pragma once
#include <map>

#include "exec/planner/plan.h"

namespace howdah {
struct QueryContext;

/// Guesses the sizes of plans, from parts' statistics and from samples of a thousand rows. No answer depends on it.
/// It pins the parts of the scans that it sees. Requires: their conditions are complete.
class Estimator {
public:
    explicit Estimator(QueryContext& context) : context_(context) {}

    /// The rows of its largest source, before any condition. Reads none of them.
    double source_rows(Plan& plan);
    double rows(Plan& plan);
    /// How many values an expression over the plan's columns takes, before any condition.
    double distinct_values(Plan& plan, const Expression& value);

private:
    struct Table {
        double stored_rows = 0;
        std::optional<double> passing_rows;
    };

    Table& table_of(ScanNode& scan);
    double passing_rows(ScanNode& scan);
    double distinct_values(Plan& plan, ColumnId column);
    double distinct_values(ScanNode& scan, const ScanColumn& column);

    QueryContext& context_;
    std::map<const TableSource*, Table> tables_;  // Pinning gives each scan a source of its own.
};

}  // namespace howdah
