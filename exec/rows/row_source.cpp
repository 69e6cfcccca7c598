#include "exec/rows/row_source.h"

#include <algorithm>

#include "core/ordering.h"
#include "core/postgres_types.h"
#include "exec/planner/conditions.h"
#include "storage/part/memory_part.h"

namespace howdah {
namespace {

/// Beyond this many keys or rows, a scan is as quick.
constexpr std::size_t most_looked_up = 2048;

/// Whether an expression of a statement is one of a table, whose columns go by position.
bool is_same(const Expression& written, const Expression& stored, std::span<const ScanColumn> columns) {
    if (written.is_column()) {
        const auto column = std::ranges::find(columns, written.column, &ScanColumn::id);
        return stored.is_column() && column != columns.end() && column->position == stored.column;
    }
    return same_operation(written, stored) &&
           std::ranges::equal(written.arguments, stored.arguments,
                              [&](const auto& left, const auto& right) { return is_same(*left, *right, columns); });
}

/// Whether no two values of `from` become one of `to`.
bool keeps_values_apart(const Type& from, const Type& to) {
    if (from.is_integer()) {
        return to.is_integer() && width_of(to.physical()) >= width_of(from.physical());
    }
    return from.bare() == to.bare() || (from.id() == TypeId::string && to.id() == TypeId::string &&
                                        to.max_length() == 0 && from.flavour() != Oid::bpchar);
}

bool is_element(const Expression& written, const Expression& element, std::span<const ScanColumn> columns) {
    return is_same(written, element, columns) ||
           (written.is_call("CAST") && keeps_values_apart(written.arguments[0]->type, written.type) &&
            is_element(*written.arguments[0], element, columns));
}

/// The values of which a condition demands that `element` have one.
std::optional<Vector> values_of(const Expression& element, const Expression& condition,
                                std::span<const ScanColumn> columns) {
    if (condition.members && condition.arguments.size() == 1 && is_element(*condition.arguments[0], element, columns)) {
        return condition.members->front();
    }
    for (std::size_t side = 0; side < 2 && condition.is_call("equals"); ++side) {
        const Expression& other = *condition.arguments[1 - side];
        if (other.is_constant() && is_element(*condition.arguments[side], element, columns)) {
            return other.constant;
        }
    }
    return std::nullopt;
}

bool can_be_key(const Type& values, const Type& element) {
    return values.bare() == element.bare() || (values.is_integer() && element.is_integer()) ||
           (values.is_string() && element.is_string());
}

/// Each of `keys` with each of `values` as a further column.
Chunk combined(const Chunk& keys, const Vector& values) {
    if (keys.rows == 1 && values.size() == 1) {
        Chunk result = keys;
        result.columns.push_back(values);
        return result;
    }
    RowPositions left(keys.rows * values.size());
    RowPositions right(left.size());
    for (std::size_t i = 0; i < left.size(); ++i) {
        left[i] = i / values.size();
        right[i] = i % values.size();
    }
    Chunk result = keys.take(left);
    result.columns.push_back(values.take(right));
    return result;
}

std::optional<Chunk> keys_for(const RowIndex& index, const Expressions& conditions,
                              std::span<const ScanColumn> columns) {
    for (const ExpressionPointer& needed : conjuncts_of(index.predicate())) {
        if (std::ranges::none_of(conditions, [&](const auto& given) { return is_same(*given, *needed, columns); })) {
            return std::nullopt;
        }
    }
    Chunk keys{.rows = 1};
    for (const ExpressionPointer& element : index.elements()) {
        std::optional<Vector> values;
        for (auto condition = conditions.begin(); !values && condition != conditions.end(); ++condition) {
            values = values_of(*element, **condition, columns);
        }
        if (!values || !can_be_key(values->type(), element->type) || keys.rows * values->size() > most_looked_up) {
            return std::nullopt;
        }
        keys = combined(keys, as_key_of(*values, element->type));
    }
    return keys;
}

}  // namespace

RowSource::RowSource(const TablePtr& table, const Snapshot& snapshot, FileSystem& files)
    : table_(row_table_of(table)),
      rows_(table->format->layout, snapshot.state(*table), snapshot.own_rows(*table), files) {}

std::optional<FoundRowList> RowSource::look_up(const Expressions& conditions,
                                               std::span<const ScanColumn> columns) const {
    for (const bool is_unique : {true, false}) {
        for (const RowIndex& index : table_->indexes()) {
            const std::optional<Chunk> keys =
                index.definition().is_unique() == is_unique ? keys_for(index, conditions, columns) : std::nullopt;
            if (!keys) {
                continue;
            }
            std::vector<KeyHash> hashes = index.hash_keys(*keys);
            sort_keys(hashes);
            hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
            if (std::optional<FoundRowList> found = rows_.find(index.stored(), hashes, most_looked_up)) {
                rows_.put_in_order(*found);
                return found;
            }
        }
    }
    return std::nullopt;
}

std::optional<FoundRowList> RowSource::find_equal(std::size_t column, const Vector& value) const {
    const RowIndex* index = table_->find_index_on({&column, 1});
    std::optional<FoundRowList> found =
        index != nullptr ? rows_.find(index->stored(), index->hash_keys({{value}, 1}), most_looked_up) : std::nullopt;
    if (!found || found->empty()) {
        return found;
    }
    rows_.put_in_order(*found);
    const Vector keys = read_column(*found, column, table_->definition().columns[column].type);
    std::size_t kept = 0;
    for (std::size_t row = 0; row < keys.size(); ++row) {
        if (compare_rows(keys, row, value, 0) == 0) {
            (*found)[kept++] = (*found)[row];
        }
    }
    found->resize(kept);
    return found;
}

std::optional<std::vector<PartView>> parts_by_key(const ScanNode& scan, const ColumnSet* wanted) {
    const RowSource* source = scan.prewhere ? nullptr : scan.table->rows.get();
    const std::optional<FoundRowList> found =
        source != nullptr ? source->look_up(scan.conditions, scan.columns) : std::nullopt;
    if (!found) {
        return std::nullopt;
    }
    if (found->empty()) {
        return std::vector<PartView>();
    }
    ColumnSet tested;
    for (const ExpressionPointer& condition : scan.conditions) {
        add_columns_read(*condition, tested);
    }
    std::vector<std::size_t> positions;
    for (const auto& [id, position] : scan.columns) {
        if (position < scan.table->columns.size() &&
            (wanted == nullptr || wanted->contains(id) || tested.contains(id))) {
            positions.push_back(position);
        }
    }
    const PartLayoutPtr& layout = source->table()->definition().layout;
    return {{{.part = std::make_shared<MemoryPart>(layout, source->rows().read(*found, positions)),
              .partition_id = "all"}}};
}

}  // namespace howdah
