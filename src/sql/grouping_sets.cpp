#include "sql/grouping_sets.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"

namespace howdah::ast {

static constexpr std::size_t max_cube_keys = 12;
static constexpr std::size_t max_grouping_sets = std::size_t{1} << max_cube_keys;

void check_grouping_set_count(std::size_t count) {
    if (count > max_grouping_sets) {
        throw Error(SqlState::program_limit_exceeded, "GROUP BY cannot have more than {} grouping sets",
                    max_grouping_sets);
    }
}

static std::vector<GroupingSet> all_subsets(std::size_t keys) {
    const std::size_t count = std::size_t{1} << std::min(keys, max_cube_keys + 1);
    check_grouping_set_count(count);
    std::vector<GroupingSet> sets(count);
    for (std::size_t left_out = 0; left_out < count; ++left_out) {
        for (std::size_t key = 0; key < keys; ++key) {
            if ((left_out >> (keys - 1 - key)) % 2 == 0) {
                sets[left_out].push_back(key);
            }
        }
    }
    return sets;
}

std::vector<GroupingSet> grouping_sets_of(GroupingKind kind, std::size_t keys) {
    if (kind == GroupingKind::cube) {
        return all_subsets(keys);
    }
    std::vector<GroupingSet> sets(kind == GroupingKind::rollup ? keys + 1 : 1);
    check_grouping_set_count(sets.size());
    for (GroupingSet& set : sets) {
        set.resize(keys--);
        std::iota(set.begin(), set.end(), 0);
    }
    return sets;
}

}  // namespace howdah::ast
