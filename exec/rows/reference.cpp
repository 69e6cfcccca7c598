#include "exec/rows/reference.h"

#include <algorithm>

#include "core/error.h"
#include "exec/rows/deferral.h"

namespace howdah {

static std::size_t nulls_in(const Chunk& keys, std::size_t row) {
    return std::ranges::count_if(keys.columns, [&](const Vector& column) { return column.is_null(row); });
}

std::optional<Reference> Reference::open(ObjectId child, std::uint32_t number, Transaction& transaction) {
    const TablePtr table = transaction.lock_table(child, LockMode::insert);
    if (!table) {
        return std::nullopt;
    }
    const std::vector<ForeignKey>& keys = table->definition.constraints.foreign_keys;
    const auto key = std::ranges::find(keys, number, &ForeignKey::number);
    const TablePtr parent =
        key != keys.end() ? transaction.lock_table(key->referenced_table, LockMode::insert) : nullptr;
    if (!parent) {
        return std::nullopt;
    }
    return Reference(row_table_of(table), row_table_of(parent), *key, transaction);
}

KeyMatches Reference::lock_children(const Chunk& keys, RowLockMode mode) const {
    const RowIndex& index = *child_->find_index_on(key_->columns);
    Chunk converted = keys;
    for (std::size_t i = 0; i < converted.columns.size(); ++i) {
        converted.columns[i] = as_key_of(keys.columns[i], index.elements()[i]->type);
    }
    return find_and_lock(*child_, index, converted, mode, mode != RowLockMode::key_share, *transaction_);
}

/// A key with a NULL in it refers to nothing.
Chunk Reference::distinct_keys(const Chunk& keys, Change change) const {
    const std::vector<bool> repeats = repeated_keys(keys);
    RowPositions distinct;
    for (std::uint32_t row = 0; row < keys.rows; ++row) {
        const std::size_t nulls = nulls_in(keys, row);
        if (key_->match_full && change == Change::referred_to && nulls > 0 && nulls < keys.columns.size()) {
            throw child_violation().with_detail("MATCH FULL does not allow mixing of null and nonnull key values.");
        }
        if (nulls == 0 && !repeats[row]) {
            distinct.push_back(row);
        }
    }
    return distinct.size() == keys.rows ? keys : keys.take(distinct);
}

/// It locks only keys that it has seen, so it never waits for a row that is not committed yet.
Chunk Reference::missing_in_parent(const Chunk& keys) const {
    const RowIndex& index = *parent_->index_of_key(key_->referenced_key);
    Chunk converted{.rows = keys.rows};
    for (const ExpressionPointer& element : index.elements()) {
        const auto place =
            std::ranges::find(key_->referenced_columns, element->column) - key_->referenced_columns.begin();
        converted.columns.push_back(as_key_of(keys.columns[place], element->type));
    }
    const TableRows seen = transaction_->latest_rows(parent_->table());
    KeyMatches matches = index.find(seen, converted, false);
    if (matches.rows.rows > 0) {
        lock_keys(*parent_, index, index.hash_rows(matches.rows), RowLockMode::key_share, *transaction_);
    }
    std::vector<int> sightings(keys.rows, 0);
    std::ranges::for_each(matches.sought, [&](std::uint32_t key) { sightings[key] = 1; });
    if (const TableRows latest = transaction_->latest_rows(parent_->table());
        !latest.changed_since(seen, row_ids_of(matches.rows)).empty()) {
        matches = index.find(latest, converted, false);
    }
    std::ranges::for_each(matches.sought, [&](std::uint32_t key) { sightings[key] *= 2; });
    RowPositions missing;
    for (std::uint32_t row = 0; row < keys.rows; ++row) {
        if (sightings[row] < 2) {
            missing.push_back(row);
        }
    }
    return missing.empty() ? Chunk() : keys.take(missing);
}

std::optional<Error> Reference::find_violation(const Chunk& keys, Change change) const {
    const Chunk distinct = distinct_keys(keys, change);
    const Chunk missing = distinct.rows > 0 ? missing_in_parent(distinct) : Chunk();
    const RowPositions orphaned =
        missing.rows > 0 ? lock_children(missing, RowLockMode::key_share).sought : RowPositions();
    return orphaned.empty() ? std::nullopt : std::optional(violation(missing, std::ranges::min(orphaned), change));
}

void Reference::require(const Chunk& keys, Change change) const {
    if (const std::optional<Error> found = find_violation(keys, change)) {
        const ConstraintId id{child_->table().id, key_->number};
        const auto check_again = [id, change, kept = keys.compact()](Transaction& later) {
            const std::optional<Reference> current = open(id.table, id.number, later);
            return current ? current->find_violation(kept, change) : std::nullopt;
        };
        throw_or_defer(*found, id, key_->deferral, check_again, *transaction_);
    }
}

void Reference::require_unreferenced(const Chunk& keys) const {
    if (const RowPositions referenced = lock_children(keys, RowLockMode::key_share).sought; !referenced.empty()) {
        throw violation(keys, std::ranges::min(referenced), Change::removed);
    }
}

Error Reference::child_violation() const {
    return child_->violation(
        Error(SqlState::foreign_key_violation, R"(insert or update on table "{}" violates foreign key constraint "{}")",
              child_->table().name, key_->name),
        key_->name, *transaction_);
}

Error Reference::violation(const Chunk& keys, std::size_t row, Change change) const {
    if (change == Change::referred_to) {
        return child_violation().with_detail("Key {} is not present in table \"{}\".",
                                             key_text(column_names(child_->definition(), key_->columns), keys, row),
                                             parent_->table().name);
    }
    Error error(SqlState::foreign_key_violation,
                R"(update or delete on table "{}" violates foreign key constraint "{}" on table "{}")",
                parent_->table().name, key_->name, child_->table().name);
    error.with_detail("Key {} is still referenced from table \"{}\".",
                      key_text(column_names(parent_->definition(), key_->referenced_columns), keys, row),
                      child_->table().name);
    return child_->violation(std::move(error), key_->name, *transaction_);
}

Chunk columns_at(const Chunk& rows, const std::vector<std::size_t>& columns) {
    Chunk chosen{.rows = rows.rows};
    chosen.columns.reserve(columns.size());
    for (const std::size_t column : columns) {
        chosen.columns.push_back(rows.columns[column]);
    }
    return chosen;
}

}  // namespace howdah
