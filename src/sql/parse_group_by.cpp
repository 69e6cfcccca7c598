// GROUP BY, with ROLLUP, CUBE and GROUPING SETS in the forms of both dialects.
#include <algorithm>

#include "sql/grammar.h"
#include "sql/grouping_sets.h"

namespace howdah::grammar {

using namespace ast;

namespace {

using Sets = std::vector<GroupingSet>;

GroupingSet joined(GroupingSet left, const GroupingSet& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

/// Reads a key onto the end of `keys`. `(a, b)` is two keys, and `()` is none.
GroupingSet key_group(TokenCursor& in, Expressions& keys) {
    const ExpressionPtr item = aliased_expression(in);
    const Call* tuple = as_call(*item, "tuple");
    GroupingSet set;
    for (const ExpressionPtr& key :
         tuple && tuple->is_operator && item->alias.empty() ? tuple->arguments : Expressions{item}) {
        set.push_back(keys.size());
        keys.push_back(key);
    }
    return set;
}

GroupingKind accept_rollup_or_cube(TokenCursor& in) {
    if (in.accept("ROLLUP (")) {
        return GroupingKind::rollup;
    }
    return in.accept("CUBE (") ? GroupingKind::cube : GroupingKind::plain;
}

Sets subsets_of_groups(TokenCursor& in, GroupingKind kind, Expressions& keys) {
    const Sets groups = in.comma_list([&](TokenCursor& item) { return key_group(item, keys); });
    in.expect(")");
    Sets sets;
    for (const GroupingSet& chosen : grouping_sets_of(kind, groups.size())) {
        GroupingSet& set = sets.emplace_back();
        for (const std::size_t group : chosen) {
            set = joined(std::move(set), groups[group]);
        }
    }
    return sets;
}

Sets grouping_element(TokenCursor& in, Expressions& keys) {
    const TokenCursor::Nesting nesting(in);
    if (const GroupingKind kind = accept_rollup_or_cube(in); kind != GroupingKind::plain) {
        return subsets_of_groups(in, kind, keys);
    }
    if (!in.accept("GROUPING SETS (")) {
        return {key_group(in, keys)};
    }
    Sets sets;
    do {
        std::ranges::move(grouping_element(in, keys), std::back_inserter(sets));
        check_grouping_set_count(sets.size());
    } while (in.accept(","));
    in.expect(")");
    return sets;
}

/// Each set of `left` with each of `right`.
Sets product(const Sets& left, const Sets& right) {
    check_grouping_set_count(left.size() * right.size());
    Sets sets;
    for (const GroupingSet& first : left) {
        std::ranges::transform(right, std::back_inserter(sets),
                               [&](const auto& second) { return joined(first, second); });
    }
    return sets;
}

/// ROLLUP and CUBE of plain keys stay what they are, since they give no rows for no input in ClickHouse.
GroupingKind kind_of(const Sets& sets, std::size_t keys, GroupingKind written) {
    const bool is_whole = written == GroupingKind::plain || (written != GroupingKind::sets && keys < sets.size() &&
                                                             sets == grouping_sets_of(written, keys));
    return is_whole ? written : GroupingKind::sets;
}

void grouping_elements(TokenCursor& in, Select& select) {
    Sets sets(1);
    GroupingKind written = GroupingKind::plain;
    do {
        TokenCursor ahead = in;
        const GroupingKind kind = in.at("GROUPING SETS (") ? GroupingKind::sets : accept_rollup_or_cube(ahead);
        written = std::max(written, kind);
        sets = product(sets, grouping_element(in, select.group_by));
    } while (in.accept(","));
    select.grouping = select.group_by.empty() ? GroupingKind::sets : kind_of(sets, select.group_by.size(), written);
    if (select.grouping == GroupingKind::sets) {
        select.grouping_sets = std::move(sets);
    }
}

}  // namespace

void group_by_clause(TokenCursor& in, Select& select) {
    const bool has_keys = in.accept("GROUP BY");
    select.group_by_all = has_keys && in.accept("ALL");
    if (has_keys && !select.group_by_all) {
        grouping_elements(in, select);
    }
    while (in.at("WITH TOTALS") ||
           (select.grouping == GroupingKind::plain && (in.at("WITH ROLLUP") || in.at("WITH CUBE")))) {
        if (in.accept("WITH TOTALS")) {
            select.with_totals = true;
        } else {
            in.expect("WITH");
            select.grouping = in.advance().is("CUBE") ? GroupingKind::cube : GroupingKind::rollup;
        }
    }
}

}  // namespace howdah::grammar
