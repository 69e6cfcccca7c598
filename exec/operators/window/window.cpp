#include "exec/operators/window/window.h"

#include <algorithm>

#include "core/error.h"
#include "exec/operators/window/frames.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

/// Row numbers have 32 bits, and `lag` numbers its defaults after the rows.
constexpr std::size_t max_rows = (std::size_t{1} << 31) - 1;

/// A morsel is whole partitions, and at least this many rows: few enough to stay in cache while they are worked on.
constexpr std::size_t min_morsel_rows = 4 * chunk_rows;

Vector compute_call(const WindowSpec::Call& call, const SortedWindow& window, const QueryContext& context) {
    context.check_cancelled();
    const WindowFunction& function = *call.function->function;
    std::vector<Vector> arguments(call.arguments.size());
    std::ranges::transform(call.arguments, arguments.begin(),
                           [&](std::size_t column) { return window.rows.columns[column]; });
    const CountedVector<RowInterval> frames =
        function.uses_frames ? find_frames(window, call.frame, context.settings) : CountedVector<RowInterval>();
    return function.compute({.arguments = arguments,
                             .partitions = window.partitions,
                             .peers = window.peers,
                             .frames = frames,
                             .cancellation = context.cancellation});
}

class Window final : public Operator {
public:
    Window(OperatorPointer input, WindowSpec spec, const QueryContext& context)
        : input_(std::move(input)), spec_(std::move(spec)), context_(context) {
        std::ranges::transform(spec_.partition, std::back_inserter(keys_),
                               [](std::size_t column) { return SortKey{column}; });
        keys_.insert(keys_.end(), spec_.order.begin(), spec_.order.end());
    }

    std::size_t prepare() override {
        if (const std::vector<Chunk> chunks = collect(*input_, context_); !chunks.empty()) {
            rows_ = concatenate(chunks);
        }
        if (rows_.rows > max_rows) {
            throw Error(SqlState::program_limit_exceeded, "a window cannot take more than {} rows", max_rows);
        }
        if (!keys_.empty() && rows_.rows > 0) {
            order_ = sorted_order(rows_, keys_, {}, context_.threads());
        }
        while (bounds_.back() < rows_.rows) {
            bounds_.push_back(end_of_partition(std::min(bounds_.back() + min_morsel_rows, rows_.rows) - 1));
        }
        return bounds_.size() - 1;
    }

    std::unique_ptr<Stream> open() override { return std::make_unique<WindowStream>(*this); }

    std::string describe() const override {
        std::string description = "Window";
        for (const WindowSpec::Call& call : spec_.calls) {
            description += (&call == spec_.calls.data() ? ": " : ", ") + call.function->name;
        }
        return description;
    }
    std::vector<const Operator*> inputs() const override { return {input_.get()}; }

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
        if (spec_.partition.empty()) {
            return rows_.rows;
        }
        const auto is_in_partition = [&](std::uint32_t row) {
            return compare_rows(rows_, row, rows_, order_[place], std::span(keys_).first(spec_.partition.size())) == 0;
        };
        return std::partition_point(order_.begin() + std::ptrdiff_t(place), order_.end(), is_in_partition) -
               order_.begin();
    }

    Chunk compute(std::size_t morsel) const {
        const std::size_t count = bounds_[morsel + 1] - bounds_[morsel];
        const SortedWindow window(keys_.empty() ? rows_ : rows_.take(Selection(order_).subspan(bounds_[morsel], count)),
                                  keys_, spec_.partition.size());
        Chunk output = window.rows;
        for (const WindowSpec::Call& call : spec_.calls) {
            output.columns.push_back(compute_call(call, window, context_));
        }
        return output;
    }

    OperatorPointer input_;
    WindowSpec spec_;
    const QueryContext& context_;
    std::vector<SortKey> keys_;
    Chunk rows_;
    CountedVector<std::uint32_t> order_;     // Empty without keys.
    std::vector<std::size_t> bounds_ = {0};  // Of the morsels, as places in the order.
};

}  // namespace

OperatorPointer make_window(OperatorPointer input, WindowSpec spec, const QueryContext& context) {
    for (const WindowSpec::Call& call : spec.calls) {
        check_frame(call.frame, spec.order.size());
    }
    return std::make_unique<Window>(std::move(input), std::move(spec), context);
}

}  // namespace howdah
