// WITH RECURSIVE.
#include "exec/binder/conversions.h"
#include "exec/binder/query.h"
#include "sql/set_operators.h"

namespace howdah::binder {

namespace {

/// Integers widen in at most three steps, and become Nullable in one more.
constexpr int max_widenings = 6;

/// Some of a union's terms, as a query with the union's own WITH.
ast::Query part_of(const ast::Query& query, std::size_t begin, std::size_t end) {
    ast::Query part = query;
    part.terms.assign(query.terms.begin() + begin, query.terms.begin() + end);
    part.terms[0].set_operator = ast::SetOperator::union_all;
    return part;
}

/// Widens the recursion's types to hold what `step` gives. Returns whether any changed.
bool widen(Recursion& recursion, const BoundQuery& step) {
    if (step.results.size() != recursion.columns.size()) {
        throw Error(SqlState::syntax_error, "each UNION query must have the same number of columns");
    }
    bool changed = false;
    for (std::size_t i = 0; i < step.results.size(); ++i) {
        NamedType& column = recursion.columns[i];
        const Type common = union_type(column.type, step.results[i]->type, column.name);
        changed = changed || common != column.type;
        column.type = common;
    }
    return changed;
}

BoundQuery join_rounds(BoundQuery start, BoundQuery step, const Recursion& recursion, bool distinct,
                       const Environment& environment) {
    BoundQuery whole{.names = start.names};
    for (const NamedType& column : recursion.columns) {
        whole.results.push_back(environment.binding.new_column(column.type, column.name));
    }
    RecursiveNode node{.terms = {.ids = ids_of(whole.results)}, .distinct = distinct, .latest = recursion.latest};
    for (BoundQuery* term : {&start, &step}) {
        for (std::size_t i = 0; i < term->results.size(); ++i) {
            term->results[i] =
                make_cast(term->results[i], recursion.columns[i].type, CastMode::convert, environment.settings);
        }
        node.terms.columns.push_back(std::move(term->results));
        whole.plan.inputs.push_back(std::move(term->plan));
    }
    whole.plan.node = std::move(node);
    return whole;
}

}  // namespace

Relation latest_rows(Recursion& recursion, Binding& binding) {
    recursion.is_read = true;
    Relation relation;
    RowsNode node{.rows = recursion.latest};
    for (const NamedType& column : recursion.columns) {
        node.columns.push_back(binding.new_column(column.type, column.name));
        relation.columns.push_back({.name = column.name, .value = node.columns.back()});
    }
    relation.plan.node = std::move(node);
    return relation;
}

BoundQuery bind_recursive_table(const ast::CommonTable& table, const Environment& environment) {
    const ast::Query& query = *table.query;
    const std::size_t count = query.terms.size();
    if (count == 1 || !ast::is_union(query.terms.back().set_operator)) {
        return bind_nested_query(query, environment);
    }
    BoundQuery start = bind_nested_query(part_of(query, 0, count - 1), environment);
    Recursion recursion{.table = &table, .columns = start.schema(), .latest = std::make_shared<Chunk>()};
    Environment inner = environment.inner();
    inner.recursion = &recursion;

    // `n + 1` is wider than `n`, so the step is bound again until its types are those that it reads.
    const ast::Query last = part_of(query, count - 1, count);
    for (int round = 0; round < max_widenings; ++round) {
        BoundQuery step = bind_nested_query(last, inner);
        if (!recursion.is_read) {
            return bind_nested_query(query, environment);
        }
        if (!pointing_at(table.name.offset, [&] { return widen(recursion, step); })) {
            const bool distinct = query.terms.back().set_operator == ast::SetOperator::union_distinct;
            return join_rounds(std::move(start), std::move(step), recursion, distinct, environment);
        }
    }
    throw Error(SqlState::datatype_mismatch, "the types of recursive query \"{}\" grow with each round",
                table.name.text)
        .with_hint("Cast the columns of its recursive term.")
        .at(table.name.offset);
}

}  // namespace howdah::binder
