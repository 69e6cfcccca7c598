#include "exec/operators/batches.h"

#include <algorithm>
#include <atomic>

#include "core/parallel.h"

namespace howdah {
namespace {

constexpr std::size_t morsels_per_batch = 256;
constexpr std::size_t most_batch_rows = 4 << 20;
constexpr std::size_t batch_share_of_limit = 32;
/// About what the work on a batch takes for each row besides its values.
constexpr std::size_t bytes_per_row = 48;

class BatchStream final : public Stream {
public:
    BatchStream(Operator& input, std::size_t morsels) : input_(input), morsels_(morsels) {}

    void start(std::size_t morsel) override {
        next_ = morsel * morsels_per_batch;
        end_ = std::min(next_ + morsels_per_batch, morsels_);
    }

    std::optional<Chunk> next() override {
        const std::size_t first = std::min(next_.load(), end_);
        std::vector<std::vector<Chunk>> by_morsel(end_ - first);
        std::atomic<std::size_t> rows = 0;
        std::atomic<std::size_t> bytes = 0;
        const auto has_room = [&] { return rows < most_batch_rows && bytes < memory_limit() / batch_share_of_limit; };
        run_lanes(std::clamp<std::size_t>(end_ - first, 1, processor_count()), [&](std::size_t /*lane*/) {
            const std::unique_ptr<Stream> stream = input_.open();
            for (std::size_t morsel = 0; has_room() && (morsel = next_++) < end_;) {
                stream->start(morsel);
                while (std::optional<Chunk> chunk = stream->next()) {
                    rows += chunk->rows;
                    bytes += chunk->byte_size() + chunk->rows * bytes_per_row;
                    by_morsel[morsel - first].push_back(std::move(*chunk));
                }
            }
        });
        std::vector<Chunk> chunks;
        for (std::vector<Chunk>& of_morsel : by_morsel) {
            std::ranges::move(of_morsel, std::back_inserter(chunks));
        }
        return chunks.empty() ? std::nullopt : std::optional(concatenate(chunks));
    }

private:
    Operator& input_;
    std::size_t morsels_;
    std::atomic<std::size_t> next_ = 0;
    std::size_t end_ = 0;
};

class Batches final : public Operator {
public:
    explicit Batches(OperatorPointer input) : input_(std::move(input)) {}

    std::size_t prepare() override {
        input_morsels_ = input_->prepare();
        return (input_morsels_ + morsels_per_batch - 1) / morsels_per_batch;
    }
    std::unique_ptr<Stream> open() override { return std::make_unique<BatchStream>(*input_, input_morsels_); }
    std::string describe() const override { return "Batch"; }
    std::vector<const Operator*> inputs() const override { return {input_.get()}; }

private:
    OperatorPointer input_;
    std::size_t input_morsels_ = 0;
};

}  // namespace

OperatorPointer make_batches(OperatorPointer input) {
    return std::make_unique<Batches>(std::move(input));
}

}  // namespace howdah
