#include "formats/parquet/run_length.h"

#include <algorithm>
#include <cstring>

#include "formats/parquet/metadata.h"

namespace howdah::parquet {
namespace {

constexpr std::size_t group_size = 8;

template <typename T>
void write_packed(ByteWriter& out, std::span<const T> numbers, unsigned bits) {
    if (numbers.empty()) {
        return;
    }
    const std::size_t groups = (numbers.size() + group_size - 1) / group_size;
    CountedVector<char> bytes(groups * bits + 1, 0);
    char* next = bytes.data();
    std::uint64_t word = 0;
    unsigned filled = 0;
    for (const T number : numbers) {
        word |= std::uint64_t{number} << filled;
        filled += bits;
        std::memcpy(next, &word, sizeof(word));
        next += filled / 8;
        word >>= filled / 8 * 8;
        filled %= 8;
    }
    out.write_varint(groups << 1 | 1);
    out.write_raw({bytes.data(), groups * bits});
}

}  // namespace

RunLengthDecoder::RunLengthDecoder(std::string_view bytes, unsigned bits) : in_(bytes), bits_(bits) {
    require_sound(bits <= 32, "a page has codes of more than 32 bits");
}

void RunLengthDecoder::begin_run() {
    const std::uint64_t header = in_.read_varint();
    const std::size_t count = static_cast<std::uint32_t>(header >> 1);
    if (header % 2 == 0) {
        repeated_ = 0;
        in_.read_raw((bits_ + 7) / 8).copy(reinterpret_cast<char*>(&repeated_), sizeof(repeated_));
        packed_ = nullptr;
        left_ = count;
        return;
    }
    // Some writers leave out the unused end of the last group.
    const std::string_view bytes = in_.read_raw(std::min(count * bits_, in_.rest().size()));
    packed_ = bytes.begin();
    next_bit_ = 0;
    left_ = bits_ == 0 ? count * group_size : bytes.size() * 8 / bits_;
}

template <typename T>
void RunLengthDecoder::decode(std::span<T> out) {
    while (!out.empty()) {
        if (left_ == 0) {
            begin_run();
        }
        const std::span run = out.first(std::min(left_, out.size()));
        if (const char* packed = packed_) {
            const std::size_t bits = bits_;
            const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
            std::size_t bit = std::exchange(next_bit_, next_bit_ + run.size() * bits);
#pragma clang loop unroll_count(4) vectorize(disable)
            for (T& number : run) {
                std::uint64_t word = 0;
                std::memcpy(&word, packed + bit / 8, sizeof(word));
                number = static_cast<T>(word >> bit % 8 & mask);
                bit += bits;
            }
        } else {
            std::ranges::fill(run, static_cast<T>(repeated_));
        }
        left_ -= run.size();
        out = out.subspan(run.size());
    }
}

template <typename T>
void write_run_lengths(ByteWriter& out, std::span<const T> numbers, unsigned bits) {
    constexpr std::size_t shortest_run = 3 * group_size;
    std::size_t written = 0;
    // Packed numbers come in whole groups, so a run can only start after one.
    for (std::size_t next = 0; next < numbers.size();) {
        const std::uint32_t first = numbers[next];
        const std::span rest = numbers.subspan(next);
        const bool may_be_run = rest.size() >= shortest_run && rest[shortest_run - 1] == first;
        const std::size_t run =
            may_be_run ? std::ranges::find_if(rest, [&](T number) { return number != first; }) - rest.begin() : 0;
        if (run < shortest_run) {
            next += group_size;
            continue;
        }
        write_packed(out, numbers.subspan(written, next - written), bits);
        out.write_varint(run << 1);
        out.write_raw({reinterpret_cast<const char*>(&first), (bits + 7) / 8});
        next += run;
        written = next;
    }
    write_packed(out, numbers.subspan(written), bits);
}

template void RunLengthDecoder::decode(std::span<std::uint8_t>);
template void RunLengthDecoder::decode(std::span<std::uint32_t>);
template void write_run_lengths(ByteWriter&, std::span<const std::uint8_t>, unsigned);
template void write_run_lengths(ByteWriter&, std::span<const std::uint32_t>, unsigned);

}  // namespace howdah::parquet
