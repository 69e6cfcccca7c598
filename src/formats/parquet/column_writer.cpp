#include "formats/parquet/column_writer.h"

#include <algorithm>
#include <bit>

#include "core/hash.h"
#include "core/physical.h"
#include "core/text.h"
#include "formats/parquet/page_codecs.h"
#include "formats/parquet/page_values.h"
#include "formats/parquet/run_length.h"

namespace howdah::parquet {
namespace {

using Text = std::string_view;
using Pieces = std::span<const LeafEntries>;

constexpr std::size_t page_bytes = 512 << 10;
constexpr std::size_t most_dictionary_entries = 1 << 15;

struct CodedValues {
    Vector dictionary;
    CountedVector<std::uint32_t> codes;
};

std::uint64_t hash_of(Text text) {
    return hash_bytes(text);
}
std::uint64_t hash_of(std::uint64_t number) {
    return number * 0x9E3779B97F4A7C15;
}

/// Nothing if the values repeat too seldom for a dictionary to pay. Its strings are those of `pieces`.
template <typename T>
std::optional<CodedValues> code_values(Pieces pieces, std::size_t count) {
    const std::size_t most = std::min(most_dictionary_entries, count / 2);
    CountedVector<std::uint16_t> slots(std::bit_ceil(4 * most + 2), 0);  // A code plus 1, or 0.
    const int shift = std::countl_zero(slots.size()) + 1;
    CountedVector<T> distinct;
    CountedVector<std::uint32_t> codes(count);
    std::uint32_t* next_code = codes.data();
    for (const LeafEntries& piece : pieces) {
        for (const T value : std::span(piece.values.values<T>(), piece.values.size())) {
            std::size_t slot = hash_of(value) >> shift;
            while (slots[slot] != 0 && distinct[slots[slot] - 1] != value) {
                slot = (slot + 1) & (slots.size() - 1);
            }
            if (slots[slot] == 0) {
                if (distinct.size() == most) {
                    return std::nullopt;
                }
                distinct.push_back(value);
                slots[slot] = distinct.size();
            }
            *next_code++ = slots[slot] - 1;
        }
    }
    const std::size_t size = distinct.size();
    return CodedValues{Vector::from_buffer(pieces[0].values.type(), size, Buffer::adopt(std::move(distinct))),
                       std::move(codes)};
}

class ChunkWriter {
public:
    ChunkWriter(const Leaf& leaf, Pieces pieces, PageCodec codec) : leaf_(leaf), pieces_(pieces) {
        written_.chunk = {.codec = codec, .stored = leaf.element.stored.value_or(StoredType::bytes), .path = leaf.path};
        for (const LeafEntries& piece : pieces) {
            written_.chunk.entries += piece.count;
            written_.chunk.nulls += piece.count - piece.values.size();
        }
    }

    WrittenChunk write() {
        write_dictionary();
        describe_values();
        for (Pieces rest = pieces_; !rest.empty();) {
            std::size_t count = 0;
            for (std::size_t bytes = 0; count < rest.size() && bytes < page_bytes; ++count) {
                bytes += rest[count].count + (coded_ ? 0 : rest[count].values.byte_size());
            }
            write_data_page(rest.first(count));
            rest = rest.subspan(count);
        }
        written_.chunk.size = written_.pages.size();
        return std::move(written_);
    }

private:
    void write_dictionary() {
        const std::size_t count = written_.chunk.entries - written_.chunk.nulls;
        const Physical physical = pieces_[0].values.type().physical();
        if (count == 0 || written_.chunk.stored == StoredType::boolean) {
            return;
        }
        coded_ = physical == Physical::string ? code_values<Text>(pieces_, count)
                 : width_of(physical) == 4    ? code_values<std::uint32_t>(pieces_, count)
                                              : code_values<std::uint64_t>(pieces_, count);
        if (coded_) {
            ByteWriter page;
            write_plain_values(page, coded_->dictionary, leaf_.element);
            add_page({.kind = PageKind::dictionary, .entries = coded_->dictionary.size()}, page.bytes());
            written_.chunk.dictionary_size = written_.pages.size();
        }
    }

    void describe_values() {
        std::vector<Vector> values(coded_ ? 1 : pieces_.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = coded_ ? coded_->dictionary : pieces_[i].values;
        }
        if (leaf_.element.annotation == Annotation::string) {
            written_.is_annotation_true = std::ranges::all_of(values, [](const Vector& texts) {
                return std::ranges::all_of(std::span(texts.values<Text>(), texts.size()), is_valid_utf8);
            });
            if (coded_) {
                find_text_bounds(coded_->dictionary);
            }
        } else if (written_.chunk.stored == StoredType::int32 || written_.chunk.stored == StoredType::int64) {
            visit_integer(values[0].type().physical(), [&]<typename T>() { find_bounds<T>(values); });
        }
    }

    /// Long ones would swell the footer.
    void find_text_bounds(const Vector& texts) {
        constexpr std::size_t longest = 256;
        const auto [least, greatest] = std::ranges::minmax(std::span(texts.values<Text>(), texts.size()));
        if (least.size() <= longest && greatest.size() <= longest) {
            written_.chunk.least = least;
            written_.chunk.greatest = greatest;
        }
    }

    template <typename T>
    void find_bounds(std::span<const Vector> values) {
        T least = std::numeric_limits<T>::max();
        T greatest = std::numeric_limits<T>::min();
        for (const Vector& piece : values) {
            for (const T value : std::span(piece.values<T>(), piece.size())) {
                least = std::min(least, value);
                greatest = std::max(greatest, value);
            }
        }
        if (least <= greatest) {
            written_.chunk.least.assign(reinterpret_cast<const char*>(&least), sizeof(T));
            written_.chunk.greatest.assign(reinterpret_cast<const char*>(&greatest), sizeof(T));
        }
    }

    void write_data_page(Pieces pieces) {
        ByteWriter page;
        write_levels(page, pieces, &LeafEntries::repetitions, leaf_.levels.repetition);
        write_levels(page, pieces, &LeafEntries::definitions, leaf_.levels.definition);
        PageHeader header{.encoding = coded_ ? PageEncoding::dictionary : PageEncoding::plain};
        std::vector<Vector> values;
        std::size_t count = 0;
        for (const LeafEntries& piece : pieces) {
            header.entries += piece.count;
            count += piece.values.size();
            values.push_back(piece.values);
        }
        if (coded_) {
            const unsigned bits = std::max<unsigned>(std::bit_width(coded_->dictionary.size() - 1), 1);
            page.write_fixed<std::uint8_t>(bits);
            write_run_lengths(page, Selection(coded_->codes).subspan(codes_written_, count), bits);
            codes_written_ += count;
        } else {
            write_plain_values(page, concatenate(values[0].type(), values), leaf_.element);
        }
        add_page(header, page.bytes());
    }

    static void write_levels(ByteWriter& page, Pieces pieces, CountedVector<std::uint8_t> LeafEntries::* kind,
                             std::uint8_t highest) {
        if (highest == 0) {
            return;
        }
        CountedVector<std::uint8_t> levels;
        for (const LeafEntries& piece : pieces) {
            levels.insert(levels.end(), (piece.*kind).begin(), (piece.*kind).end());
        }
        ByteWriter runs;
        write_run_lengths<std::uint8_t>(runs, levels, std::bit_width(highest));
        page.write_fixed<std::uint32_t>(runs.bytes().size());
        page.write_raw(runs.bytes());
    }

    void add_page(PageHeader header, Text bytes) {
        if (bytes.size() > std::size_t{1} << 30) {
            throw Error(SqlState::program_limit_exceeded, "a Parquet page of column \"{}\" would pass 1 GiB",
                        leaf_.path[0]);
        }
        const std::string packed = compress_page(written_.chunk.codec, bytes);
        header.size = packed.size();
        header.uncompressed_size = bytes.size();
        header.checksum = page_checksum(packed);
        const std::size_t start = written_.pages.size();
        append_page_header(written_.pages, header);
        written_.chunk.uncompressed_size += written_.pages.size() - start + bytes.size();
        written_.pages += packed;
    }

    const Leaf& leaf_;
    Pieces pieces_;
    WrittenChunk written_;
    std::optional<CodedValues> coded_;
    std::size_t codes_written_ = 0;
};

}  // namespace

WrittenChunk write_column_chunk(const Leaf& leaf, Pieces pieces, PageCodec codec) {
    return ChunkWriter(leaf, pieces, codec).write();
}

}  // namespace howdah::parquet
