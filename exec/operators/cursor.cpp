#include "exec/operators/cursor.h"

#include <algorithm>
#include <mutex>

#include "exec/operators/spill/gauge.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

/// A round that has found rows ends after a number of steps, which doubles from round to round up to this.
constexpr std::size_t most_round_steps = 256;
constexpr std::size_t most_rows_waiting = 64 * chunk_rows;
constexpr std::size_t most_bytes_waiting = 32 << 20;
constexpr std::size_t waiting_share_of_limit = 64;

/// How many rows may wait, if they are as wide as the first few of this chunk.
std::size_t rows_that_may_wait(const Chunk& chunk, const Settings& settings) {
    const std::size_t sample = std::min<std::size_t>(chunk.rows, 64);
    const std::size_t row_bytes = 1 + chunk.slice(0, sample).byte_size() / sample;
    const std::size_t bytes = std::min(most_bytes_waiting, statement_memory_limit(settings) / waiting_share_of_limit);
    return std::clamp<std::size_t>(bytes / row_bytes, 1, most_rows_waiting);
}

}  // namespace

std::optional<Chunk> Cursor::next() {
    if (!morsels_) {
        morsels_ = input_.prepare();
        lanes_.resize(std::min(context_.threads(), *morsels_));
    }
    if (*morsels_ == 1) {
        return next_of_only_morsel();
    }
    while (true) {
        context_.check_cancelled();
        if (outputs_.empty() && started_ == *morsels_) {
            return std::nullopt;
        }
        if (!outputs_.empty()) {
            MorselOutput& first = outputs_.begin()->second;
            if (!first.chunks.empty()) {
                Chunk chunk = std::move(first.chunks.front());
                first.chunks.pop_front();
                rows_waiting_ -= chunk.rows;
                return chunk;
            }
            if (first.finished) {
                outputs_.erase(outputs_.begin());
                continue;
            }
        }
        work_ahead();
    }
}

std::optional<Chunk> Cursor::next_of_only_morsel() {
    context_.check_cancelled();
    std::unique_ptr<Stream>& stream = lanes_[0].stream;
    if (std::exchange(started_, 1) == 0) {
        stream = input_.open();
        stream->start(0);
    }
    std::optional<Chunk> chunk = stream ? stream->next() : std::nullopt;
    if (!chunk) {
        stream.reset();
    }
    return chunk;
}

void Cursor::work_ahead() {
    // This thread is sure to run, so it takes the morsel that the reader is waiting for.
    std::ranges::sort(lanes_, {}, [](const Lane& lane) { return lane.morsel.value_or(SIZE_MAX); });
    round_steps_ = std::clamp<std::size_t>(round_steps_ * 2, 1, most_round_steps);
    steps_ = 0;
    run_lanes(lanes_.size(), [&](std::size_t index) {
        try {
            for (bool is_awaited = index == 0; advance(lanes_[index], is_awaited); is_awaited = false) {
                context_.check_cancelled();
            }
        } catch (...) {
            const std::scoped_lock lock(mutex_);
            rows_waiting_ += most_rows_waiting;  // Stops the other lanes.
            throw;
        }
    });
}

bool Cursor::advance(Lane& lane, bool is_awaited) {
    std::unique_lock lock(mutex_);
    const bool needs_morsel = !lane.morsel;
    const bool is_over = rows_waiting_ >= rows_allowed_ || (rows_waiting_ > 0 && steps_ >= round_steps_);
    if ((is_over && !is_awaited) || (needs_morsel && started_ == *morsels_)) {
        return false;
    }
    ++steps_;
    if (needs_morsel) {
        lane.morsel = started_++;
    }
    MorselOutput& output = outputs_[*lane.morsel];
    lock.unlock();

    if (!lane.stream) {
        lane.stream = input_.open();
    }
    if (needs_morsel) {
        lane.stream->start(*lane.morsel);
    }
    std::optional<Chunk> chunk = lane.stream->next();
    const std::size_t allowed = chunk ? rows_that_may_wait(*chunk, context_.settings) : 0;

    lock.lock();
    if (chunk) {
        rows_allowed_ = allowed;
        rows_waiting_ += chunk->rows;
        output.chunks.push_back(std::move(*chunk));
    } else {
        output.finished = true;
        if (output.chunks.empty()) {
            outputs_.erase(*lane.morsel);
        }
        lane.morsel.reset();
    }
    return true;
}

}  // namespace howdah
