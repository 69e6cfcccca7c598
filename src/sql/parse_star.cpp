// `*` and COLUMNS, with EXCEPT, REPLACE and APPLY.
#include "sql/grammar.h"
#include "sql/parse_lambda.h"

namespace howdah::grammar {

using namespace ast;

namespace {

/// Reads one item, or a list of them in parentheses.
template <typename Read>
void one_or_list(TokenCursor& in, Read read_item) {
    const bool is_list = in.accept("(");
    do {
        read_item();
    } while (is_list && in.accept(","));
    if (is_list) {
        in.expect(")");
    }
}

bool accept_except(TokenCursor& in, Star& star) {
    if (!in.at("EXCEPT")) {
        return false;
    }
    TokenCursor ahead = in;
    ahead.advance();
    if (ahead.at("ALL") || ahead.at("DISTINCT") || at_query(ahead)) {
        return false;
    }
    in.advance();
    star.is_strict = in.accept("STRICT") || star.is_strict;
    one_or_list(in, [&] {
        in.at(TokenKind::string) ? star.except_patterns.push_back(in.expect_string())
                                 : star.except.push_back(dotted_column(in));
    });
    return true;
}

ColumnChange replace_clause(TokenCursor& in) {
    ColumnChange change{.is_strict = in.accept("STRICT")};
    one_or_list(in, [&] {
        const ExpressionPtr value = expression(in);
        in.expect("AS");
        change.replacements.push_back(with_alias(value, dotted_column(in).text));
    });
    return change;
}

/// `f` is `x -> f(x)`, and `quantile(0.9)` is `x -> quantile(0.9)(x)`.
ExpressionPtr applied_function(TokenCursor& in) {
    if (in.peek().is("->")) {
        return lambda_or_expression(in);
    }
    const Name function = in.expect_name("a function's name or a lambda");
    const Name parameter{"_column", false, function.offset};
    Call call{.name = function.text, .arguments = {make_identifier(parameter)}};
    call.parameters = in.at("(") ? argument_list(in) : Expressions();
    return make_expression(Lambda{{parameter}, make_expression(std::move(call), function.offset)}, function.offset);
}

ColumnChange apply_clause(TokenCursor& in) {
    const bool is_enclosed = in.accept("(");
    ColumnChange change{.function = applied_function(in)};
    if (is_enclosed) {
        in.expect(")");
    }
    return change;
}

void columns_matcher(TokenCursor& in, Star& star) {
    in.expect("COLUMNS (");
    if (in.at(TokenKind::string)) {
        star.pattern = in.expect_string();
    } else {
        star.listed = in.comma_list(expression);
    }
    in.expect(")");
}

}  // namespace

bool at_star(const TokenCursor& in) {
    return in.at("*") || in.at("COLUMNS (");
}

ExpressionPtr star(TokenCursor& in, Names qualifier, std::size_t offset) {
    Star result{.qualifier = std::move(qualifier)};
    if (!in.accept("*")) {
        columns_matcher(in, result);
    }
    while (true) {
        if (in.accept("REPLACE")) {
            result.changes.push_back(replace_clause(in));
        } else if (in.accept("APPLY")) {
            result.changes.push_back(apply_clause(in));
        } else if (!accept_except(in, result)) {
            return make_expression(std::move(result), offset);
        }
        check_nesting(result.changes.size(), offset);
    }
}

}  // namespace howdah::grammar
