#include "exec/binder/clauses/grouping.h"

#include <algorithm>

#include "core/hash.h"
#include "exec/binder/calls/server_functions.h"
#include "exec/rows/row_source.h"

namespace howdah::binder {

namespace {

/// Looks only a few levels down, since every part of every result is hashed.
std::size_t shallow_hash(const Expression& expression, int levels = 3) {
    std::uint64_t hash = expression.function ? hash_bytes(expression.function->name) : expression.column;
    if (expression.is_constant()) {
        hash_rows({&expression.constant, 1}, &hash);
    }
    for (std::size_t i = 0; levels > 0 && i < expression.arguments.size(); ++i) {
        hash = combine_hashes(hash, shallow_hash(*expression.arguments[i], levels - 1));
    }
    return hash;
}

}  // namespace

Grouping::Grouping(const Expressions& keys, MadeColumns& made, Binding& binding,
                   const std::function<bool(const Type&)>& can_be_null)
    : made_(made), binding_(binding), has_sets_(can_be_null && can_be_null(TypeId::uint8)) {
    for (const ExpressionPointer& key : keys) {
        if (!key->is_constant() && !find_key(*key)) {
            add_key(key, can_be_null && can_be_null(key->type));
        }
    }
    // With a key, no rows give no groups. Without one, they would give one.
    if (keys_.empty() && !keys.empty()) {
        add_key(make_constant(TypeId::uint8, Value::integer(0)), false);
    }
}

void Grouping::add_key(const ExpressionPointer& key, bool is_nullable) {
    keys_by_hash_.emplace(shallow_hash(*key), keys_.size());
    key_columns_.push_back(binding_.new_column(is_nullable ? key->type.nullable() : key->type, describe(*key)));
    lifted_.insert(key_columns_.back()->column);
    keys_.push_back({key_columns_.back()->column, key});
}

std::optional<std::size_t> Grouping::position_of(const Expression& key) const {
    for (auto [entry, end] = keys_by_hash_.equal_range(shallow_hash(key)); entry != end; ++entry) {
        if (same_expression(*keys_[entry->second].value, key)) {
            return entry->second;
        }
    }
    return std::nullopt;
}

ExpressionPointer Grouping::find_key(const Expression& expression) const {
    const std::optional<std::size_t> position = position_of(expression);
    if (!position) {
        return nullptr;
    }
    const ExpressionPointer& column = key_columns_[*position];
    return column->type == expression.type ? column : make_call("assumeNotNull", {column}, {});
}

bool Grouping::has_primary_key_of(const Expression& column) const {
    const auto [table, position] = binding_.origin_of(column);
    const TableKey* primary_key = table && table->rows ? table->rows->table()->constraints().primary_key() : nullptr;
    const ColumnId first = column.column - position;
    return primary_key != nullptr && std::ranges::all_of(primary_key->keys, [&](const IndexKey& part) {
               return std::ranges::any_of(keys_, [&](const Computed& key) {
                   return key.value->is_column() && key.value->column == first + part.column;
               });
           });
}

ExpressionPointer Grouping::lift(const ExpressionPointer& expression) {
    return rewrite(expression, [&](const ExpressionPointer& part) -> ExpressionPointer {
        if (part->is_constant()) {
            return part;
        }
        if (ExpressionPointer key = find_key(*part); key || !part->is_column()) {
            return key;
        }
        if (Expressions* inputs = made_.pending_inputs(part->column)) {
            if (lifted_.insert(part->column).second) {
                std::ranges::transform(*inputs, inputs->begin(), [&](const auto& input) { return lift(input); });
            }
        } else if (!made_.is_aggregate(part->column) && !binding_.is_given(part->column) &&
                   !lifted_.contains(part->column)) {
            if (!has_sets_ && has_primary_key_of(*part)) {
                add_key(part, false);
                return key_columns_.back();
            }
            if (ExpressionPointer own = own_server_fact(*part, binding_)) {
                return own;  // Groups that span the shards are computed here.
            }
            throw Error(SqlState::grouping_error,
                        "column \"{}\" must appear in the GROUP BY clause or be used in an aggregate function",
                        part->name);
        }
        return part;
    });
}

bool Grouping::determines(const Expression& expression) const {
    if (find_key(expression)) {
        return true;
    }
    return !expression.is_column() &&
           std::ranges::all_of(expression.arguments, [&](const auto& argument) { return determines(*argument); });
}

}  // namespace howdah::binder
