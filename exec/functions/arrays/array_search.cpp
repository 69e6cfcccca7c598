#include "exec/functions/arrays/array_search.h"

#include "exec/functions/array_writer.h"
#include "exec/functions/kernel.h"

namespace howdah {

Vector ArraySearch::positions(const Vector& arrays, const Vector& needles) const {
    const Vector dense = without_gaps(arrays);
    const Slice* slices = dense.values<Slice>();
    CountedVector<std::uint32_t> owners(dense.elements().size());
    for (std::size_t row = 0; row < dense.size(); ++row) {
        std::fill_n(owners.begin() + slices[row].begin, slices[row].size, row);
    }
    const Vector same = is_same_({dense.elements(), needles.take(owners)}).flatten();
    return generate<std::uint32_t>(dense.size(), [=, flags = same.values<std::uint8_t>()](std::size_t row) {
        const std::span own(flags + slices[row].begin, slices[row].size);
        const auto found = std::ranges::find(own, 1);
        return found == own.end() ? 0 : found - own.begin() + 1;
    });
}

}  // namespace howdah
