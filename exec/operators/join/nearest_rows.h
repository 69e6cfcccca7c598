#pragma once
#include <cstdint>

#include "core/vector.h"

namespace howdah {
class JoinTable;

/// How the probe side's position must stand to the held side's in an ASOF join.
struct Inequality {
    bool is_less = false;
    bool is_strict = false;
};

/// The rows of each key of a join's table in order of position, for ASOF. Thread-safe.
class NearestRows {
public:
    /// `positions` are numbers without NULLs, one for each row of `table`, which must outlive this.
    NearestRows(const JoinTable& table, const Vector& positions, Inequality inequality);

    /// Replaces the number of each key with its nearest row that meets the inequality, or with KeyIndex::not_found.
    void find(const Vector& positions, std::uint32_t* keys) const;

private:
    const JoinTable& table_;
    Inequality inequality_;
    CountedVector<std::uint32_t> rows_;  // By key, and then such that those which meet the inequality come first.
    Vector positions_;                   // Of rows_.
};

}  // namespace howdah
