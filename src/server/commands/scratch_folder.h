#pragma once
#include "core/file_system.h"

namespace howdah {

/// A new folder in TMPDIR that goes away with this object. As a file system it is the real one, but never waits for a
/// disk, since nothing in the folder has to survive.
class ScratchFolder final : public FileSystem {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() override;

    const Path& path() const { return path_; }

    std::unique_ptr<WritableFile> create(const Path& file) override;
    std::unique_ptr<WritableFile> open_for_writing(const Path& file) override;
    void sync_folder(const Path& /*folder*/) override {}

    std::string read(const Path& file) override { return real().read(file); }
    MappedFile map(const Path& file) override { return real().map(file); }
    bool exists(const Path& path) override { return real().exists(path); }
    std::vector<std::string> list(const Path& folder) override { return real().list(folder); }
    void create_folders(const Path& folder) override { real().create_folders(folder); }
    void rename(const Path& from, const Path& to) override { real().rename(from, to); }
    void hard_link(const Path& file, const Path& link) override { real().hard_link(file, link); }
    void symbolic_link(const Path& target, const Path& link) override { real().symbolic_link(target, link); }
    void remove(const Path& path) override { real().remove(path); }
    std::uint64_t free_bytes(const Path& folder) override { return real().free_bytes(folder); }
    Owner try_lock(const Path& file) override { return real().try_lock(file); }

private:
    Path path_;
};

}  // namespace howdah
