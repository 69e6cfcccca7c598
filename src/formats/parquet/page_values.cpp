#include "formats/parquet/page_values.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/error.h"
#include "formats/parquet/run_length.h"

namespace howdah::parquet {
namespace {

using Text = std::string_view;

constexpr Text too_short = "a page ends before its last value";

TypeId type_of(StoredType stored) {
    switch (stored) {
        case StoredType::boolean: return TypeId::boolean;
        case StoredType::int32: return TypeId::int32;
        case StoredType::int64: return TypeId::int64;
        case StoredType::float32: return TypeId::float32;
        case StoredType::float64: return TypeId::float64;
        default: return TypeId::string;
    }
}

std::int64_t read_zigzag(ByteReader& in) {
    const std::uint64_t number = in.read_varint();
    return static_cast<std::int64_t>(number >> 1 ^ -(number & 1));
}

/// A first number, then blocks of differences: the least of a block, and miniblocks of bit-packed excesses over it.
template <typename T>
CountedVector<T> read_deltas(ByteReader& in, std::size_t count) {
    const std::uint64_t block_size = in.read_varint();
    const std::uint64_t miniblocks = in.read_varint();
    require_sound(miniblocks > 0 && block_size >= miniblocks && block_size <= INT32_MAX && in.read_varint() == count,
                  "a page of differences has a malformed header");
    const std::size_t miniblock_size = block_size / miniblocks;
    auto latest = static_cast<T>(read_zigzag(in));
    CountedVector<T> numbers(count + 1);
    numbers[0] = latest;
    for (std::size_t filled = 1; filled < count;) {
        const auto least = static_cast<T>(read_zigzag(in));
        for (const unsigned char bits : in.read_raw(miniblocks)) {
            const std::size_t size = std::min(miniblock_size, count - filled);
            if (size == 0) {
                break;
            }
            const Text packed = in.read_raw(std::min(miniblock_size * bits / 8, in.rest().size()));
            require_sound(bits <= 64 && size * bits <= packed.size() * 8, too_short);
            const auto mask = static_cast<T>((UInt128{1} << bits) - 1);
            for (std::size_t i = 0; i < size; ++i) {
                UInt128 word = 0;
                std::memcpy(&word, packed.begin() + i * bits / 8, sizeof(word));
                latest += least + (static_cast<T>(word >> i * bits % 8) & mask);
                numbers[filled + i] = latest;
            }
            filled += size;
        }
    }
    return numbers;
}

class PageDecoder {
public:
    PageDecoder(Text bytes, Owner page, std::size_t count, const SchemaElement& leaf)
        : in_(bytes),
          page_(std::move(page)),
          count_(count),
          stored_(leaf.stored.value_or(StoredType::bytes)),
          type_(type_of(stored_)),
          width_(stored_ == StoredType::int96 ? 12
                 : type_.is_string()          ? leaf.length
                                              : width_of(type_.physical())) {}

    Vector decode(PageEncoding encoding) {
        if (encoding == PageEncoding::plain || encoding == PageEncoding::plain_dictionary) {
            return stored_ == StoredType::boolean ? plain_booleans()
                   : stored_ == StoredType::bytes ? plain_strings()
                                                  : fixed_values(in_.read_raw(count_ * width_), page_);
        }
        if (encoding == PageEncoding::run_length && stored_ == StoredType::boolean) {
            return boolean_runs();
        }
        if (encoding == PageEncoding::delta && (stored_ == StoredType::int32 || stored_ == StoredType::int64)) {
            return Vector::from_buffer(type_, count_,
                                       width_ == 4 ? Buffer::adopt(read_deltas<std::uint32_t>(in_, count_))
                                                   : Buffer::adopt(read_deltas<std::uint64_t>(in_, count_)));
        }
        if (encoding == PageEncoding::delta_lengths && stored_ == StoredType::bytes) {
            return strings_after_lengths();
        }
        if (encoding == PageEncoding::delta_prefixes && stored_ >= StoredType::bytes) {
            return strings_with_prefixes();
        }
        if (encoding == PageEncoding::byte_streams && stored_ != StoredType::bytes && stored_ != StoredType::boolean) {
            return byte_streams();
        }
        throw Error(SqlState::feature_not_supported, "Parquet encoding {} is not supported for this type",
                    static_cast<int>(encoding));
    }

private:
    template <typename TextAt>
    Vector strings(Owner owner, TextAt text_at) const {
        Vector texts = Vector::allocate(type_, count_);
        Text* out = texts.mutable_values<Text>();
        for (std::size_t i = 0, count = count_; i < count; ++i) {
            out[i] = text_at(i);
        }
        texts.keep_alive(std::move(owner));
        return texts;
    }

    Vector fixed_values(Text bytes, const Owner& owner) const {
        if (type_.is_string()) {
            return strings(owner, [&](std::size_t i) { return bytes.substr(i * width_, width_); });
        }
        if (reinterpret_cast<std::uintptr_t>(bytes.begin()) % width_ == 0) {
            return Vector::from_buffer(type_, count_, Buffer(owner, bytes.begin()));
        }
        Vector values = Vector::allocate(type_, count_);
        bytes.copy(values.mutable_values<char>(), bytes.size());
        return values;
    }

    Vector plain_booleans() {
        const Text bits = in_.read_raw((count_ + 7) / 8);
        Vector values = Vector::allocate(type_, count_);
        for (std::size_t i = 0; i < count_; ++i) {
            values.mutable_values<std::uint8_t>()[i] = bits[i / 8] >> i % 8 & 1;
        }
        return values;
    }

    Vector boolean_runs() {
        Vector values = Vector::allocate(type_, count_);
        const std::span flags(values.mutable_values<std::uint8_t>(), count_);
        RunLengthDecoder(in_.read_raw(in_.read_fixed<std::uint32_t>()), 1).decode(flags);
        require_sound(std::ranges::all_of(flags, [](std::uint8_t flag) { return flag <= 1; }), "a Bool is malformed");
        return values;
    }

    Vector plain_strings() const {
        require_sound(count_ <= in_.rest().size(), too_short);
        return strings(page_, [rest = in_.rest()](std::size_t /*index*/) mutable {
            std::uint32_t size = 0;
            std::memcpy(&size, rest.begin(), sizeof(size));
            if (sizeof(size) + size > rest.size()) [[unlikely]] {
                require_sound(false, too_short);
            }
            const Text text(rest.begin() + sizeof(size), size);
            rest.remove_prefix(sizeof(size) + size);
            return text;
        });
    }

    Vector strings_after_lengths() {
        const CountedVector<std::uint32_t> lengths = read_deltas<std::uint32_t>(in_, count_);
        return strings(page_, [&](std::size_t i) { return in_.read_raw(lengths[i]); });
    }

    /// Each string is the start of the one before it, and a suffix.
    Vector strings_with_prefixes() {
        const CountedVector<std::uint32_t> prefixes = read_deltas<std::uint32_t>(in_, count_);
        const Vector suffixes = strings_after_lengths();
        const auto arena = std::make_shared<Arena>();
        std::string text;
        return strings(arena, [&](std::size_t i) {
            require_sound(prefixes[i] <= text.size(), "a string shares more than the one before it has");
            text.resize(prefixes[i]);
            text += suffixes.string_at(i);
            require_sound(stored_ == StoredType::bytes || text.size() == width_, "a value has the wrong length");
            return arena->store(text);
        });
    }

    /// The first bytes of all values, then the second ones, and so on.
    Vector byte_streams() {
        const Text streams = in_.read_raw(count_ * width_);
        const Buffer joined(streams.size());
        char* out = joined.as<char>();
        for (std::size_t byte = 0; byte < width_; ++byte) {
            for (std::size_t i = 0; i < count_; ++i) {
                out[i * width_ + byte] = streams[byte * count_ + i];
            }
        }
        return fixed_values({out, streams.size()}, joined.owner());
    }

    ByteReader in_;
    Owner page_;
    std::size_t count_;
    StoredType stored_;
    Type type_;
    std::size_t width_;
};

void write_plain_strings(ByteWriter& out, std::span<const Text> texts, bool has_lengths) {
    const std::size_t length_bytes = has_lengths ? sizeof(std::uint32_t) : 0;
    std::size_t size = texts.size() * length_bytes;
    for (const Text text : texts) {
        size += text.size();
    }
    const Buffer bytes(size);
    char* next = bytes.as<char>();
    for (const Text text : texts) {
        const auto length = static_cast<std::uint32_t>(text.size());
        std::memcpy(next, &length, sizeof(length));
        next = std::ranges::copy(text, next + length_bytes).out;
    }
    out.write_raw({bytes.as<char>(), size});
}

}  // namespace

Vector decode_values(Text bytes, const Owner& page, std::size_t count, PageEncoding encoding,
                     const SchemaElement& leaf) {
    return PageDecoder(bytes, page, count, leaf).decode(count == 0 ? PageEncoding::plain : encoding);
}

void write_plain_values(ByteWriter& out, const Vector& values, const SchemaElement& leaf) {
    if (leaf.stored == StoredType::boolean) {
        std::string bits((values.size() + 7) / 8, '\0');
        for (std::size_t i = 0; i < values.size(); ++i) {
            bits[i / 8] = static_cast<char>(bits[i / 8] | (values.values<std::uint8_t>()[i] != 0 ? 1 : 0) << i % 8);
        }
        out.write_raw(bits);
    } else if (values.type().physical() == Physical::string) {
        write_plain_strings(out, {values.values<Text>(), values.size()}, leaf.stored == StoredType::bytes);
    } else {
        out.write_raw({values.values<char>(), values.size() * width_of(values.type().physical())});
    }
}

}  // namespace howdah::parquet
