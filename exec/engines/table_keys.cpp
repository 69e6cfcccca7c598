#include "exec/engines/table_keys.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "core/error.h"
#include "core/hash.h"
#include "core/ordering.h"
#include "exec/engines/columns.h"
#include "exec/engines/partition_id.h"
#include "storage/merge/sorting.h"
#include "storage/part/column_reader.h"
#include "storage/part/part_rows.h"

namespace howdah {

using RowList = CountedVector<std::uint32_t>;

static Expressions bind_elements(const TableDefinition& table, const ast::ExpressionPtr& key) {
    Expressions bound;
    for (const ast::ExpressionPtr& element : ast::key_elements(key)) {
        bound.push_back(bind_stored(*element, table.schema()));
    }
    return bound;
}

static Expressions bind_sorting_expressions(const TableDefinition& table) {
    Expressions bound = bind_elements(table, table.storage.order_by);
    std::erase_if(bound, [](const ExpressionPointer& element) { return element->is_column(); });
    return bound;
}

static std::vector<RowList> group_by_hash(const Chunk& keys) {
    CountedVector<std::uint64_t> hashes(keys.rows);
    hash_rows(keys.columns, hashes.data());
    std::vector<RowList> groups;
    boost::unordered_flat_map<std::uint64_t, std::size_t> group_of_hash;
    for (std::uint32_t row = 0; row < keys.rows; ++row) {
        const auto [entry, is_new] = group_of_hash.try_emplace(hashes[row], groups.size());
        if (is_new) {
            groups.emplace_back();
        }
        groups[entry->second].push_back(row);
    }
    return groups;
}

/// Removes the rows whose key is not that of the first, and returns them.
static RowList extract_unequal(const Chunk& keys, RowList& rows) {
    const RowList first(rows.size(), rows[0]);
    CountedVector<std::uint8_t> equal(rows.size(), 1);
    for (const Vector& key : keys.columns) {
        keep_equal(key, rows, key, first, equal.data());
    }
    RowList others;
    std::size_t kept = 0;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        if (equal[index] != 0) {
            rows[kept++] = rows[index];
        } else {
            others.push_back(rows[index]);
        }
    }
    rows.resize(kept);
    return others;
}

/// The rows of each distinct key.
static std::vector<RowList> group_by_key(const Chunk& keys) {
    std::vector<RowList> groups = group_by_hash(keys);
    for (std::size_t index = 0; index < groups.size(); ++index) {
        if (RowList collided = extract_unequal(keys, groups[index]); !collided.empty()) {
            groups.push_back(std::move(collided));
        }
    }
    return groups;
}

TableKeys::TableKeys(const TableDefinition& table)
    : partition_key_(bind_elements(table, table.storage.partition_by)),
      partition_values_(partition_key_),
      sorting_values_(bind_sorting_expressions(table)) {}

std::vector<PartitionRows> TableKeys::split(Chunk rows) const {
    if (rows.rows == 0) {
        return {};
    }
    for (const Vector& values : sorting_values_.evaluate(rows).columns) {
        rows.columns.push_back(values.with_type(values.type().marked(TypeMark::none)));
    }
    const Chunk keys = partition_values_.evaluate(rows);
    const auto groups = keys.columns.empty() || rows.rows == 1 ? std::vector<RowList>() : group_by_key(keys);
    std::vector<PartitionRows> pieces;
    if (groups.size() <= 1) {
        pieces.push_back({partition_at(keys, 0), std::move(rows)});
    } else {
        for (const RowList& group : groups) {
            // A copy, so that a few rows of a rare partition do not keep all the input's strings in memory.
            pieces.push_back({partition_at(keys, group[0]), rows.take(group).compact()});
        }
    }
    for (PartitionRows& piece : pieces) {
        piece.bytes = piece.rows.byte_size();
        piece.rows = prepare_piece(std::move(piece.rows));
    }
    return pieces;
}

Partition TableKeys::partition_of(const Part& part) const {
    if (partition_key_.empty()) {
        return {};
    }
    std::optional<Partition> found;
    for (std::size_t begin = 0; begin < part.rows(); begin += block_rows) {
        Chunk rows{.columns = std::vector<Vector>(part.schema().size()),
                   .rows = std::min(block_rows, part.rows() - begin)};
        for (const ExpressionPointer& element : partition_key_) {
            for (const ColumnId column : columns_of(*element)) {
                rows.columns[column] = read_rows(*part.read_column(column), begin, rows.rows);
            }
        }
        const Chunk keys = partition_values_.evaluate(rows);
        Partition partition = partition_at(keys, 0);
        if (group_by_key(keys).size() > 1 || (found && found->id != partition.id)) {
            throw Error(SqlState::invalid_table_definition, "the part holds rows of more than one partition")
                .with_hint("It may come from a table with another partition key.");
        }
        found = std::move(partition);
    }
    return found.value_or(Partition());
}

std::shared_ptr<const TableKeys> TableKeysCache::keys_of(const TablePtr& table) {
    const std::scoped_lock lock(mutex_);
    if (const auto entry = keys_.find(table); entry != keys_.end()) {
        return entry->second;
    }
    std::erase_if(keys_, [](const auto& entry) { return entry.first.expired(); });
    return keys_.emplace(table, std::make_shared<const TableKeys>(table->definition)).first->second;
}

}  // namespace howdah
