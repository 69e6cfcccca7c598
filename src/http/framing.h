// ClickHouse's own compression, which `compress=1` and `decompress=1` ask for, and its Java and Go clients use.
//
// A frame is the CityHash128 of the rest; a byte that names the method; the frame's size without the hash and the
// size of its contents, in 32 bits each; and the compressed contents.
#pragma once
#include "formats/compression.h"

namespace howdah::http {

/// It writes LZ4 frames.
std::unique_ptr<Compressor> make_frame_compressor();

/// The contents of the frames in `source`, which may be plain, LZ4 or ZSTD. The result throws if one is damaged.
ByteSource unframing(ByteSource source);

}  // namespace howdah::http
