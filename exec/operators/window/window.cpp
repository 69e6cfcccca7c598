#include "exec/operators/window/window.h"

#include <algorithm>

#include "core/error.h"
#include "exec/operators/sources.h"
#include "exec/operators/window/frames.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

/// Row numbers have 32 bits, and `lag` numbers its defaults after the rows.
constexpr std::size_t max_rows = (std::size_t{1} << 31) - 1;

Chunk sorted_whole(std::vector<Chunk> chunks, std::span<const SortKey> keys) {
    Chunk whole = concatenate(chunks);
    chunks.clear();
    if (whole.rows > max_rows) {
        throw Error(SqlState::program_limit_exceeded, "a window cannot take more than {} rows", max_rows);
    }
    return keys.empty() ? whole : whole.take(sorted_order(whole, keys));
}

Vector compute_call(const WindowSpec::Call& call, const SortedWindow& window, const QueryContext& context) {
    context.check_cancelled();
    const WindowFunction& function = *call.function->function;
    std::vector<Vector> arguments(call.arguments.size());
    std::ranges::transform(call.arguments, arguments.begin(),
                           [&](std::size_t column) { return window.rows.columns[column]; });
    const CountedVector<RowRange> frames =
        function.uses_frames ? find_frames(window, call.frame, context.settings) : CountedVector<RowRange>();
    return function.compute({.arguments = arguments,
                             .partitions = window.partitions,
                             .peers = window.peers,
                             .frames = frames,
                             .cancellation = context.cancellation});
}

RowSequence with_results(std::vector<Chunk> chunks, const WindowSpec& spec, const QueryContext& context) {
    if (chunks.empty()) {
        return {};
    }
    std::vector<SortKey> keys;
    std::ranges::transform(spec.partition, std::back_inserter(keys),
                           [](std::size_t column) { return SortKey{column}; });
    keys.insert(keys.end(), spec.order.begin(), spec.order.end());
    const SortedWindow window(sorted_whole(std::move(chunks), keys), keys, spec.partition.size());

    Chunk output = window.rows;
    for (const WindowSpec::Call& call : spec.calls) {
        output.columns.push_back(compute_call(call, window, context));
    }
    return rows_of(std::move(output));
}

}  // namespace

OperatorPointer make_window(OperatorPointer input, WindowSpec spec, const QueryContext& context) {
    std::string description = "Window";
    for (const WindowSpec::Call& call : spec.calls) {
        check_frame(call.frame, spec.order.size());
        description += (&call == spec.calls.data() ? ": " : ", ") + call.function->name;
    }
    return make_sequence(std::move(description), std::move(input), [spec = std::move(spec), &context](Operator* rows) {
        return with_results(collect(*rows, context), spec, context);
    });
}

}  // namespace howdah
