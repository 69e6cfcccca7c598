// The values of a page as they are stored: Bool, Int32, Int64, Float32 or Float64, and String for all runs of bytes.
#pragma once
#include <cstddef>
#include <string_view>

#include "core/bytes.h"
#include "core/vector.h"
#include "formats/parquet/metadata.h"

namespace howdah::parquet {

/// For any encoding but the dictionary's. Strings may point into `bytes`, which `page` holds. Throws data_corrupted.
Vector decode_values(std::string_view bytes, const Owner& page, std::size_t count, PageEncoding encoding,
                     const SchemaElement& leaf);

/// Requires: flat; and Bools come all at once, since they are bits.
void write_plain_values(ByteWriter& out, const Vector& values, const SchemaElement& leaf);

}  // namespace howdah::parquet
