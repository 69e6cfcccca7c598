#include "exec/operators/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace howdah {
namespace {

constexpr std::uint64_t morsel_rows = 16 * chunk_rows;

class SequenceStream final : public Stream {
public:
    explicit SequenceStream(const RowSequence& sequence) : sequence_(sequence) {}

    void start(std::size_t morsel) override {
        next_ = morsel * morsel_rows;
        end_ = next_ + std::min(morsel_rows, sequence_.rows - next_);
    }

    std::optional<Chunk> next() override {
        if (next_ == end_) {
            return std::nullopt;
        }
        const std::size_t count = std::min(chunk_rows, end_ - next_);
        return sequence_.make(std::exchange(next_, next_ + count), count);
    }

private:
    const RowSequence& sequence_;
    std::uint64_t next_ = 0;
    std::uint64_t end_ = 0;
};

class Rows final : public Operator {
public:
    explicit Rows(RowSequence sequence) : sequence_(std::move(sequence)) {}

    std::size_t prepare() override {
        return sequence_.rows / morsel_rows + (sequence_.rows % morsel_rows == 0 ? 0 : 1);
    }
    std::unique_ptr<Stream> open() override { return std::make_unique<SequenceStream>(sequence_); }
    std::string describe() const override { return "Rows"; }
    std::vector<const Operator*> inputs() const override { return {}; }

private:
    RowSequence sequence_;
};

class Generated final : public Operator {
public:
    explicit Generated(std::function<std::optional<Chunk>()> next) : next_(std::move(next)) {}

    std::size_t prepare() override { return 1; }
    std::unique_ptr<Stream> open() override { return std::make_unique<GeneratedStream>(*this); }
    std::string describe() const override { return "Rows"; }
    std::vector<const Operator*> inputs() const override { return {}; }

private:
    class GeneratedStream final : public Stream {
    public:
        explicit GeneratedStream(const Generated& source) : source_(source) {}

        void start(std::size_t /*morsel*/) override {}
        std::optional<Chunk> next() override { return source_.next_(); }

    private:
        const Generated& source_;
    };

    std::function<std::optional<Chunk>()> next_;
};

class Blocking final : public Operator {
public:
    Blocking(std::string description, OperatorPointer input, std::function<OperatorPointer(Operator*)> compute)
        : description_(std::move(description)), input_(std::move(input)), compute_(std::move(compute)) {}

    std::size_t prepare() override {
        output_ = compute_(input_.get());
        return output_->prepare();
    }
    std::unique_ptr<Stream> open() override { return output_->open(); }
    std::string describe() const override { return description_; }
    std::vector<const Operator*> inputs() const override {
        return input_ ? std::vector<const Operator*>{input_.get()} : std::vector<const Operator*>{};
    }

private:
    std::string description_;
    OperatorPointer input_;
    std::function<OperatorPointer(Operator*)> compute_;
    OperatorPointer output_;
};

class Union final : public Operator {
public:
    explicit Union(std::vector<OperatorPointer> inputs) : inputs_(std::move(inputs)) {}

    std::size_t prepare() override {
        for (const OperatorPointer& input : inputs_) {
            first_morsels_.push_back(first_morsels_.back() + input->prepare());
        }
        return first_morsels_.back();
    }
    std::unique_ptr<Stream> open() override { return std::make_unique<UnionStream>(*this); }
    std::string describe() const override { return "Union"; }
    std::vector<const Operator*> inputs() const override {
        std::vector<const Operator*> inputs(inputs_.size());
        std::ranges::transform(inputs_, inputs.begin(), &OperatorPointer::get);
        return inputs;
    }

private:
    class UnionStream final : public Stream {
    public:
        explicit UnionStream(const Union& owner) : owner_(owner) {}

        void start(std::size_t morsel) override {
            const auto& firsts = owner_.first_morsels_;
            const std::size_t input = std::ranges::upper_bound(firsts, morsel) - firsts.begin() - 1;
            if (!stream_ || input != input_) {
                stream_ = owner_.inputs_[input]->open();
                input_ = input;
            }
            stream_->start(morsel - firsts[input]);
        }
        std::optional<Chunk> next() override { return stream_->next(); }

    private:
        const Union& owner_;
        std::size_t input_ = 0;
        std::unique_ptr<Stream> stream_;
    };

    std::vector<OperatorPointer> inputs_;
    std::vector<std::size_t> first_morsels_ = {0};  // Of each input, and then their total.
};

}  // namespace

RowSequence rows_of(Chunk chunk) {
    const std::size_t rows = chunk.rows;
    return {rows,
            [chunk = std::move(chunk)](std::uint64_t begin, std::size_t count) { return chunk.slice(begin, count); }};
}

RowSequence rows_of(Chunk chunk, CountedVector<std::uint32_t> positions) {
    const std::size_t rows = positions.size();
    return {rows, [chunk = std::move(chunk), positions = std::move(positions)](std::uint64_t begin, std::size_t count) {
                return chunk.take(Selection(positions).subspan(begin, count));
            }};
}

OperatorPointer make_rows(RowSequence rows) {
    return std::make_unique<Rows>(std::move(rows));
}

OperatorPointer make_generated(std::function<std::optional<Chunk>()> next) {
    return std::make_unique<Generated>(std::move(next));
}

OperatorPointer make_blocking(std::string description, OperatorPointer input,
                              std::function<OperatorPointer(Operator* input)> compute) {
    return std::make_unique<Blocking>(std::move(description), std::move(input), std::move(compute));
}

OperatorPointer make_sequence(std::string description, OperatorPointer input,
                              std::function<RowSequence(Operator* input)> compute) {
    return make_blocking(std::move(description), std::move(input),
                         [compute = std::move(compute)](Operator* rows) { return make_rows(compute(rows)); });
}

OperatorPointer make_numbers(std::uint64_t first, std::uint64_t count) {
    const auto make = [first](std::uint64_t begin, std::size_t rows) {
        Vector numbers = Vector::allocate(TypeId::uint64, rows);
        std::iota(numbers.mutable_values<std::uint64_t>(), numbers.mutable_values<std::uint64_t>() + rows,
                  first + begin);
        return Chunk{{std::move(numbers)}, rows};
    };
    return make_sequence(fmt::format("Numbers {}", count), nullptr,
                         [=](Operator* /*input*/) { return RowSequence{count, make}; });
}

OperatorPointer make_union(std::vector<OperatorPointer> inputs) {
    return std::make_unique<Union>(std::move(inputs));
}

}  // namespace howdah
