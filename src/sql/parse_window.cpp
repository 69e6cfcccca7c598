// Windows, and the other clauses of an aggregate's call.
#include "sql/grammar.h"

namespace howdah::grammar {

using namespace ast;

namespace {

FrameBound frame_bound(TokenCursor& in) {
    using enum FrameBound::Kind;
    for (const auto& [phrase, kind] : {std::pair{"UNBOUNDED PRECEDING", unbounded_preceding},
                                       {"UNBOUNDED FOLLOWING", unbounded_following},
                                       {"CURRENT ROW", current_row}}) {
        if (in.accept(phrase)) {
            return {kind};
        }
    }
    ExpressionPtr distance = operation(in, Precedence::comparison);
    if (in.accept("PRECEDING")) {
        return {preceding, std::move(distance)};
    }
    in.expect("FOLLOWING");
    return {following, std::move(distance)};
}

std::optional<Frame> frame(TokenCursor& in) {
    using enum Frame::Unit;
    for (const auto& [word, unit] : {std::pair{"ROWS", rows}, {"RANGE", range}, {"GROUPS", groups}}) {
        if (!in.accept(word)) {
            continue;
        }
        const bool has_end = in.accept("BETWEEN");
        Frame result{.unit = unit, .start = frame_bound(in)};
        if (has_end) {
            in.expect("AND");
            result.end = frame_bound(in);
        }
        in.refuse({"EXCLUDE"}, "a frame with");
        return result;
    }
    return std::nullopt;
}

}  // namespace

Window window(TokenCursor& in) {
    if (!in.accept("(")) {
        return {.base = in.expect_name("a window")};
    }
    Window result;
    if (in.at_name() && !in.at("PARTITION BY") && !in.at("ORDER BY") && !in.at("ROWS") && !in.at("RANGE") &&
        !in.at("GROUPS")) {
        result.base = in.expect_name("a window");
    }
    if (in.accept("PARTITION BY")) {
        result.partition_by = in.comma_list(aliased_expression);
    }
    result.order_by = order_by_clause(in);
    result.frame = frame(in);
    in.expect(")");
    return result;
}

std::shared_ptr<const CallClauses> call_clauses(TokenCursor& in, std::vector<OrderItem> order_by) {
    CallClauses clauses{.order_by = std::move(order_by)};
    if (clauses.order_by.empty() && in.accept("WITHIN GROUP (")) {
        clauses.within_group = true;
        clauses.order_by = order_by_clause(in);
        in.expect(clauses.order_by.empty() ? "ORDER BY" : ")");
    }
    if (in.accept("FILTER ( WHERE")) {
        clauses.filter = expression(in);
        in.expect(")");
    }
    if (in.accept("OVER")) {
        clauses.over = window(in);
    }
    const bool has_any = !clauses.order_by.empty() || clauses.filter || clauses.over;
    return has_any ? std::make_shared<const CallClauses>(std::move(clauses)) : nullptr;
}

}  // namespace howdah::grammar
