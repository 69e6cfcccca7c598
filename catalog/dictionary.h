// A dictionary is stored as a view that has a primary key. Its query is the source, and its settings are a
// DictionaryOptions.
#pragma once
#include <chrono>
#include <string>

#include "catalog/definitions.h"

namespace howdah {

bool is_dictionary(const TableDefinition& definition);

struct DictionaryOptions {
    static DictionaryOptions of(const TableDefinition& dictionary);
    ast::Settings stored() const;

    /// In lower case: `complex_key_hashed`.
    std::string layout;
    std::uint64_t min_lifetime = 0;  // In seconds. If both are 0, rows stay until they are reloaded.
    std::uint64_t max_lifetime = 0;
    /// The names of columns, or empty.
    std::string range_start;
    std::string range_end;
    std::string parent;
    /// Which of several ranges that hold a point is found.
    bool prefers_last_range = false;
};

/// The CREATE DICTIONARY that would make it again, under this name.
std::string create_dictionary_statement(const ast::TableName& name, const TableDefinition& dictionary);

}  // namespace howdah
