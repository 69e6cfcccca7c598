#include "formats/parquet/column_reader.h"

#include <algorithm>
#include <bit>

#include "core/error.h"
#include "core/parallel.h"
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

ColumnReader::ColumnReader(UserFile file, const ColumnChunk& chunk, const Leaf& leaf, ReadAhead ahead)
    : file_(std::move(file)),
      leaf_(leaf),
      codec_(chunk.codec),
      ahead_(ahead),
      offset_(chunk.offset),
      end_(offset_ + chunk.size) {}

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
    while (!pages_.empty() || offset_ < end_) {
        if (pages_.empty()) {
            read_pages();
        }
        const Page page = std::move(pages_.front());
        pages_.pop_front();
        if (page.header.kind == PageKind::dictionary) {
            const Vector values = decode_values(page.body, page.unpacked.owner(), page.header.entries,
                                                PageEncoding::plain, leaf_.element);
            dictionary_ = std::make_shared<Dictionary>(Dictionary{from_stored(values, leaf_.element)});
        } else if (page.header.entries > 0) {
            open_page(page);
            return true;
        }
    }
    return false;
}

void ColumnReader::read_pages() {
    constexpr std::size_t most_pages = 64;
    constexpr std::size_t bytes_for_a_thread = 256 << 10;
    std::size_t bytes = 0;
    do {
        const PageHeader header = read_header();
        require_sound(header.size <= end_ - offset_ && header.uncompressed_size <= INT32_MAX &&
                          header.entries <= most_page_entries,
                      "a page has an impossible size");
        pages_.push_back({.header = header, .offset = std::exchange(offset_, offset_ + header.size)});
        bytes += std::max(header.size, header.uncompressed_size);
    } while (offset_ < end_ && bytes < ahead_.bytes && pages_.size() < most_pages);
    parallel_for(
        pages_.size(), [&](std::size_t index) { unpack(pages_[index]); },
        std::min(ahead_.threads, 1 + bytes / bytes_for_a_thread));
}

void ColumnReader::unpack(Page& page) const {
    const PageHeader& header = page.header;
    page.stored = file_.read(page.offset, header.size);
    ByteReader in({page.stored.as<char>(), header.size});
    require_sound(!header.checksum || *header.checksum == page_checksum(in.rest()),
                  "a page does not match its checksum");
    page.levels = in.read_raw(header.repetition_bytes + header.definition_bytes);
    page.unpacked = page.stored;
    page.body = in.rest();
    if (header.is_compressed && codec_ != PageCodec::none && header.entries > 0) {
        require_sound(header.uncompressed_size >= page.levels.size(), "a page is too short");
        const std::size_t size = header.uncompressed_size - page.levels.size();
        page.unpacked = decompress_page(codec_, page.body, size);
        page.body = {page.unpacked.as<char>(), size};
    }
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

void ColumnReader::open_page(const Page& page) {
    const PageHeader& header = page.header;
    ByteReader levels(page.levels);
    std::string_view repetitions = levels.read_raw(header.repetition_bytes);
    std::string_view definitions = levels.rest();
    page_ = page.unpacked;
    ByteReader in(page.body);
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
