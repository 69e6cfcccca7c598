#include "formats/postgres/binary_layout.h"

#include "core/vector.h"

namespace howdah {

void append_value(std::string& bytes, const Vector& encoded, std::size_t row) {
    if (encoded.is_null(row)) {
        append_big_endian<std::int32_t>(bytes, -1);
    } else {
        append_big_endian<std::int32_t>(bytes, encoded.string_at(row).size());
        bytes += encoded.string_at(row);
    }
}

std::string_view FieldReader::read_bytes(std::size_t size) {
    if (size > rest_.size()) {
        throw Error(malformed_, "insufficient data left in message");
    }
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
}

std::string_view FieldReader::read_string() {
    const std::string_view text = read_bytes(rest_.find('\0'));
    rest_.remove_prefix(1);
    return text;
}

std::optional<std::string_view> FieldReader::read_value() {
    const auto size = read<std::int32_t>();
    return size == -1 ? std::nullopt : std::optional(read_bytes(static_cast<std::uint32_t>(size)));
}

void FieldReader::expect_end() const {
    if (!rest_.empty()) {
        throw Error(malformed_, "{} unexpected bytes at the end of a message", rest_.size());
    }
}

}  // namespace howdah
