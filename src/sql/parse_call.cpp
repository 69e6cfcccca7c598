// Calls, and the forms that SQL spells with keywords, which become calls too.
#include <algorithm>
#include <array>

#include "sql/grammar.h"
#include "sql/parse_lambda.h"

namespace howdah::grammar {

using namespace ast;

namespace {

struct TimeUnit {
    std::string_view word;
    std::string_view short_word;
    std::string_view name;      ///< As `dateDiff` takes it.
    std::string_view interval;  ///< The function that makes an interval of it.
};

constexpr auto time_units = std::to_array<TimeUnit>({
    {"NANOSECOND", "NS", "nanosecond", "toIntervalNanosecond"},
    {"MICROSECOND", "MCS", "microsecond", "toIntervalMicrosecond"},
    {"MILLISECOND", "MS", "millisecond", "toIntervalMillisecond"},
    {"SECOND", "SS", "second", "toIntervalSecond"},
    {"MINUTE", "MI", "minute", "toIntervalMinute"},
    {"HOUR", "HH", "hour", "toIntervalHour"},
    {"DAY", "DD", "day", "toIntervalDay"},
    {"WEEK", "WK", "week", "toIntervalWeek"},
    {"MONTH", "MM", "month", "toIntervalMonth"},
    {"QUARTER", "QQ", "quarter", "toIntervalQuarter"},
    {"YEAR", "YYYY", "year", "toIntervalYear"},
});

/// The unit that a word names, in the singular or the plural.
const TimeUnit* find_time_unit(std::string_view text) {
    const Token word{TokenKind::word, text};
    const bool plural = text.ends_with('s') || text.ends_with('S');
    const Token singular{TokenKind::word, text.substr(0, text.size() - (plural ? 1 : 0))};
    const auto* unit = std::ranges::find_if(
        time_units, [&](const TimeUnit& entry) { return singular.is(entry.word) || word.is(entry.short_word); });
    return unit == time_units.end() ? nullptr : unit;
}

/// The unit at the cursor, as a word or a string.
const TimeUnit* time_unit_at(const TokenCursor& in) {
    if (in.at(TokenKind::string)) {
        return find_time_unit(TokenCursor(in).expect_string());
    }
    return find_time_unit(in.current().text);
}

const TimeUnit& expect_time_unit(TokenCursor& in) {
    const TimeUnit* unit = time_unit_at(in);
    if (!unit) {
        throw in.unexpected("a unit of time, such as DAY");
    }
    in.advance();
    return *unit;
}

ExpressionPtr make_interval(const TimeUnit& unit, ExpressionPtr count, std::size_t offset) {
    return make_call(std::string(unit.interval), {std::move(count)}, offset);
}

/// `INTERVAL '3 days'` is ClickHouse's interval of one unit. Any other text makes PostgreSQL's.
ExpressionPtr interval_from_text(const std::string& text, std::size_t offset) {
    const std::size_t digits_end =
        std::min(text.find_first_not_of("0123456789", text.starts_with('-') ? 1 : 0), text.size());
    const std::size_t unit_start = std::min(text.find_first_not_of(' ', digits_end), text.size());
    const TimeUnit* unit = find_time_unit(std::string_view(text).substr(unit_start));
    if (unit && digits_end > (text.starts_with('-') ? 1 : 0) && !unit->word.ends_with("ISECOND") &&
        !unit->word.ends_with("OSECOND")) {
        return make_interval(*unit, make_literal(LiteralKind::integer, text.substr(0, digits_end), offset), offset);
    }
    return make_cast(make_literal(LiteralKind::string, text, offset), {.name = "interval", .offset = offset}, offset);
}

/// Whether INTERVAL starts an interval here, and is not the name of a column.
bool at_interval(const TokenCursor& in) {
    if (!in.at("INTERVAL")) {
        return false;
    }
    const Token next = in.peek();
    if (next.is("-") || next.is("+")) {
        return find_time_unit(in.after(in.after(next)).text) != nullptr;
    }
    if (next.kind == TokenKind::word && !next.is("CASE")) {
        const Token third = in.after(next);
        return !is_clause_word(next.text) && !third.is(",") && !third.is(")") && third.kind != TokenKind::end &&
               !is_clause_word(third.text);
    }
    return next.is("(") || (next.kind != TokenKind::symbol && next.kind != TokenKind::end);
}

ExpressionPtr interval(TokenCursor& in) {
    const std::size_t offset = in.advance().offset;
    if (in.at(TokenKind::string) && !find_time_unit(in.peek().text)) {
        return interval_from_text(in.expect_string(), offset);
    }
    if (in.at(TokenKind::string)) {
        const std::string count = in.expect_string();
        return interval_from_text(fmt::format("{} {}", count, in.advance().text), offset);
    }
    ExpressionPtr count = operation(in, Precedence::sum);
    return make_interval(expect_time_unit(in), std::move(count), offset);
}

ExpressionPtr case_expression(TokenCursor& in) {
    const std::size_t offset = in.advance().offset;
    Expressions arguments;
    const bool has_subject = !in.at("WHEN");
    if (has_subject) {
        arguments.push_back(expression(in));
    }
    do {
        in.expect("WHEN");
        arguments.push_back(expression(in));
        in.expect("THEN");
        arguments.push_back(expression(in));
    } while (in.at("WHEN"));
    arguments.push_back(in.accept("ELSE") ? expression(in) : make_literal(LiteralKind::null, "", offset));
    in.expect("END");
    return make_call(has_subject ? "caseWithExpression" : "multiIf", std::move(arguments), offset);
}

/// `DATE '...'`, `TIMESTAMP WITH TIME ZONE '...'` and their kin, or null.
ExpressionPtr typed_literal(TokenCursor& in) {
    const std::size_t offset = in.offset();
    const auto text = [&] { return make_literal(LiteralKind::string, in.expect_string(), offset); };
    const bool long_name = in.at("TIMESTAMP WITH TIME") || in.at("TIMESTAMP WITHOUT TIME") || in.at("DOUBLE PRECISION");
    if (!long_name && (in.peek().kind != TokenKind::string || is_clause_word(in.current().text))) {
        return nullptr;
    }
    TypeName type = type_name(in);
    return make_cast(text(), std::move(type), offset);
}

// Each of the forms below starts after its opening parenthesis and stops before the closing one.

/// Reads further arguments, each after a comma.
ExpressionPtr finish_call(TokenCursor& in, const Name& function, Expressions arguments) {
    while (in.accept(",")) {
        arguments.push_back(aliased_expression(in));
    }
    return make_call(function.text, std::move(arguments), function.offset);
}

ExpressionPtr cast_form(TokenCursor& in, const Name& function) {
    ExpressionPtr operand = expression(in);
    if (in.at("AS") && (in.after(in.peek()).is("AS") || in.after(in.peek()).is(","))) {
        operand = with_alias(operand, alias(in)->text);
    }
    if (in.accept("AS")) {
        return make_cast(std::move(operand), type_name(in), function.offset);
    }
    if (!in.accept(",")) {
        throw in.unexpected("AS and a type");
    }
    const ExpressionPtr type = aliased_expression(in);
    const auto* text = type->as<Literal>();
    if (!text || text->kind != LiteralKind::string) {
        return make_call("CAST", {std::move(operand), type}, function.offset);
    }
    try {
        return make_cast(std::move(operand), parse_type_name(text->text), function.offset);
    } catch (const Error& error) {
        // Its offset counts within the string, not the statement.
        throw Error(error.state(), "invalid type name: {}", error.message()).at(type->offset);
    }
}

ExpressionPtr extract_form(TokenCursor& in, const Name& function) {
    if (!in.peek().is("FROM")) {
        return finish_call(in, function, {aliased_expression(in)});
    }
    const TimeUnit* unit = time_unit_at(in);
    const std::string written =
        in.at(TokenKind::string) ? in.expect_string() : in.expect_name("a field, such as DAY").text;
    in.expect("FROM");
    const ExpressionPtr field =
        make_literal(LiteralKind::string, lower_case(unit ? unit->name : written), function.offset);
    return make_operator("extract", {field, aliased_expression(in)}, function.offset);
}

ExpressionPtr substring_form(TokenCursor& in, const Name& function) {
    Expressions arguments = {aliased_expression(in)};
    if (in.accept("FROM")) {
        arguments.push_back(aliased_expression(in));
    } else if (in.at("FOR")) {
        arguments.push_back(make_literal(LiteralKind::integer, "1", function.offset));
    }
    if (in.accept("FOR")) {
        arguments.push_back(aliased_expression(in));
    }
    return finish_call(in, {"substring", false, function.offset}, std::move(arguments));
}

ExpressionPtr overlay_form(TokenCursor& in, const Name& function) {
    Expressions arguments = {aliased_expression(in)};
    for (const char* word : {"PLACING", "FROM", "FOR"}) {
        if (in.accept(word)) {
            arguments.push_back(expression(in));
        }
    }
    return finish_call(in, function, std::move(arguments));
}

/// The one function that takes named arguments: `make_interval(days => 1)`.
ExpressionPtr make_interval_form(TokenCursor& in, const Name& function) {
    constexpr std::array names = {"YEARS", "MONTHS", "WEEKS", "DAYS", "HOURS", "MINS", "SECS"};
    Expressions arguments(names.size(), make_literal(LiteralKind::integer, "0", function.offset));
    for (std::size_t position = 0; position < names.size() && !in.at(")"); ++position) {
        if (position > 0) {
            in.expect(",");
        }
        const auto* named =
            std::ranges::find_if(names, [&](const char* name) { return in.accept(fmt::format("{} = >", name)); });
        arguments[named == names.end() ? position : named - names.begin()] = expression(in);
    }
    return make_call(function.text, std::move(arguments), function.offset);
}

ExpressionPtr position_form(TokenCursor& in, const Name& function) {
    const ExpressionPtr first = aliased_expression(in);
    const Name position{"position", false, function.offset};
    // `needle IN haystack` has been read as the operator IN.
    if (const Call* within = as_call(*first, "in"); within && within->is_operator && in.at(")")) {
        return finish_call(in, position, {within->arguments[1], within->arguments[0]});
    }
    return finish_call(in, position, {first});
}

ExpressionPtr trim_form(TokenCursor& in, const Name& function) {
    Name side{"trimBoth", false, function.offset};
    if (in.accept("LEADING")) {
        side.text = "trimLeft";
    } else if (in.accept("TRAILING")) {
        side.text = "trimRight";
    } else {
        in.accept("BOTH");
    }
    in.accept("FROM");
    Expressions arguments = {aliased_expression(in)};
    if (in.accept("FROM")) {
        arguments.insert(arguments.begin(), aliased_expression(in));
    }
    return finish_call(in, side, std::move(arguments));
}

ExpressionPtr date_diff_form(TokenCursor& in, const Name& function) {
    const std::size_t offset = in.offset();
    ExpressionPtr unit = in.at(TokenKind::word) && time_unit_at(in)
                             ? make_literal(LiteralKind::string, std::string(expect_time_unit(in).name), offset)
                             : aliased_expression(in);
    return finish_call(in, {"dateDiff", false, function.offset}, {std::move(unit)});
}

/// `(unit, count, date)` or `(date, interval)`.
ExpressionPtr date_shift_form(TokenCursor& in, const Name& function, const char* arithmetic) {
    const TimeUnit* unit = time_unit_at(in);
    const ExpressionPtr call = finish_call(in, function, {aliased_expression(in)});
    const Expressions& arguments = call->as<Call>()->arguments;
    if (unit && arguments.size() == 3) {
        return make_call(arithmetic, {arguments[2], make_interval(*unit, arguments[1], function.offset)},
                         function.offset);
    }
    if (arguments.size() != 2) {
        throw Error(SqlState::syntax_error, "{} takes (unit, count, date) or (date, interval)", function.text)
            .at(function.offset);
    }
    return make_call(arithmetic, arguments, function.offset);
}

/// Null if `function` has no syntax of its own.
ExpressionPtr special_form(TokenCursor& in, const Name& function) {
    const auto is = [word = Token{TokenKind::word, function.text}](auto... names) { return (word.is(names) || ...); };
    if (is("CAST")) {
        return cast_form(in, function);
    }
    if (is("EXTRACT")) {
        return extract_form(in, function);
    }
    if (is("SUBSTRING")) {
        return substring_form(in, function);
    }
    if (is("OVERLAY")) {
        return overlay_form(in, function);
    }
    if (is("MAKE_INTERVAL")) {
        return make_interval_form(in, function);
    }
    if (is("POSITION")) {
        return position_form(in, function);
    }
    if (is("TRIM")) {
        return trim_form(in, function);
    }
    if (is("DATEDIFF", "DATE_DIFF", "TIMESTAMPDIFF", "TIMESTAMP_DIFF")) {
        return date_diff_form(in, function);
    }
    if (is("DATEADD", "DATE_ADD", "TIMESTAMPADD", "TIMESTAMP_ADD")) {
        return date_shift_form(in, function, "plus");
    }
    if (is("DATESUB", "DATE_SUB", "TIMESTAMPSUB", "TIMESTAMP_SUB")) {
        return date_shift_form(in, function, "minus");
    }
    if (is("EXISTS") || (is("ARRAY") && (in.at("SELECT") || in.at("WITH")))) {
        const std::size_t offset = in.offset();
        return make_call(is("ARRAY") ? "arrayOfQuery" : "exists", {make_expression(Subquery{query(in)}, offset)},
                         function.offset);
    }
    return is("ROW") ? finish_call(in, {"tuple", false, function.offset}, {aliased_expression(in)}) : nullptr;
}

/// ClickHouse's functions of arrays and maps. PostgreSQL's have an underscore.
bool may_take_lambda(std::string_view function) {
    const std::string name = lower_case(function);
    return (name.starts_with("array") || name.starts_with("map")) && name != "array" && name != "map" &&
           name.find('_') == name.npos;
}

ExpressionPtr argument(TokenCursor& in, bool may_be_lambda) {
    const std::size_t offset = in.offset();
    if (in.at("SELECT") || in.at("WITH")) {
        return make_expression(Subquery{query(in)}, offset);
    }
    return may_be_lambda ? lambda_or_expression(in) : aliased_expression(in);
}

/// None or more, and perhaps a last comma.
Expressions arguments(TokenCursor& in, bool takes_lambda = false) {
    Expressions list;
    while (!in.at(")") && (list.empty() || (in.accept(",") && !in.at(")")))) {
        list.push_back(argument(in, takes_lambda));
    }
    return list;
}

/// In `f(x, y -> body, a, b)`, the names before the first lambda are its parameters too.
void gather_lambda_parameters(Expressions& arguments) {
    Names parameters;
    auto next = arguments.begin();
    for (; next != arguments.end() && (*next)->as<Identifier>() && (*next)->as<Identifier>()->parts.size() == 1;
         ++next) {
        parameters.push_back((*next)->as<Identifier>()->parts[0]);
    }
    const Lambda* lambda = next == arguments.end() ? nullptr : (*next)->as<Lambda>();
    if (lambda && !parameters.empty() && lambda->parameters.size() == 1) {
        parameters.push_back(lambda->parameters[0]);
        *next = make_expression(Lambda{std::move(parameters), lambda->body}, arguments[0]->offset);
        arguments.erase(arguments.begin(), next);
    }
}

/// Reads arguments into `call`, up to and with the closing parenthesis. Returns the ORDER BY among them.
std::vector<OrderItem> call_arguments(TokenCursor& in, Call& call) {
    call.distinct = in.accept("DISTINCT");
    if (in.at("ALL") && in.peek().kind != TokenKind::symbol && !is_clause_word(in.peek().text)) {
        in.advance();
    }
    call.arguments = arguments(in, may_take_lambda(call.name));
    if (may_take_lambda(call.name)) {
        gather_lambda_parameters(call.arguments);
    }
    std::vector<OrderItem> order_by = order_by_clause(in);
    in.expect(")");
    return order_by;
}

}  // namespace

Expressions argument_list(TokenCursor& in) {
    in.expect("(");
    Expressions list = arguments(in);
    in.expect(")");
    return list;
}

/// RESPECT NULLS and IGNORE NULLS choose another function, unless they only say what this one does anyway.
static void null_treatment(TokenCursor& in, Call& call) {
    const std::string name = lower_case(call.name);
    if (name == "lag" || name == "lead" || name == "laginframe" || name == "leadinframe" || name == "nth_value") {
        in.refuse({"IGNORE NULLS"}, call.name + " with");
        in.accept("RESPECT NULLS");
    } else if (in.accept("RESPECT NULLS")) {
        call.name += "_respect_nulls";
    } else if (in.accept("IGNORE NULLS")) {
        if (name.starts_with("first_value") || name.starts_with("any_respect")) {
            call.name = "any";
        } else if (name.starts_with("last_value") || name.starts_with("anylast_respect")) {
            call.name = "anyLast";
        } else if (name.find("respect") != std::string::npos) {
            throw in.unsupported(call.name + " with IGNORE NULLS");
        }
    }
}

ExpressionPtr call(TokenCursor& in, const Name& function) {
    in.expect("(");
    if (auto form = special_form(in, function)) {
        in.expect(")");
        return form;
    }
    Call result{.name = function.text};
    std::vector<OrderItem> order_by = call_arguments(in, result);
    if (order_by.empty() && in.accept("(")) {
        result.parameters = std::move(result.arguments);
        order_by = call_arguments(in, result);
    }
    null_treatment(in, result);
    result.clauses = call_clauses(in, std::move(order_by));
    return make_expression(std::move(result), function.offset);
}

ExpressionPtr keyword_form(TokenCursor& in) {
    if (!in.at(TokenKind::word)) {
        return nullptr;
    }
    if (in.at("CASE")) {
        return case_expression(in);
    }
    return at_interval(in) ? interval(in) : typed_literal(in);
}

}  // namespace howdah::grammar
