#include "storage/log/sealed.h"

#include "core/bytes.h"
#include "core/error.h"
#include "core/hash.h"

namespace howdah {

std::string seal(const SealedKind& kind, std::string_view body) {
    ByteWriter out;
    out.write_raw(kind.magic);
    out.write_fixed(kind.version);
    out.write_raw(body);
    out.write_fixed(hash_bytes(out.bytes()));
    return out.finish();
}

void write_sealed(FileSystem& files, const Path& file, const SealedKind& kind,
                  const std::function<std::optional<std::string_view>()>& next_piece) {
    const std::unique_ptr<WritableFile> out = files.create(file);
    std::string header = seal(kind, {});
    header.resize(header.size() - sizeof(std::uint64_t));
    std::uint64_t size = 0;
    for (std::optional<std::string_view> piece = header; piece; piece = next_piece()) {
        out->write_at(size, *piece);
        size += piece->size();
    }
    ByteWriter checksum;
    checksum.write_fixed(hash_bytes(files.map(file).bytes));
    out->write_at(size, checksum.bytes());
}

std::string_view unseal(const SealedKind& kind, std::string_view bytes, const Path& file) {
    const auto damaged = [&] {
        return Error(SqlState::data_corrupted, "file \"{}\" is damaged", file.string())
            .with_hint("Restore the data folder from a backup.");
    };
    if (bytes.size() < kind.magic.size() + 2 * sizeof(std::uint64_t) || !bytes.starts_with(kind.magic)) {
        throw damaged();
    }
    const std::string_view covered = bytes.substr(0, bytes.size() - sizeof(std::uint64_t));
    if (ByteReader(bytes.substr(covered.size())).read_fixed<std::uint64_t>() != hash_bytes(covered)) {
        throw damaged();
    }
    ByteReader in(covered.substr(kind.magic.size()));
    if (const auto version = in.read_fixed<std::uint64_t>(); version != kind.version) {
        throw Error(SqlState::feature_not_supported,
                    "file \"{}\" has format version {}, but this server reads version {}", file.string(), version,
                    kind.version)
            .with_hint("Run the release of Howdah that wrote it, or a later one.");
    }
    return in.rest();
}

}  // namespace howdah
