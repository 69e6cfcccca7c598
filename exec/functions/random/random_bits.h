#pragma once
#include <cstdint>

#include "exec/functions/hashes/algorithms.h"

namespace howdah {

/// A sequence of random numbers of its own, which is a mixed counter. It is not fit for secrets.
class RandomBits {
public:
    using result_type = std::uint64_t;
    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return UINT64_MAX; }

    RandomBits();

    /// Any number of the sequence, so that a loop can vectorise.
    result_type operator[](std::uint64_t index) const { return murmur_mix(seed_ + index * 0x9E3779B97F4A7C15); }
    result_type operator()() { return (*this)[next_++]; }

private:
    std::uint64_t seed_;
    std::uint64_t next_ = 0;
};

}  // namespace howdah
