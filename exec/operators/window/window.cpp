#include "exec/operators/window/window.h"

#include <algorithm>

#include "core/error.h"
#include "core/paged_memory.h"
#include "exec/operators/sources.h"
#include "exec/operators/spill/pieces.h"
#include "exec/operators/spill/sorted_runs.h"
#include "exec/operators/window/frames.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

/// Row numbers have 32 bits, and `lag` numbers its defaults after the rows.
constexpr std::size_t max_rows = (std::size_t{1} << 31) - 1;

/// A morsel is whole partitions, and at least this many rows: few enough to stay in cache while they are worked on.
constexpr std::size_t min_morsel_rows = 4 * chunk_rows;

/// About what a row's place in the order, its partition, peers and frame take.
constexpr std::size_t bytes_per_row = 48;

/// What is the same for all the rows of one operator.
class Calls {
public:
    Calls(WindowSpec spec, const QueryContext& context) : spec_(std::move(spec)), context_(context) {
        std::ranges::transform(spec_.partition, std::back_inserter(keys_),
                               [](std::size_t column) { return SortKey{column}; });
        keys_.insert(keys_.end(), spec_.order.begin(), spec_.order.end());
    }

    const QueryContext& context() const { return context_; }
    const std::vector<SortKey>& keys() const { return keys_; }
    std::span<const SortKey> partition_keys() const { return std::span(keys_).first(spec_.partition.size()); }

    /// Adds a column for each call. Requires: the rows are whole partitions, and sorted.
    Chunk extend(Chunk rows) const {
        if (rows.rows > max_rows) {
            throw Error(SqlState::program_limit_exceeded, "a window's partition cannot have more than {} rows",
                        max_rows);
        }
        const SortedWindow window(rows, keys_, spec_.partition.size());
        for (const WindowSpec::Call& call : spec_.calls) {
            rows.columns.push_back(compute(call, window));
        }
        return rows;
    }

private:
    Vector compute(const WindowSpec::Call& call, const SortedWindow& window) const {
        context_.check_cancelled();
        const WindowFunction& function = *call.function->function;
        std::vector<Vector> arguments(call.arguments.size());
        std::ranges::transform(call.arguments, arguments.begin(),
                               [&](std::size_t column) { return window.rows.columns[column]; });
        const CountedVector<RowInterval> frames =
            function.uses_frames ? find_frames(window, call.frame, context_.settings) : CountedVector<RowInterval>();
        return function.compute({.arguments = arguments,
                                 .partitions = window.partitions,
                                 .peers = window.peers,
                                 .frames = frames,
                                 .cancellation = context_.cancellation});
    }

    WindowSpec spec_;
    const QueryContext& context_;
    std::vector<SortKey> keys_;
};

/// Sorts rows that are in memory, and computes each morsel when it is read.
class Window final : public Operator {
public:
    Window(Chunk rows, const Calls& calls) : rows_(std::move(rows)), calls_(calls) {}

    std::size_t prepare() override {
        if (!calls_.keys().empty() && rows_.rows > 0) {
            order_ = sorted_order(rows_, calls_.keys(), {}, calls_.context().threads());
        }
        while (bounds_.back() < rows_.rows) {
            bounds_.push_back(end_of_partition(std::min(bounds_.back() + min_morsel_rows, rows_.rows) - 1));
        }
        return bounds_.size() - 1;
    }

    std::unique_ptr<Stream> open() override { return std::make_unique<WindowStream>(*this); }
    std::string describe() const override { return "Window"; }
    std::vector<const Operator*> inputs() const override { return {}; }

private:
    class WindowStream final : public Stream {
    public:
        explicit WindowStream(const Window& window) : window_(window) {}

        void start(std::size_t morsel) override {
            rows_ = window_.compute(morsel);
            next_ = 0;
        }
        std::optional<Chunk> next() override {
            const std::size_t count = std::min(chunk_rows, rows_.rows - next_);
            return count == 0 ? std::nullopt : std::optional(rows_.slice(std::exchange(next_, next_ + count), count));
        }

    private:
        const Window& window_;
        Chunk rows_;
        std::size_t next_ = 0;
    };

    /// Of the partition that has the row at this place in the order.
    std::size_t end_of_partition(std::size_t place) const {
        if (calls_.partition_keys().empty()) {
            return rows_.rows;
        }
        const auto is_in_partition = [&](std::uint32_t row) {
            return compare_rows(rows_, row, rows_, order_[place], calls_.partition_keys()) == 0;
        };
        return std::partition_point(order_.begin() + std::ptrdiff_t(place), order_.end(), is_in_partition) -
               order_.begin();
    }

    Chunk compute(std::size_t morsel) const {
        const std::size_t count = bounds_[morsel + 1] - bounds_[morsel];
        return calls_.extend(order_.empty() ? rows_ : rows_.take(Selection(order_).subspan(bounds_[morsel], count)));
    }

    Chunk rows_;
    const Calls& calls_;
    CountedVector<std::uint32_t> order_;     // Empty without keys.
    std::vector<std::size_t> bounds_ = {0};  // Of the morsels, as places in the order.
};

/// For ranges that one partition runs through.
OperatorPointer window_of_ranges(const RunMerge& merge, std::size_t first, std::size_t count, bool is_paged,
                                 const Calls& calls) {
    std::vector<Chunk> ranges(count);
    const auto sort_range = [&](std::size_t index) {
        calls.context().check_cancelled();
        const Chunk rows = merge.read(first + index);
        const Chunk sorted = rows.take(sorted_order(rows, calls.keys()));
        const PagedMemory paged(is_paged);
        ranges[index] = is_paged ? sorted.compact() : sorted;
    };
    parallel_for(count, sort_range, calls.context().threads());
    const PagedMemory paged(is_paged);
    Chunk whole = concatenate(std::exchange(ranges, {}));
    return make_rows(rows_of(calls.extend(std::move(whole))));
}

OperatorPointer window_of_runs(SortedRuns& runs, const SpillGauge& gauge, const Calls& calls) {
    const std::shared_ptr<const RunMerge> merge = runs.merge(calls.partition_keys().size());
    std::vector<std::size_t> firsts;
    for (std::size_t range = 0; range <= merge->ranges(); ++range) {
        if (merge->starts_group(range)) {
            firsts.push_back(range);
        }
    }
    const std::size_t range_bytes = merge->range_weight(bytes_per_row);
    const auto make_piece = [=, &calls](std::size_t piece) -> OperatorPointer {
        const std::size_t count = firsts[piece + 1] - firsts[piece];
        if (count == 1) {
            return std::make_unique<Window>(merge->read(firsts[piece]), calls);
        }
        const bool is_paged = gauge.deeper().is_full(2 * count * range_bytes);
        return window_of_ranges(*merge, firsts[piece], count, is_paged, calls);
    };
    return make_pieces(firsts.size() - 1, 2 * range_bytes, make_piece, gauge, calls.context());
}

OperatorPointer window_of(Operator& input, const Calls& calls) {
    const SpillGauge gauge(calls.context().settings, "max_bytes_before_external_sort");
    Collector collector(input, calls.context(), gauge.capacity(bytes_per_row));
    std::vector<Chunk> chunks = collector.next();
    if (collector.has_ended()) {
        return std::make_unique<Window>(chunks.empty() ? Chunk() : concatenate(chunks), calls);
    }
    SortedRuns runs(calls.keys(), gauge, calls.context());
    runs.add_all(std::move(chunks), collector);
    return window_of_runs(runs, gauge, calls);
}

}  // namespace

OperatorPointer make_window(OperatorPointer input, WindowSpec spec, const QueryContext& context) {
    std::string description = "Window";
    for (const WindowSpec::Call& call : spec.calls) {
        check_frame(call.frame, spec.order.size());
        description += (&call == spec.calls.data() ? ": " : ", ") + call.function->name;
    }
    return make_blocking(std::move(description), std::move(input),
                         [calls = Calls(std::move(spec), context)](Operator* rows) { return window_of(*rows, calls); });
}

}  // namespace howdah
