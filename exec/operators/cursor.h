#pragma once
#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "exec/operators/operator.h"

namespace howdah {

/// Gives an operator's chunks in order and on demand. It works ahead on all threads, by a bounded amount that starts
/// small, so a reader that stops early has wasted little. Nothing runs between calls.
class Cursor {
public:
    Cursor(Operator& input, const QueryContext& context) : input_(input), context_(context) {}

    /// Nothing at the end. The first call prepares the operator.
    std::optional<Chunk> next();

private:
    struct Lane {
        std::unique_ptr<Stream> stream;
        std::optional<std::size_t> morsel;  // The one that it has not finished.
    };
    struct MorselOutput {
        std::deque<Chunk> chunks;
        bool finished = false;
    };

    void work_ahead();

    Operator& input_;
    const QueryContext& context_;
    std::optional<std::size_t> morsels_;
    std::size_t started_ = 0;  // Morsels below this have been started.
    std::size_t rounds_ = 0;
    std::vector<Lane> lanes_;
    std::map<std::size_t, MorselOutput> outputs_;  // Of started morsels, until they are given away.
};

}  // namespace howdah
