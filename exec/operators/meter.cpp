#include "exec/operators/meter.h"

#include <algorithm>
#include <chrono>

namespace howdah {
namespace {

std::int64_t nanoseconds_now() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::int64_t statement_bytes() {
    const MemoryBudget* budget = MemoryBudgetScope::current();
    const MemoryBudgetScope settled(nullptr);  // Leaving a budget books what this thread has not yet.
    return budget != nullptr ? budget->used.load() : 0;
}

}  // namespace

class Meter::MeteredStream final : public Stream {
public:
    explicit MeteredStream(Meter& meter) : meter_(meter), input_(meter.measured_->open()) {}

    void start(std::size_t morsel) override {
        const std::int64_t began = nanoseconds_now();
        input_->start(morsel);
        add_time_since(began);
    }

    std::optional<Chunk> next() override {
        const std::int64_t began = nanoseconds_now();
        std::optional<Chunk> chunk = input_->next();
        meter_.rows_ += chunk ? chunk->rows : 0;
        add_time_since(began);
        return chunk;
    }

private:
    void add_time_since(std::int64_t began) {
        busy_nanoseconds_ += nanoseconds_now() - began;
        std::int64_t longest = meter_.stream_nanoseconds_;
        while (longest < busy_nanoseconds_ &&
               !meter_.stream_nanoseconds_.compare_exchange_weak(longest, busy_nanoseconds_)) {
        }
    }

    Meter& meter_;
    std::unique_ptr<Stream> input_;
    std::int64_t busy_nanoseconds_ = 0;
};

std::size_t Meter::prepare() {
    const std::int64_t began = nanoseconds_now();
    const std::int64_t bytes_before = statement_bytes();
    const std::size_t morsels = measured_->prepare();
    bytes_ = std::max<std::int64_t>(statement_bytes() - bytes_before, 0);
    prepare_nanoseconds_ = nanoseconds_now() - began;
    return morsels;
}

std::unique_ptr<Stream> Meter::open() {
    return std::make_unique<MeteredStream>(*this);
}

}  // namespace howdah
