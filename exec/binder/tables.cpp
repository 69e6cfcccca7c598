// What can stand in FROM: stored tables, views, the tables of WITH, subqueries and `numbers`.
#include <algorithm>
#include <limits>

#include "exec/binder/expression_binder.h"
#include "exec/binder/parameters.h"
#include "exec/binder/query.h"
#include "sql/parser.h"

namespace howdah::binder {

namespace {

constexpr std::uint64_t endless = std::numeric_limits<std::uint64_t>::max();

Relation relation_of(BoundQuery query, Binding& binding) {
    Relation relation{.plan = std::move(query.plan)};
    for (std::size_t i = 0; i < query.results.size(); ++i) {
        relation.columns.push_back({.name = query.names[i], .value = query.results[i]});
    }
    compute_columns(relation, binding);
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
    }
}

void name_table(Relation& relation, const std::string& database, const std::string& table) {
    for (ScopeColumn& column : relation.columns) {
        column.database = database;
        column.aliased_table = std::exchange(column.table, table);
    }
}

Relation numbers(std::uint64_t first, std::uint64_t count, Binding& binding) {
    ExpressionPointer number = binding.new_column(TypeId::uint64, "number");
    return {.plan = {NumbersNode{number->column, first, count}}, .columns = {{.name = "number", .value = number}}};
}

Relation bind_table_function(const ast::TableFunction& function, const Environment& environment,
                             const Aliases& aliases) {
    const std::string name = ast::lower_case(function.name.text);
    if (name != "numbers" && name != "numbers_mt") {
        throw Error(SqlState::feature_not_supported, "table function {} is not supported", function.name.text)
            .with_hint("The only table function is numbers([first,] count).");
    }
    if (function.arguments.size() > 2) {
        throw Error(SqlState::undefined_function, "numbers takes a count, or the first number and a count");
    }
    const Scope no_columns;
    ExpressionBinder binder(environment, no_columns, aliases);
    std::vector<std::uint64_t> values;
    for (const ast::ExpressionPtr& argument : function.arguments) {
        values.push_back(binder.bind_count(*argument, "numbers").value_or(0));
    }
    Relation relation =
        numbers(values.size() == 2 ? values[0] : 0, values.empty() ? endless : values.back(), environment.binding);
    name_table(relation, "", function.name.text);
    return relation;
}

/// Each use of a table of WITH binds its query anew. It sees the tables defined before it.
std::optional<Relation> bind_common_table(const ast::Name& name, const Environment& environment) {
    for (const Environment* level = &environment; level; level = level->outer) {
        for (const Match match : {Match::exact, Match::any_case}) {
            const auto table = std::ranges::find_if(
                level->common_tables, [&](const auto& candidate) { return matches(name, candidate.name.text, match); });
            if (table == level->common_tables.end()) {
                continue;
            }
            Environment definition = *level;
            definition.common_tables = {level->common_tables.begin(), table};
            const Binding::Step step(environment.binding, name.offset, 1, true);
            Relation relation = relation_of(bind_nested_query(*table->query, definition), environment.binding);
            rename_columns(relation, table->column_aliases);
            name_table(relation, "", table->name.text);
            return relation;
        }
    }
    return std::nullopt;
}

Relation bind_view(const TableSource& view, const Environment& environment, std::size_t offset) {
    const Binding::Step step(environment.binding, offset, 1, true);
    const Environment definition{
        .binding = environment.binding, .settings = environment.settings, .database = view.database};
    try {
        BoundQuery query = bind_nested_query(*parse_query(view.view_query), definition);
        if (view.columns.size() == query.names.size()) {
            std::ranges::transform(view.columns, query.names.begin(), &NamedType::name);
        }
        return relation_of(std::move(query), environment.binding);
    } catch (const Error& error) {
        // Its offset counts within the view's text, which the user did not send.
        Error outside(error.state(), "{}", error.message());
        outside.with_detail(
            "{}", error.detail().empty() ? fmt::format("This is in view \"{}\".", view.name) : error.detail());
        throw outside.with_hint("{}", error.hint()).at(offset);
    }
}

/// `system.one` and `system.numbers`, which are not stored.
std::optional<Relation> bind_generated_table(const ast::TableName& name, const Environment& environment) {
    if (!name.database || name.database->text != "system") {
        return std::nullopt;
    }
    const std::string& table = name.table.text;
    if (table != "one" && table != "numbers" && table != "numbers_mt") {
        return std::nullopt;
    }
    Relation relation = table == "one" ? one_row(environment) : numbers(0, endless, environment.binding);
    compute_columns(relation, environment.binding);
    name_table(relation, "system", table);
    return relation;
}

Relation bind_named_table(const ast::TableName& name, const Environment& environment) {
    if (auto relation =
            name.database ? bind_generated_table(name, environment) : bind_common_table(name.table, environment)) {
        return std::move(*relation);
    }
    const std::shared_ptr<const TableSource> table = open_table(name, environment);
    Relation relation =
        table->view_query.empty() ? scan_table(table, environment) : bind_view(*table, environment, name.table.offset);
    name_table(relation, table->database, table->name);
    return relation;
}

Relation bind_source(const ast::TableReference& table, const Environment& environment, const Aliases& aliases) {
    if (const auto* name = std::get_if<ast::TableName>(&table.source)) {
        return bind_named_table(*name, environment);
    }
    if (const auto* function = std::get_if<ast::TableFunction>(&table.source)) {
        return pointing_at(table.offset, [&] { return bind_table_function(*function, environment, aliases); });
    }
    return relation_of(bind_nested_query(*std::get<ast::QueryPtr>(table.source), environment), environment.binding);
}

}  // namespace

std::shared_ptr<const TableSource> open_table(const ast::TableName& name, const Environment& environment) {
    const std::string_view database = name.database ? name.database->text : environment.database;
    return pointing_at(name.database.value_or(name.table).offset,
                       [&] { return environment.context().open_table(database, name.table.text, name.table.quoted); });
}

Relation scan_table(const std::shared_ptr<const TableSource>& table, const Environment& environment) {
    Relation relation{.table = table};
    ScanNode scan{.table = table, .final = environment.settings.final && table->plan_final};
    const auto add = [&](const std::string& name, const Type& type, std::size_t position, ScopeColumn::Reach reach) {
        ExpressionPointer column = environment.binding.new_column(type, name);
        scan.columns.push_back({column->column, position});
        relation.columns.push_back({.name = name, .value = std::move(column), .reach = reach});
    };
    for (std::size_t i = 0; i < table->columns.size(); ++i) {
        add(table->columns[i].name, table->columns[i].type, i, ScopeColumn::Reach::star);
    }
    for (const auto& [name, position] :
         {std::pair{"_part", ScanColumn::part_name}, {"_partition_id", ScanColumn::partition_id}}) {
        if (table->engine.ends_with("MergeTree") && std::ranges::count(table->columns, name, &NamedType::name) == 0) {
            add(name, TypeId::string, position, ScopeColumn::Reach::name);
        }
    }
    relation.plan.node = std::move(scan);
    return relation;
}

Relation one_row(const Environment& environment) {
    Relation relation = numbers(0, 1, environment.binding);
    relation.columns = {{.name = "dummy", .value = make_constant(TypeId::uint8, Value::integer(0))}};
    return relation;
}

Relation bind_table(const ast::TableReference& table, const Environment& environment, const Aliases& aliases) {
    Relation relation = bind_source(table, environment, aliases);
    if (relation.table && relation.table->engine == "Set") {
        throw Error(SqlState::wrong_object_type, "Set table \"{}\" can stand only to the right of IN",
                    relation.table->name)
            .at(table.offset);
    }
    if (table.final) {
        if (!relation.table || !relation.table->plan_final) {
            throw Error(SqlState::wrong_object_type, "{} does not support FINAL",
                        relation.table ? "engine " + relation.table->engine : "a subquery, view or table function")
                .with_hint("FINAL is for engines that merge rows, such as ReplacingMergeTree.")
                .at(table.offset);
        }
        std::get<ScanNode>(relation.plan.node).final = true;
    }
    if (table.alias) {
        name_table(relation, "", table.alias->text);
    }
    rename_columns(relation, table.column_aliases);
    return relation;
}

BoundQuery bind_whole_table(const ast::TableName& name, const Environment& environment) {
    Relation relation = bind_named_table(name, environment);
    BoundQuery query{.plan = std::move(relation.plan)};
    for (const ScopeColumn& column : relation.columns) {
        if (column.reach == ScopeColumn::Reach::star) {
            query.results.push_back(column.value);
            query.names.push_back(column.name);
        }
    }
    return query;
}

std::optional<ast::TableName> table_named_by(const ast::Expression& expression) {
    const auto* identifier = expression.as<ast::Identifier>();
    if (!identifier || identifier->parts.size() > 2) {
        return std::nullopt;
    }
    const ast::Names& parts = identifier->parts;
    return ast::TableName{parts.size() == 2 ? std::optional(parts[0]) : std::nullopt, parts.back()};
}

void compute_columns(Relation& relation, Binding& binding) {
    ComputeNode node;
    for (ScopeColumn& column : relation.columns) {
        if (column.value->is_column() && !is_unknown_parameter(column.value->column)) {
            column.value = make_column(column.value->column, column.value->type, column.name);
            continue;
        }
        ExpressionPointer computed = binding.new_column(column.value->type, column.name);
        node.columns.push_back({computed->column, std::exchange(column.value, computed)});
    }
    if (!node.columns.empty()) {
        add_node(relation.plan, std::move(node));
    }
}

}  // namespace howdah::binder
