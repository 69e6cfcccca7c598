#include "exec/operators/limit.h"

#include <fmt/core.h>

#include <algorithm>

#include "exec/operators/cursor.h"

namespace howdah {
namespace {

class LimitStream final : public Stream {
public:
    LimitStream(Operator& input, std::uint64_t offset, std::uint64_t count, const QueryContext& context)
        : cursor_(input, context), to_skip_(offset), to_give_(count) {}

    void start(std::size_t /*morsel*/) override {}

    std::optional<Chunk> next() override {
        while (to_give_ > 0) {
            const std::optional<Chunk> chunk = cursor_.next();
            if (!chunk) {
                break;
            }
            const std::size_t skipped = std::min(to_skip_, chunk->rows);
            const std::size_t given = std::min(to_give_, chunk->rows - skipped);
            to_skip_ -= skipped;
            to_give_ -= given;
            if (given > 0) {
                return chunk->slice(skipped, given);
            }
        }
        return std::nullopt;
    }

private:
    Cursor cursor_;
    std::uint64_t to_skip_;
    std::uint64_t to_give_;
};

/// Counting is sequential, so it has one morsel. Its cursor still runs the input on all threads.
class Limit final : public Operator {
public:
    Limit(OperatorPointer input, std::uint64_t offset, std::uint64_t count, const QueryContext& context)
        : input_(std::move(input)), offset_(offset), count_(count), context_(context) {}

    std::size_t prepare() override { return 1; }
    std::unique_ptr<Stream> open() override {
        return std::make_unique<LimitStream>(*input_, offset_, count_, context_);
    }
    std::string describe() const override { return fmt::format("Limit {} offset {}", count_, offset_); }
    std::vector<const Operator*> inputs() const override { return {input_.get()}; }

private:
    OperatorPointer input_;
    std::uint64_t offset_;
    std::uint64_t count_;
    const QueryContext& context_;
};

}  // namespace

OperatorPointer make_limit(OperatorPointer input, std::uint64_t offset, std::uint64_t count,
                           const QueryContext& context) {
    return std::make_unique<Limit>(std::move(input), offset, count, context);
}

}  // namespace howdah
