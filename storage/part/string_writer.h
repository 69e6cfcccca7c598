#pragma once
#include <cstddef>
#include <memory>

#include "storage/part/column_writer.h"

namespace howdah {

inline constexpr std::size_t default_segment_bytes = std::size_t{256} << 20;

/// Writes strings as segments, and a stream with each row's code in its segment. A column has one segment, its
/// dictionary, unless that outgrows `segment_bytes` of memory, or its strings prove nearly unique.
std::unique_ptr<ColumnWriter> make_string_writer(ExtentWriter& extents,
                                                 std::size_t segment_bytes = default_segment_bytes);

}  // namespace howdah
