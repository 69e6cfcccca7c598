#pragma once
#include "core/chunk.h"

namespace howdah {

/// Takes the rows of one insert into a table that keeps none itself.
class RowSink {
public:
    virtual ~RowSink() = default;

    /// `rows` have all of the table's columns.
    virtual void add(const Chunk& rows) = 0;
    /// After this the rows belong to the statement's transaction.
    virtual void finish() = 0;
    /// After `finish`: whether all who got the rows knew the insert's token, and so skipped them.
    virtual bool is_repeat() const = 0;
};

}  // namespace howdah
