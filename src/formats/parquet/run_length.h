// The encoding of levels and of dictionary codes: runs of one number, mixed with bit-packed groups of eight.
#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/bytes.h"

namespace howdah::parquet {

class RunLengthDecoder {
public:
    /// Requires: padding follows `bytes`. Throws data_corrupted, as `decode` does.
    RunLengthDecoder(std::string_view bytes, unsigned bits);

    /// Gives the next numbers. T is std::uint8_t or std::uint32_t.
    template <typename T>
    void decode(std::span<T> out);

private:
    void begin_run();

    ByteReader in_;
    unsigned bits_;
    std::size_t left_ = 0;  // In this run.
    std::uint32_t repeated_ = 0;
    const char* packed_ = nullptr;  // Null in a run of one number.
    std::size_t next_bit_ = 0;
};

/// T is std::uint8_t or std::uint32_t. Requires: each number fits `bits`.
template <typename T>
void write_run_lengths(ByteWriter& out, std::span<const T> numbers, unsigned bits);

}  // namespace howdah::parquet
