#pragma once
#include <stop_token>

#include "mysql/copy/mirror.h"

namespace howdah::mysql {

/// Replaces all that a copy has with the source's tables as they are at one position, and commits it.
///
/// The source takes no writes while the definitions and the position are read, and while tables that are not
/// transactional are copied. Changes of definitions wait until the end.
void take_snapshot(Mirror& mirror, const std::stop_token& stop);

}  // namespace howdah::mysql
