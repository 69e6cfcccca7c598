#include "exec/operators/batches.h"

#include <algorithm>

namespace howdah {
namespace {

constexpr std::size_t morsels_per_batch = 64;
constexpr std::size_t most_batch_rows = 4 << 20;

class BatchStream final : public Stream {
public:
    BatchStream(std::unique_ptr<Stream> input, std::size_t morsels) : input_(std::move(input)), morsels_(morsels) {}

    void start(std::size_t morsel) override {
        current_ = morsel * morsels_per_batch;
        end_ = std::min(current_ + morsels_per_batch, morsels_);
        input_->start(current_);
    }

    std::optional<Chunk> next() override {
        std::vector<Chunk> chunks;
        for (std::size_t rows = 0; current_ < end_ && rows < most_batch_rows;) {
            if (std::optional<Chunk> chunk = input_->next()) {
                rows += chunk->rows;
                chunks.push_back(std::move(*chunk));
            } else if (++current_ < end_) {
                input_->start(current_);
            }
        }
        return chunks.empty() ? std::nullopt : std::optional(concatenate(chunks));
    }

private:
    std::unique_ptr<Stream> input_;
    std::size_t morsels_;
    std::size_t current_ = 0;
    std::size_t end_ = 0;
};

class Batches final : public Operator {
public:
    explicit Batches(OperatorPointer input) : input_(std::move(input)) {}

    std::size_t prepare() override {
        input_morsels_ = input_->prepare();
        return (input_morsels_ + morsels_per_batch - 1) / morsels_per_batch;
    }
    std::unique_ptr<Stream> open() override { return std::make_unique<BatchStream>(input_->open(), input_morsels_); }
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
