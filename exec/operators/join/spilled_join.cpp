#include "exec/operators/join/spilled_join.h"

#include <numeric>

#include "core/paged_memory.h"
#include "exec/operators/evaluator.h"
#include "exec/operators/sort.h"
#include "exec/operators/spill/countdown.h"
#include "exec/operators/spill/partitions.h"
#include "exec/operators/spill/pieces.h"
#include "exec/operators/transforms.h"

namespace howdah {
namespace {

std::shared_ptr<Partitions> partitions_for(const JoinSide& side, const SpillGauge& gauge, const QueryContext& context) {
    std::vector<std::size_t> keys(side.keys.size());
    std::iota(keys.begin(), keys.end(), side.columns.size());
    return std::make_shared<Partitions>(std::move(keys), side.columns.size(), gauge, context);
}

void write_probe_side(const JoinSide& side, Partitions& partitions, const QueryContext& context) {
    Expressions values = side.columns;
    values.insert(values.end(), side.keys.begin(), side.keys.end());
    const Evaluator with_keys(values, ids_of(side.columns));
    drain(*side.rows, context, [&](std::size_t lane, std::size_t /*morsel*/, const Chunk& chunk) {
        partitions.add(lane, with_keys.evaluate(chunk));
    });
    partitions.flush();
}

JoinSide with_rows(const JoinSide& side, OperatorPointer rows) {
    return {std::move(rows), side.columns, side.keys, side.position, side.is_kept};
}

}  // namespace

OperatorPointer join_by_partitions(const JoinSpec& spec, std::vector<Chunk> first, Collector& held,
                                   const SpillGauge& gauge, const QueryContext& context) {
    const std::shared_ptr<Partitions> held_rows = partitions_for(spec.held, gauge, context);
    held_rows->add_in_order(std::exchange(first, {}));
    while (!held.has_ended()) {
        held_rows->add_in_order(held.next());
    }
    const std::shared_ptr<Partitions> probe_rows = partitions_for(spec.probe, gauge, context);
    write_probe_side(spec.probe, *probe_rows, context);

    const std::size_t all_bytes = held_rows->total_weight(join_bytes_per_row);
    const auto join_partition = [=, &spec, &context](std::size_t partition) {
        const bool has_shrunk = held_rows->weight(partition, join_bytes_per_row) < all_bytes / 4 * 3;
        return make_join({.probe = with_rows(spec.probe, probe_rows->read(partition)),
                          .held = with_rows(spec.held, held_rows->read(partition)),
                          .strictness = spec.strictness,
                          .residual = spec.residual,
                          .inequality = spec.inequality,
                          .filters = decltype(spec.filters)(spec.filters.size()),
                          .results = spec.results,
                          .gauge = has_shrunk ? gauge.deeper() : gauge.deepest()},
                         context);
    };
    return make_pieces(held_rows->count(), 2 * all_bytes / held_rows->count(), join_partition, gauge, context);
}

OperatorPointer join_in_order(JoinSpec& spec, std::vector<Chunk> first, Collector& held, const SpillGauge& gauge,
                              const QueryContext& context) {
    const ExpressionPointer number = make_column(spec.order_column.value_or(0), TypeId::uint64, "place");
    // The held rows without a match get 0 for a number, and so come last, as they do in memory.
    spec.probe.rows = make_countdown(std::move(spec.probe.rows), context);
    spec.probe.columns.push_back(number);
    spec.results.insert(spec.results.begin(), number);
    OperatorPointer rows = join_by_partitions(spec, std::move(first), held, gauge, context);
    return make_transform(make_sort(std::move(rows), {{{.column = 0, .descending = true}}}, context), {},
                          [](Chunk chunk) {
                              chunk.columns.erase(chunk.columns.begin());
                              return chunk;
                          });
}

std::vector<Chunk> page_out(std::vector<Chunk> first, Collector& held) {
    std::vector<Chunk> paged_chunks;
    const auto add = [&](const std::vector<Chunk>& chunks) {
        if (!chunks.empty()) {
            const PagedMemory paged;
            paged_chunks.push_back(concatenate(chunks).compact());
        }
    };
    add(std::exchange(first, {}));
    while (!held.has_ended()) {
        add(held.next());
    }
    return paged_chunks;
}

}  // namespace howdah
