// The SETTINGS clause of CREATE TABLE.
#pragma once
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "sql/statement.h"

namespace howdah {

/// Throws on a setting that is not among `known`.
void check_table_settings(const ast::Storage& storage, std::initializer_list<std::string_view> known);

/// Accepts the settings that are honoured, ClickHouse's tuning settings at any value, and its others at their defaults.
void check_merge_tree_settings(const ast::Storage& storage);

/// The value of a setting that is a count or a flag.
std::uint32_t table_setting(const ast::Storage& storage, std::string_view name, std::uint32_t if_absent);

}  // namespace howdah
