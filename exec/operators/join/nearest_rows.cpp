#include "exec/operators/join/nearest_rows.h"

#include <algorithm>

#include "core/ordering.h"
#include "core/physical.h"
#include "exec/operators/join/join_table.h"

namespace howdah {
namespace {

/// How many of `count` values from `first` pass `test`, given that those come first. It never mispredicts.
template <typename T, typename Test>
std::size_t count_leading(const T* first, std::size_t count, Test test) {
    const T* base = first;
    for (; count > 1; count -= count / 2) {
        base += test(base[count / 2 - 1]) ? count / 2 : 0;
    }
    return base - first + (test(*base) ? 1 : 0);
}

}  // namespace

NearestRows::NearestRows(const JoinTable& table, const Vector& positions, Inequality inequality)
    : table_(table), inequality_(inequality) {
    const Selection keys = table.row_keys();
    const Buffer key_numbers = Buffer::adopt(CountedVector<std::uint32_t>(keys.begin(), keys.end()));
    const Chunk rows{{Vector::from_buffer(TypeId::uint32, keys.size(), key_numbers), positions}, keys.size()};
    rows_ = sorted_order(rows, std::array{SortKey{0}, SortKey{1, inequality.is_less}});
    positions_ = positions.take(rows_).flatten();
}

void NearestRows::find(const Vector& positions, std::uint32_t* keys) const {
    const Vector flat = positions.flatten();
    visit_number(flat.type().physical(), [&]<typename T>() {
        for (std::size_t row = 0; row < flat.size(); ++row) {
            if (keys[row] == KeyIndex::not_found || flat.is_null(row)) {
                keys[row] = KeyIndex::not_found;
                continue;
            }
            const auto meets = [sought = flat.values<T>()[row], inequality = inequality_](T held) {
                return sought == held ? !inequality.is_strict : inequality.is_less ? sought < held : sought > held;
            };
            const std::size_t first = table_.rows_before(keys[row]);
            const std::size_t count =
                count_leading(positions_.values<T>() + first, table_.rows_before(keys[row] + 1) - first, meets);
            keys[row] = count == 0 ? KeyIndex::not_found : rows_[first + count - 1];
        }
    });
}

}  // namespace howdah
