#include "formats/parquet/column_reader.h"

#include <algorithm>
#include <bit>

#include "core/error.h"
#include "formats/parquet/leaf_types.h"
#include "formats/parquet/page_codecs.h"
#include "formats/parquet/page_values.h"

namespace howdah::parquet {
namespace {

constexpr std::size_t most_page_entries = 1 << 28;

/// As `std::ranges::count`, whose 64-bit counter keeps the loop from using wide vectors.
std::uint32_t count_level(std::span<const std::uint8_t> levels, std::uint8_t wanted) {
    std::uint32_t count = 0;
    for (const std::uint8_t level : levels) {
        count += level == wanted ? 1 : 0;
    }
    return count;
}

template <typename T>
T greatest_of(std::span<T> numbers) {
    T greatest = 0;
    for (const T number : numbers) {
        greatest = std::max(greatest, number);
    }
    return greatest;
}

CountedVector<std::uint8_t> read_levels(std::string_view bytes, std::size_t count, std::uint8_t highest) {
    CountedVector<std::uint8_t> levels(highest > 0 ? count : 0);
    RunLengthDecoder(bytes, std::bit_width(highest)).decode(std::span(levels));
    require_sound(greatest_of(std::span(levels)) <= highest, "a level is higher than the schema allows");
    return levels;
}

std::span<const std::uint8_t> part_of(const CountedVector<std::uint8_t>& levels, std::size_t first, std::size_t count) {
    return levels.empty() ? std::span(levels) : std::span(levels).subspan(first, count);
}

}  // namespace

ColumnReader::ColumnReader(UserFile file, const ColumnChunk& chunk, const Leaf& leaf)
    : file_(std::move(file)), leaf_(leaf), codec_(chunk.codec), offset_(chunk.offset), end_(offset_ + chunk.size) {}

LeafEntries ColumnReader::read(std::size_t rows) {
    LeafEntries result;
    std::vector<Vector> pieces;
    // A row of lists may go on in the next page, so it has ended only once another has begun.
    const bool has_lists = leaf_.levels.repetition > 0;
    while ((rows > 0 || (has_lists && next_entry_ == entries_.count)) &&
           (next_entry_ < entries_.count || turn_page())) {
        const std::size_t count = entries_for(rows);
        const auto definitions = part_of(entries_.definitions, next_entry_, count);
        const auto repetitions = part_of(entries_.repetitions, next_entry_, count);
        result.definitions.insert(result.definitions.end(), definitions.begin(), definitions.end());
        result.repetitions.insert(result.repetitions.end(), repetitions.begin(), repetitions.end());
        result.count += count;
        next_entry_ += count;
        pieces.push_back(take_values(definitions.empty() ? count : count_level(definitions, leaf_.levels.definition)));
    }
    require_sound(rows == 0, "a column has fewer rows than its row group");
    result.values = pieces.size() == 1 ? pieces[0] : concatenate(pieces[0].type(), pieces);
    return result;
}

std::size_t ColumnReader::entries_for(std::size_t& rows) const {
    if (entries_.repetitions.empty()) {
        const std::size_t count = std::min(rows, entries_.count - next_entry_);
        rows -= count;
        return count;
    }
    std::size_t end = next_entry_;
    for (; end < entries_.count && (rows > 0 || entries_.repetitions[end] != 0); ++end) {
        rows -= entries_.repetitions[end] == 0 ? 1 : 0;
    }
    return end - next_entry_;
}

Vector ColumnReader::take_values(std::size_t count) {
    if (!codes_) {
        return entries_.values.slice(std::exchange(next_value_, next_value_ + count), count);
    }
    CountedVector<std::uint32_t> codes(count);
    codes_->decode(std::span(codes));
    const Vector& values = dictionary_->values;
    require_sound(count == 0 || greatest_of(std::span(codes)) < values.size(), "a code is not in its dictionary");
    return values.type().is_string() && count > 0
               ? Vector::from_codes(values.type(), count, Buffer::adopt(std::move(codes)), dictionary_)
               : values.take(codes);
}

bool ColumnReader::turn_page() {
    while (offset_ < end_) {
        const PageHeader header = read_header();
        require_sound(header.size <= end_ - offset_ && header.uncompressed_size <= INT32_MAX &&
                          header.entries <= most_page_entries,
                      "a page has an impossible size");
        const Buffer stored = file_.read(std::exchange(offset_, offset_ + header.size), header.size);
        require_sound(!header.checksum || *header.checksum == page_checksum({stored.as<char>(), header.size}),
                      "a page does not match its checksum");
        if (header.kind == PageKind::dictionary) {
            const Buffer page = decompress_page(codec_, {stored.as<char>(), header.size}, header.uncompressed_size);
            const Vector values = decode_values({page.as<char>(), header.uncompressed_size}, page.owner(),
                                                header.entries, PageEncoding::plain, leaf_.element);
            dictionary_ = std::make_shared<Dictionary>(Dictionary{from_stored(values, leaf_.element)});
        } else if (header.entries > 0) {
            open_page(header, stored);
            return true;
        }
    }
    return false;
}

/// A header does not tell its own size, and may hold long strings as statistics.
PageHeader ColumnReader::read_header() {
    constexpr std::size_t longest_header = 16 << 20;
    for (std::size_t guess = 256;; guess *= 16) {
        const std::size_t size = std::min(guess, end_ - offset_);
        const Buffer bytes = file_.read(offset_, size);
        std::string_view rest(bytes.as<char>(), size);
        try {
            const PageHeader header = take_page_header(rest);
            offset_ += size - rest.size();
            return header;
        } catch (const Error&) {
            if (size < guess || guess >= longest_header) {
                throw;
            }
        }
    }
}

void ColumnReader::open_page(const PageHeader& header, const Buffer& stored) {
    ByteReader in({stored.as<char>(), header.size});
    std::string_view repetitions = in.read_raw(header.repetition_bytes);
    std::string_view definitions = in.read_raw(header.definition_bytes);
    page_ = stored;
    if (header.is_compressed && codec_ != PageCodec::none) {
        require_sound(header.uncompressed_size >= repetitions.size() + definitions.size(), "a page is too short");
        const std::size_t size = header.uncompressed_size - repetitions.size() - definitions.size();
        page_ = decompress_page(codec_, in.rest(), size);
        in = ByteReader({page_.as<char>(), size});
    }
    if (header.kind == PageKind::data) {
        repetitions = in.read_raw(leaf_.levels.repetition > 0 ? in.read_fixed<std::uint32_t>() : 0);
        definitions = in.read_raw(leaf_.levels.definition > 0 ? in.read_fixed<std::uint32_t>() : 0);
    }
    entries_ = {.count = header.entries,
                .definitions = read_levels(definitions, header.entries, leaf_.levels.definition),
                .repetitions = read_levels(repetitions, header.entries, leaf_.levels.repetition)};
    next_entry_ = next_value_ = 0;
    open_values(header, in.rest());
}

void ColumnReader::open_values(const PageHeader& header, std::string_view bytes) {
    const std::size_t count =
        entries_.definitions.empty() ? header.entries : count_level(entries_.definitions, leaf_.levels.definition);
    codes_.reset();
    if (count > 0 &&
        (header.encoding == PageEncoding::dictionary || header.encoding == PageEncoding::plain_dictionary)) {
        require_sound(dictionary_ && !bytes.empty(), "a page of codes has no dictionary");
        codes_.emplace(bytes.substr(1), static_cast<unsigned char>(bytes[0]));
    } else {
        entries_.values =
            from_stored(decode_values(bytes, page_.owner(), count, header.encoding, leaf_.element), leaf_.element);
    }
}

}  // namespace howdah::parquet
