#include "exec/rows/row_index.h"

#include <algorithm>

#include "core/hash.h"
#include "core/ordering.h"
#include "core/settings.h"
#include "exec/engines/columns.h"
#include "exec/functions/comparison_key.h"
#include "exec/statements/part_blocks.h"
#include "sql/printer.h"

namespace howdah {

static std::string identity_of(const TableKey& key) {
    std::string identity = key.nulls_are_distinct ? "key" : "key with nulls";
    for (const IndexKey& element : key.keys) {
        identity += ", " + (element.expression ? to_sql(*element.expression) : fmt::format("#{}", element.column));
    }
    return key.predicate ? identity + " where " + to_sql(*key.predicate) : identity;
}

RowIndex::RowIndex(const TableDefinition& table, TableKey key, std::size_t number) : key_(std::move(key)) {
    elements_.reserve(key_.keys.size());
    for (const IndexKey& element : key_.keys) {
        elements_.push_back(element.expression ? bind_stored(*element.expression, table)
                                               : column_at(table, element.column));
        std::ranges::copy(columns_of(*elements_.back()), std::back_inserter(inputs_));
    }
    if (!std::ranges::all_of(elements_, &Expression::is_column)) {
        computed_elements_.emplace(elements_);
    }
    if (key_.predicate) {
        predicate_ = bind_stored(*key_.predicate, table);
        computed_predicate_.emplace(Expressions{predicate_});
        std::ranges::copy(columns_of(*predicate_), std::back_inserter(inputs_));
    }
    stored_ = {number, identity_of(key_), [this](const Part& part, std::size_t block, KeyHash* keys) {
                   const std::vector<ColumnId> columns(inputs_.begin(), inputs_.end());
                   std::ranges::copy(hash_rows(read_block(part, block, columns)), keys);
               }};
}

Chunk RowIndex::keys_of(const Chunk& rows) const {
    if (computed_elements_) {
        return computed_elements_->evaluate(rows);
    }
    Chunk keys{.rows = rows.rows};
    keys.columns.reserve(elements_.size());
    for (const ExpressionPointer& element : elements_) {
        keys.columns.push_back(rows.columns[element->column]);
    }
    return keys;
}

std::vector<KeyHash> RowIndex::hash_keys(const Chunk& keys) const {
    std::vector<KeyHash> hashes(keys.rows);
    howdah::hash_rows(comparable_keys(keys).columns, hashes.data());
    std::ranges::replace(hashes, no_key, no_key + 1);
    for (const Vector& column : keys.columns) {
        for (std::size_t row = 0; key_.nulls_are_distinct && column.nulls() != nullptr && row < keys.rows; ++row) {
            hashes[row] = column.is_null(row) ? no_key : hashes[row];
        }
    }
    return hashes;
}

std::vector<KeyHash> RowIndex::hash_rows(const Chunk& rows) const {
    if (!computed_predicate_) {
        return hash_keys(keys_of(rows));
    }
    std::vector<KeyHash> hashes(rows.rows, no_key);
    const RowPositions indexed = true_rows(computed_predicate_->evaluate(rows).columns[0]);
    const std::vector<KeyHash> some = indexed.empty() ? std::vector<KeyHash>() : hash_keys(keys_of(rows.take(indexed)));
    for (std::size_t i = 0; i < indexed.size(); ++i) {
        hashes[indexed[i]] = some[i];
    }
    return hashes;
}

KeyMatches RowIndex::find(const TableRows& table, const Chunk& keys, bool whole) const {
    const FoundRowList found = table.find(stored_, hash_keys(keys));
    if (found.empty()) {
        return {};
    }
    KeyMatches matches{.rows = whole ? table.read(found) : table.read(found, inputs_)};
    const Chunk wanted = comparable_keys(keys);
    const Chunk actual = comparable_keys(keys_of(matches.rows));
    RowPositions equal;
    for (std::uint32_t row = 0; row < found.size(); ++row) {
        if (same_key(actual, row, wanted, found[row].sought)) {
            equal.push_back(row);
            matches.sought.push_back(found[row].sought);
        }
    }
    if (equal.size() < found.size()) {
        matches.rows = matches.rows.take(equal);
    }
    return matches;
}

Chunk comparable_keys(Chunk keys) {
    for (Vector& column : keys.columns) {
        if (has_comparison_key(column.type())) {
            column = equality_key(column);
        }
    }
    return keys;
}

bool same_key(const Chunk& left, std::size_t left_row, const Chunk& right, std::size_t right_row) {
    for (std::size_t column = 0; column < left.columns.size(); ++column) {
        if (compare_rows(left.columns[column], left_row, right.columns[column], right_row) != 0) {
            return false;
        }
    }
    return true;
}

std::vector<bool> repeated_keys(const Chunk& keys) {
    std::vector<bool> repeats(keys.rows);
    if (keys.rows < 2) {
        return repeats;
    }
    const Chunk comparable = comparable_keys(keys);
    std::vector<SortKey> all_columns(keys.columns.size());
    for (std::size_t column = 0; column < all_columns.size(); ++column) {
        all_columns[column].column = column;
    }
    const RowPositions order = sorted_order(comparable, all_columns);
    for (std::size_t i = 1; i < order.size(); ++i) {
        repeats[order[i]] = same_key(comparable, order[i - 1], comparable, order[i]);
    }
    return repeats;
}

Vector as_key_of(const Vector& values, const Type& type) {
    const Type from = values.type().bare();
    const Type to = type.bare();
    if (from == to || (from.is_string() && to.is_string() && !has_comparison_key(to))) {
        return values;
    }
    static const Settings settings;
    const Vector converted = cast_vector(values, to.nullable(), CastMode::convert, settings).flatten();
    const Chunk there_and_back = comparable_keys(
        {{values, cast_vector(converted, from.nullable(), CastMode::convert, settings)}, values.size()});
    const Buffer nulls(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
        nulls.as<bool>()[row] =
            values.is_null(row) || compare_rows(there_and_back.columns[0], row, there_and_back.columns[1], row) != 0;
    }
    return converted.with_nulls(nulls);
}

}  // namespace howdah
