// What can stand in FROM: stored tables, views, subqueries and `numbers`.
#include <algorithm>
#include <array>

#include "core/setting_list.h"
#include "exec/binder/conversions.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/from/common_tables.h"
#include "exec/binder/from/members.h"
#include "exec/binder/from/remote_tables.h"
#include "exec/binder/from/stored_functions.h"
#include "exec/binder/from/table_clauses.h"
#include "exec/binder/query.h"
#include "exec/planner/remote_table.h"
#include "sql/parser.h"

namespace howdah::binder {

namespace {

/// A view has the meaning that it was made under, whoever reads it.
BoundQuery bind_view_query(const TableSource& view, const Environment& environment) {
    const ast::QueryPtr query = parse_query(view.view_query);
    Settings reader = means_postgres(environment.settings) ? environment.context().settings : environment.settings;
    reader.dialect = view.is_postgres ? Dialect::postgres : Dialect::automatic;
    const Settings settings = nested_settings(*query, std::move(reader), environment.context());
    return bind_whole_query(*query, {.binding = environment.binding, .settings = settings, .database = view.database});
}

/// ALIAS columns are expressions over the others, and like all stored ones do not depend on the reader's settings.
void add_alias_columns(Relation& relation, const Environment& environment) {
    const Settings defaults;
    const Environment stored{
        .binding = environment.binding, .settings = defaults, .database = relation.table->database};
    ast::Expressions definitions;
    Aliases aliases(stored);
    for (const AliasColumn& column : relation.table->alias_columns) {
        const ast::ExpressionPtr type = ast::make_literal(ast::LiteralKind::string, column.type.name());
        definitions.push_back(
            ast::with_alias(ast::make_call("CAST", {parse_expression(column.expression), type}), column.name));
        aliases.collect(definitions.back());
    }
    const Scope scope(relation.columns);
    ExpressionBinder binder(stored, scope, aliases);
    for (const ast::ExpressionPtr& definition : definitions) {
        relation.columns.push_back({.name = definition->alias,
                                    .value = binder.bind(*definition),
                                    .reach = is_switched_on(environment.settings, "asterisk_include_alias_columns")
                                                 ? ScopeColumn::Reach::star
                                                 : ScopeColumn::Reach::name});
    }
}

Relation bind_view(const TableSource& view, const Environment& environment, std::size_t offset) {
    const Binding::Step step(environment.binding, offset, 1, true);
    try {
        BoundQuery query;
        with_rights_of(view, [&] { query = bind_view_query(view, environment); });
        if (view.columns.size() == query.names.size()) {
            std::ranges::transform(view.columns, query.names.begin(), &NamedType::name);
        }
        return relation_of(std::move(query), environment);
    } catch (const Error& error) {
        // Its offset counts within the view's text, which the user did not send.
        Error outside(error.state(), "{}", error.message());
        outside.with_detail(
            "{}", error.detail().empty() ? fmt::format("This is in view \"{}\".", view.name) : error.detail());
        throw outside.with_hint("{}", error.hint()).at(offset);
    }
}

/// `system.one`, `system.numbers` and `system.zeros`, which are not stored.
std::optional<Relation> bind_generated_table(const ast::TableName& name, const Environment& environment) {
    if (!name.database || name.database->text != "system") {
        return std::nullopt;
    }
    const std::string& table = name.table.text;
    if (table != "one" && table != "numbers" && table != "numbers_mt" && table != "zeros" && table != "zeros_mt") {
        return std::nullopt;
    }
    Relation relation = table == "one"               ? one_row(environment)
                        : table.starts_with("zeros") ? zeros(endless, environment.binding)
                                                     : numbers(0, endless, environment.binding);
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
        if (const TableOpener open = find_table_opener(function->name.text)) {
            Relation relation =
                scan_table(pointing_at(table.offset, [&] { return open(*function, environment); }), environment);
            name_table(relation, "", relation.table->name);
            return relation;
        }
        if (auto stored =
                pointing_at(table.offset, [&] { return bind_stored_function(*function, environment, aliases); })) {
            return std::move(*stored);
        }
        const std::string& name = table.alias.value_or(function->name).text;
        Relation relation =
            pointing_at(table.offset, [&] { return bind_table_function(*function, name, environment, aliases); });
        name_table(relation, "", function->name.text);
        compute_columns(relation, environment.binding);
        return relation;
    }
    if (table.is_nested_join) {
        const Binding::Step step(environment.binding, table.offset, ast::query_levels);
        return bind_from(std::get<ast::Select>(std::get<ast::QueryPtr>(table.source)->terms[0].body), environment,
                         aliases);
    }
    return relation_of(bind_nested_query(*std::get<ast::QueryPtr>(table.source), environment), environment);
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
    constexpr std::array<std::pair<std::string_view, std::size_t>, 2> part_columns = {
        {{"_part", ScanColumn::part_name}, {"_partition_id", ScanColumn::partition_id}}};
    scan.columns.reserve(table->columns.size() + part_columns.size());
    relation.columns.reserve(scan.columns.capacity());
    const auto add = [&](std::string_view name, const Type& type, std::size_t position, ScopeColumn::Reach reach) {
        ScopeColumn& column = relation.columns.emplace_back();
        column.name = name;
        column.value = environment.binding.new_column(type, column.name);
        column.reach = reach;
        scan.columns.push_back({column.value->column, position});
    };
    for (std::size_t i = 0; i < table->columns.size(); ++i) {
        const bool is_hidden = std::ranges::count(table->hidden_columns, i) > 0 &&
                               (!is_switched_on(environment.settings, "asterisk_include_materialized_columns") ||
                                (table->remote && table->remote->is_virtual(table->columns[i].name)));
        add(table->columns[i].name, table->columns[i].type, i,
            is_hidden ? ScopeColumn::Reach::name : ScopeColumn::Reach::star);
    }
    if (!scan.columns.empty()) {
        environment.binding.note_scan(scan.columns[0].id, table);
    }
    for (const auto& [name, position] : part_columns) {
        if (table->engine.ends_with("MergeTree") && std::ranges::count(table->columns, name, &NamedType::name) == 0) {
            add(name, TypeId::string, position, ScopeColumn::Reach::name);
        }
    }
    relation.plan.node = std::move(scan);
    if (!table->alias_columns.empty()) {
        add_alias_columns(relation, environment);
    }
    return relation;
}

Relation one_row(const Environment& environment) {
    static const ExpressionPointer zero = make_constant(TypeId::uint8, Value::integer(0));
    Relation relation = numbers(0, 1, environment.binding);
    relation.columns[0].name = "dummy";
    relation.columns[0].value = zero;
    return relation;
}

Relation bind_table(const ast::TableReference& table, const Environment& environment, const Aliases& aliases) {
    Relation relation = bind_source(table, environment, aliases);
    if (relation.table && relation.table->engine == "Set") {
        throw Error(SqlState::wrong_object_type, "Set table \"{}\" can stand only to the right of IN",
                    relation.table->name)
            .at(table.offset);
    }
    const bool has_members = relation.table && relation.table->members;
    if (has_members) {
        relation = with_members(std::move(relation), table, environment);
    } else if (table.final) {
        if (!relation.table || !relation.table->plan_final) {
            throw Error(SqlState::wrong_object_type, "{} does not support FINAL",
                        relation.table ? "engine " + relation.table->engine : "a subquery, view or table function")
                .with_hint("FINAL is for engines that merge rows, such as ReplacingMergeTree.")
                .at(table.offset);
        }
        std::get<ScanNode>(relation.plan.node).final = true;
    }
    if (table.sample && !has_members) {
        add_sample(relation, table, environment);
    }
    if (table.alias) {
        name_table(relation, "", table.alias->text);
    }
    keep_current_rows(relation, aliases.select(), environment);
    rename_columns(relation, table.column_aliases);
    return relation;
}

BoundQuery bind_whole_table(const ast::TableName& name, const Environment& environment) {
    Relation relation = bind_named_table(name, environment);
    if (relation.table && relation.table->members) {
        relation = with_members(std::move(relation), {.offset = name.table.offset}, environment);
    }
    keep_current_rows(relation, nullptr, environment);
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

}  // namespace howdah::binder
