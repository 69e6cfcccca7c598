// A register of rows spans at most a register of runs, so one shuffle, looked up by the rows' bits, expands them.
#include "storage/encoding/run_expansion.h"

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/memory.h"

HWY_BEFORE_NAMESPACE();
namespace howdah {
namespace {
namespace simd = hwy::HWY_NAMESPACE;

template <typename T>
using Register = simd::CappedTag<T, 8>;

template <typename T>
constexpr unsigned lanes = simd::MaxLanes(Register<T>());

/// By the start bits of a register's rows but its first, the run of each row. Narrow lanes are shuffled as bytes.
template <typename T>
constexpr auto shuffles = [] {
    std::array<std::array<T, lanes<T>>, 1U << (lanes<T> - 1)> table{};
    for (unsigned bits = 0; bits < table.size(); ++bits) {
        for (unsigned lane = 0; lane < lanes<T>; ++lane) {
            const unsigned run = std::popcount(bits & ((1U << lane) - 1));
            table[bits][lane] = sizeof(T) == 2 ? run * 0x0202 + 0x0100 : run;
        }
    }
    return table;
}();

/// Expands the rows of one register, and returns the number of runs that start in them.
template <typename T>
HWY_INLINE unsigned expand_register(std::uint32_t bits, const T* run_values, std::ptrdiff_t previous_run, T* out) {
    const Register<T> tag;
    bits &= (1U << lanes<T>)-1;
    const auto values = simd::LoadU(tag, run_values + (previous_run + (bits & 1)));
    const auto shuffle = simd::LoadU(tag, shuffles<T>[bits >> 1].data());
    if constexpr (sizeof(T) <= 2) {
        simd::StoreU(simd::TableLookupBytes(values, shuffle), tag, out);
    } else {
        simd::StoreU(simd::TableLookupLanes(values, simd::IndicesFromVec(tag, shuffle)), tag, out);
    }
    return std::popcount(bits);
}

}  // namespace

template <typename T>
void expand_runs(const std::uint64_t* run_starts, std::size_t begin, std::size_t count, const T* run_values, T* out) {
    const auto bits_from = [bytes = reinterpret_cast<const char*>(run_starts)](std::size_t row) {
        std::uint64_t word = 0;
        std::memcpy(&word, bytes + row / 8, sizeof(word));
        return static_cast<std::uint32_t>(word >> row % 8);
    };
    std::ptrdiff_t run = -static_cast<std::ptrdiff_t>(bits_from(begin) & 1);
    std::size_t row = 0;
    for (; row + 32 <= count; row += 32) {
        const std::uint32_t bits = bits_from(begin + row);
#pragma clang loop unroll(full)
        for (unsigned i = 0; i < 32; i += lanes<T>) {
            run += expand_register(bits >> i, run_values, run, out + row + i);
        }
    }
    for (; row < count; row += lanes<T>) {
        run += expand_register(bits_from(begin + row), run_values, run, out + row);
    }
}

template <typename T>
void expand_long_runs(std::span<const std::uint16_t> first_rows, std::size_t begin, std::size_t count,
                      const T* run_values, T* out) {
    // Each run is filled in whole strides. What spills over is overwritten by the next run, or lands in the padding.
    constexpr std::size_t stride = padding_bytes / sizeof(T);
    for (std::size_t run = 0, row = 0; run < first_rows.size(); ++run) {
        const std::size_t end = run + 1 < first_rows.size() ? first_rows[run + 1] - begin : count;
#pragma clang loop unroll(disable) vectorize(disable)
        for (const T value = run_values[run]; row < end; row += stride) {
            std::fill_n(out + row, stride, value);
        }
        row = end;
    }
}

template void expand_runs(const std::uint64_t*, std::size_t, std::size_t, const std::uint8_t*, std::uint8_t*);
template void expand_runs(const std::uint64_t*, std::size_t, std::size_t, const std::uint16_t*, std::uint16_t*);
template void expand_runs(const std::uint64_t*, std::size_t, std::size_t, const std::uint32_t*, std::uint32_t*);
template void expand_runs(const std::uint64_t*, std::size_t, std::size_t, const std::uint64_t*, std::uint64_t*);
using FirstRows = std::span<const std::uint16_t>;
template void expand_long_runs(FirstRows, std::size_t, std::size_t, const std::uint8_t*, std::uint8_t*);
template void expand_long_runs(FirstRows, std::size_t, std::size_t, const std::uint16_t*, std::uint16_t*);
template void expand_long_runs(FirstRows, std::size_t, std::size_t, const std::uint32_t*, std::uint32_t*);
template void expand_long_runs(FirstRows, std::size_t, std::size_t, const std::uint64_t*, std::uint64_t*);

}  // namespace howdah
HWY_AFTER_NAMESPACE();
