#include "exec/functions/string_writer.h"

#include "core/error.h"

namespace howdah {

void StringWriter::grow(std::size_t bytes) {
    if (bytes > max_string_bytes || used_ - row_start_ + bytes > max_string_bytes) {
        throw Error(SqlState::program_limit_exceeded, "a string would be longer than the limit of {} bytes",
                    max_string_bytes);
    }
    constexpr std::size_t largest_guess = 1 << 20;
    const std::size_t guess = std::min(((used_ + bytes) / (rows_.size() + 1) + 8) * rows_.capacity(), largest_guess);
    CountedVector<char> larger(std::max({used_ + bytes, 2 * bytes_.size(), guess}));
    std::memcpy(larger.data(), bytes_.data(), used_);
    bytes_ = std::move(larger);
}

Vector StringWriter::finish(std::span<const Vector> sources) {
    const Buffer bytes = Buffer::adopt(std::move(bytes_));
    Vector result = Vector::allocate(TypeId::string, rows_.size());
    auto* views = result.mutable_values<std::string_view>();
    const char* next = bytes.as<const char>();
    for (const Row& row : rows_) {
        *views++ = {row.data != nullptr ? row.data : std::exchange(next, next + row.size), row.size};
    }
    result.keep_alive(bytes.owner());
    keep_strings_alive(result, sources);
    return result;
}

Vector parts_of(const Vector& source, CountedVector<std::string_view> parts) {
    const std::size_t size = parts.size();
    Vector result = Vector::from_buffer(TypeId::string, size, Buffer::adopt(std::move(parts)));
    result.keep_alive(source);
    return result;
}

void keep_strings_alive(Vector& result, std::span<const Vector> sources) {
    for (const Vector& source : sources) {
        if (source.type().is_string()) {
            result.keep_alive(source);
        }
    }
}

}  // namespace howdah
