#include "exec/operators/drain.h"

#include <algorithm>

#include "exec/operators/sources.h"
#include "exec/query_context.h"

namespace howdah {

Drain::Drain(Operator& input, const QueryContext& context)
    : input_(input), context_(context), morsels_(input.prepare()), lanes_(std::min(context.threads(), morsels_)) {}

bool Drain::run(const ChunkSink& sink, const std::function<bool(std::size_t morsel)>& may_read) {
    std::atomic<bool> has_failed = false;
    parallel_for(lanes_.size(), [&](std::size_t index) {
        Lane& lane = lanes_[index];
        try {
            while (!has_failed && may_read(lane.morsel ? *lane.morsel : next_morsel_.load())) {
                context_.check_cancelled();
                if (!lane.morsel && !start_morsel(lane)) {
                    return;
                }
                if (std::optional<Chunk> chunk = lane.stream->next()) {
                    sink(index, lane.morsel.value_or(0), std::move(*chunk));
                } else {
                    lane.morsel.reset();
                }
            }
        } catch (...) {
            has_failed = true;
            throw;
        }
    });
    return first_unfinished_morsel() == morsels_;
}

std::size_t Drain::first_unfinished_morsel() const {
    std::size_t first = std::min(next_morsel_.load(), morsels_);
    for (const Lane& lane : lanes_) {
        first = std::min(first, lane.morsel.value_or(first));
    }
    return first;
}

bool Drain::start_morsel(Lane& lane) {
    const std::size_t morsel = next_morsel_++;
    if (morsel >= morsels_) {
        lane.stream.reset();
        return false;
    }
    if (!lane.stream) {
        lane.stream = input_.open();
    }
    lane.morsel = morsel;
    lane.stream->start(morsel);
    return true;
}

Collector::Collector(Operator& input, const QueryContext& context, Capacity capacity)
    : drain_(input, context), capacity_(std::move(capacity)), lanes_(context.threads()) {}

std::vector<Chunk> Collector::next() {
    // The morsel whose turn it is has some room of its own, or later ones could fill all of it for good.
    const std::size_t awaited = drain_.first_unfinished_morsel();
    std::atomic<std::size_t> awaited_weight = 0;
    has_ended_ = drain_.run(
        [&](std::size_t lane, std::size_t morsel, Chunk chunk) {
            const std::size_t weight = capacity_.weigh(chunk);
            weight_ += weight;
            awaited_weight += morsel == awaited ? weight : 0;
            lanes_[lane].push_back({morsel, weight, std::move(chunk)});
        },
        [&](std::size_t morsel) {
            return !capacity_.is_full(weight_) || (morsel == awaited && !capacity_.is_full(2 * awaited_weight));
        });

    for (std::vector<Held>& lane : lanes_) {
        std::ranges::move(lane, std::back_inserter(early_));
        lane.clear();
    }
    std::ranges::stable_sort(early_, {}, &Held::morsel);
    const auto end = std::ranges::upper_bound(early_, drain_.first_unfinished_morsel(), {}, &Held::morsel);
    std::vector<Chunk> chunks;
    chunks.reserve(end - early_.begin());
    for (Held& held : std::span(early_.begin(), end)) {
        weight_ -= held.weight;
        chunks.push_back(std::move(held.chunk));
    }
    early_.erase(early_.begin(), end);
    return chunks;
}

OperatorPointer make_resumed(std::vector<Chunk> first, std::shared_ptr<Collector> input) {
    return make_generated([chunks = std::move(first), input = std::move(input), next = std::size_t{0}]() mutable {
        while (next == chunks.size() && !input->has_ended()) {
            chunks = input->next();
            next = 0;
        }
        return next < chunks.size() ? std::optional(std::move(chunks[next++])) : std::nullopt;
    });
}

}  // namespace howdah
