#pragma once
#include <string>

#include "catalog/snapshot.h"
#include "sql/printer.h"

namespace howdah {

/// The CREATE statement that gives `table` as it is now.
std::string create_statement(const Snapshot& snapshot, const Table& table, SqlLayout layout);

}  // namespace howdah
