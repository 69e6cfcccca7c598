// The settings that refuse a query which cannot use an index: `force_primary_key`, `force_index_by_date` and
// `force_data_skipping_indices`.
#pragma once
#include "catalog/definitions.h"

namespace howdah {
struct Settings;

/// Throws if `settings` demand an index that reads none of the columns that a scan's conditions test.
void require_indexes(const Table& table, const std::vector<std::size_t>& tested, const Settings& settings);

}  // namespace howdah
