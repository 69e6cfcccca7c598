// Compressed streams, as files and HTTP bodies hold them.
#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace howdah {

/// `deflate` is zlib's framing, as in HTTP. `lz4` is the frame format.
enum class StreamCodec : std::uint8_t { none, gzip, deflate, zstd, lz4 };

/// By a Content-Encoding or a file name's extension, in any case: `gzip`, `gz`, `zst`, `identity`. Else nothing.
std::optional<StreamCodec> find_compression(std::string_view name);

/// What a stream that starts with these bytes is compressed with.
StreamCodec detect_compression(std::string_view first_bytes);

/// Gives the next bytes of a stream, valid until the next call, and nothing at its end.
using ByteSource = std::function<std::optional<std::string_view>()>;

/// A stream of one piece, which outlives it.
ByteSource stream_of(std::string_view bytes);

/// The bytes that `source` holds compressed, a bounded piece at a time. Streams may follow one another.
/// The result throws if they are damaged or cut short.
ByteSource decompressing(StreamCodec compression, ByteSource source);

/// Compresses one stream.
class Compressor {
public:
    enum class Flush : std::uint8_t {
        no,
        readable,  // The reader can decode all that was written so far.
        end,       // The stream ends.
    };

    /// Level 0 is the method's usual one. With StreamCodec::none, bytes are copied.
    static std::unique_ptr<Compressor> make(StreamCodec compression, int level = 0);
    virtual ~Compressor() = default;

    /// Appends to `out`, perhaps nothing.
    virtual void write(std::string_view bytes, Flush flush, std::string& out) = 0;
};

}  // namespace howdah
