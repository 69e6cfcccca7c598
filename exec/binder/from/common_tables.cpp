#include "exec/binder/from/common_tables.h"

#include <algorithm>

#include "exec/planner/shared_rows.h"
#include "exec/planner/volatility.h"

namespace howdah::binder {

namespace {

Relation named_after(const ast::CommonTable& table, Relation relation) {
    rename_columns(relation, table.column_aliases);
    name_table(relation, "", table.name.text);
    return relation;
}

const ast::CommonTable* find_common_table(const ast::Name& name, std::span<const ast::CommonTable> tables) {
    for (const Match match : {Match::exact, Match::any_case}) {
        const auto table =
            std::ranges::find_if(tables, [&](const auto& one) { return matches(name, one.name.text, match); });
        if (table != tables.end()) {
            return &*table;
        }
    }
    return nullptr;
}

/// Whether two readers of the table could see different rows, if each ran its query.
bool must_run_once(const ast::CommonTable& table, const BoundQuery& query) {
    const auto* select = std::get_if<ast::Select>(&table.query->terms[0].body);
    return (select && !select->locking.empty()) || is_volatile(query);
}

/// Whether its rows can be the same throughout the statement.
bool stands_alone(const BoundQuery& query, const Environment& definition) {
    for (const Environment* level = &definition; level; level = level->outer) {
        if (level->recursion) {
            return false;
        }
    }
    return !any_part(
        query, [&](const Expression& part) { return part.is_column() && definition.binding.is_given(part.column); });
}

BoundQuery reader_of(const std::shared_ptr<SharedRows>& shared, bool repeats, Binding& binding) {
    shared->add_reader(repeats);
    BoundQuery reader{.names = shared->query().names};
    for (const NamedType& column : shared->query().schema()) {
        reader.results.push_back(binding.new_column(column.type, column.name));
    }
    reader.plan.node = RowsNode{.columns = reader.results, .external = shared};
    return reader;
}

/// Each use binds the query anew, unless it must run once. ClickHouse's clients expect even that to run again.
BoundQuery bind_use(const ast::CommonTable& table, const Environment& definition) {
    Binding& binding = definition.binding;
    const bool repeats = definition.is_read_repeatedly || definition.context().shared_tables;
    auto& shared_tables = binding.shared_tables().rows;
    if (const auto known = shared_tables.find(table.query); known != shared_tables.end()) {
        if (!known->second) {
            throw Error(SqlState::feature_not_supported, "WITH query \"{}\" does not have a RETURNING clause",
                        table.name.text);
        }
        return reader_of(known->second, repeats, binding);
    }
    BoundQuery query =
        definition.is_recursive ? bind_recursive_table(table, definition) : bind_nested_query(*table.query, definition);
    if (!definition.settings.postgres_manners || !must_run_once(table, query) || !stands_alone(query, definition)) {
        return query;
    }
    const auto shared = std::make_shared<SharedRows>(std::move(query));
    shared_tables.emplace(table.query, shared);
    return reader_of(shared, repeats, binding);
}

}  // namespace

BoundQuery run_once(BoundQuery query, const Environment& environment) {
    if (!is_volatile(query) || !stands_alone(query, environment)) {
        return query;
    }
    return reader_of(std::make_shared<SharedRows>(std::move(query)), true, environment.binding);
}

std::optional<Relation> bind_common_table(const ast::Name& name, const Environment& environment) {
    bool is_in_subquery = false;
    bool repeats = false;
    for (const Environment* level = &environment; level; level = level->outer) {
        if (level->recursion && matches(name, level->recursion->table->name.text, Match::any_case)) {
            if (is_in_subquery) {
                throw Error(SqlState::invalid_recursion,
                            "recursive reference to \"{}\" must not appear within a subquery", name.text)
                    .at(name.offset);
            }
            return named_after(*level->recursion->table, latest_rows(*level->recursion, environment.binding));
        }
        if (const ast::CommonTable* table = find_common_table(name, level->common_tables)) {
            // It sees the tables defined before it. Outer columns would be parameters of the wrong subquery.
            Environment definition = *level;
            definition.common_tables = {level->common_tables.data(), table};
            definition.hides_outer_columns = definition.hides_outer_columns || is_in_subquery;
            definition.is_read_repeatedly = definition.is_read_repeatedly || repeats;
            const Binding::Step step(environment.binding, name.offset, 1, true);
            return named_after(*table, relation_of(bind_use(*table, definition), environment));
        }
        is_in_subquery = is_in_subquery || level->correlation;
        repeats = repeats || level->correlation || level->recursion || level->is_read_repeatedly;
    }
    return std::nullopt;
}

}  // namespace howdah::binder
