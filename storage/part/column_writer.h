#pragma once
#include <memory>

#include "core/vector.h"
#include "storage/part/extent.h"

namespace howdah {
struct SegmentRoom;

/// Encodes one column of a part, or one level of a nested column. StoredColumn reads the result.
class ColumnWriter {
public:
    virtual ~ColumnWriter() = default;

    /// Takes any size and layout, and holds on to nothing. Only the writer of a Nullable type stores null flags.
    virtual void append(const Vector& values) = 0;
    /// Writes what is still pending, and describes the column in `directory`.
    virtual void finish(ByteWriter& directory) = 0;
};

std::unique_ptr<ColumnWriter> make_column_writer(const Type& type, ExtentWriter& extents, SegmentRoom& room);

}  // namespace howdah
