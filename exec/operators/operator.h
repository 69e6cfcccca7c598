#pragma once
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/chunk.h"

namespace howdah {
struct QueryContext;

/// One thread's way through an operator's output.
class Stream {
public:
    virtual ~Stream() = default;
    /// Turns to a morsel. Each morsel is started once, by one stream.
    virtual void start(std::size_t morsel) = 0;
    /// The morsel's next chunk, which is never empty; nothing at its end.
    virtual std::optional<Chunk> next() = 0;
};

/// A step of a running query. Its output is a sequence of morsels, which threads can work on independently.
/// A streaming operator has its input's morsels. One that must see all its input drains it in `prepare`.
class Operator {
public:
    virtual ~Operator() = default;

    /// Does what must come before any output, and returns the number of morsels. Called once.
    virtual std::size_t prepare() = 0;
    /// Thread-safe. Requires: prepared.
    virtual std::unique_ptr<Stream> open() = 0;

    /// One line for EXPLAIN.
    virtual std::string describe() const = 0;
    virtual std::vector<const Operator*> inputs() const = 0;
};
using OperatorPointer = std::unique_ptr<Operator>;

/// Takes a chunk on the thread of one lane, a number below `QueryContext::threads`. A lane's morsels ascend.
using ChunkSink = std::function<void(std::size_t lane, std::size_t morsel, Chunk chunk)>;

/// Prepares `input`, and pushes all its chunks into `sink` from as many lanes as pay. Checks for cancellation.
void drain(Operator& input, const QueryContext& context, const ChunkSink& sink);

/// Prepares `input`, and gives all its chunks in order.
std::vector<Chunk> collect(Operator& input, const QueryContext& context);

/// `chunks` as one, whose columns have these types even if it has no rows.
Chunk whole_chunk(std::span<const Chunk> chunks, std::span<const Type> types);
/// Both in one step.
Chunk collect_whole(Operator& input, std::span<const Type> types, const QueryContext& context);

/// One column of all `chunks`, of which there may be none.
Vector whole_column(std::span<const Chunk> chunks, std::size_t column, const Type& type);

}  // namespace howdah
