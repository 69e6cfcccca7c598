// The columns of a relation: what they are called, and that its plan makes them.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "exec/binder/constants.h"
#include "exec/binder/conversions.h"
#include "exec/binder/query.h"

namespace howdah::binder {

namespace {

/// Of a subquery's results that share a name, as after `*, x + 1 AS x`, ClickHouse lets the name mean one: the first
/// that redefines it, or else the first.
void shadow_namesakes(std::vector<ScopeColumn>& columns) {
    const auto redefines = [](const ScopeColumn& column) { return column.value->name != column.name; };
    std::unordered_map<std::string_view, ScopeColumn*> meant;
    for (ScopeColumn& column : columns) {
        if (const auto [entry, is_new] = meant.emplace(column.name, &column); !is_new) {
            ScopeColumn* loser =
                redefines(column) && !redefines(*entry->second) ? std::exchange(entry->second, &column) : &column;
            loser->is_shadowed = true;
        }
    }
}

/// After `x AS a, x AS b`, grouping sets and `arrayJoin` must be able to tell the two apart.
void separate_copies(Relation& relation, Binding& binding) {
    std::unordered_map<ColumnId, std::string_view> names;
    ComputeNode copies;
    for (ScopeColumn& column : relation.columns) {
        if (column.value->is_column() &&
            names.emplace(column.value->column, column.name).first->second != column.name) {
            const ExpressionPointer copy = binding.new_column(column.value->type, column.name);
            copies.columns.push_back({copy->column, std::exchange(column.value, copy)});
        }
    }
    if (!copies.columns.empty()) {
        add_node(relation.plan, std::move(copies));
    }
}

/// Leaves each named table with one witness: its first column that is never NULL in a row of its own, or else a new
/// one.
void choose_witnesses(std::vector<ScopeColumn>& columns) {
    std::map<std::size_t, ScopeColumn> lacking;  // A column of each table that has none yet.
    for (const ScopeColumn& column : columns) {
        if (!column.table.empty()) {
            lacking.try_emplace(column.table_number, column);
        }
    }
    for (ScopeColumn& column : columns) {
        const bool is_fit = !column.table.empty() && (column.is_witness || !column.value->type.is_nullable());
        column.is_witness = is_fit && lacking.contains(column.table_number);
        if (column.is_witness) {
            lacking.erase(column.table_number);
        }
    }
    for (const auto& [number, column] : lacking) {
        columns.push_back({.database = column.database,
                           .table = column.table,
                           .value = make_count(1),
                           .reach = ScopeColumn::Reach::name,
                           .table_number = number,
                           .is_witness = true});
    }
}

}  // namespace

Relation relation_of(BoundQuery query, const Environment& environment) {
    Relation relation{.plan = std::move(query.plan)};
    for (std::size_t i = 0; i < query.results.size(); ++i) {
        relation.columns.push_back({.name = query.names[i], .value = query.results[i]});
    }
    if (!environment.settings.postgres_manners) {
        shadow_namesakes(relation.columns);
    }
    separate_copies(relation, environment.binding);
    compute_columns(relation, environment.binding);
    return relation;
}

void rename_columns(Relation& relation, const ast::Names& names) {
    const auto available =
        static_cast<std::size_t>(std::ranges::count(relation.columns, ScopeColumn::Reach::star, &ScopeColumn::reach));
    if (names.size() > available) {
        throw Error(SqlState::invalid_column_reference, "{} column names are given for {} columns", names.size(),
                    available)
            .at(names[available].offset);
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
        relation.columns[i].name = names[i].text;
        relation.columns[i].is_shadowed = false;
    }
}

void name_table(Relation& relation, const std::string& database, const std::string& table) {
    for (ScopeColumn& column : relation.columns) {
        column.database = database;
        column.is_witness = false;
        column.aliased_table = std::exchange(column.table, table);
    }
}

void compute_columns(Relation& relation, Binding& binding) {
    ComputeNode node;
    for (ScopeColumn& column : relation.columns) {
        if (column.value->is_column() && !binding.is_given(column.value->column)) {
            if (column.value->name != column.name) {
                column.value = make_column(column.value->column, column.value->type, column.name);
            }
            continue;
        }
        ExpressionPointer computed = binding.new_column(column.value->type, column.name);
        node.columns.push_back({computed->column, std::exchange(column.value, computed)});
    }
    if (!node.columns.empty()) {
        add_node(relation.plan, std::move(node));
    }
}

void fill_with_nulls(Relation& side, const Environment& environment) {
    const Settings& settings = environment.settings;
    if (settings.postgres_manners) {
        choose_witnesses(side.columns);
    }
    for (ScopeColumn& column : side.columns) {
        // ClickHouse has no Nullable arrays.
        if (column.value->type.physical() != Physical::array || settings.postgres_manners) {
            column.value = as_nullable(column.value, settings);
        }
    }
    compute_columns(side, environment.binding);
}

}  // namespace howdah::binder
