#pragma once
#include <deque>
#include <functional>
#include <span>

#include "mysql/copy/mirror.h"

namespace howdah::mysql {

/// Reads tables of the source into their empty copies, and gives up those that it cannot read exactly. Each session
/// gets a thread, and takes a table or a range of a large one's keys at a time.
///
/// Requires: the sessions see the same rows, and get text unconverted. `abort` is called if one fails, and must make
/// the others fail too.
void copy_rows(std::span<const SourceTable> tables, std::deque<Connection>& sessions, Mirror& mirror,
               const std::function<void()>& abort);

}  // namespace howdah::mysql
