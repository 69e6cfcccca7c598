// Seeded rows and scratch folders for the tests of parts and merges.
#pragma once
#include <random>

#include "core/chunk.h"
#include "storage/part/disk_part.h"

namespace howdah {

/// A new folder, removed at the end.
class ScratchFolder {
public:
    ScratchFolder();
    ~ScratchFolder();

    Path operator/(std::string_view name) const { return path_ / name; }

private:
    Path path_;
};

/// Values drawn from about `distinct` different ones, with NULLs if the type allows.
Vector random_vector(const Type& type, std::size_t rows, std::size_t distinct, std::mt19937_64& random);

bool same_rows(const Vector& left, const Vector& right);
bool same_rows(const Chunk& left, const Chunk& right);

std::shared_ptr<const DiskPart> write_part(const Path& folder, const PartLayoutPtr& layout, const Chunk& rows);
Chunk read_part(const Part& part);

}  // namespace howdah
