#pragma once
#include "mysql/copy/mirror.h"
#include "mysql/source/connection.h"

namespace howdah::mysql {

/// Fills a new copy with the source's tables as they are at one position, and commits it.
///
/// The source takes no writes while the definitions and the position are read, and while tables that are not
/// transactional are copied. Changes of definitions wait until the end.
void take_snapshot(Connection& source, Mirror& mirror, const std::stop_token& stop);

}  // namespace howdah::mysql
