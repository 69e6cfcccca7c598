#pragma once
#include <cstdint>
#include <vector>

#include "exec/operators/scan/part_scanner.h"
#include "exec/operators/scan/pruning.h"
#include "exec/operators/scan/scan.h"

namespace howdah {

/// Applies the filters that joins have sent down to a scan, for one thread. It learns how many rows each lets pass,
/// puts the strictest first, and only samples those that drop next to nothing.
class JoinFilters {
public:
    /// `spec` must outlive it.
    explicit JoinFilters(const ScanSpec& spec);

    /// Whether statistics show that none of these rows, which lie in one block, can pass.
    bool rule_out(const Part& part, RowRange rows) const;
    void narrow(PartScanner& scanner);

private:
    struct Tried {
        const ScanFilter* filter = nullptr;
        double share_passing = 0;
    };

    const ScanSpec& spec_;
    std::vector<Tried> filters_;
    std::uint64_t rounds_ = 0;
};

}  // namespace howdah
