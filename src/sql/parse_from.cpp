// Tables and joins.
#include <algorithm>
#include <array>

#include "sql/grammar.h"

namespace howdah::grammar {

using namespace ast;

namespace {

bool accept_strictness(TokenCursor& in, Join& join) {
    using enum JoinStrictness;
    for (const auto& [word, strictness] :
         {std::pair{"ALL", all}, {"ANY", any}, {"SEMI", semi}, {"ANTI", anti}, {"ASOF", asof}}) {
        if (in.accept(word)) {
            join.strictness = strictness;
            return true;
        }
    }
    return false;
}

bool accept_kind(TokenCursor& in, Join& join) {
    using enum JoinKind;
    for (const auto& [word, kind] :
         {std::pair{"INNER", inner}, {"LEFT", left}, {"RIGHT", right}, {"FULL", full}, {"CROSS", cross}}) {
        if (in.accept(word)) {
            join.kind = kind;
            return true;
        }
    }
    return false;
}

/// The words up to and with JOIN. The strictness may stand before or after the kind.
bool accept_join_words(TokenCursor& in, Join& join) {
    in.refuse({"PASTE JOIN"});
    join.global = in.accept("GLOBAL");
    join.natural = in.accept("NATURAL");
    const bool strictness_first = accept_strictness(in, join);
    const bool has_kind = accept_kind(in, join);
    if (has_kind) {
        in.accept("OUTER");
        if (!strictness_first && accept_strictness(in, join)) {
            in.accept("OUTER");
        }
    }
    if (in.offset() == join.offset && !in.at("JOIN")) {
        return false;
    }
    in.expect("JOIN");
    if (join.natural && (join.kind == JoinKind::cross || join.strictness == JoinStrictness::asof)) {
        throw Error(SqlState::syntax_error, "a CROSS or ASOF join cannot be NATURAL").at(join.offset);
    }
    if (join.strictness == JoinStrictness::semi || join.strictness == JoinStrictness::anti) {
        join.kind = has_kind ? join.kind : JoinKind::left;
        if (join.kind != JoinKind::left && join.kind != JoinKind::right) {
            throw Error(SqlState::syntax_error, "a SEMI or ANTI join must be LEFT or RIGHT").at(join.offset);
        }
    }
    return true;
}

void join_condition(TokenCursor& in, Join& join) {
    if (in.accept("ON")) {
        join.on = aliased_expression(in);
    } else if (in.accept("USING")) {
        join.using_columns = in.at("(") ? column_list(in) : in.comma_list(dotted_column);
    } else {
        throw in.unexpected("ON or USING");
    }
}

/// Reads the next join onto `select`, if there is one.
bool accept_join(TokenCursor& in, Select& select) {
    if (const bool left = in.accept("LEFT ARRAY JOIN"); left || in.accept_any({"ARRAY JOIN", "INNER ARRAY JOIN"})) {
        select.joins.emplace_back(ArrayJoin{in.comma_list(select_item), left});
        return true;
    }
    Join join{.offset = in.offset()};
    if (in.accept(",")) {
        join.kind = JoinKind::cross;
        join.is_comma = true;
    } else if (!accept_join_words(in, join)) {
        return false;
    }
    join.table = table_reference(in);
    if (join.kind != JoinKind::cross && !join.natural) {
        join_condition(in, join);
    }
    select.joins.emplace_back(std::move(join));
    return true;
}

/// Tells `((SELECT ...) AS a JOIN b ...)` from `((SELECT ...) UNION ...)`, by what follows the opening parentheses'
/// ends.
bool at_joined_subquery(const TokenCursor& in) {
    constexpr std::array after_query = {")",     "UNION",  "INTERSECT", "EXCEPT", "ORDER",
                                        "LIMIT", "OFFSET", "FETCH",     "FOR",    "SETTINGS"};
    Token token = in.current();
    std::size_t opening = 0;  // Those that are still open.
    for (; token.is("("); token = in.after(token)) {
        ++opening;
    }
    for (std::size_t depth = opening; opening > 1 && token.kind != TokenKind::end; token = in.after(token)) {
        depth += token.is("(") ? 1 : 0;
        depth -= token.is(")") ? 1 : 0;
        if (depth < opening) {
            opening = depth;
            if (std::ranges::none_of(after_query, [&](std::string_view word) { return in.after(token).is(word); })) {
                return true;
            }
        }
    }
    return false;
}

QueryPtr nested_join(TokenCursor& in) {
    const TokenCursor::Nesting nesting(in, query_levels);
    Select select{.offset = in.advance().offset};
    from_clause(in, select);
    in.expect(")");
    return std::get<QueryPtr>(make_nested_join(std::move(select)).source);
}

/// `TABLESAMPLE method (percent)` is a subquery that keeps each row by that chance, whatever the method.
TableReference sampled(TokenCursor& in, TableReference table) {
    const auto* name = std::get_if<TableName>(&table.source);
    if (!name || !in.accept_any({"SYSTEM (", "BERNOULLI ("})) {
        throw in.unexpected("SYSTEM or BERNOULLI, after a table");
    }
    const std::size_t offset = table.offset;
    const ExpressionPtr percent_of_rand = make_literal(LiteralKind::real, "42949672.96", offset);
    const ExpressionPtr bound =
        make_call("multiply", {make_call("toFloat64", {expression(in)}, offset), percent_of_rand}, offset);
    in.expect(")");
    in.refuse({"REPEATABLE"}, "TABLESAMPLE with");
    Name alias = table.alias.value_or(name->table);
    return {.source = make_select({make_expression(Star{}, offset)}, std::move(table),
                                  make_call("less", {make_call("rand", {}, offset), bound}, offset)),
            .alias = std::move(alias),
            .offset = offset};
}

}  // namespace

Name dotted_column(TokenCursor& in) {
    Name name = in.expect_name("a column name");
    while (in.accept(".")) {
        name.text += "." + in.expect_name("a column name").text;
    }
    if (in.at("[")) {
        throw in.unsupported("assigning to a subscript").with_hint("Assign the whole value.");
    }
    return name;
}

Names column_list(TokenCursor& in) {
    in.expect("(");
    Names names;
    do {
        names.push_back(dotted_column(in));
    } while (in.accept(",") && !in.at(")"));
    in.expect(")");
    return names;
}

TableName table_name(TokenCursor& in) {
    TableName name{.table = in.expect_name("a table name")};
    if (in.accept(".")) {
        name.database = std::exchange(name.table, in.expect_name("a table name"));
    }
    if (name.database && in.accept(".")) {
        const Name schema = std::exchange(name.table, in.expect_name("a table name"));
        const bool is_own = lower_case(schema.text) == "pg_catalog" || lower_case(schema.text) == "information_schema";
        name.database->text = is_own ? schema.text : name.database->text + "." + schema.text;
    }
    return name;
}

/// These take their columns from a list of names and types after the call, or from a composite type.
static void refuse_record_function(const Name& function) {
    const std::string name = lower_case(function.text);
    if (name.starts_with("json") && (name.ends_with("_record") || name.ends_with("_recordset"))) {
        throw Error(SqlState::feature_not_supported, "function {} is not supported", name)
            .with_hint("Open an array with jsonb_array_elements, and read each field with ->> and a cast.")
            .at(function.offset);
    }
}

TableReference table_reference(TokenCursor& in) {
    TableReference table{.offset = in.offset()};
    table.lateral = in.accept("LATERAL");
    if (const Token next = in.at("ONLY") ? in.peek() : Token();
        next.kind == TokenKind::quoted_name || (next.kind == TokenKind::word && !is_clause_word(next.text))) {
        in.advance();  // No table inherits from another.
    }
    const auto starts_clause = [&](std::string_view word) { return in.at(word); };
    if (std::ranges::any_of(std::array{"SELECT", "FROM", "WHERE", "HAVING", "ON", "USING", "AS", "WITH"},
                            starts_clause)) {
        throw in.unexpected("a table name");
    }
    if (in.at("(") && (!at_query(in) || at_joined_subquery(in))) {
        table.source = nested_join(in);
        table.is_nested_join = true;
    } else if (in.at("(")) {
        table.source = parenthesized_query(in);
    } else if (TableName name = table_name(in); in.at("(")) {
        refuse_record_function(name.table);
        TableFunction function{name.table, argument_list(in), in.accept("WITH ORDINALITY")};
        // A view with parameters keeps its database in its name. Other functions are the same in all.
        if (name.database && !function.arguments.empty() && as_call(*function.arguments[0], "equals")) {
            function.name.text = name.database->text + "." + name.table.text;
        }
        table.source = std::move(function);
    } else {
        table.source = std::move(name);
    }
    table.final = in.accept("FINAL");
    table.alias = alias(in);
    if (table.alias && in.at("(")) {
        table.column_aliases = column_list(in);
    }
    table.final = table.final || in.accept("FINAL");
    if (in.accept("SAMPLE")) {
        table.sample = expression(in);
        table.sample_offset = in.accept("OFFSET") ? expression(in) : nullptr;
    }
    return in.accept("TABLESAMPLE") ? sampled(in, std::move(table)) : table;
}

void from_clause(TokenCursor& in, Select& select) {
    select.from = table_reference(in);
    while (accept_join(in, select)) {
        check_nesting(select.joins.size() * query_levels, in.offset());
    }
}

}  // namespace howdah::grammar
