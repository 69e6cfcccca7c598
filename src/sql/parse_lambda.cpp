#include "sql/parse_lambda.h"

namespace howdah::grammar {

using namespace ast;

bool at_lambda_arrow(const TokenCursor& in, const Expression& left) {
    const auto* name = left.as<Identifier>();
    const Token next = in.peek().is("-") ? in.after(in.peek()) : in.peek();
    const bool is_step =
        next.kind == TokenKind::string || next.kind == TokenKind::number || next.kind == TokenKind::parameter;
    return as_call(left, "tuple") != nullptr || (name != nullptr && name->parts.size() == 1 && !is_step);
}

ExpressionPtr lambda(TokenCursor& in, const ExpressionPtr& head) {
    Names parameters;
    for (const auto& element : key_elements(head)) {
        const auto* identifier = element->as<Identifier>();
        if (!identifier || identifier->parts.size() != 1) {
            throw Error(SqlState::syntax_error, "a lambda's parameter must be a name").at(element->offset);
        }
        parameters.push_back(identifier->parts[0]);
    }
    return make_expression(Lambda{std::move(parameters), expression(in)}, head->offset);
}

ExpressionPtr lambda_or_expression(TokenCursor& in) {
    TokenCursor ahead = in;
    const bool opens = ahead.accept("(");
    if (!ahead.at_name()) {
        return aliased_expression(in);
    }
    const Name parameter = ahead.expect_name("a lambda's parameter");
    const bool encloses_lambda = opens && !ahead.accept(")");
    if (!ahead.accept("->")) {
        return aliased_expression(in);
    }
    in = ahead;
    const TokenCursor::Nesting nesting(in);
    const ExpressionPtr function = lambda(in, make_identifier(parameter));
    if (encloses_lambda) {
        in.expect(")");
    }
    return in.accept("AS") ? with_alias(function, in.expect_name("an alias").text) : function;
}

}  // namespace howdah::grammar
