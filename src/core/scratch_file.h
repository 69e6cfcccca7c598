// Room on disk for what a statement cannot hold in memory. Nothing here is stored data, so nothing is synced.
#pragma once
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

namespace howdah {

/// Where scratch files are made. It starts as the system's temporary folder. Requires: no statement is running.
void set_scratch_folder(std::filesystem::path folder);

/// All that scratch files have taken since the process began.
std::uint64_t scratch_bytes_taken();

/// A file without a name, so that it ends with this object or with the process. It throws disk_full rather than take
/// the last of the disk, which tables need more.
class ScratchFile {
public:
    ScratchFile();
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;
    ~ScratchFile();

    /// Returns where the first piece begins. A few large writes cost the kernel less than half of what small ones do.
    std::uint64_t append(std::span<const std::string> pieces);
    /// Thread-safe.
    void read(std::uint64_t offset, std::span<char> bytes) const;
    /// Makes the file `bytes` long, and its pages memory, which lasts until `munmap`. Requires: it is empty.
    void* map(std::size_t bytes);

private:
    void grow(std::size_t bytes);

    int descriptor_;
    std::uint64_t size_ = 0;
    std::uint64_t room_ = 0;  // The size up to which the disk need not be asked about its free space again.
};

}  // namespace howdah
