#include "formats/compression.h"

#include <lz4frame.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/ascii.h"
#include "core/error.h"
#include "core/memory.h"

namespace howdah {
namespace {

constexpr std::size_t piece_bytes = 256 << 10;

[[noreturn]] void refuse_stream(std::string_view method, std::string_view fault) {
    throw Error(SqlState::bad_copy_file_format, "the {} data is damaged: {}", method, fault);
}

int zlib_window_bits(StreamCodec compression) {
    return MAX_WBITS + (compression == StreamCodec::gzip ? 16 : 0);
}

/// Drives one library's decoder.
class Decompressor {
public:
    Decompressor(std::string_view method, ByteSource source) : method_(method), source_(std::move(source)) {}
    Decompressor(const Decompressor&) = delete;
    Decompressor& operator=(const Decompressor&) = delete;
    virtual ~Decompressor() = default;

    std::optional<std::string_view> next() {
        for (;;) {
            if (!input_.empty() || !is_between_streams_) {
                if (const std::size_t size = decode({output_.as<char>(), piece_bytes}); size > 0) {
                    return std::string_view(output_.as<char>(), size);
                }
            }
            if (input_.empty() && !read_more()) {
                return std::nullopt;
            }
        }
    }

protected:
    /// Drops what it uses from `input_`, sets `is_between_streams_`, and returns how many bytes it wrote.
    virtual std::size_t decode(std::span<char> output) = 0;

    std::string_view method_;
    std::string_view input_;
    bool is_between_streams_ = true;

private:
    bool read_more() {
        const std::optional<std::string_view> more = source_();
        if (!more && !is_between_streams_) {
            refuse_stream(method_, "it is cut short");
        }
        input_ = more.value_or("");
        return more.has_value();
    }

    ByteSource source_;
    Buffer output_{piece_bytes};
};

class ZlibDecompressor final : public Decompressor {
public:
    ZlibDecompressor(StreamCodec compression, ByteSource source)
        : Decompressor(compression == StreamCodec::gzip ? "gzip" : "deflate", std::move(source)) {
        if (inflateInit2(&stream_, zlib_window_bits(compression)) != Z_OK) {
            throw std::bad_alloc();
        }
    }
    ~ZlibDecompressor() override { inflateEnd(&stream_); }

private:
    std::size_t decode(std::span<char> output) override {
        const std::size_t offered = std::min(input_.size(), piece_bytes);
        stream_.next_in = reinterpret_cast<const Bytef*>(input_.begin());
        stream_.avail_in = offered;
        stream_.next_out = reinterpret_cast<Bytef*>(output.data());
        stream_.avail_out = output.size();
        const int status = inflate(&stream_, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
            refuse_stream(method_, stream_.msg != nullptr ? stream_.msg : zError(status));
        }
        input_.remove_prefix(offered - stream_.avail_in);
        is_between_streams_ = status == Z_STREAM_END;
        if (is_between_streams_) {
            inflateReset(&stream_);
        }
        return output.size() - stream_.avail_out;
    }

    z_stream stream_{};
};

class ZstdDecompressor final : public Decompressor {
public:
    explicit ZstdDecompressor(ByteSource source) : Decompressor("zstd", std::move(source)) {}
    ~ZstdDecompressor() override { ZSTD_freeDCtx(context_); }

private:
    std::size_t decode(std::span<char> output) override {
        ZSTD_inBuffer in{input_.begin(), input_.size(), 0};
        ZSTD_outBuffer out{output.data(), output.size(), 0};
        const std::size_t status = ZSTD_decompressStream(context_, &out, &in);
        if (ZSTD_isError(status) != 0) {
            refuse_stream(method_, ZSTD_getErrorName(status));
        }
        input_.remove_prefix(in.pos);
        is_between_streams_ = status == 0;
        return out.pos;
    }

    ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

class Lz4Decompressor final : public Decompressor {
public:
    explicit Lz4Decompressor(ByteSource source) : Decompressor("lz4", std::move(source)) {
        if (LZ4F_isError(LZ4F_createDecompressionContext(&context_, LZ4F_VERSION)) != 0) {
            throw std::bad_alloc();
        }
    }
    ~Lz4Decompressor() override { LZ4F_freeDecompressionContext(context_); }

private:
    std::size_t decode(std::span<char> output) override {
        std::size_t used = input_.size();
        std::size_t written = output.size();
        const std::size_t status = LZ4F_decompress(context_, output.data(), &written, input_.begin(), &used, nullptr);
        if (LZ4F_isError(status) != 0) {
            refuse_stream(method_, LZ4F_getErrorName(status));
        }
        input_.remove_prefix(used);
        is_between_streams_ = status == 0;
        return written;
    }

    LZ4F_dctx* context_ = nullptr;
};

/// Lets `fill` write up to `room` bytes at the end of `out`. It returns how many it wrote.
void append_up_to(std::string& out, std::size_t room, const std::function<std::size_t(char*)>& fill) {
    const std::size_t size = out.size();
    out.resize(size + room);
    out.resize(size + fill(&out[size]));
}

class PlainCopier final : public Compressor {
public:
    void write(std::string_view bytes, Flush /*flush*/, std::string& out) override { out += bytes; }
};

class ZlibCompressor final : public Compressor {
public:
    ZlibCompressor(StreamCodec compression, int level) {
        constexpr int usual_level = 3;
        constexpr int memory_level = 8;
        if (deflateInit2(&stream_, level == 0 ? usual_level : std::clamp(level, 1, Z_BEST_COMPRESSION), Z_DEFLATED,
                         zlib_window_bits(compression), memory_level, Z_DEFAULT_STRATEGY) != Z_OK) {
            throw std::bad_alloc();
        }
    }
    ~ZlibCompressor() override { deflateEnd(&stream_); }

    void write(std::string_view bytes, Flush flush, std::string& out) override {
        for (; bytes.size() > piece_bytes; bytes.remove_prefix(piece_bytes)) {
            write_piece(bytes.substr(0, piece_bytes), Z_NO_FLUSH, out);
        }
        write_piece(bytes, flush == Flush::end ? Z_FINISH : flush == Flush::readable ? Z_SYNC_FLUSH : Z_NO_FLUSH, out);
    }

private:
    void write_piece(std::string_view bytes, int mode, std::string& out) {
        constexpr std::size_t room = 32 << 10;
        stream_.next_in = reinterpret_cast<const Bytef*>(bytes.begin());
        stream_.avail_in = bytes.size();
        do {
            append_up_to(out, room, [&](char* place) {
                stream_.next_out = reinterpret_cast<Bytef*>(place);
                stream_.avail_out = room;
                deflate(&stream_, mode);
                return room - stream_.avail_out;
            });
        } while (stream_.avail_out == 0);
    }

    z_stream stream_{};
};

class ZstdCompressor final : public Compressor {
public:
    explicit ZstdCompressor(int level) {
        ZSTD_CCtx_setParameter(context_, ZSTD_c_compressionLevel, level);
        ZSTD_CCtx_setParameter(context_, ZSTD_c_checksumFlag, 1);
    }
    ~ZstdCompressor() override { ZSTD_freeCCtx(context_); }

    void write(std::string_view bytes, Flush flush, std::string& out) override {
        const auto mode = flush == Flush::end ? ZSTD_e_end : flush == Flush::readable ? ZSTD_e_flush : ZSTD_e_continue;
        ZSTD_inBuffer in{bytes.begin(), bytes.size(), 0};
        std::size_t held_back = 0;
        do {
            append_up_to(out, ZSTD_CStreamOutSize(), [&](char* place) {
                ZSTD_outBuffer room{place, ZSTD_CStreamOutSize(), 0};
                held_back = ZSTD_compressStream2(context_, &room, &in, mode);
                HOWDAH_ASSERT(ZSTD_isError(held_back) == 0);
                return room.pos;
            });
        } while (in.pos < in.size || (flush != Flush::no && held_back > 0));
    }

private:
    ZSTD_CCtx* context_ = ZSTD_createCCtx();
};

class Lz4Compressor final : public Compressor {
public:
    explicit Lz4Compressor(int level) {
        preferences_.compressionLevel = level;
        preferences_.autoFlush = 1;
        preferences_.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled;
        if (LZ4F_isError(LZ4F_createCompressionContext(&context_, LZ4F_VERSION)) != 0) {
            throw std::bad_alloc();
        }
    }
    ~Lz4Compressor() override { LZ4F_freeCompressionContext(context_); }

    void write(std::string_view bytes, Flush flush, std::string& out) override {
        const std::size_t room = LZ4F_HEADER_SIZE_MAX + LZ4F_compressBound(bytes.size(), &preferences_);
        append_up_to(out, room, [&](char* place) {
            std::size_t size = 0;
            const auto add = [&](std::size_t written) {
                HOWDAH_ASSERT(LZ4F_isError(written) == 0);
                size += written;
            };
            if (!std::exchange(has_begun_, true)) {
                add(LZ4F_compressBegin(context_, place, room, &preferences_));
            }
            add(LZ4F_compressUpdate(context_, place + size, room - size, bytes.begin(), bytes.size(), nullptr));
            if (flush == Flush::end) {
                add(LZ4F_compressEnd(context_, place + size, room - size, nullptr));
            }
            return size;
        });
    }

private:
    LZ4F_preferences_t preferences_{};
    LZ4F_cctx* context_ = nullptr;
    bool has_begun_ = false;
};

}  // namespace

std::optional<StreamCodec> find_compression(std::string_view name) {
    static constexpr std::array<std::pair<std::string_view, StreamCodec>, 8> names = {{
        {"none", StreamCodec::none},
        {"identity", StreamCodec::none},
        {"gzip", StreamCodec::gzip},
        {"gz", StreamCodec::gzip},
        {"deflate", StreamCodec::deflate},
        {"zstd", StreamCodec::zstd},
        {"zst", StreamCodec::zstd},
        {"lz4", StreamCodec::lz4},
    }};
    const auto* found =
        std::ranges::find_if(names, [&](auto& entry) { return equal_ignoring_case(entry.first, name); });
    return found != names.end() ? std::optional(found->second) : std::nullopt;
}

StreamCodec detect_compression(std::string_view first_bytes) {
    return first_bytes.starts_with("\x1F\x8B\x08")       ? StreamCodec::gzip
           : first_bytes.starts_with("\x28\xB5\x2F\xFD") ? StreamCodec::zstd
           : first_bytes.starts_with("\x04\x22\x4D\x18") ? StreamCodec::lz4
                                                         : StreamCodec::none;
}

ByteSource stream_of(std::string_view bytes) {
    return [piece = std::optional(bytes)]() mutable { return std::exchange(piece, std::nullopt); };
}

ByteSource decompressing(StreamCodec compression, ByteSource source) {
    std::shared_ptr<Decompressor> decompressor;
    switch (compression) {
        case StreamCodec::none: return source;
        case StreamCodec::zstd: decompressor = std::make_shared<ZstdDecompressor>(std::move(source)); break;
        case StreamCodec::lz4: decompressor = std::make_shared<Lz4Decompressor>(std::move(source)); break;
        default: decompressor = std::make_shared<ZlibDecompressor>(compression, std::move(source));
    }
    return [decompressor] { return decompressor->next(); };
}

std::unique_ptr<Compressor> Compressor::make(StreamCodec compression, int level) {
    switch (compression) {
        case StreamCodec::none: return std::make_unique<PlainCopier>();
        case StreamCodec::zstd: return std::make_unique<ZstdCompressor>(level);
        case StreamCodec::lz4: return std::make_unique<Lz4Compressor>(level);
        default: return std::make_unique<ZlibCompressor>(compression, level);
    }
}

}  // namespace howdah
