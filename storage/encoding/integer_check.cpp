#include "storage/encoding/integer_check.h"

#include <algorithm>
#include <functional>

#include "core/bytes.h"
#include "storage/encoding/bit_packing.h"
#include "storage/encoding/encoded_integers.h"

namespace howdah {
namespace {

template <typename Element>
std::span<const Element> read_section(ByteReader& in, std::size_t count) {
    const std::string_view bytes = in.read_raw(section_bytes<Element>(count));
    return {reinterpret_cast<const Element*>(bytes.begin()), count};
}

template <typename Widest>
const char* read_bits(ByteReader& in, const IntegerHeader& header) {
    require_intact(header.width <= 8 * sizeof(Widest));
    std::size_t bytes = 0;
    if (header.width > 0) {
        visit_packing<Widest>(header.width, [&](auto packing) { bytes = packing.bytes(header.count); });
    }
    return read_section<char>(in, bytes).data();
}

/// These two return the number of runs.
std::size_t check_run_starts(ByteReader& in, const IntegerHeader& header) {
    const std::size_t words = groups_of(64, header.count);
    const std::span starts = read_section<std::uint64_t>(in, words);
    const std::span ranks = read_section<std::uint16_t>(in, words);
    require_intact((starts.front() & 1) != 0 && starts.back() >> (header.count - 1) % 64 <= 1);
    std::size_t runs = 0;
    for (std::size_t word = 0; word < words; ++word) {
        require_intact(ranks[word] == runs);
        runs += std::popcount(starts[word]);
    }
    return runs;
}

std::size_t check_first_rows(ByteReader& in, const IntegerHeader& header) {
    const std::span rows = read_section<std::uint16_t>(in, header.entries);
    require_intact(!rows.empty() && rows.front() == 0 && rows.back() < header.count &&
                   std::ranges::adjacent_find(rows, std::greater_equal()) == rows.end());
    return rows.size();
}

template <typename T>
void check_dictionary(ByteReader& in, const IntegerHeader& header) {
    read_section<T>(in, header.entries);
    require_intact(header.width > 0 && header.width <= 16);
    const char* bits = read_bits<T>(in, header);
    visit_packing<std::uint16_t>(header.width, [&](auto packing) {
        packing.scan(bits, 0, header.count, [&](auto* codes, std::size_t /*done*/, std::size_t size) {
            require_intact(std::ranges::max(std::span(codes, size)) < header.entries);
        });
    });
}

/// Reads that start at a checkpoint must give what those that pass it do.
template <typename T>
void check_deltas(ByteReader& in, const IntegerHeader& header, const char* block) {
    const std::span checkpoints = read_section<T>(in, groups_of(delta_checkpoint_rows, header.count));
    read_bits<T>(in, header);
    CountedVector<T> values(header.count);
    EncodedIntegers<T>(block).decode(0, values.size(), values.data());
    for (std::size_t i = 1; i < checkpoints.size(); ++i) {
        require_intact(checkpoints[i] == values[i * delta_checkpoint_rows - 1]);
    }
}

template <typename T>
void check_block(ByteReader& in, std::size_t count, bool may_have_runs) {
    const char* block = in.rest().begin();
    const auto header = in.read_fixed<IntegerHeader>();
    require_intact(header.count == count);
    switch (header.encoding) {
        case IntegerEncoding::packed:
            read_bits<T>(in, header);
            return require_intact(header.width < 8 * sizeof(T) || header.base == 0);
        case IntegerEncoding::delta: return check_deltas<T>(in, header, block);
        case IntegerEncoding::dictionary: return check_dictionary<T>(in, header);
        case IntegerEncoding::runs:
            require_intact(may_have_runs);
            return check_block<T>(in, check_run_starts(in, header), false);
        case IntegerEncoding::long_runs:
            require_intact(may_have_runs);
            return check_block<T>(in, check_first_rows(in, header), false);
    }
    require_intact(false);
}

}  // namespace

template <typename T>
CountedVector<T> decode_checked(std::string_view bytes, std::size_t count) {
    ByteReader in(bytes);
    check_block<T>(in, count, true);
    CountedVector<T> values(count);
    EncodedIntegers<T>(bytes.begin()).decode(0, count, values.data());
    return values;
}

template CountedVector<std::uint8_t> decode_checked(std::string_view, std::size_t);
template CountedVector<std::uint16_t> decode_checked(std::string_view, std::size_t);
template CountedVector<std::uint32_t> decode_checked(std::string_view, std::size_t);
template CountedVector<std::uint64_t> decode_checked(std::string_view, std::size_t);

}  // namespace howdah
