#include "exec/binder/members.h"

#include <algorithm>

namespace howdah::binder {

namespace {

/// The member's value for each column of `table`, and then its name. A column that it lacks has its type's default.
Expressions values_for(const TableSource& table, const Relation& member, const std::string& name,
                       const Settings& settings) {
    Expressions values;
    for (const auto& [column_name, type] : table.columns) {
        const auto column = std::ranges::find(member.columns, column_name, &ScopeColumn::name);
        values.push_back(column == member.columns.end() ? make_constant(Vector::defaults(type, 1))
                                                        : make_cast(column->value, type, CastMode::assign, settings));
    }
    values.push_back(make_constant(TypeId::string, Value::string(name)));
    return values;
}

/// FINAL applies to the members whose engines have it.
Relation bind_member(const TableSource::Member& member, bool final, const Environment& environment,
                     std::size_t offset) {
    const ast::TableName name{ast::Name{.text = member.database, .quoted = true, .offset = offset},
                              {.text = member.name, .quoted = true, .offset = offset}};
    const std::shared_ptr<const TableSource> source = open_table(name, environment);
    const ast::TableReference reference{
        .source = name, .final = final && (source->plan_final || source->members), .offset = offset};
    return bind_table(reference, environment, Aliases(environment));
}

}  // namespace

Relation with_members(Relation scanned, bool final, const Environment& environment, std::size_t offset) {
    const Binding::Step step(environment.binding, offset, ast::query_levels, true);
    const TableSource& table = *scanned.table;
    Relation all;
    UnionNode node;
    for (const TableSource::Member& member : *table.members) {
        Relation relation = bind_member(member, final, environment, offset);
        node.columns.push_back(values_for(table, relation, member.name, environment.settings));
        all.plan.inputs.push_back(std::move(relation.plan));
    }
    node.columns.push_back(values_for(table, scanned, table.name, environment.settings));
    all.plan.inputs.push_back(std::move(scanned.plan));

    all.columns.assign(scanned.columns.begin(), scanned.columns.begin() + table.columns.size());
    all.columns.push_back({.database = table.database,
                           .table = table.name,
                           .name = "_table",
                           .value = node.columns[0].back(),
                           .reach = ScopeColumn::Reach::name});
    for (ScopeColumn& column : all.columns) {
        column.value = environment.binding.new_column(column.value->type, column.name);
        node.ids.push_back(column.value->column);
    }
    all.plan.node = std::move(node);
    return all;
}

}  // namespace howdah::binder
