#include "storage/state/checkpoint.h"

#include "core/bytes.h"
#include "storage/log/sealed.h"
#include "storage/state/state_encoding.h"

namespace howdah {

constexpr SealedKind checkpoint_kind{.magic = "howdahCP"};

std::uint64_t write_checkpoint(const DataFolder& folder, const Checkpoint& checkpoint) {
    ByteWriter out;
    out.write_varint(checkpoint.sequence);
    write_root(out, *checkpoint.root);
    const std::string bytes = seal(checkpoint_kind, out.finish());

    FileSystem& files = folder.files();
    const Path draft = folder.checkpoint() += ".new";
    try {
        const std::unique_ptr<WritableFile> file = files.create(draft);
        file->write_at(0, bytes);
        file->sync();
        files.rename(draft, folder.checkpoint());
    } catch (...) {
        files.remove(draft);
        throw;
    }
    files.sync_folder(folder.path());
    return bytes.size();
}

Checkpoint read_checkpoint(const DataFolder& folder, const ObjectDecoder& decode_object) {
    const std::string bytes = folder.files().read(folder.checkpoint());
    ByteReader in(unseal(checkpoint_kind, bytes, folder.checkpoint()));
    const std::uint64_t sequence = in.read_varint();
    return {std::make_shared<const Root>(read_root(in, decode_object)), sequence};
}

}  // namespace howdah
