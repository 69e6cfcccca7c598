// What Native and RowBinary are both read with.
#pragma once
#include <cstring>
#include <exception>
#include <functional>

#include "formats/format_options.h"
#include "formats/input_format.h"

namespace howdah {

/// The bytes have ended inside a value. More of them may yet arrive.
class Truncated : public std::exception {};

/// A place in binary input. Reading past its end throws Truncated.
class BinaryCursor {
public:
    /// `owner` holds `bytes`, which are followed by padding.
    explicit BinaryCursor(std::string_view bytes, Owner owner = {}) : rest_(bytes), owner_(std::move(owner)) {}
    explicit BinaryCursor(const Segment& segment)
        : BinaryCursor({segment.bytes.as<const char>(), segment.size}, segment.bytes.owner()) {}

    std::size_t remaining() const { return rest_.size(); }
    const Owner& owner() const { return owner_; }

    /// Requires of the input that `count` values of `width` bytes, or more, follow.
    void expect(std::uint64_t count, std::size_t width = 1) const {
        if (static_cast<UInt128>(count) * width > rest_.size()) [[unlikely]] {
            fall_short(count, width);
        }
    }
    std::string_view read_raw(std::uint64_t count, std::size_t width = 1) {
        expect(count, width);
        const std::string_view bytes = rest_.substr(0, count * width);
        rest_.remove_prefix(bytes.size());
        return bytes;
    }
    template <typename T>
    T read_fixed() {
        T value;
        read_raw(sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
        return value;
    }
    std::uint64_t read_varint();
    std::string_view read_string() { return read_raw(read_varint()); }
    void read_strings(std::span<std::string_view> strings);

private:
    [[noreturn]] static void fall_short(std::uint64_t count, std::size_t width);

    std::string_view rest_;
    Owner owner_;
};

std::size_t read_column_count(BinaryCursor& in);
/// Reads a type's name, and gives its wire type.
Type read_type(BinaryCursor& in, const FormatOptions& options);

/// Calls `read`, and makes a BadValue about one of the elements name the row of its array.
Vector read_elements(std::span<const Slice> arrays, const std::function<Vector()>& read);

/// How to find the places at which a binary stream may be cut.
struct BinaryFraming {
    /// Moves over what comes before the rows, which becomes each segment's `header`. Empty if nothing does.
    std::function<void(BinaryCursor&)> skip_header;
    /// Moves over a row or a block, and gives the rows in it.
    std::function<std::uint64_t(BinaryCursor&)> skip_rows;
};

/// Its segments count rows where those of text count lines.
std::unique_ptr<Splitter> make_binary_splitter(BinaryFraming framing);

/// Turns `rows`, whose columns are `given`, into what `InputFormat::parse` gives for the columns `wanted`. They are
/// matched by name and converted. `first_row` is for errors.
Chunk match_columns(const Chunk& rows, const Schema& given, const Schema& wanted, const FormatOptions& options,
                    std::uint64_t first_row);

/// `bad`, with its place in the whole input.
Error at_row(BadValue bad, std::uint64_t first_row, std::string_view column);

}  // namespace howdah
