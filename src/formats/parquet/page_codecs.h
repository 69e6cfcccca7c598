#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/memory.h"
#include "formats/parquet/metadata.h"

namespace howdah::parquet {

/// By a value of `output_format_parquet_compression_method`. Throws on any other.
PageCodec codec_named(std::string_view name);

std::string compress_page(PageCodec codec, std::string_view bytes);
/// Throws data_corrupted unless `bytes` hold exactly `size` bytes.
Buffer decompress_page(PageCodec codec, std::string_view bytes, std::size_t size);

std::uint32_t page_checksum(std::string_view bytes);

}  // namespace howdah::parquet
