#include "server/commands/scratch_folder.h"

#include <cerrno>
#include <cstdlib>

#include "core/error.h"

namespace howdah {
namespace {

class UnsyncedFile final : public WritableFile {
public:
    explicit UnsyncedFile(std::unique_ptr<WritableFile> file) : file_(std::move(file)) {}

    void write_at(std::uint64_t offset, std::string_view bytes) override { file_->write_at(offset, bytes); }
    void sync() override {}

private:
    std::unique_ptr<WritableFile> file_;
};

}  // namespace

ScratchFolder::ScratchFolder() {
    std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "howdah-local-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
        throw Error(SqlState::io_error, "could not create \"{}\": {}", name, std::generic_category().message(errno));
    }
    path_ = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::unique_ptr<WritableFile> ScratchFolder::create(const Path& file) {
    return std::make_unique<UnsyncedFile>(real().create(file));
}

std::unique_ptr<WritableFile> ScratchFolder::open_for_writing(const Path& file) {
    return std::make_unique<UnsyncedFile>(real().open_for_writing(file));
}

}  // namespace howdah
