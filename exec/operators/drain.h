// Running a pipeline on all threads, with pauses in which its sink can make room.
#pragma once
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "exec/operators/operator.h"

namespace howdah {

/// Pushes an operator's chunks into a sink, from as many lanes as pay. Checks for cancellation.
class Drain {
public:
    /// Prepares `input`.
    Drain(Operator& input, const QueryContext& context);

    /// Each lane goes on while `may_read` its morsel's next chunk. True if the input has ended; if not, call it again.
    bool run(const ChunkSink& sink, const std::function<bool(std::size_t morsel)>& may_read);

    /// All the chunks of earlier morsels have been pushed.
    std::size_t first_unfinished_morsel() const;

private:
    struct Lane {
        std::unique_ptr<Stream> stream;
        std::optional<std::size_t> morsel;  // The one that it has not finished.
    };

    /// False if there is none left.
    bool start_morsel(Lane& lane);

    Operator& input_;
    const QueryContext& context_;
    std::size_t morsels_;
    std::atomic<std::size_t> next_morsel_ = 0;
    std::vector<Lane> lanes_;
};

/// How much of its input an operator can hold. Both functions are called from many threads.
struct Capacity {
    std::function<std::size_t(const Chunk&)> weigh = [](const Chunk& /*chunk*/) { return 0; };
    std::function<bool(std::size_t weight)> is_full = [](std::size_t /*weight*/) { return false; };
};

/// Gives an operator's chunks in order, as many at a time as fit.
class Collector {
public:
    /// Prepares `input`.
    Collector(Operator& input, const QueryContext& context, Capacity capacity);

    /// There may be none, even before the end.
    std::vector<Chunk> next();
    bool has_ended() const { return has_ended_; }

private:
    struct Held {
        std::size_t morsel;
        std::size_t weight;
        Chunk chunk;
    };

    Drain drain_;
    Capacity capacity_;
    std::vector<std::vector<Held>> lanes_;
    std::vector<Held> early_;  // Of morsels that were begun before an earlier one had ended. In order.
    std::atomic<std::size_t> weight_ = 0;
    bool has_ended_ = false;
};

/// One morsel: `first`, which `input` has given, and then all the rest of `input`.
OperatorPointer make_resumed(std::vector<Chunk> first, std::shared_ptr<Collector> input);

}  // namespace howdah
