#pragma once
#include <stop_token>

#include "mysql/copy/cascades.h"
#include "mysql/copy/mirror.h"
#include "mysql/source/events.h"

namespace howdah::mysql {

/// Applies a statement of the binlog to a copy: it follows a definition, and gives up the tables that any other may
/// have changed. `stop` ends a question to the source about its time zone.
void apply_statement(const QueryEvent& query, bool is_in_transaction, Mirror& mirror, Cascades& cascades,
                     const std::stop_token& stop);

}  // namespace howdah::mysql
