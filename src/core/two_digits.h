#pragma once
#include <array>
#include <cstring>

namespace howdah {

/// Writes the last two digits of `number`, and returns their end.
inline char* write_two_digits(char* out, unsigned number) {
    static constexpr auto pairs = [] {
        std::array<std::array<char, 2>, 100> all{};
        for (int i = 0; i < 100; ++i) {
            all[i] = {static_cast<char>('0' + i / 10), static_cast<char>('0' + i % 10)};
        }
        return all;
    }();
    std::memcpy(out, pairs[number % 100].data(), 2);
    return out + 2;
}

}  // namespace howdah
