// Bytes that say what they are and show damage: magic, format version, body, checksum of all before it.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "core/file_system.h"

namespace howdah {

struct SealedKind {
    std::string_view magic;
    std::uint64_t version = 0;
};

std::string seal(const SealedKind& kind, std::string_view body);

/// The body. Throws data_corrupted, naming `file`, if the bytes are damaged or of another kind or version.
std::string_view unseal(const SealedKind& kind, std::string_view bytes, const Path& file);

}  // namespace howdah
