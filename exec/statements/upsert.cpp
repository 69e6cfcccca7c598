#include "exec/statements/upsert.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>

#include "exec/binder/binder.h"
#include "exec/binder/meaning.h"
#include "exec/planner/conditions.h"

namespace howdah {
namespace {

bool includes(const Expressions& all, const Expressions& some) {
    return std::ranges::all_of(some, [&](const ExpressionPointer& one) {
        return std::ranges::any_of(all, [&](const ExpressionPointer& other) { return same_expression(*one, *other); });
    });
}

/// Tells whether a unique index is one that the clause means.
std::function<bool(const RowIndex&)> arbiter_test(const RowTable& table, const ast::Insert& insert,
                                                  QueryContext& context) {
    const ast::OnConflict& clause = insert.on_conflict.value();
    if (clause.constraint) {
        return [name = clause.constraint->quoted ? clause.constraint->text
                                                 : ast::lower_case(clause.constraint->text)](const RowIndex& index) {
            return index.definition().is_constraint() && index.definition().name == name;
        };
    }
    const Schema columns = table.definition().schema();
    const ast::TableName name = insert.clauses.alias ? ast::TableName{.table = *insert.clauses.alias} : insert.table;
    const Settings own = std::exchange(context.settings, binder::with_postgres_meaning(context.settings));
    Expressions elements(clause.keys.size());
    std::ranges::transform(clause.keys, elements.begin(), [&](const ast::ExpressionPtr& key) {
        return bind_expression(*key, columns, context, nullptr, &name);
    });
    const Expressions given =
        conjuncts_of(clause.key_predicate ? bind_condition(*clause.key_predicate, columns, context, &name) : nullptr);
    context.settings = own;
    return [elements, given](const RowIndex& index) {
        return elements.empty() || (includes(elements, index.elements()) && includes(index.elements(), elements) &&
                                    includes(given, conjuncts_of(index.predicate())));
    };
}

Error no_arbiter(const RowTable& table, const ast::OnConflict& clause) {
    if (clause.constraint) {
        return {SqlState::undefined_object, R"(constraint "{}" for table "{}" does not exist)", clause.constraint->text,
                table.table().name};
    }
    return {SqlState::invalid_column_reference,
            "there is no unique or exclusion constraint matching the ON CONFLICT specification"};
}

RowPositions rows_in_index(std::span<const KeyHash> hashes) {
    RowPositions rows;
    for (std::uint32_t row = 0; row < hashes.size(); ++row) {
        if (hashes[row] != no_key) {
            rows.push_back(row);
        }
    }
    return rows;
}

/// The positions below `count` that are not among `taken`.
RowPositions all_but(std::size_t count, Selection taken) {
    std::vector<bool> is_taken(count);
    std::ranges::for_each(taken, [&](std::uint32_t row) { is_taken[row] = true; });
    RowPositions rest;
    for (std::uint32_t row = 0; row < count; ++row) {
        if (!is_taken[row]) {
            rest.push_back(row);
        }
    }
    return rest;
}

/// The keys that the rows of one chunk take in one index, as they are admitted one by one.
class TakenKeys {
public:
    TakenKeys(const RowIndex& index, const Chunk& rows) : index_(index), rows_(rows), hashes_(index.hash_rows(rows)) {}

    bool is_taken(std::uint32_t row) const {
        const auto key_of = [&](std::uint32_t one) { return comparable_keys(index_.keys_of(rows_.slice(one, 1))); };
        const auto [begin, end] = taken_.equal_range(hashes_[row]);
        return std::any_of(begin, end,
                           [&](const auto& other) { return same_key(key_of(row), 0, key_of(other.second), 0); });
    }

    void take(std::uint32_t row) {
        if (hashes_[row] != no_key) {
            taken_.emplace(hashes_[row], row);
        }
    }

private:
    const RowIndex& index_;
    const Chunk& rows_;
    std::vector<KeyHash> hashes_;
    std::unordered_multimap<KeyHash, std::uint32_t> taken_;
};

Error second_touch() {
    return Error(SqlState::cardinality_violation, "ON CONFLICT DO UPDATE command cannot affect row a second time")
        .with_hint(
            "Ensure that no rows proposed for insertion within the same command have duplicate constrained values.");
}

}  // namespace

Upsert::Upsert(const TablePtr& table, const ast::Insert& insert, StatementContext& context)
    : transaction_(context.transaction), table_(row_table_of(table)) {
    const ast::OnConflict& clause = insert.on_conflict.value();
    const auto is_meant = arbiter_test(*table_, insert, context.query);
    for (const RowIndex& index : table_->indexes()) {
        if (index.definition().is_unique() && is_meant(index)) {
            if (index.definition().deferral != Deferral::not_deferrable) {
                throw Error(SqlState::object_not_in_prerequisite_state,
                            "ON CONFLICT does not support deferrable unique constraints as arbiters");
            }
            arbiters_.push_back(&index);
        }
    }
    // While describing, a parameter in the predicate has no value to match.
    if (arbiters_.empty() && (clause.constraint || !clause.keys.empty()) && !context.describe_only()) {
        throw no_arbiter(*table_, clause);
    }
    if (!clause.assignments.empty()) {
        transaction_.require(Privilege::update, *table);
        update_.emplace(table, clause.assignments,
                        WriteSyntax{.clauses = insert.clauses, .where = clause.where, .has_excluded = true}, context);
    }
}

Chunk Upsert::apply(const Chunk& proposed, RowWriter& writer) {
    if (update_) {
        return update_or_insert(proposed, writer);
    }
    Chunk inserted = proposed.take(rows_without_conflict(proposed));
    if (inserted.rows > 0) {
        writer.insert(table_, inserted);
    }
    return inserted;
}

/// Finds the rows in the way, locked if they are to be updated, and locks the other keys so that none can come.
/// A key that has a row is never left locked, since whoever holds the row may be about to need it.
KeyMatches Upsert::find_conflicts(const RowIndex& index, const Chunk& proposed) {
    const std::vector<KeyHash> hashes = index.hash_rows(proposed);
    const RowPositions indexed = rows_in_index(hashes);
    if (indexed.empty()) {
        return {};
    }
    const Chunk keys = index.keys_of(proposed.take(indexed));
    const auto look = [&] { return index.find(transaction_.latest_rows(table_->table()), keys, false); };
    while (true) {
        KeyMatches matches =
            update_ ? find_and_lock(*table_, index, keys, update_->lock_mode(), true, transaction_) : look();
        const RowPositions absent = all_but(keys.rows, matches.sought);
        std::vector<KeyHash> wanted(absent.size());
        std::ranges::transform(absent, wanted.begin(), [&](std::uint32_t key) { return hashes[indexed[key]]; });
        const Transaction::Savepoint before = transaction_.savepoint();
        lock_keys(*table_, index, wanted, RowLockMode::no_key_update, transaction_);
        if (absent.empty() || all_but(keys.rows, look().sought) == absent) {
            require_unchanged(*table_, row_ids_of(matches.rows), transaction_);
            std::ranges::transform(matches.sought, matches.sought.begin(),
                                   [&](std::uint32_t key) { return indexed[key]; });
            return matches;
        }
        transaction_.unlock_rows(before);
        transaction_.cancellation().check();
    }
}

RowPositions Upsert::rows_without_conflict(const Chunk& proposed) {
    RowPositions conflicting;
    std::vector<TakenKeys> taken;
    taken.reserve(arbiters_.size());
    for (const RowIndex* index : arbiters_) {
        std::ranges::copy(find_conflicts(*index, proposed).sought, std::back_inserter(conflicting));
        taken.emplace_back(*index, proposed);
    }
    RowPositions admitted;
    for (const std::uint32_t row : all_but(proposed.rows, conflicting)) {
        if (std::ranges::none_of(taken, [&](const TakenKeys& keys) { return keys.is_taken(row); })) {
            std::ranges::for_each(taken, [&](TakenKeys& keys) { keys.take(row); });
            admitted.push_back(row);
        }
    }
    return admitted;
}

Chunk Upsert::update_or_insert(const Chunk& proposed, RowWriter& writer) {
    // They all have the same elements, so one that is not partial covers the others.
    const RowIndex& index =
        **std::ranges::min_element(arbiters_, {}, [](const RowIndex* one) { return one->predicate() != nullptr; });
    const KeyMatches conflicts = find_conflicts(index, proposed);
    const RowPositions fresh = all_but(proposed.rows, conflicts.sought);
    TakenKeys taken(index, proposed);
    for (const std::uint32_t row : fresh) {
        if (taken.is_taken(row)) {
            throw second_touch();
        }
        taken.take(row);
    }
    std::vector<Chunk> written = {proposed.take(fresh)};
    std::vector<RowId> order(row_ids_of(written[0]).begin(), row_ids_of(written[0]).end());  // Proposed ids ascend.
    Chunk pairs = conflicts.rows;
    std::ranges::move(proposed.take(conflicts.sought).columns, std::back_inserter(pairs.columns));
    if (pairs = update_->filter(pairs); pairs.rows > 0) {
        std::ranges::copy(row_ids_of(pairs), std::back_inserter(order));
        note_touched(own_columns(*table_, pairs));
        written.push_back(own_columns(*table_, update_->apply(pairs, writer)));
    }
    if (!fresh.empty()) {
        note_touched(written[0]);
        writer.insert(table_, written[0]);
    }
    RowPositions places(order.size());
    std::iota(places.begin(), places.end(), 0);
    std::ranges::sort(places, {}, [&](std::uint32_t row) { return order[row]; });
    return concatenate(written).take(places);
}

void Upsert::note_touched(const Chunk& rows) {
    for (const RowId id : row_ids_of(rows)) {
        if (!touched_.insert(id).second) {
            throw second_touch();
        }
    }
}

}  // namespace howdah
