// SELECT and its clauses, WITH and the set operators.
#include "core/ascii.h"
#include "sql/grammar.h"
#include "sql/parse_lambda.h"

namespace howdah::grammar {

using namespace ast;

namespace {

/// `TOP n [WITH TIES]`, unless `top` is a column.
void top_clause(TokenCursor& in, Limit& limit) {
    const bool is_enclosed = in.at("TOP (") && in.after(in.peek()).kind == TokenKind::number;
    if (is_enclosed || (in.at("TOP") && in.peek().kind == TokenKind::number)) {
        in.accept_any({"TOP (", "TOP"});
        const std::size_t offset = in.offset();
        limit.count = make_expression(*literal(in), offset);
        if (is_enclosed) {
            in.expect(")");
        }
        limit.with_ties = in.accept("WITH TIES");
    }
}

/// Whether `EXISTS (` stands before the SELECT, whose columns then do not matter.
bool follows_exists(const TokenCursor& in, const Select& select) {
    const std::string_view before = trim_spaces(in.sql().substr(0, select.offset));
    return before.ends_with('(') && lower_case(trim_spaces(before.substr(0, before.size() - 1))).ends_with("exists");
}

void select_list(TokenCursor& in, Select& select) {
    const std::size_t offset = in.offset();
    if (in.accept("DISTINCT ON")) {
        select.limit_by = argument_list(in);
        select.limit_per_group.count = make_literal(LiteralKind::integer, "1", offset);
    } else if (in.accept("DISTINCT")) {
        select.distinct = true;
    } else if (in.at("ALL") && !in.peek().is(",") && !in.peek().is("FROM")) {
        in.advance();
    }
    if (in.at("FROM") && follows_exists(in, select)) {
        select.columns = {make_literal(LiteralKind::integer, "1", offset)};
        return;
    }
    top_clause(in, select.limit);
    do {
        select.columns.push_back(select_item(in));
    } while (in.accept(",") && !in.at("FROM") && !in.at_statement_end());
}

std::shared_ptr<const Fill> fill_clause(TokenCursor& in) {
    if (!in.accept("WITH FILL")) {
        return nullptr;
    }
    const auto part = [&](std::string_view word) { return in.accept(word) ? expression(in) : nullptr; };
    return std::make_shared<const Fill>(Fill{part("FROM"), part("TO"), part("STEP"), part("STALENESS")});
}

std::vector<Interpolation> interpolations(TokenCursor& in) {
    if (!in.accept("(") || in.accept(")")) {
        return {};
    }
    auto list = in.comma_list([](TokenCursor& item) {
        return Interpolation{dotted_column(item), item.accept("AS") ? expression(item) : nullptr};
    });
    in.expect(")");
    return list;
}

OrderItem order_item(TokenCursor& in) {
    OrderItem item{.expression = aliased_expression(in)};
    item.descending = in.accept_any({"DESC", "DESCENDING"});
    if (!item.descending) {
        in.accept_any({"ASC", "ASCENDING"});
    }
    if (in.accept("NULLS FIRST")) {
        item.nulls_first = true;
    } else if (in.accept("NULLS LAST")) {
        item.nulls_first = false;
    }
    in.refuse({"COLLATE"}, "ORDER BY ...");
    item.fill = fill_clause(in);
    return item;
}

ExpressionPtr offset_clause(TokenCursor& in) {
    if (!in.accept("OFFSET")) {
        return nullptr;
    }
    ExpressionPtr skip = expression(in);
    in.accept_any({"ROWS", "ROW"});
    return skip;
}

ExpressionPtr fetch_clause(TokenCursor& in) {
    const bool one = in.at("ROW") || in.at("ROWS");
    ExpressionPtr count = one ? make_literal(LiteralKind::integer, "1", in.offset()) : expression(in);
    in.accept_any({"ROWS", "ROW"});
    if (!in.at("WITH TIES")) {
        in.expect("ONLY");
    }
    return count;
}

/// LIMIT, OFFSET and FETCH, in the orders that either dialect allows.
Limit limit_clause(TokenCursor& in) {
    Limit limit{.skip = offset_clause(in)};
    if (in.accept("LIMIT") && !in.accept("ALL")) {
        limit.count = expression(in);
        if (!limit.skip && in.accept(",")) {
            limit.skip = std::exchange(limit.count, expression(in));
        }
    }
    limit.with_ties = limit.count && in.accept("WITH TIES");
    if (!limit.skip) {
        limit.skip = offset_clause(in);
    }
    if (!limit.count && in.accept_any({"FETCH FIRST", "FETCH NEXT"})) {
        limit.count = fetch_clause(in);
    }
    limit.with_ties = limit.with_ties || (limit.count && in.accept("WITH TIES"));
    return limit;
}

void order_and_limit(TokenCursor& in, Select& select) {
    select.order_by = order_by_clause(in);
    if (!select.order_by.empty() && in.accept("INTERPOLATE")) {
        select.interpolate = interpolations(in);
    }
    select.locking = locking_clauses(in);
    const Limit top = std::exchange(select.limit, limit_clause(in));
    if (select.limit.count && select.limit_by.empty() && in.accept("BY")) {
        select.limit_by = in.comma_list(aliased_expression);
        select.limit_per_group = std::exchange(select.limit, limit_clause(in));
    }
    if (top.count && (select.limit.count || select.limit.skip)) {
        throw Error(SqlState::syntax_error, "TOP cannot stand together with LIMIT or OFFSET").at(top.count->offset);
    }
    select.limit = top.count ? top : select.limit;
    if (select.locking.empty()) {
        select.locking = locking_clauses(in);
    }
    in.refuse({"INTO OUTFILE"});
}

void select_body(TokenCursor& in, Select& select) {
    select_list(in, select);
    in.refuse({"INTO"}, "SELECT");
    if (!select.from && in.accept("FROM")) {
        from_clause(in, select);
    }
    if (in.accept("PREWHERE")) {
        select.prewhere = aliased_expression(in);
    }
    if (in.accept("WHERE")) {
        select.where = aliased_expression(in);
    }
    group_by_clause(in, select);
    if (in.accept("HAVING")) {
        select.having = aliased_expression(in);
    }
    if (in.accept("WINDOW")) {
        select.windows = in.comma_list([](TokenCursor& item) {
            Name name = item.expect_name("a window's name");
            item.expect("AS");
            return NamedWindow{std::move(name), window(item)};
        });
    }
    if (in.accept("QUALIFY")) {
        select.qualify = aliased_expression(in);
    }
}

/// `SELECT ...`, `FROM ... SELECT ...`, or `TABLE name`, which selects all of it.
void select_term(TokenCursor& in, Select& select) {
    select.offset = in.offset();

    if (in.accept("TABLE")) {
        select.columns = {make_expression(Star{}, select.offset)};
        select.from = TableReference{.source = table_name(in), .offset = select.offset};
    } else {
        if (in.accept("FROM")) {
            from_clause(in, select);
        }
        in.expect("SELECT");
        select_body(in, select);
    }
    order_and_limit(in, select);
}

/// Whether `name AS (` or `name (a, b) AS (` is next.
bool at_common_table(const TokenCursor& in) {
    if (!in.at_name()) {
        return false;
    }
    Token token = in.peek();
    if (token.is("(")) {
        do {
            token = in.after(in.after(token));
        } while (token.is(","));
        token = in.after(token);
    }
    if (!token.is("AS")) {
        return false;
    }
    token = in.after(token);
    return token.is("(") || token.is("NOT") || (token.is("MATERIALIZED") && in.after(token).is("("));
}

QueryPtr values_query(TokenCursor& in) {
    Query rows{.offset = in.advance().offset};
    do {
        Select row{.offset = in.offset()};
        row.columns = argument_list(in);
        if (row.columns.empty()) {
            throw Error(SqlState::syntax_error, "a row of VALUES cannot be empty").at(row.offset);
        }
        for (std::size_t i = 0; rows.terms.empty() && i < row.columns.size(); ++i) {
            row.columns[i] = with_alias(row.columns[i], fmt::format("column{}", i + 1));
        }
        rows.terms.push_back({.body = std::move(row)});
    } while (in.accept(","));
    return make_query(std::move(rows));
}

/// Reads one term onto the end of `query`. SETTINGS after the last term hold for the whole query.
void term(TokenCursor& in, Query& query, QueryTerm joint = {}) {
    const std::size_t offset = in.offset();
    query.terms.push_back(std::move(joint));
    auto& body = query.terms.back().body;
    if (in.at("(") || in.at("VALUES")) {
        body = in.at("(") ? parenthesized_query(in) : values_query(in);
        query.settings = settings_clause(in);
        return;
    }
    Query own{.offset = offset};
    if (in.accept("WITH")) {
        with_clause(in, own);
    }
    select_term(in, std::get<Select>(body));
    own.settings = settings_clause(in);
    if (!at_set_operator(in)) {
        query.settings = std::exchange(own.settings, {});
    }
    if (!own.common_tables.empty() || !own.named_expressions.empty() || !own.settings.empty()) {
        own.terms.push_back({.body = std::move(body)});
        body = make_query(std::move(own));
    }
}

/// ORDER BY and LIMIT after a closing parenthesis apply to all that came before.
QueryPtr ordered_as_a_whole(TokenCursor& in, QueryPtr inner) {
    const std::size_t offset = inner->offset;
    Query outer{.terms = std::vector<QueryTerm>(1), .offset = offset};
    auto& select = std::get<Select>(outer.terms[0].body);
    select.columns = {make_expression(Star{}, offset)};
    select.from = TableReference{.source = std::move(inner), .offset = offset};
    select.offset = offset;
    order_and_limit(in, select);
    outer.settings = settings_clause(in);
    return make_query(std::move(outer));
}

/// A term that has only its operator yet.
QueryTerm set_operator(TokenCursor& in) {
    using enum SetOperator;
    const Token word = in.advance();
    const bool all = in.accept("ALL");
    QueryTerm joint{.is_bare = !all && !in.accept("DISTINCT")};
    if (word.is("UNION")) {
        joint.set_operator = all ? union_all : union_distinct;
    } else if (word.is("INTERSECT")) {
        joint.set_operator = all ? intersect_all : intersect_distinct;
    } else {
        joint.set_operator = all ? except_all : except_distinct;
    }
    return joint;
}

QueryPtr finish_query(TokenCursor& in, Query query) {
    while (at_set_operator(in)) {
        term(in, query, set_operator(in));
    }
    const auto* last = std::get_if<QueryPtr>(&query.terms.back().body);
    const bool ordered = last && (in.at("ORDER BY") || in.at("LIMIT") || in.at("OFFSET") || in.at("FETCH"));
    const bool only_parentheses = last && query.terms.size() == 1 && query.common_tables.empty() &&
                                  query.named_expressions.empty() && query.settings.empty();
    QueryPtr whole = only_parentheses ? *last : make_query(std::move(query));
    return ordered ? ordered_as_a_whole(in, std::move(whole)) : whole;
}

}  // namespace

std::vector<OrderItem> order_by_clause(TokenCursor& in) {
    return in.accept("ORDER BY") ? in.comma_list(order_item) : std::vector<OrderItem>();
}

void with_clause(TokenCursor& in, Query& query) {
    query.recursive = in.accept("RECURSIVE");
    do {
        if (at_common_table(in)) {
            CommonTable& table = query.common_tables.emplace_back(CommonTable{.name = in.expect_name("a name")});
            table.column_aliases = in.at("(") ? column_list(in) : Names();
            in.expect("AS");
            in.accept_any({"MATERIALIZED", "NOT MATERIALIZED"});
            if (const Token word = in.peek(); word.is("INSERT") || word.is("UPDATE") || word.is("DELETE")) {
                writing_table(in, table);
            } else {
                table.query = parenthesized_query(in);
            }
            continue;
        }
        query.named_expressions.push_back(lambda_or_expression(in));
        if (query.named_expressions.back()->alias.empty()) {
            throw in.unexpected("AS and a name");
        }
    } while (in.accept(",") && !in.at("SELECT"));
}

ExpressionPtr select_item(TokenCursor& in) {
    ExpressionPtr value = expression(in);
    const auto name = alias(in);
    return name ? with_alias(value, name->text, name->quoted) : value;
}

bool at_query(const TokenCursor& in) {
    Token token = in.current();
    for (std::size_t depth = 0; token.is("("); token = in.after(token)) {
        check_nesting(++depth, token.offset);
    }
    return token.is("SELECT") || token.is("WITH") || (token.is("FROM") && !in.after(token).is("INFILE")) ||
           (token.is("VALUES") && in.after(token).is("("));
}

bool at_set_operator(const TokenCursor& in) {
    return in.at("UNION") || in.at("INTERSECT") || in.at("EXCEPT");
}

QueryPtr query(TokenCursor& in) {
    const TokenCursor::Nesting nesting(in, query_levels);
    Query result{.offset = in.offset()};
    if (in.accept("WITH")) {
        with_clause(in, result);
    }
    term(in, result);
    return finish_query(in, std::move(result));
}

QueryPtr query_after(TokenCursor& in, QueryPtr first) {
    const TokenCursor::Nesting nesting(in, query_levels);
    Query result{.offset = first->offset};
    result.terms.push_back({.body = std::move(first)});
    return finish_query(in, std::move(result));
}

QueryPtr parenthesized_query(TokenCursor& in) {
    in.expect("(");
    QueryPtr inner = query(in);
    in.expect(")");
    return inner;
}

}  // namespace howdah::grammar
