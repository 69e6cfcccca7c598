#include "exec/functions/search/substring_search.h"

#include <cstring>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/functions/search/substring_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace howdah::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Compares all but the first and the last byte. A short needle is not worth a call.
HWY_INLINE bool has_same_inside(const char* bytes, std::string_view needle) {
    if (needle.size() > 8) {
        return std::memcmp(bytes, needle.data(), needle.size()) == 0;
    }
    std::size_t same = 1;
    while (same + 1 < needle.size() && bytes[same] == needle[same]) {
        ++same;
    }
    return same + 1 >= needle.size();
}

/// Tests the needle's first, middle and last byte at a vector of places at once, and the rest only where those agree.
/// Requires: the needle is not empty, and no longer than the text.
std::size_t find_by_three_bytes(std::string_view text, std::string_view needle) {
    const hn::CappedTag<std::uint8_t, padding_bytes> tag;
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
    const std::size_t middle = needle.size() / 2;
    const std::size_t last = needle.size() - 1;
    const auto first_byte = hn::Set(tag, needle[0]);
    const auto middle_byte = hn::Set(tag, needle[middle]);
    const auto last_byte = hn::Set(tag, needle[last]);
    const std::size_t places = text.size() - last;
    for (std::size_t base = 0; base < places; base += hn::Lanes(tag)) {
        const auto agrees = hn::And(hn::And(hn::Eq(hn::LoadU(tag, bytes + base), first_byte),
                                            hn::Eq(hn::LoadU(tag, bytes + base + middle), middle_byte)),
                                    hn::Eq(hn::LoadU(tag, bytes + base + last), last_byte));
        if (HWY_LIKELY(hn::AllFalse(tag, agrees))) {
            continue;
        }
        std::uint64_t candidates = 0;
        hn::StoreMaskBits(tag, agrees, reinterpret_cast<std::uint8_t*>(&candidates));
        for (; candidates != 0; candidates &= candidates - 1) {
            const std::size_t place = base + std::countr_zero(candidates);
            if (place < places && has_same_inside(text.data() + place, needle)) {
                return place;
            }
        }
    }
    return std::string_view::npos;
}

}  // namespace howdah::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace howdah {
namespace {

HWY_EXPORT(find_by_three_bytes);

const char* end_of(std::string_view text) {
    return text.data() + text.size();
}

/// The end of the run of texts from `begin` on whose gaps are no wider than padding, and so may be read.
std::size_t end_of_run(std::span<const std::string_view> texts, std::size_t begin) {
    const auto address = [](const char* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
    std::size_t end = begin + 1;
    while (end < texts.size() && address(texts[end].data()) - address(end_of(texts[end - 1])) <= padding_bytes) {
        ++end;
    }
    return end;
}

}  // namespace

std::size_t find_substring(std::string_view text, std::string_view needle) {
    if (needle.empty() || needle.size() > text.size()) {
        return needle.empty() ? 0 : std::string_view::npos;
    }
    return HWY_DYNAMIC_DISPATCH(find_by_three_bytes)(text, needle);
}

CountedVector<Occurrence> find_occurrences(std::span<const std::string_view> texts, std::string_view needle) {
    CountedVector<Occurrence> found;
    found.reserve(texts.size());
    for (std::size_t row = 0, run_end = 0; row < texts.size(); row = run_end) {
        run_end = end_of_run(texts, row);
        const char* const end = end_of(texts[run_end - 1]);
        for (const char* from = texts[row].data(); from < end;) {
            const std::size_t offset = find_substring({from, end}, needle);
            if (offset == std::string_view::npos) {
                break;
            }
            const char* const match = from + offset;
            while (end_of(texts[row]) <= match) {
                ++row;
            }
            if (match >= texts[row].data() && match + needle.size() <= end_of(texts[row])) {
                found.push_back(
                    {static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(match - texts[row].data())});
            }
            from = match < texts[row].data() ? texts[row].data() : end_of(texts[row]);
        }
    }
    return found;
}

}  // namespace howdah
#endif
