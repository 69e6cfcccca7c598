#include "exec/binder/from/members.h"

#include <algorithm>

#include "exec/binder/from/table_clauses.h"

namespace howdah::binder {

namespace {

/// The member's value for each of `columns`. One that it lacks is computed if it is an ALIAS, or else its type's
/// default.
Expressions values_for(const std::vector<ScopeColumn>& columns, const Relation& member, const Settings& settings) {
    Expressions values;
    const auto member_value = [&](const ExpressionPointer& part) -> ExpressionPointer {
        if (!part->is_column()) {
            return nullptr;
        }
        const auto is_part = [&](const ScopeColumn& column) { return same_expression(*column.value, *part); };
        const auto position = static_cast<std::size_t>(std::ranges::find_if(columns, is_part) - columns.begin());
        return position < values.size() ? values[position] : make_constant(Vector::defaults(part->type, 1));
    };
    for (const ScopeColumn& wanted : columns) {
        const auto column = std::ranges::find(member.columns, wanted.name, &ScopeColumn::name);
        values.push_back(column == member.columns.end() || wanted.name.empty()
                             ? rewrite(wanted.value, member_value)
                             : make_cast(column->value, wanted.value->type, CastMode::assign, settings));
    }
    return values;
}

void add_origin(Relation& relation, const std::string& database, const std::string& table) {
    for (const auto& [name, text] : {std::pair{"_database", database}, {"_table", table}}) {
        add_virtual_column(relation, name, make_constant(TypeId::string, Value::string(text)));
    }
}

/// FINAL applies to the members whose engines have it.
Relation bind_member(const TableSource::Member& member, const ast::TableReference& whole,
                     const Environment& environment) {
    const ast::TableName name{ast::Name{.text = member.database, .quoted = true, .offset = whole.offset},
                              {.text = member.name, .quoted = true, .offset = whole.offset}};
    const std::shared_ptr<const TableSource> source = open_table(name, environment);
    ast::TableReference reference{
        .source = name, .final = whole.final && (source->plan_final || source->members), .offset = whole.offset};
    reference.sample = whole.sample;
    reference.sample_offset = whole.sample_offset;
    Relation relation = bind_table(reference, environment, Aliases(environment));
    add_origin(relation, member.database, member.name);
    return relation;
}

}  // namespace

Relation with_members(Relation scanned, const ast::TableReference& reference, const Environment& environment) {
    const Binding::Step step(environment.binding, reference.offset, ast::query_levels, true);
    const TableSource& table = *scanned.table;
    add_origin(scanned, table.database, table.name);
    add_virtual_column(scanned, "_sample_factor", make_constant(TypeId::float64, Value::real(1)));
    for (const char* name : {"_part", "_partition_id"}) {
        add_virtual_column(scanned, name, make_constant(TypeId::string, Value::string("")));
    }
    Relation all{.columns = scanned.columns};
    UnionNode node;
    const auto add = [&](Relation relation) {
        node.columns.push_back(values_for(all.columns, relation, environment.settings));
        all.plan.inputs.push_back(std::move(relation.plan));
    };
    for (const TableSource::Member& member : *table.members) {
        with_rights_of(table, [&] { add(bind_member(member, reference, environment)); });
    }
    add(std::move(scanned));

    for (ScopeColumn& column : all.columns) {
        column.value = environment.binding.new_column(column.value->type, column.name);
        node.ids.push_back(column.value->column);
    }
    all.plan.node = std::move(node);
    return all;
}

}  // namespace howdah::binder
