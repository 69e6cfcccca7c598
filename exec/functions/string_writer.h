#pragma once
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>

#include "core/vector.h"

namespace howdah {

/// Makes a String vector, each row either from appended pieces or as a view of an argument's bytes.
class StringWriter {
public:
    /// No one string that a function makes may be longer.
    static constexpr std::size_t max_string_bytes = std::size_t{1} << 30;

    explicit StringWriter(std::size_t rows) { rows_.reserve(rows); }

    /// Makes the current row `bytes` longer, and returns them to be filled in. Throws past `max_string_bytes`.
    char* extend(std::size_t bytes) {
        if (bytes > bytes_.size() - used_) [[unlikely]] {
            grow(bytes);
        }
        return bytes_.data() + std::exchange(used_, used_ + bytes);
    }
    /// Takes back the unused end of the latest `extend`.
    void give_back(std::size_t bytes) { used_ -= bytes; }
    void append(std::string_view text) { text.copy(extend(text.size()), text.size()); }
    void append(char byte) { *extend(1) = byte; }

    /// Makes the current row a part of an argument, without copying. Requires: nothing else is written to the row.
    void refer_to(std::string_view part) { reference_ = part; }

    void end_row() {
        rows_.push_back(reference_.empty() ? Row{nullptr, used_ - row_start_}
                                           : Row{reference_.data(), reference_.size()});
        reference_ = {};
        row_start_ = used_;
    }

    /// `sources` are the vectors that rows may refer to.
    Vector finish(std::span<const Vector> sources = {});

private:
    struct Row {
        const char* data;  // Null for a row that is in `bytes_`, which may still move.
        std::size_t size;
    };

    void grow(std::size_t bytes);

    CountedVector<Row> rows_;
    CountedVector<char> bytes_ = CountedVector<char>(64);
    std::size_t used_ = 0;
    std::size_t row_start_ = 0;
    std::string_view reference_;
};

/// A String vector of `parts`, which point into the strings of `source`.
Vector parts_of(const Vector& source, CountedVector<std::string_view> parts);

/// Makes `result` hold the bytes of those `sources` that are strings.
void keep_strings_alive(Vector& result, std::span<const Vector> sources);

}  // namespace howdah
