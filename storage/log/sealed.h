// Bytes that say what they are and show damage: magic, format version, body, checksum of all before it.
#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/file_system.h"

namespace howdah {

/// Of all that Howdah stores. Any change to those bytes takes a new one, and a new folder in tests/stored.
inline constexpr std::uint64_t format_version = 1;

struct SealedKind {
    std::string_view magic;
    std::uint64_t version = format_version;
};

std::string seal(const SealedKind& kind, std::string_view body);
/// Writes the same to a new file, without syncing it, for a body that comes piece by piece.
void write_sealed(FileSystem& files, const Path& file, const SealedKind& kind,
                  const std::function<std::optional<std::string_view>()>& next_piece);

/// The body. Throws, naming `file`: data_corrupted if the bytes are damaged or of another kind, and
/// feature_not_supported if they are of another version.
std::string_view unseal(const SealedKind& kind, std::string_view bytes, const Path& file);

}  // namespace howdah
