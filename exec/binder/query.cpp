// WITH, the terms of a query, and the SETTINGS of nested queries.
#include "exec/binder/query.h"

#include <algorithm>

#include "exec/binder/binder.h"
#include "exec/binder/clauses/set_operations.h"
#include "exec/binder/meaning.h"

namespace howdah::binder {

namespace {

/// To PostgreSQL, ORDER BY and LIMIT after a union's last SELECT apply to the whole union. Null if there are none.
ast::QueryPtr ordered_as_a_whole(const ast::Query& query) {
    const auto* last = std::get_if<ast::Select>(&query.terms.back().body);
    if (query.terms.size() == 1 || !last || (last->order_by.empty() && !last->limit.count && !last->limit.skip)) {
        return nullptr;
    }
    ast::Query united{.terms = query.terms, .offset = query.offset};
    auto& select = std::get<ast::Select>(united.terms.back().body);
    ast::Select whole{.columns = {ast::make_expression(ast::Star{}, query.offset)},
                      .order_by = std::exchange(select.order_by, {}),
                      .limit = std::exchange(select.limit, {}),
                      .offset = query.offset};
    whole.from = {.source = ast::make_query(std::move(united)), .offset = query.offset};
    return ast::make_query({.terms = {{.body = std::move(whole)}}, .offset = query.offset});
}

BoundQuery bind_term(const ast::QueryTerm& term, const Environment& environment, Destination destination) {
    if (const auto* select = std::get_if<ast::Select>(&term.body)) {
        return bind_select(*select, environment, destination);
    }
    return bind_nested_query(*std::get<ast::QueryPtr>(term.body), environment, destination);
}

std::size_t offset_of(const ast::QueryTerm& term) {
    const auto* select = std::get_if<ast::Select>(&term.body);
    return select ? select->offset : std::get<ast::QueryPtr>(term.body)->offset;
}

/// The settings that operators read hold for a whole statement, so one part of it cannot have its own.
void check_nested_settings(const Settings& nested, const Settings& outer, std::size_t offset) {
    for (const auto* name : {"max_rows_to_read", "do_not_merge_across_partitions_select_final", "statement_timeout"}) {
        if (nested.show(name) != outer.show(name)) {
            throw Error(SqlState::feature_not_supported, "setting {} is not supported in a subquery or view", name)
                .with_hint("Put it in the SETTINGS of the outermost query.")
                .at(offset);
        }
    }
}

}  // namespace

Settings nested_settings(const ast::Query& query, Settings outer, const QueryContext& context) {
    if (!query.settings.empty()) {
        apply_settings(query.settings, outer);
        check_nested_settings(outer, context.settings, query.settings[0].name.offset);
    }
    return outer;
}

BoundQuery bind_terms(const ast::Query& query, const Environment& environment, Destination destination) {
    const Binding::Step step(environment.binding, query.offset, ast::query_levels);
    Environment inner = environment.inner();
    for (const ast::CommonTable& table : query.common_tables) {
        if (table.write) {
            throw Error(SqlState::feature_not_supported,
                        "WITH clause containing a data-modifying statement must be at the top level")
                .at(table.name.offset);
        }
    }
    inner.common_tables = query.common_tables;
    inner.named_expressions = query.named_expressions;
    inner.is_recursive = query.recursive;
    if (const auto whole = means_postgres(environment.settings) ? ordered_as_a_whole(query) : nullptr) {
        return bind_terms(*whole, inner, destination);
    }

    if (query.terms.size() == 1) {
        return bind_term(query.terms[0], inner, destination);
    }
    destination.is_union = true;
    std::vector<BoundQuery> terms;
    for (const ast::QueryTerm& term : query.terms) {
        terms.push_back(bind_term(term, inner, destination));
        if (terms.back().results.size() != terms[0].results.size()) {
            throw Error(SqlState::syntax_error,
                        "each query of a UNION, INTERSECT or EXCEPT must have the same number of columns")
                .at(offset_of(term));
        }
    }
    return pointing_at(query.offset, [&] { return combine_terms(query, std::move(terms), inner); });
}

BoundQuery bind_whole_query(const ast::Query& query, const Environment& environment, Destination destination) {
    if (!has_postgres_meaning(query, environment)) {
        return bind_terms(query, environment, destination);
    }
    const Settings settings = with_postgres_meaning(environment.settings);
    return bind_terms(query, {.binding = environment.binding, .settings = settings, .database = environment.database},
                      destination);
}

BoundQuery bind_nested_query(const ast::Query& query, const Environment& environment, Destination destination) {
    if (query.settings.empty()) {
        return bind_terms(query, environment, destination);
    }
    const Settings settings = nested_settings(query, environment.settings, environment.context());
    BoundQuery bound = bind_terms(
        query,
        {.binding = environment.binding, .settings = settings, .database = environment.database, .outer = &environment},
        destination);
    Settings own;
    apply_settings(query.settings, own);
    apply_limit_settings(bound, own);
    return bound;
}

}  // namespace howdah::binder
