#pragma once
#include <cstdint>
#include <memory>
#include <optional>

#include "core/file_system.h"
#include "storage/part/part.h"
#include "storage/part/part_layout.h"

namespace howdah {
class Cancellation;
struct Manifest;

struct PartSizes {
    std::uint64_t on_disk = 0;       // All of a part's files.
    std::uint64_t compressed = 0;    // The encoded values.
    std::uint64_t uncompressed = 0;  // The plain values.
};

/// A part in a folder. It maps its files when it is opened, so it stays readable if the folder is renamed or removed,
/// and it decodes and verifies each piece of them on first use. Its errors name the folder.
class DiskPart : public Part {
public:
    /// Opens a part that is known to have `rows` rows. Damage or missing files never make this throw: they make reads
    /// throw data_corrupted, while `rows`, `schema` and `sizes` still answer.
    static std::shared_ptr<const DiskPart> open(FileSystem& files, Path folder, PartLayoutPtr layout, std::size_t rows);

    /// Opens a folder that nothing vouches for, such as a detached part, and verifies all of it.
    /// Throws data_corrupted, or datatype_mismatch if its columns or keys are not those of `layout`.
    static std::shared_ptr<const DiskPart> open_checked(FileSystem& files, Path folder, PartLayoutPtr layout);

    virtual Path folder() const = 0;
    /// Renames the folder, without syncing its parent. Readers are not disturbed.
    virtual void move_to(const Path& folder) const = 0;

    /// Zeros, if the part is too damaged to tell.
    virtual PartSizes sizes() const = 0;
    virtual PartSizes sizes(std::size_t column) const = 0;

    /// Checks the files that are in the folder now against all their checksums. Throws data_corrupted.
    virtual void verify(const Cancellation& cancellation) const = 0;

    /// For deriving another part from this one.
    virtual const Manifest& manifest() const = 0;
    virtual void link_data_file(std::uint64_t number, const Path& target_folder) const = 0;
};

/// Whether opening, reading or verifying it has found damage so far. Cheap.
bool is_known_damaged(const DiskPart& part);

}  // namespace howdah
