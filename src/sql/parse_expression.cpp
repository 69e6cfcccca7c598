// Operators, by precedence climbing, and the operands between them.
#include <algorithm>

#include "sql/grammar.h"
#include "sql/parse_lambda.h"
#include "sql/printer.h"

namespace howdah::grammar {

using namespace ast;

namespace {

ExpressionPtr parenthesized(TokenCursor& in) {
    const std::size_t offset = in.advance().offset;
    Expressions elements;
    if (in.at("SELECT") || in.at("WITH") || in.at("FROM") || in.at("VALUES (")) {
        elements.push_back(make_expression(Subquery{query(in)}, offset));
    } else if (!in.at(")")) {
        elements.push_back(aliased_expression(in));
        // Only now does `((SELECT 1) UNION ...)` turn out to be a query.
        if (const auto* first = elements[0]->as<Subquery>(); first && at_set_operator(in)) {
            elements[0] = make_expression(Subquery{query_after(in, first->query)}, offset);
        }
    }
    if (elements.size() == 1 && in.accept(")")) {
        return elements[0];
    }
    while (in.accept(",") && !in.at(")")) {
        elements.push_back(aliased_expression(in));
    }
    in.expect(")");
    return make_operator("tuple", std::move(elements), offset);
}

ExpressionPtr array(TokenCursor& in) {
    const std::size_t offset = in.advance().offset;
    Expressions elements = in.at("]") ? Expressions() : in.comma_list(aliased_expression);
    in.expect("]");
    return make_operator("array", std::move(elements), offset);
}

/// `{'key': value, ...}`.
ExpressionPtr map(TokenCursor& in) {
    const std::size_t offset = in.advance().offset;
    Expressions entries;
    while (!in.at("}") && (entries.empty() || in.accept(","))) {
        entries.push_back(expression(in));
        in.expect(":");
        entries.push_back(expression(in));
    }
    in.expect("}");
    return make_call("map", std::move(entries), offset);
}

/// `{name:Type}`. Where its value is known, that is the call's third argument.
ExpressionPtr query_parameter(TokenCursor& in) {
    const std::size_t offset = in.advance().offset;
    const std::string name = in.expect_name("a parameter's name").text;
    in.expect(":");
    const std::size_t type_offset = in.offset();
    const TypeName type = type_name(in);
    in.expect("}");
    Expressions parts = {make_literal(LiteralKind::string, name, offset),
                         make_literal(LiteralKind::string, to_sql(type), type_offset)};
    if (const std::string* value = in.query_parameter(name)) {
        parts.push_back(make_literal(LiteralKind::string, *value, offset));
        return make_call("queryParameter", std::move(parts), offset);
    }
    return make_operator("queryParameter", std::move(parts), offset);
}

/// A column, `table.*` or a call.
ExpressionPtr named(TokenCursor& in) {
    const bool is_operator_call = in.at("AND (") || in.at("OR (");
    if ((in.at(TokenKind::word) && is_reserved_word(in.current().text) && !is_operator_call) || in.at("GROUP BY") ||
        in.at("ORDER BY")) {
        throw in.unexpected("an expression");
    }
    const std::size_t offset = in.offset();
    if (in.peek().is(".") && in.after(in.after(in.peek())).is("(")) {
        in.accept_any({"PG_CATALOG .", "INFORMATION_SCHEMA .", "PUBLIC ."});
    }
    Names parts = {in.expect_name("an expression")};
    if (in.at("(")) {
        return call(in, parts[0]);
    }
    while (in.at(".") && in.peek().kind != TokenKind::number) {
        in.advance();
        if (at_star(in)) {
            return star(in, std::move(parts), offset);
        }
        parts.push_back(in.expect_name("a name"));
        check_nesting(parts.size(), offset);
    }
    return make_expression(Identifier{std::move(parts)}, offset);
}

ExpressionPtr primary(TokenCursor& in) {
    const std::size_t offset = in.offset();
    if (auto value = literal(in)) {
        return make_expression(std::move(*value), offset);
    }
    if (in.at(TokenKind::parameter)) {
        return parameter(in);
    }
    if (in.at("(")) {
        return parenthesized(in);
    }
    if (in.at("ARRAY [")) {
        in.advance();
    }
    if (in.at("[")) {
        return array(in);
    }
    if (at_star(in)) {
        return star(in, {}, offset);
    }
    if (in.at("{") && !in.at_name()) {
        return in.peek().kind == TokenKind::word || in.peek().kind == TokenKind::quoted_name ? query_parameter(in)
                                                                                             : map(in);
    }
    if (auto form = keyword_form(in)) {
        return form;
    }
    return named(in);
}

/// What follows a dot: `pair.1` or `(pair).name`.
ExpressionPtr element_selector(TokenCursor& in) {
    const std::size_t offset = in.offset();
    if (in.at(TokenKind::number)) {
        return make_expression(number_literal(in.advance()), offset);
    }
    return make_literal(LiteralKind::string, in.expect_name("an element's name or number").text, offset);
}

/// `[i]` or `[i:j]`, in which either end may be left out, after the bracket.
ExpressionPtr subscript(TokenCursor& in, ExpressionPtr array, std::size_t offset) {
    const auto far_end = [&](std::int32_t subscript) {
        return make_literal(LiteralKind::integer, std::to_string(subscript), offset);
    };
    Expressions operands = {std::move(array), in.at(":") ? far_end(0) : aliased_expression(in)};
    if (in.accept(":")) {
        operands.push_back(in.at("]") ? far_end(INT32_MAX) : expression(in));
    }
    in.expect("]");
    return operands.size() == 2 ? make_operator("arrayElement", std::move(operands), offset)
                                : make_call("pg_array_slice", std::move(operands), offset);
}

/// Strings compare by their bytes, which is what these collations ask for.
void collation(TokenCursor& in) {
    in.accept("PG_CATALOG .");
    const std::string name =
        in.at_name() ? TokenCursor(in).expect_name("a collation").text : std::string(in.current().text);
    if (lower_case(name) != "default" && name != "C" && name != "POSIX" && name != "ucs_basic") {
        throw in.unsupported(fmt::format("COLLATE {}", name));
    }
    in.advance();
}

ExpressionPtr postfixed(TokenCursor& in, ExpressionPtr operand) {
    while (true) {
        const std::size_t offset = in.offset();
        if (in.accept("::")) {
            operand = make_cast(std::move(operand), type_name(in), offset);
        } else if (in.accept("[")) {
            operand = subscript(in, std::move(operand), offset);
        } else if (in.accept("COLLATE")) {
            collation(in);
        } else if (in.accept(".")) {
            operand = make_operator("tupleElement", {std::move(operand), element_selector(in)}, offset);
        } else if (in.accept("AT TIME ZONE")) {
            const TokenCursor::Nesting nesting(in);
            ExpressionPtr zone = primary(in);
            zone = in.accept("::") ? make_cast(std::move(zone), type_name(in), offset) : zone;
            operand = make_call("timezone", {std::move(zone), std::move(operand)}, offset);
        } else {
            return operand;
        }
    }
}

ExpressionPtr prefixed(TokenCursor& in) {
    const std::size_t offset = in.offset();
    if (in.accept("NOT")) {
        return make_operator("not", {operation(in, Precedence::negation)}, offset);
    }
    if ((in.at("-") || in.at("+")) && !is_number(in.peek())) {
        const bool negative = in.advance().is("-");
        ExpressionPtr operand = operation(in, Precedence::sign);
        return negative ? make_operator("negate", {std::move(operand)}, offset) : operand;
    }
    if (in.accept("~")) {
        return make_call("bitNot", {operation(in, Precedence::sum)}, offset);
    }
    return postfixed(in, primary(in));
}

ExpressionPtr conditional(TokenCursor& in, ExpressionPtr condition, std::size_t offset) {
    ExpressionPtr then = expression(in);
    in.expect(":");
    return make_call("if", {std::move(condition), std::move(then), operation(in, Precedence::conditional)}, offset);
}

/// What follows IS, apart from NULL and DISTINCT FROM.
ExpressionPtr truth_test(TokenCursor& in, ExpressionPtr operand, std::size_t offset) {
    const bool negated = in.accept("NOT");
    if (in.accept("UNKNOWN")) {
        return make_operator(negated ? "isNotNull" : "isNull", {std::move(operand)}, offset);
    }
    if (!in.at("TRUE") && !in.at("FALSE")) {
        throw in.unexpected("NULL, TRUE, FALSE or DISTINCT FROM");
    }
    return make_operator(negated ? "isDistinctFrom" : "isNotDistinctFrom", {std::move(operand), primary(in)}, offset);
}

/// The right side of `a = ANY (...)` or `a < ALL (...)`. Null if no quantifier is next.
ExpressionPtr quantified(TokenCursor& in, const ExpressionPtr& left, std::string_view function, std::size_t offset) {
    const bool all = in.at("ALL (");
    if (!all && !in.at("ANY (") && !in.at("SOME (")) {
        return nullptr;
    }
    in.advance();
    return make_operator(all ? "allOf" : "anyOf",
                         {left, parenthesized(in), make_literal(LiteralKind::string, std::string(function), offset)},
                         offset);
}

/// `OPERATOR(pg_catalog.~)` is the operator itself, and binds as `~` does whichever it is.
ExpressionPtr qualified_operator(TokenCursor& in, const ExpressionPtr& left, std::size_t offset) {
    in.accept("PG_CATALOG .");
    const auto* infix = std::ranges::find(infix_operators, in.current().text, &InfixOperator::phrase);
    if (!in.at(TokenKind::symbol) || infix == infix_operators.end()) {
        throw in.unexpected("an operator");
    }
    in.advance();
    in.expect(")");
    if (auto whole = quantified(in, left, infix->function, offset)) {
        return whole;
    }
    return make_operator(std::string(infix->function), {left, operation(in, Precedence::sum)}, offset);
}

/// ESCAPE can also be an alias.
bool at_escape(const TokenCursor& in) {
    return in.at("ESCAPE") && (in.peek().kind == TokenKind::string || in.peek().kind == TokenKind::parameter);
}

ExpressionPtr similar_to(TokenCursor& in, const ExpressionPtr& left, std::size_t offset) {
    const bool negated = in.accept("NOT");
    in.expect("SIMILAR TO");
    Expressions pattern = {operation(in, Precedence::concatenation)};
    if (at_escape(in)) {
        in.advance();
        pattern.push_back(primary(in));
    }
    return make_operator(negated ? "notRegexpMatch" : "regexpMatch",
                         {left, make_call("similar_to_escape", std::move(pattern), offset)}, offset);
}

ExpressionPtr apply(TokenCursor& in, const InfixOperator& infix, ExpressionPtr left) {
    const std::size_t offset = in.offset();
    in.expect(infix.phrase);
    if (infix.form == OperatorForm::binary &&
        (infix.precedence == Precedence::comparison || infix.precedence == Precedence::concatenation)) {
        if (auto membership = quantified(in, left, infix.function, offset)) {
            return membership;
        }
    }
    const Precedence tighter = tighter_than(infix.precedence);
    Expressions operands = {std::move(left)};
    if (infix.form != OperatorForm::suffix) {
        operands.push_back(operation(in, tighter));
    }
    if (infix.form == OperatorForm::range) {
        in.expect("AND");
        operands.push_back(operation(in, tighter));
    }
    while (infix.form == OperatorForm::chain && in.accept(infix.phrase)) {
        operands.push_back(operation(in, tighter));
    }
    if (infix.phrase.ends_with("LIKE") && at_escape(in)) {
        in.advance();
        operands[1] = make_call("like_escape", {operands[1], primary(in)}, offset);
    }
    return make_operator(std::string(infix.function), std::move(operands), offset);
}

/// Whether the `?` at the cursor is that of `a ? b : c`, and not jsonb's.
bool at_conditional(const TokenCursor& in) {
    int depth = 0;
    for (Token token = in.peek(); depth >= 0 && token.kind != TokenKind::end && !token.is(";");
         token = in.after(token)) {
        if (depth == 0 && (token.is(":") || token.is(",") || token.is("FROM") || token.is("SELECT"))) {
            return token.is(":");
        }
        depth += (token.is("(") || token.is("[") || token.is("{")) - (token.is(")") || token.is("]") || token.is("}"));
    }
    return false;
}

/// Applies the next operator to `left`. Null if there is none that binds as tightly as `loosest`.
ExpressionPtr extend(TokenCursor& in, const ExpressionPtr& left, Precedence loosest) {
    if (in.at("IN PARTITION")) {
        return nullptr;  // A clause of ALTER TABLE.
    }
    const std::size_t offset = in.offset();
    if (in.at("?") && at_conditional(in)) {
        return loosest <= Precedence::conditional && in.accept("?") ? conditional(in, left, offset) : nullptr;
    }
    if (loosest <= Precedence::lambda && in.at("->") && at_lambda_arrow(in, *left)) {
        in.advance();
        return lambda(in, left);
    }
    const auto* infix = std::ranges::find_if(infix_operators, [&](const auto& entry) { return in.at(entry.phrase); });
    if (infix != infix_operators.end()) {
        return infix->precedence >= loosest ? apply(in, *infix, left) : nullptr;
    }
    if (loosest <= Precedence::is && in.accept("IS")) {
        return truth_test(in, left, offset);
    }
    if (loosest <= Precedence::concatenation && in.accept("OPERATOR (")) {
        return qualified_operator(in, left, offset);
    }
    if (loosest <= Precedence::comparison && (in.at("SIMILAR TO") || in.at("NOT SIMILAR TO"))) {
        return similar_to(in, left, offset);
    }
    return nullptr;
}

bool ends_list_item(const Token& token) {
    return token.text.empty() || token.text == "," || token.text == ")" || token.text == ";" || token.is("WHERE") ||
           token.is("FROM");
}

}  // namespace

ExpressionPtr operation(TokenCursor& in, Precedence loosest) {
    const TokenCursor::Nesting nesting(in);
    // Long lists of values are most of what is parsed, and need no search for operators.
    const bool is_value = in.at(TokenKind::number) || in.at(TokenKind::string);
    ExpressionPtr left = is_value ? primary(in) : prefixed(in);
    if (is_value && !ends_list_item(in.current())) {
        left = postfixed(in, std::move(left));
    }
    while (!ends_list_item(in.current())) {
        ExpressionPtr extended = extend(in, left, loosest);
        if (!extended) {
            break;
        }
        left = std::move(extended);
    }
    return left;
}

ExpressionPtr expression(TokenCursor& in) {
    return operation(in, Precedence::lambda);
}

ExpressionPtr aliased_expression(TokenCursor& in) {
    ExpressionPtr value = expression(in);
    return in.accept("AS") ? with_alias(value, in.expect_name("an alias").text) : value;
}

std::optional<Name> alias(TokenCursor& in) {
    if (in.accept("AS") || in.at(TokenKind::quoted_name) ||
        (in.at(TokenKind::word) && !is_clause_word(in.current().text))) {
        return in.expect_name("an alias");
    }
    return std::nullopt;
}

ExpressionPtr make_cast(ExpressionPtr operand, TypeName type, std::size_t offset) {
    return make_expression(Cast{std::move(operand), std::make_shared<const TypeName>(std::move(type))}, offset);
}

}  // namespace howdah::grammar
