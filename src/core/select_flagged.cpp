// Highway compiles this file once for each instruction set, and picks the best at run time.
#include "core/vector.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/select_flagged.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace howdah::HWY_NAMESPACE {
namespace simd = hwy::HWY_NAMESPACE;

std::size_t select_flagged(const std::uint8_t* flags, std::size_t count, std::uint32_t* rows) {
    const simd::CappedTag<std::uint8_t, 64> bytes;
    const simd::CappedTag<std::uint32_t, 16> words;
    const simd::Rebind<std::uint8_t, decltype(words)> narrow;
    const std::size_t stride = simd::Lanes(bytes);
    std::size_t selected = 0;
    std::size_t row = 0;
    for (; row + stride <= count; row += stride) {
        if (simd::AllTrue(bytes, simd::Eq(simd::LoadU(bytes, flags + row), simd::Zero(bytes)))) {
            continue;
        }
        for (std::size_t first = row; first < row + stride; first += simd::Lanes(words)) {
            const auto wanted = simd::Ne(simd::PromoteTo(words, simd::LoadU(narrow, flags + first)), simd::Zero(words));
            const auto positions = simd::Add(simd::Iota(words, 0), simd::Set(words, first));
            simd::StoreU(simd::Compress(positions, wanted), words, rows + selected);
            selected += simd::CountTrue(words, wanted);
        }
    }
    for (; row < count; ++row) {
        rows[selected] = row;
        selected += flags[row] != 0 ? 1 : 0;
    }
    return selected;
}

}  // namespace howdah::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace howdah {

HWY_EXPORT(select_flagged);

std::size_t select_flagged(const std::uint8_t* flags, std::size_t count, std::uint32_t* rows) {
    return HWY_DYNAMIC_DISPATCH(select_flagged)(flags, count, rows);
}

}  // namespace howdah
#endif
