#include "core/numeric.h"

#include <array>

namespace howdah {

Int128 power_of_ten(unsigned exponent) {
    static constexpr auto powers = [] {
        std::array<Int128, max_decimal_digits + 1> table{1};
        for (std::size_t i = 1; i < table.size(); ++i) {
            table[i] = table[i - 1] * 10;
        }
        return table;
    }();
    return powers[exponent];
}

}  // namespace howdah
