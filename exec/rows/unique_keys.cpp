#include "exec/rows/unique_keys.h"

#include <algorithm>

#include "core/error.h"
#include "core/parallel.h"
#include "exec/rows/deferral.h"

namespace howdah {
namespace {

std::vector<KeyHash> suspects_among(const TableRows& rows, const RowIndex& index, std::vector<KeyHash> keys) {
    std::erase(keys, no_key);
    sort_keys(keys);
    keys.erase(std::ranges::unique(keys).begin(), keys.end());
    return rows.repeated(index.stored(), keys);
}

std::optional<std::string> duplicate_among(const RowTable& table, const TableRows& rows, const RowIndex& index,
                                           std::vector<KeyHash> keys) {
    FoundRowList found = rows.find(index.stored(), suspects_among(rows, index, std::move(keys)));
    if (found.size() < 2) {
        return std::nullopt;
    }
    // Entries of a part that have the same leading bits are found under each other's keys.
    rows.put_in_order(found);
    const Chunk values = index.keys_of(rows.read(found, index.inputs()));
    const std::vector<bool> repeats = repeated_keys(values);
    const auto first = std::ranges::find(repeats, true);
    if (first == repeats.end()) {
        return std::nullopt;
    }
    return key_text(element_names(table.definition(), index.definition()), values, first - repeats.begin());
}

std::optional<Error> find_violation(const RowTable& table, const RowIndex& index, CheckedKeys keys,
                                    Transaction& transaction) {
    const std::optional<std::string> duplicate = find_duplicate(table, index, std::move(keys), transaction);
    if (!duplicate) {
        return std::nullopt;
    }
    const std::string& name = index.definition().name;
    return table.violation(
        Error(SqlState::unique_violation, "duplicate key value violates unique constraint \"{}\"", name)
            .with_detail("Key {} already exists.", *duplicate),
        name, transaction);
}

}  // namespace

void add_keys(std::span<const KeyHash> more, CheckedKeys& keys) {
    if (keys &&
        (keys->size() + more.size()) * sizeof(KeyHash) <= std::min<std::size_t>(memory_limit() / 64, 64 << 20)) {
        keys->insert(keys->end(), more.begin(), more.end());
    } else {
        keys.reset();
    }
}

std::optional<std::string> find_duplicate(const RowTable& table, const RowIndex& index, CheckedKeys keys,
                                          Transaction& transaction) {
    const TableRows rows = transaction.latest_rows(table.table());
    if (keys) {
        return duplicate_among(table, rows, index, std::move(*keys));
    }
    std::optional<std::string> duplicate;
    rows.for_each_suspect(index.stored(), [&](const FoundRowList& suspects) {
        transaction.cancellation().check();
        duplicate = duplicate_among(table, rows, index, index.hash_rows(rows.read(suspects, index.inputs())));
        return !duplicate;
    });
    return duplicate;
}

void require_unique(const RowTable& table, const RowIndex& index, CheckedKeys keys, Transaction& transaction) {
    const TableKey& key = index.definition();
    const CheckedKeys kept = key.deferral == Deferral::not_deferrable ? CheckedKeys() : keys;
    const std::optional<Error> violation = find_violation(table, index, std::move(keys), transaction);
    if (!violation) {
        return;
    }
    const ConstraintId id{table.table().id, key.number};
    const auto check_again = [id, kept](Transaction& later) -> std::optional<Error> {
        const TablePtr current = later.snapshot().find_table(id.table);
        const RowIndex* same = current ? row_table_of(current)->index_of_key(id.number) : nullptr;
        return same != nullptr ? find_violation(*row_table_of(current), *same, kept, later) : std::nullopt;
    };
    throw_or_defer(*violation, id, key.deferral, check_again, transaction);
}

}  // namespace howdah
