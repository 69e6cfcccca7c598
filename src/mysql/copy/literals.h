// The source may read a literal of a definition otherwise than its text in the binlog suggests.
#pragma once
#include "mysql/schema/ddl.h"
#include "mysql/source/events.h"

namespace howdah::mysql {

/// Throws a Fault unless the statement's quotes end where they seem to, and its labels mean what they seem to.
void require_sure_labels(const TableEdit& edit, const QueryEvent& query);
/// The same for the defaults that ALTER TABLE fills new columns with.
void require_sure_defaults(const TableEdit& edit, const QueryEvent& query);

}  // namespace howdah::mysql
