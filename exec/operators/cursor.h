#pragma once
#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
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

    std::optional<Chunk> next_of_only_morsel();
    void work_ahead();
    /// Takes one step in the lane's morsel, or in a new one. False if the round is over.
    bool advance(Lane& lane, bool is_awaited);

    Operator& input_;
    const QueryContext& context_;
    std::optional<std::size_t> morsels_;
    std::vector<Lane> lanes_;
    std::mutex mutex_;         // Guards the rest during a round.
    std::size_t started_ = 0;  // Morsels below this have been started.
    std::size_t round_steps_ = 0;
    std::size_t steps_ = 0;  // Taken in this round.
    std::size_t rows_waiting_ = 0;
    std::size_t rows_allowed_ = 1;                 // To wait, by the width of the latest.
    std::map<std::size_t, MorselOutput> outputs_;  // Of started morsels, until they are given away.
};

}  // namespace howdah
