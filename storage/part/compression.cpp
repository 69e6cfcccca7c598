#include "storage/part/compression.h"

#include <lz4.h>
#include <lz4hc.h>
#include <zstd.h>

#include <memory>

#include "core/bytes.h"
#include "core/error.h"

namespace howdah {

using Method = Compression::Method;

CountedVector<char> compress(std::string_view bytes, Compression compression) {
    CountedVector<char> packed(
        std::max<std::size_t>(LZ4_compressBound(bytes.size()), ZSTD_compressBound(bytes.size())));
    std::size_t size = 0;
    if (compression.method == Method::zstd) {
        thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                        ZSTD_freeCCtx);
        size = ZSTD_compressCCtx(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size(),
                                 std::max<int>(compression.level, 1));
    } else if (compression.method == Method::lz4_high) {
        size = LZ4_compress_HC(bytes.data(), packed.data(), bytes.size(), packed.size(), compression.level);
    } else {
        size = LZ4_compress_default(bytes.data(), packed.data(), bytes.size(), packed.size());
    }
    HOWDAH_ASSERT(size > 0 && size <= packed.size());
    packed.resize(size);
    return packed;
}

void decompress(std::string_view packed, Method method, std::span<char> out) {
    std::size_t size = 0;
    if (method == Method::zstd) {
        thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                        ZSTD_freeDCtx);
        size = ZSTD_decompressDCtx(context.get(), out.data(), out.size(), packed.data(), packed.size());
    } else {
        size = LZ4_decompress_safe(packed.data(), out.data(), packed.size(), out.size());
    }
    require_intact(size == out.size());
}

}  // namespace howdah
