#pragma once
#include <atomic>
#include <cstdint>

#include "exec/operators/operator.h"

namespace howdah {

/// Passes another operator's output on and measures it, for EXPLAIN ANALYZE. Each figure includes that one's inputs.
class Meter final : public Operator {
public:
    explicit Meter(OperatorPointer measured) : measured_(std::move(measured)) {}

    std::size_t prepare() override;
    std::unique_ptr<Stream> open() override;
    std::string describe() const override { return measured_->describe(); }
    std::vector<const Operator*> inputs() const override { return measured_->inputs(); }

    const Operator& measured() const { return *measured_; }
    std::uint64_t rows() const { return rows_; }
    /// The time to prepare, plus the time of the stream that was busy longest.
    double milliseconds() const { return (prepare_nanoseconds_ + stream_nanoseconds_) / 1e6; }
    /// What it holds once prepared: a join's table, the groups, the rows to sort.
    std::int64_t bytes() const { return bytes_; }

private:
    class MeteredStream;

    OperatorPointer measured_;
    std::atomic<std::uint64_t> rows_ = 0;
    std::int64_t prepare_nanoseconds_ = 0;
    std::atomic<std::int64_t> stream_nanoseconds_ = 0;
    std::int64_t bytes_ = 0;
};

}  // namespace howdah
