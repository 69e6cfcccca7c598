// The source's tables as they are now.
#pragma once
#include <string>
#include <vector>

#include "mysql/schema/edit.h"

namespace howdah::mysql {

/// Enters a database, and sets what reading its definitions and its rows relies on.
void start_reading(Connection& source, const std::string& database);

/// The definitions of the tables that the user can see, and of those of `also` that exist. One that cannot be read
/// has a fault. Requires: `start_reading`.
std::vector<SourceTable> shown_tables(Connection& source, const std::string& database, const ServerFacts& server,
                                      const std::vector<std::string>& also = {});

/// For a table that the user may not read, or that is broken on the source. Rethrows any other error.
Fault unreadable(const SourceError& error);

/// What makes the rows of a table that is `shown` mean other than those of the `known` one. Empty if nothing does.
std::string difference(const SourceTable& known, const SourceTable& shown, const std::string& database,
                       const ServerFacts& server);

}  // namespace howdah::mysql
