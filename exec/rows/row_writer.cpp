#include "exec/rows/row_writer.h"

#include <algorithm>
#include <array>

#include "core/ordering.h"
#include "exec/engines/columns.h"
#include "storage/part/memory_part.h"
#include "storage/rows/folding.h"

namespace howdah {
namespace {

/// The rows in which any of these columns differs.
RowPositions changed_rows(const Chunk& before, const Chunk& after, const std::vector<std::size_t>& columns) {
    RowPositions changed;
    for (std::uint32_t row = 0; row < before.rows; ++row) {
        const auto differs = [&](std::size_t column) {
            return compare_rows(before.columns[column], row, after.columns[column], row) != 0;
        };
        if (std::ranges::any_of(columns, differs)) {
            changed.push_back(row);
        }
    }
    return changed;
}

}  // namespace

void RowWriter::insert(const RowTablePtr& table, const Chunk& rows) {
    store(table->table(), {}, rows, note(table, nullptr, &rows));
}

void RowWriter::note_inserted(const RowTablePtr& table, const Chunk& rows) {
    note(table, nullptr, &rows);
}

Chunk RowWriter::update(const RowTablePtr& table, const Chunk& before, Chunk after) {
    after = table->accept(std::move(after), transaction_);
    store(table->table(), row_ids_of(before), after, note(table, &before, &after));
    return after;
}

void RowWriter::remove(const RowTablePtr& table, const Chunk& rows) {
    store(table->table(), row_ids_of(rows), {}, note(table, &rows, nullptr));
}

RowWriter::Written& RowWriter::written_to(const RowTablePtr& table) {
    if (const auto known = std::ranges::find(written_, table, &Written::table); known != written_.end()) {
        return *known;
    }
    Written& written = written_.emplace_back(Written{table});
    written.new_keys.resize(table->indexes().size(), std::vector<KeyHash>());
    written.new_references.resize(table->constraints().foreign_keys.size());
    return written;
}

/// Returns the new rows' keys, as a RowBatch has them.
std::vector<KeyHash> RowWriter::note(const RowTablePtr& table, const Chunk* before, const Chunk* after) {
    Written& written = written_to(table);
    std::vector<KeyHash> keys;
    bool keys_depart = false;
    for (const RowIndex& index : table->indexes()) {
        const std::vector<KeyHash> hashes = after != nullptr ? index.hash_rows(*after) : std::vector<KeyHash>();
        keys.insert(keys.end(), hashes.begin(), hashes.end());
        if (index.definition().is_unique() && note_keys(written, index, before, after, hashes)) {
            keys_depart = true;
        }
    }
    if (keys_depart) {
        departures_.push_back({table, *before, after != nullptr ? std::optional(*after) : std::nullopt});
    }
    for (std::size_t i = 0; after != nullptr && i < written.new_references.size(); ++i) {
        const std::vector<std::size_t>& columns = table->constraints().foreign_keys[i].columns;
        if (before == nullptr) {
            written.new_references[i].push_back(columns_at(*after, columns));
        } else if (const RowPositions changed = changed_rows(*before, *after, columns); !changed.empty()) {
            written.new_references[i].push_back(columns_at(*after, columns).take(changed));
        }
    }
    return keys;
}

/// Locks the keys of a unique index that come and go. Returns whether any may go.
bool RowWriter::note_keys(Written& written, const RowIndex& index, const Chunk* before, const Chunk* after,
                          std::span<const KeyHash> hashes) {
    std::vector<KeyHash> going;
    std::vector<KeyHash> coming;
    if (before != nullptr && after != nullptr) {
        const RowPositions changed = changed_rows(*before, *after, index.inputs());
        going = changed.empty() ? going : index.hash_rows(before->take(changed));
        std::ranges::transform(changed, std::back_inserter(coming), [&](std::uint32_t row) { return hashes[row]; });
    } else if (before != nullptr) {
        going = index.hash_rows(*before);
    } else {
        coming.assign(hashes.begin(), hashes.end());
    }
    lock_keys(*written.table, index, going, RowLockMode::update, transaction_);
    lock_keys(*written.table, index, coming, RowLockMode::no_key_update, transaction_);
    add_keys(coming, written.new_keys[index.stored().number]);
    return !going.empty();
}

void RowWriter::store(const Table& table, std::span<const RowId> replaced, const Chunk& rows,
                      std::vector<KeyHash> keys) {
    if (replaced.size() <= most_recent_rows || !transaction_.try_lock_alone(table)) {
        RowBatch batch{.rows = rows.compact(), .keys = std::move(keys)};
        if (rows.rows == 0) {
            batch.deleted.assign(replaced.begin(), replaced.end());
        }
        transaction_.write_rows(table, std::move(batch));
        return;
    }
    std::vector<RowId> ids(replaced.begin(), replaced.end());
    sort_keys(ids);
    transaction_.hide_rows(table, ids);
    if (rows.rows > 0) {
        const Chunk sorted = rows.take(sorted_order(rows, std::array{SortKey{rows.columns.size() - 1}}));
        transaction_.add_part(table, Partition(), std::make_shared<MemoryPart>(table.format->layout, sorted.compact()));
    }
}

void RowWriter::finish() {
    for (; !departures_.empty(); departures_.pop_front()) {
        context_.check_cancelled();
        follow(departures_.front());
    }
    for (Written& written : written_) {
        check(written);
    }
    for (const auto& [reference, keys] : removed_keys_) {
        reference.require(keys, Reference::Change::removed);
    }
}

void RowWriter::follow(const Departure& departure) {
    const ObjectId parent = departure.table->table().id;
    for (const TablePtr& child : transaction_.snapshot().needing(parent)) {
        for (const ForeignKey& key : child->definition.constraints.foreign_keys) {
            if (const std::optional<Reference> reference = key.referenced_table == parent
                                                               ? Reference::open(child->id, key.number, transaction_)
                                                               : std::nullopt) {
                follow(departure, *reference);
            }
        }
    }
}

void RowWriter::follow(const Departure& departure, const Reference& reference) {
    const ForeignKey& key = reference.definition();
    Chunk old_keys = columns_at(departure.before, key.referenced_columns);
    Chunk new_keys;
    if (departure.after) {
        const RowPositions changed = changed_rows(departure.before, *departure.after, key.referenced_columns);
        if (changed.empty()) {
            return;
        }
        old_keys = old_keys.take(changed);
        new_keys = columns_at(*departure.after, key.referenced_columns).take(changed);
    }
    const ReferentialAction action = departure.after ? key.on_update : key.on_delete;
    if (action == ReferentialAction::restrict) {
        reference.require_unreferenced(old_keys);
    } else if (action == ReferentialAction::cascade && !departure.after) {
        const Chunk children = reference.lock_children(old_keys, RowLockMode::update).rows;
        require_unchanged(*reference.child(), row_ids_of(children), transaction_);
        if (children.rows > 0) {
            remove(reference.child(), children);
        }
    } else if (action != ReferentialAction::no_action) {
        update_children(reference, old_keys, action == ReferentialAction::cascade ? &new_keys : nullptr, action);
    }
    if (action == ReferentialAction::no_action || action == ReferentialAction::set_default) {
        removed_keys_.emplace_back(reference, std::move(old_keys));  // The default may be the very key that goes.
    }
}

void RowWriter::update_children(const Reference& reference, const Chunk& old_keys, const Chunk* new_keys,
                                ReferentialAction action) {
    const RowTablePtr& child = reference.child();
    const std::vector<std::size_t>& columns = reference.definition().columns;
    const KeyMatches children = reference.lock_children(old_keys, lock_for_update_of(*child, columns));
    if (children.rows.rows == 0) {
        return;
    }
    require_unchanged(*child, row_ids_of(children.rows), transaction_);
    Chunk after = children.rows;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const TableDefinition& input = child->input_definition();
        const Type& type = input.columns[columns[i]].type;
        Vector& values = after.columns[columns[i]];
        if (new_keys != nullptr) {
            values = cast_vector(new_keys->columns[i].take(children.sought), type, CastMode::assign, context_.settings);
        } else if (action == ReferentialAction::set_default) {
            values = Evaluator({bind_default(input, columns[i], &context_)}).evaluate(children.rows).columns[0];
        } else {
            values = Vector::defaults(type, after.rows);
        }
    }
    update(child, children.rows, std::move(after));
}

void RowWriter::check(Written& written) {
    const RowTable& table = *written.table;
    for (const RowIndex& index : table.indexes()) {
        if (CheckedKeys& keys = written.new_keys[index.stored().number]; !keys || !keys->empty()) {
            require_unique(table, index, std::move(keys), transaction_);
        }
    }
    for (std::size_t i = 0; i < written.new_references.size(); ++i) {
        const std::vector<Chunk>& keys = written.new_references[i];
        const std::uint32_t number = table.constraints().foreign_keys[i].number;
        if (const auto reference =
                keys.empty() ? std::nullopt : Reference::open(table.table().id, number, transaction_)) {
            reference->require(keys.size() == 1 ? keys[0] : concatenate(keys), Reference::Change::referred_to);
        }
    }
}

RowLockMode lock_for_update_of(const RowTable& table, const std::vector<std::size_t>& columns) {
    const bool changes_key = std::ranges::any_of(table.indexes(), [&](const RowIndex& index) {
        return index.definition().is_unique() &&
               std::ranges::find_first_of(index.inputs(), columns) != index.inputs().end();
    });
    return changes_key ? RowLockMode::update : RowLockMode::no_key_update;
}

}  // namespace howdah
