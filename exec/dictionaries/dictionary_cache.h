// The rows of dictionaries, as all sessions share them. Thread-safe.
#pragma once
#include <memory>

#include "catalog/system_table.h"
#include "exec/dictionaries/loaded_dictionary.h"

namespace howdah {
using DictionaryPointer = std::shared_ptr<const LoadedDictionary>;

/// Reads the source on first use, and again once the lifetime is over. If that fails, the old rows stay.
/// The caller checks the reader's rights.
DictionaryPointer open_dictionary(Transaction& transaction, const TablePtr& dictionary);

/// Reads the source now. Throws if that fails.
DictionaryPointer reload_dictionary(Transaction& transaction, const TablePtr& dictionary);

bool is_loaded(const TablePtr& dictionary);

/// Those that the user can see.
std::vector<TablePtr> all_dictionaries(Transaction& transaction);

SystemTable make_dictionaries_table();

}  // namespace howdah
