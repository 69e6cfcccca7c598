#include "storage/merge/column_gatherer.h"

#include <algorithm>
#include <cstring>

#include "storage/part/part_rows.h"

namespace howdah {
namespace {

/// A union is made anew whenever another dictionary joins it, so it is kept to a few.
constexpr std::size_t max_united_dictionaries = 32;

bool has_stored_hashes(const Vector& values) {
    return values.is_dictionary() && values.dictionary()->hashes && values.dictionary()->is_complete;
}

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
    if (keeps_codes_ && pieces.size() <= max_united_dictionaries && std::ranges::all_of(pieces, has_stored_hashes)) {
        recode(pieces);
    }
    const Vector all = concatenate(ranges_.front().view.part->schema()[column_].type, pieces);
    return plan.order.empty() ? all : all.take(plan.order);
}

void ColumnGatherer::recode(std::vector<Vector>& pieces) {
    const auto find_member = [&](const Vector& piece) {
        return std::ranges::find(members_, piece.dictionary(), &Member::dictionary);
    };
    if (std::ranges::any_of(pieces, [&](const Vector& piece) { return find_member(piece) == members_.end(); })) {
        unite_dictionaries(pieces);
    }
    for (Vector& piece : pieces) {
        const std::uint32_t first_code = find_member(piece)->first_code;
        CountedVector<std::uint32_t> codes(piece.size());
        std::transform(piece.codes(), piece.codes() + piece.size(), codes.data(),
                       [first_code](std::uint32_t code) { return first_code + code; });
        const Vector recoded = Vector::from_codes(piece.type(), piece.size(), Buffer::adopt(std::move(codes)), union_);
        piece = piece.nulls() != nullptr ? recoded.with_nulls(piece.null_buffer()) : recoded;
    }
}

void ColumnGatherer::unite_dictionaries(const std::vector<Vector>& pieces) {
    members_.clear();
    std::vector<Vector> entries;
    CountedVector<std::uint64_t> hashes;
    for (const Vector& piece : pieces) {
        const Dictionary& dictionary = *piece.dictionary();
        members_.push_back({piece.dictionary(), static_cast<std::uint32_t>(hashes.size())});
        entries.push_back(dictionary.values);
        const auto* own = dictionary.hashes.as<const std::uint64_t>();
        hashes.insert(hashes.end(), own, own + dictionary.values.size());
    }
    union_ = std::make_shared<Dictionary>(concatenate(TypeId::string, entries), Buffer::adopt(std::move(hashes)));
}

}  // namespace howdah
