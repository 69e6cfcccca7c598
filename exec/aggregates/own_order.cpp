#include "exec/aggregates/own_order.h"

#include <numeric>

#include "exec/aggregates/combinators.h"
#include "exec/aggregates/registry.h"

namespace howdah {

AggregatePointer in_own_order(const BoundAggregate& function, const Type& row, std::vector<SortKey> order) {
    const auto aggregate = [function, order = std::move(order)](const Vector& gathered) {
        const Vector arrays = gathered.compact();
        const std::span<const Vector> fields = arrays.elements().fields();
        const Chunk rows{{fields.begin(), fields.end()}, arrays.elements().size()};
        CountedVector<std::uint32_t> groups(rows.rows);
        for (std::uint32_t group = 0; group < arrays.size(); ++group) {
            const Slice slice = arrays.values<Slice>()[group];
            std::fill_n(groups.begin() + slice.begin, slice.size, group);
        }
        CountedVector<std::uint32_t> positions = sorted_order(rows, order);
        const Chunk sorted = rows.take(positions);
        std::ranges::transform(positions, positions.begin(), [&](std::uint32_t position) { return groups[position]; });

        const std::unique_ptr<States> states = function.aggregator->make_states();
        states->resize(arrays.size());
        if (sorted.rows > 0) {
            states->add(std::span(sorted.columns).first(function.parameters.size()), {positions});
        }
        groups.resize(arrays.size());
        std::iota(groups.begin(), groups.end(), 0);
        return states->results(groups);
    };
    return std::make_shared<const BoundAggregate>(
        BoundAggregate{.name = function.name + "InOrder",
                       .result = function.result,
                       .parameters = {row},
                       .aggregator = std::make_shared<const Aggregator>(
                           changing_results(building_block("groupArray", {row}), function.result, aggregate))});
}

}  // namespace howdah
