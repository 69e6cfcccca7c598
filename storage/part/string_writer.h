#pragma once
#include <atomic>
#include <cstddef>
#include <memory>

#include "storage/part/column_writer.h"

namespace howdah {

/// The memory for the unfinished string segments of one part. Its columns share it, on any thread.
struct SegmentRoom {
    /// By the memory limit.
    SegmentRoom();

    std::size_t for_each;
    /// Past this, each keeps to an equal share.
    std::size_t for_all;
    std::size_t writers = 0;
    std::atomic<std::size_t> used = 0;
};

/// Writes strings as segments, and a stream with each row's code in its segment. A column has one segment, its
/// dictionary, unless that outgrows its room, or its strings prove nearly unique.
std::unique_ptr<ColumnWriter> make_string_writer(ExtentWriter& extents, SegmentRoom& room);

}  // namespace howdah
