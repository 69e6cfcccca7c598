#include "storage/merge/column_gatherer.h"

#include <algorithm>
#include <cstring>

#include "storage/part/part_rows.h"

namespace howdah {
namespace {

/// A union is made anew whenever another dictionary joins it, so it is kept to a few.
constexpr std::size_t max_united_dictionaries = 32;

}  // namespace

GatherPlan::GatherPlan(std::span<const RowOrigin> origins, std::size_t sources)
    : positions(origins.size()), order(origins.size()) {
    std::vector<std::uint32_t> places(sources, 0);
    for (const RowOrigin& origin : origins) {
        ++places[origin.source];
    }
    for (std::uint32_t source = 0, next = 0; source < sources; ++source) {
        const std::uint32_t count = std::exchange(places[source], next);
        if (count > 0) {
            reads.push_back({source, Selection(positions).subspan(next, count)});
        }
        next += count;
    }
    for (std::size_t i = 0; i < origins.size(); ++i) {
        order[i] = places[origins[i].source]++;
        positions[order[i]] = origins[i].row;
    }
    if (std::ranges::is_sorted(order)) {
        order = CountedVector<std::uint32_t>();
    }
}

ColumnGatherer::ColumnGatherer(const std::vector<PartRange>& ranges, std::size_t column, bool keeps_codes)
    : ranges_(ranges), column_(column), keeps_codes_(keeps_codes), readers_(ranges.size()) {}

Vector ColumnGatherer::gather(const GatherPlan& plan) {
    std::vector<Vector> pieces;
    pieces.reserve(plan.reads.size());
    for (const GatherPlan::Read& read : plan.reads) {
        std::unique_ptr<ColumnReader>& reader = readers_[read.source];
        if (!reader) {
            reader = ranges_[read.source].view.part->read_column(column_);
        }
        pieces.push_back(read_rows(*reader, read.rows));
    }
    if (pieces.size() == 1) {
        return pieces.front();
    }
    const Vector all = concatenate_pieces(pieces);
    return plan.order.empty() ? all : all.take(plan.order);
}

Vector ColumnGatherer::concatenate_pieces(std::span<const Vector> pieces) {
    const Type& type = ranges_.front().view.part->schema()[column_].type;
    if (!keeps_codes_ || pieces.size() > max_united_dictionaries || !DictionaryUnion::can_unite(pieces) ||
        std::ranges::any_of(pieces, &Vector::is_constant)) {
        return concatenate(type, pieces);
    }
    if (!union_ || !union_->covers(pieces)) {
        union_.emplace(pieces);
    }
    return union_->concatenate(type, pieces);
}

}  // namespace howdah
