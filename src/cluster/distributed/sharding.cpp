#include "cluster/distributed/sharding.h"

#include <algorithm>
#include <numeric>

#include "core/setting_list.h"
#include "exec/binder/calls/server_functions.h"
#include "exec/engines/columns.h"
#include "exec/operators/evaluator.h"
#include "exec/planner/builder.h"
#include "exec/planner/conditions.h"

namespace howdah::cluster {
namespace {

constexpr std::size_t most_keys_tried = 10'000;

using Values = std::optional<Value::List>;

Values values_in(const Vector& values, const Type& type) {
    if (values.type().bare() != type.bare() || type.is_float() || values.size() > most_keys_tried) {
        return std::nullopt;
    }
    Value::List list;
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (!values.is_null(row)) {
            list.push_back(values.value_at(row));
        }
    }
    return list;
}

/// All values of `column` for which `condition` can hold, or nothing if they are not known.
Values values_allowed(const Expression& condition, const Expression& column) {
    const Expressions& arguments = condition.arguments;
    const auto is_it = [&](std::size_t i) {
        return arguments[i]->is_column() && arguments[i]->column == column.column;
    };
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (condition.is_call("equals") && is_it(i) && arguments[1 - i]->is_constant()) {
            return values_in(arguments[1 - i]->constant, column.type);
        }
        if (condition.members && is_it(i)) {
            return values_in((*condition.members)[i], column.type);
        }
        if (Values values = condition.is_call("and") ? values_allowed(*arguments[i], column) : std::nullopt) {
            return values;
        }
    }
    if (!condition.is_call("or")) {
        return std::nullopt;
    }
    Value::List all;
    for (const ExpressionPointer& argument : arguments) {
        const Values values = values_allowed(*argument, column);
        if (!values) {
            return std::nullopt;
        }
        all.insert(all.end(), values->begin(), values->end());
    }
    return all;
}

/// Each combination of the values that the scan's conditions allow in `columns`, or nothing if there are too many.
std::optional<Chunk> rows_allowed(const ScanNode& scan, std::span<const ColumnId> columns) {
    const ExpressionPointer condition = conjunction_of(scan.conditions);
    Chunk rows{.rows = 1};
    for (const ColumnId id : columns) {
        const ExpressionPointer column = column_of(*scan.table, *std::ranges::find(scan.columns, id, &ScanColumn::id));
        const Values values = condition ? values_allowed(*condition, *column) : std::nullopt;
        if (!values || values->size() * rows.rows > most_keys_tried) {
            return std::nullopt;
        }
        CountedVector<std::uint32_t> earlier(rows.rows * values->size());
        CountedVector<std::uint32_t> own(earlier.size());
        for (std::size_t row = 0; row < earlier.size(); ++row) {
            earlier[row] = row / values->size();
            own[row] = row % values->size();
        }
        rows = rows.take(earlier);
        rows.columns.push_back(Vector::from_values(column->type, *values).take(own));
    }
    return rows;
}

/// False if the conditions do not fix the key.
bool skip_by_key(const ScanNode& scan, const ExpressionPointer& key, const Cluster& cluster,
                 std::vector<std::size_t>& shards) {
    const std::vector<ColumnId> columns = columns_of(*key);
    const std::optional<Chunk> rows = rows_allowed(scan, columns);
    if (rows) {
        const auto owned = rows_by_shard(Evaluator({key}, columns).evaluate(*rows).columns[0], cluster);
        std::erase_if(shards, [&](std::size_t shard) { return owned[shard].empty(); });
    }
    return rows.has_value();
}

/// `force_optimize_skip_unused_shards` is 1 to refuse reading all shards of a table with a key, and 2 for any table.
void require_may_read_all(const ScanNode& scan, const ShardedTable& table, const Settings& settings) {
    const std::string level = settings.show("force_optimize_skip_unused_shards");
    if (level == "2" || (table.key && is_switched_on(settings, "force_optimize_skip_unused_shards"))) {
        throw Error(SqlState::feature_not_supported,
                    "force_optimize_skip_unused_shards forbids reading all shards of \"{}\"", scan.table->name)
            .with_hint("Set optimize_skip_unused_shards, and fix the columns of the sharding key with = or IN.");
    }
}

/// `column` is a virtual one that holds the shard's number, unless the table has its own of that name.
void skip_by_number(const ScanNode& scan, std::string_view column, std::vector<std::size_t>& shards) {
    const Schema& columns = scan.table->columns;
    const std::size_t position = std::ranges::find(columns, column, &NamedType::name) - columns.begin();
    const bool is_virtual = std::ranges::count(scan.table->hidden_columns, position) > 0;
    const ColumnId number = std::ranges::find(scan.columns, position, &ScanColumn::position)->id;
    if (const std::optional<Chunk> rows = is_virtual ? rows_allowed(scan, {&number, 1}) : std::nullopt) {
        const Vector numbers = rows->columns[0].flatten();
        const std::span wanted(numbers.values<std::uint32_t>(), numbers.size());
        std::erase_if(shards, [&](std::size_t shard) { return std::ranges::count(wanted, shard + 1) == 0; });
    }
}

}  // namespace

ExpressionPointer bind_sharding_key(const ast::Expression& key, const TableDefinition& table) {
    const ExpressionPointer value = bind_stored(key, table);
    const Type& type = value->type;
    if (type.is_nullable() ||
        !(type.is_integer() || type.is_enum() || type.is_date() || type.id() == TypeId::date_time)) {
        throw Error(SqlState::datatype_mismatch, "the sharding key must be an integer, not {}", type.name())
            .with_hint("Hash it, as in cityHash64(...).")
            .at(key.offset);
    }
    // As in ClickHouse, a negative key counts as its bits, of which there are at least 32.
    const Type bits = width_of(type.physical()) <= sizeof(std::uint32_t) ? TypeId::uint32 : TypeId::uint64;
    return make_cast(make_cast(value, bits, CastMode::convert, {}), TypeId::uint64, CastMode::convert, {});
}

std::size_t shard_of(std::uint64_t key, const Cluster& cluster) {
    std::size_t shard = 0;
    for (std::uint64_t rest = key % cluster.total_weight(); rest >= cluster.shards[shard].weight; ++shard) {
        rest -= cluster.shards[shard].weight;
    }
    return shard;
}

std::vector<CountedVector<std::uint32_t>> rows_by_shard(const Vector& keys, const Cluster& cluster) {
    std::vector<CountedVector<std::uint32_t>> rows(cluster.shards.size());
    const Vector flat = keys.flatten();
    for (std::uint32_t row = 0; row < flat.size(); ++row) {
        rows[shard_of(flat.values<std::uint64_t>()[row], cluster)].push_back(row);
    }
    return rows;
}

ExpressionPointer trusted_key(const ScanNode& scan, const ShardedTable& table, const Settings& settings) {
    if (!table.key || !is_deterministic(*table.key) || !is_switched_on(settings, "optimize_skip_unused_shards")) {
        return nullptr;
    }
    std::vector<Computed> by_position(scan.columns.size());
    std::ranges::transform(scan.columns, by_position.begin(), [&](const ScanColumn& column) {
        return Computed{static_cast<ColumnId>(column.position), column_of(*scan.table, column)};
    });
    return substitute(table.key, by_position);
}

std::vector<std::size_t> shards_to_read(const ScanNode& scan, const ShardedTable& table, const Settings& settings) {
    std::vector<std::size_t> shards(table.cluster->shards.size());
    std::iota(shards.begin(), shards.end(), 0);
    skip_by_number(scan, shard_number_column, shards);
    skip_by_number(scan, binder::shard_number_call, shards);
    const ExpressionPointer key = trusted_key(scan, table, settings);
    if (!key || !skip_by_key(scan, key, *table.cluster, shards)) {
        require_may_read_all(scan, table, settings);
    }
    return shards.empty() ? std::vector<std::size_t>{0} : shards;
}

}  // namespace howdah::cluster
