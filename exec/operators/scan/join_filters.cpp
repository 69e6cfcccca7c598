#include "exec/operators/scan/join_filters.h"

#include <algorithm>

namespace howdah {
namespace {

constexpr double most_share_worth_filtering = 0.7;
constexpr std::uint64_t rounds_between_trials = 32;

/// The primary index bounds its first column more closely than the block's statistics do.
std::optional<IntegerRange> values_in(const Part& part, RowRange rows, std::size_t position, bool leads_key) {
    if (!leads_key || part.rows() <= granule_rows) {
        return part.summary(position, rows.begin / block_rows).range;
    }
    const Vector& keys = part.primary_index().columns[0];
    const Value first = keys.value_at(rows.begin / granule_rows);
    const Value last = keys.value_at((rows.end - 1) / granule_rows + 1);
    return last.is_integer() ? std::optional(IntegerRange{first.as_integer(), last.as_integer()}) : std::nullopt;
}

}  // namespace

JoinFilters::JoinFilters(const ScanSpec& spec) : spec_(spec) {
    for (const ScanFilter& filter : spec.filters) {
        filters_.push_back({&filter});
    }
}

bool JoinFilters::rule_out(const Part& part, RowRange rows) const {
    const std::vector<std::size_t>& key = spec_.table->primary_key;
    return std::ranges::any_of(spec_.filters, [&](const ScanFilter& filter) {
        const std::size_t position = spec_.columns[filter.column].position;
        const std::optional<IntegerRange> values = values_in(part, rows, position, !key.empty() && key[0] == position);
        return values && !filter.keys->may_have_any(*values);
    });
}

void JoinFilters::narrow(PartScanner& scanner) {
    const bool is_trial = rounds_++ % rounds_between_trials == 0;
    for (Tried& tried : filters_) {
        const std::size_t before = scanner.selected();
        if (before > 0 && (is_trial || tried.share_passing <= most_share_worth_filtering)) {
            scanner.narrow(tried.filter->keys->passing_rows(scanner.column(tried.filter->column)));
            const double share = static_cast<double>(scanner.selected()) / before;
            tried.share_passing = is_trial ? share : (3 * tried.share_passing + share) / 4;
        }
    }
    std::ranges::sort(filters_, {}, &Tried::share_passing);
}

}  // namespace howdah
