// The bytes of a block of integers of type T: a header, then sections that are each padded to 8 bytes.
//
//   packed      value - base, in `width` bits. A width of 0 is a constant.
//   delta       the value before every 128th row, as T; then value - previous value - base, in `width` bits.
//   runs        a bit for each row that starts a run; for each 64 rows, the runs begun before them, as u16;
//               then a block with the value of each run.
//   long runs   the first row of each of `entries` runs, as u16; then a block with the value of each run.
//   dictionary  `entries` ascending values, as T; then each row's position among them, in `width` bits.
#pragma once
#include <cstddef>
#include <cstdint>

namespace howdah {

inline constexpr std::size_t max_encoded_integers = 65'536;
inline constexpr std::size_t delta_checkpoint_rows = 128;

/// The numbers are stored on disk.
enum class IntegerEncoding : std::uint8_t { packed, delta, runs, dictionary, long_runs };

struct IntegerHeader {
    IntegerEncoding encoding = IntegerEncoding::packed;
    std::uint8_t width = 0;
    std::uint16_t entries = 0;
    std::uint32_t count = 0;
    std::uint64_t base = 0;
};
static_assert(sizeof(IntegerHeader) == 16);

/// The bytes of a section of `count` elements.
template <typename Element>
constexpr std::size_t section_bytes(std::size_t count) {
    return (count * sizeof(Element) + 7) / 8 * 8;
}

constexpr std::size_t groups_of(std::size_t group, std::size_t count) {
    return (count + group - 1) / group;
}

}  // namespace howdah
