#include "formats/parquet/page_codecs.h"

#include <lz4.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <cstring>
#include <span>

#include "core/ascii.h"
#include "core/error.h"
#include "formats/compression.h"

namespace howdah::parquet {
namespace {

constexpr std::array<std::string_view, 8> codec_names = {"none",   "snappy",     "gzip", "lzo",
                                                         "brotli", "lz4_hadoop", "zstd", "lz4"};

Error unsupported_codec(std::string_view name) {
    return Error(SqlState::feature_not_supported, "Parquet compression \"{}\" is not supported", name)
        .with_hint("The methods are zstd, snappy, lz4, gzip and none.");
}

bool unpack_snappy(std::string_view bytes, std::span<char> out) {
    std::size_t size = 0;
    return snappy::GetUncompressedLength(bytes.data(), bytes.size(), &size) && size == out.size() &&
           snappy::RawUncompress(bytes.data(), bytes.size(), out.data());
}

bool unpack_gzip(std::string_view bytes, std::span<char> out) {
    const ByteSource unpacked = decompressing(StreamCodec::gzip, stream_of(bytes));
    while (const std::optional<std::string_view> piece = unpacked()) {
        if (piece->size() > out.size()) {
            return false;
        }
        out = out.subspan(piece->copy(out.data(), out.size()));
    }
    return out.empty();
}

bool unpack_zstd(std::string_view bytes, std::span<char> out) {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    return ZSTD_decompressDCtx(context.get(), out.data(), out.size(), bytes.data(), bytes.size()) == out.size();
}

bool unpack_lz4(std::string_view bytes, std::span<char> out) {
    const auto size = static_cast<int>(out.size());
    return LZ4_decompress_safe(bytes.data(), out.data(), static_cast<int>(bytes.size()), size) == size;
}

/// Hadoop puts two big-endian sizes before each block: unpacked, then packed.
bool unpack_lz4_blocks(std::string_view bytes, std::span<char> out) {
    std::array<std::uint32_t, 2> sizes{};
    while (bytes.size() >= sizeof(sizes)) {
        bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(sizes.data()), sizeof(sizes)));
        const std::size_t unpacked = __builtin_bswap32(sizes[0]);
        const std::size_t packed = __builtin_bswap32(sizes[1]);
        if (unpacked > out.size() || packed > bytes.size() ||
            !unpack_lz4(bytes.substr(0, packed), out.first(unpacked))) {
            return false;
        }
        bytes.remove_prefix(packed);
        out = out.subspan(unpacked);
    }
    return out.empty();
}

bool unpack(PageCodec codec, std::string_view bytes, std::span<char> out) {
    switch (codec) {
        case PageCodec::none: return bytes.copy(out.data(), out.size()) == out.size();
        case PageCodec::snappy: return unpack_snappy(bytes, out);
        case PageCodec::gzip: return unpack_gzip(bytes, out);
        case PageCodec::zstd: return unpack_zstd(bytes, out);
        case PageCodec::lz4: return unpack_lz4(bytes, out);
        // Some writers put a bare block under Hadoop's name.
        case PageCodec::lz4_hadoop: return unpack_lz4_blocks(bytes, out) || unpack_lz4(bytes, out);
        default: throw unsupported_codec(codec_names.at(static_cast<std::size_t>(codec)));
    }
}

std::string pack_zstd(std::string_view bytes) {
    constexpr int level = 1;
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    std::string packed(ZSTD_compressBound(bytes.size()), '\0');
    const std::size_t size =
        ZSTD_compressCCtx(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size(), level);
    HOWDAH_ASSERT(ZSTD_isError(size) == 0);
    packed.resize(size);
    return packed;
}

std::string pack_lz4(std::string_view bytes) {
    const auto size = static_cast<int>(bytes.size());
    std::string packed(LZ4_compressBound(size), '\0');
    packed.resize(LZ4_compress_default(bytes.begin(), packed.data(), size, static_cast<int>(packed.size())));
    return packed;
}

}  // namespace

PageCodec codec_named(std::string_view name) {
    for (const PageCodec codec :
         {PageCodec::none, PageCodec::snappy, PageCodec::gzip, PageCodec::zstd, PageCodec::lz4}) {
        if (equal_ignoring_case(name, codec_names.at(static_cast<std::size_t>(codec)))) {
            return codec;
        }
    }
    throw unsupported_codec(name);
}

std::string compress_page(PageCodec codec, std::string_view bytes) {
    std::string packed;
    switch (codec) {
        case PageCodec::snappy: snappy::Compress(bytes.data(), bytes.size(), &packed); break;
        case PageCodec::gzip: Compressor::make(StreamCodec::gzip)->write(bytes, Compressor::Flush::end, packed); break;
        case PageCodec::zstd: return pack_zstd(bytes);
        case PageCodec::lz4: return pack_lz4(bytes);
        default: packed = bytes;
    }
    return packed;
}

Buffer decompress_page(PageCodec codec, std::string_view bytes, std::size_t size) {
    Buffer unpacked(size);
    require_sound(size == 0 || unpack(codec, bytes, {unpacked.as<char>(), size}), "a page cannot be decompressed");
    return unpacked;
}

std::uint32_t page_checksum(std::string_view bytes) {
    return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace howdah::parquet
