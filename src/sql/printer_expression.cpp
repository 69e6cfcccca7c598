// Names, types and expressions as text.
#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "core/postgres_types.h"
#include "sql/extract.h"
#include "sql/lexer.h"
#include "sql/operators.h"
#include "sql/printer.h"
#include "sql/printer_lists.h"

namespace howdah {

using namespace ast;

namespace {

/// `text` between `quote`s, with backslash escapes.
std::string escaped(std::string_view text, char quote) {
    using namespace std::string_view_literals;
    std::string out(1, quote);
    for (const char c : text) {
        if (const std::size_t control = "\b\f\n\r\t"sv.find(c); control != std::string_view::npos) {
            out += {'\\', "bfnrt"[control]};
        } else if (c == '\0') {
            out += "\\x00";
        } else if (c == quote || c == '\\') {
            out += {'\\', c};
        } else {
            out += c;
        }
    }
    return out + quote;
}

bool is_plain_word(std::string_view name) {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, [&](char c) {
        return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    });
}

std::string literal_sql(const Literal& literal) {
    switch (literal.kind) {
        case LiteralKind::null: return "NULL";
        case LiteralKind::string: return quote_string(literal.text);
        default: return literal.text;
    }
}

std::string dotted(const Names& parts) {
    return print_list(parts, ".");
}

const InfixOperator* infix_of(const Call& call) {
    const auto* infix = std::ranges::find(infix_operators, call.name, &InfixOperator::function);
    return call.is_operator && infix != infix_operators.end() ? infix : nullptr;
}

/// Whether the text of `expression` could bind differently beside an operator.
bool is_compound(const Expression& expression) {
    const auto* call = expression.as<Call>();
    return !expression.alias.empty() || expression.as<Lambda>() ||
           (call && call->is_operator && (infix_of(*call) || call->name == "not" || call->name.ends_with("Of")));
}

std::string operand(const ExpressionPtr& expression) {
    return is_compound(*expression) ? "(" + to_sql(*expression) + ")" : to_sql(*expression);
}

/// An operand of a sign, `[]` or a dot, which would merge with a number or another sign.
std::string tight_operand(const ExpressionPtr& expression) {
    const auto* literal = expression->as<Literal>();
    const bool enclose = (literal && literal->kind != LiteralKind::string) || as_call(*expression, "negate");
    return enclose ? "(" + to_sql(*expression) + ")" : operand(expression);
}

std::string infix_sql(const InfixOperator& infix, const Expressions& operands) {
    // Each operand is printed only once, or the time for a chain would double with each of its links.
    const auto head = [&] { return fmt::format("{} {}", operand(operands[0]), infix.phrase); };
    switch (infix.form) {
        case OperatorForm::suffix: return head();
        case OperatorForm::range:
            return fmt::format("{} {} AND {}", head(), operand(operands[1]), operand(operands[2]));
        default: break;
    }
    if (infix.phrase.ends_with("IN") && operands[1]->as<Literal>()) {
        return fmt::format("{} ({})", head(), to_sql(*operands[1]));
    }
    return print_list(operands, fmt::format(" {} ", infix.phrase), operand);
}

std::string operator_sql(const Call& call) {
    const Expressions& operands = call.arguments;
    if (const InfixOperator* infix = infix_of(call)) {
        return infix_sql(*infix, operands);
    }
    if (call.name == "anyOf" || call.name == "allOf") {
        const auto* infix =
            std::ranges::find(infix_operators, operands[2]->as<Literal>()->text, &InfixOperator::function);
        return fmt::format("{} {} {} ({})", operand(operands[0]), infix->phrase, call.name == "anyOf" ? "ANY" : "ALL",
                           to_sql(*operands[1]));
    }
    if (call.name == "queryParameter") {
        return fmt::format("{{{}:{}}}", quote_identifier(operands[0]->as<Literal>()->text),
                           operands[1]->as<Literal>()->text);
    }
    if (call.name == "extract") {
        return fmt::format("EXTRACT({} FROM {})", to_sql(*operands[0]), to_sql(*operands[1]));
    }
    if (call.name == "not") {
        return "NOT " + operand(operands[0]);
    }
    if (call.name == "negate") {
        return "-" + tight_operand(operands[0]);
    }
    if (call.name == "array") {
        return "[" + to_sql(operands) + "]";
    }
    if (call.name == "arrayElement") {
        return fmt::format("{}[{}]", tight_operand(operands[0]), to_sql(*operands[1]));
    }
    if (call.name == "tupleElement") {
        const Literal& selector = *operands[1]->as<Literal>();
        return selector.kind == LiteralKind::string
                   ? fmt::format("({}).{}", to_sql(*operands[0]), quote_identifier(selector.text))
                   : fmt::format("{}.{}", tight_operand(operands[0]), selector.text);
    }
    HOWDAH_ASSERT(call.name == "tuple");
    return "(" + to_sql(operands) + (operands.size() == 1 ? ",)" : ")");
}

/// What follows a call's arguments, its closing parenthesis included.
std::string clauses_sql(const CallClauses* clauses) {
    if (!clauses) {
        return ")";
    }
    std::string text = ")";
    if (!clauses->order_by.empty()) {
        text =
            (clauses->within_group ? ") WITHIN GROUP (ORDER BY " : " ORDER BY ") + print_list(clauses->order_by) + ")";
    }
    text += clauses->filter ? " FILTER (WHERE " + operand(clauses->filter) + ")" : "";
    return clauses->over ? text + " OVER (" + to_sql(*clauses->over) + ")" : text;
}

std::string node_sql(const Call& call) {
    if (call.is_operator) {
        return operator_sql(call);
    }
    if ((call.name == "exists" || call.name == "arrayOfQuery") && call.arguments.size() == 1 &&
        call.arguments[0]->as<Subquery>()) {
        return (call.name == "exists" ? "EXISTS " : "ARRAY") + to_sql(call.arguments);
    }
    const bool is_connective = call.name == "and" || call.name == "or";
    return fmt::format("{}{}({}{}{}", is_connective ? call.name : quote_identifier(call.name),
                       call.parameters.empty() ? "" : "(" + to_sql(call.parameters) + ")",
                       call.distinct ? "DISTINCT " : "", to_sql(call.arguments), clauses_sql(call.clauses.get()));
}

std::string node_sql(const Literal& literal) {
    return literal_sql(literal);
}

std::string node_sql(const Identifier& identifier) {
    return dotted(identifier.parts);
}

std::string node_sql(const Parameter& parameter) {
    return fmt::format("${}", parameter.number);
}

std::string node_sql(const Cast& cast) {
    return fmt::format("CAST({} AS {})", to_sql(*cast.operand), to_sql(*cast.type));
}

std::string node_sql(const Lambda& lambda) {
    const std::string parameters = print_list(lambda.parameters);
    return fmt::format("{} -> {}", lambda.parameters.size() == 1 ? parameters : "(" + parameters + ")",
                       operand(lambda.body));
}

std::string node_sql(const Subquery& subquery) {
    return "(" + to_sql(*subquery.query) + ")";
}

std::string change_sql(const ColumnChange& change) {
    return change.function
               ? fmt::format(" APPLY ({})", to_sql(*change.function))
               : fmt::format(" REPLACE {}({})", change.is_strict ? "STRICT " : "", to_sql(change.replacements));
}

std::string node_sql(const Star& star) {
    std::string text = star.qualifier.empty() ? "" : dotted(star.qualifier) + ".";
    const std::string matched = star.pattern ? quote_string(*star.pattern) : to_sql(star.listed);
    text += matched.empty() ? "*" : "COLUMNS(" + matched + ")";
    if (!star.except.empty()) {
        text += fmt::format(" EXCEPT {}({})", star.is_strict ? "STRICT " : "", print_list(star.except));
    }
    for (const std::string& pattern : star.except_patterns) {
        text += " EXCEPT " + quote_string(pattern);
    }
    return text + print_list(star.changes, "", change_sql);
}

std::string node_sql(const DefaultValue&) {
    return "DEFAULT";
}

std::string type_argument_sql(const TypeArgument& argument) {
    if (const auto* type = std::get_if<TypeName>(&argument.value)) {
        return argument.label ? quote_identifier(*argument.label) + " " + to_sql(*type) : to_sql(*type);
    }
    const std::string value = literal_sql(std::get<Literal>(argument.value));
    return argument.label ? quote_string(*argument.label) + " = " + value : value;
}

/// ClickHouse names a float by its value, with a point that tells it from an integer.
std::string real_name(const std::string& text) {
    double value = 0;
    fast_float::from_chars(text.data(), text.data() + text.size(), value);
    std::string name = fmt::format("{}", value);
    std::erase(name, '+');
    return name.find_first_of(".en") == std::string::npos ? name + "." : name;
}

std::string argument_names(const Expressions& arguments) {
    return print_list(arguments, ", ", [](const ExpressionPtr& argument) { return column_name(*argument); });
}

std::string call_name(const Call& call) {
    if (const auto extract = call.is_operator && call.name == "extract" ? clickhouse_extract(call) : nullptr) {
        return column_name(*extract);
    }
    if (call.name == "array" || call.name == "tuple") {
        const std::string elements = argument_names(call.arguments);
        return call.name == "array" ? "[" + elements + "]" : "(" + elements + ")";
    }
    // ClickHouse's name repeats the operand, which would double with each BETWEEN nested in it.
    constexpr std::uint32_t tallest_repeated = 6;
    if ((call.name == "between" || call.name == "notBetween") && call.arguments.size() == 3 &&
        call.arguments[0]->height <= tallest_repeated) {
        const bool within = call.name == "between";
        return fmt::format("{0}({1}({3}, {4}), {2}({3}, {5}))", within ? "and" : "or",
                           within ? "greaterOrEquals" : "less", within ? "lessOrEquals" : "greater",
                           column_name(*call.arguments[0]), column_name(*call.arguments[1]),
                           column_name(*call.arguments[2]));
    }
    const bool of_star = call.arguments.size() == 1 && call.arguments[0]->as<Star>();
    Expressions arguments = of_star && Token{TokenKind::word, call.name}.is("COUNT") ? Expressions() : call.arguments;
    const bool is_filtered = call.clauses && call.clauses->filter;
    if (is_filtered) {
        arguments.push_back(call.clauses->filter);
    }
    return fmt::format("{}{}{}{}({}){}", call.name, call.distinct ? "Distinct" : "", is_filtered ? "If" : "",
                       call.parameters.empty() ? "" : "(" + argument_names(call.parameters) + ")",
                       argument_names(arguments),
                       call.clauses && call.clauses->over ? " OVER (" + to_sql(*call.clauses->over) + ")" : "");
}

}  // namespace

std::string quote_identifier(std::string_view name) {
    const Token word{TokenKind::word, name};
    const bool starts_syntax = word.is("ALL") || word.is("INTERVAL") || word.is("CONSTRAINT") || word.is("PROJECTION");
    return is_plain_word(name) && !is_reserved_word(name) && !starts_syntax ? std::string(name) : escaped(name, '`');
}

std::string quote_string(std::string_view text) {
    // A backslash means the same under both parser options only in E'...'.
    if (text.find_first_of(std::string_view("\\\0\n\r", 4)) != std::string_view::npos) {
        return "E" + escaped(text, '\'');
    }
    std::string out = "'";
    for (const char c : text) {
        out.append(c == '\'' ? 2 : 1, c);
    }
    return out + "'";
}

std::string to_sql(const Name& name) {
    return quote_identifier(name.text);
}

std::string to_sql(const TypeName& type) {
    // Such names are `double precision` and `"char"`.
    const std::string name =
        type.name.find_first_of(" \"") == std::string::npos ? quote_identifier(type.name) : type.name;
    return type.arguments.empty() ? name : name + "(" + print_list(type.arguments, ", ", type_argument_sql) + ")";
}

std::string to_sql(const Expression& expression) {
    const std::string text = std::visit([](const auto& node) { return node_sql(node); }, expression.node);
    const std::string& alias = expression.alias;
    // Under PostgreSQL's meaning, only its quotes keep an alias in upper case.
    const bool keeps_quotes = expression.alias_quoted && lower_case(alias) != alias;
    return alias.empty() ? text : text + " AS " + (keeps_quotes ? escaped(alias, '`') : quote_identifier(alias));
}

std::string to_sql(const Expressions& expressions) {
    return print_list(expressions, ", ", [](const ExpressionPtr& expression) { return to_sql(*expression); });
}

std::string column_name(const Expression& expression) {
    if (!expression.alias.empty()) {
        return expression.alias;
    }
    if (const auto* call = expression.as<Call>()) {
        return call_name(*call);
    }
    if (const auto* identifier = expression.as<Identifier>()) {
        return print_list(identifier->parts, ".", [](const Name& part) { return part.text; });
    }
    if (const auto* cast = expression.as<Cast>()) {
        return fmt::format("CAST({}, {})", column_name(*cast->operand), escaped(to_sql(*cast->type), '\''));
    }
    if (const auto* lambda = expression.as<Lambda>()) {
        return fmt::format("lambda(tuple({}), {})", print_list(lambda->parameters), column_name(*lambda->body));
    }
    const auto* literal = expression.as<Literal>();
    if (literal && literal->kind == LiteralKind::string) {
        return escaped(literal->text, '\'');
    }
    return literal && literal->kind == LiteralKind::real ? real_name(literal->text) : to_sql(expression);
}

constexpr std::string_view unnamed = "?column?";

static bool is_case(const Expression& expression) {
    const auto* call = expression.as<Call>();
    return call && (call->name == "multiIf" || call->name == "caseWithExpression") && !call->arguments.empty();
}

/// Whether a column or a function names it, which no cast or CASE around it overrides.
static bool has_own_name(const Expression& expression) {
    if (const auto* cast = expression.as<Cast>()) {
        return has_own_name(*cast->operand);
    }
    return is_case(expression) ? has_own_name(*expression.as<Call>()->arguments.back())
                               : postgres_column_name(expression) != unnamed;
}

/// As in pg_type. An array goes by the name of its elements.
static std::string internal_name(const TypeName& type) {
    if (const auto* element = type.name == "Array" && type.arguments.size() == 1
                                  ? std::get_if<TypeName>(&type.arguments[0].value)
                                  : nullptr) {
        return internal_name(*element);
    }
    const PostgresType* known = find_postgres_type(lower_case(type.name));
    return known != nullptr ? std::string(known->name) : lower_case(type.name);
}

std::string postgres_column_name(const Expression& expression) {
    if (!expression.alias.empty()) {
        return expression.alias_quoted ? expression.alias : lower_case(expression.alias);
    }
    if (const auto* identifier = expression.as<Identifier>()) {
        const Name& name = identifier->parts.back();
        return name.quoted ? name.text : lower_case(name.text);
    }
    if (const auto* cast = expression.as<Cast>()) {
        return has_own_name(*cast->operand) ? postgres_column_name(*cast->operand) : internal_name(*cast->type);
    }
    if (const auto* subquery = expression.as<Subquery>()) {
        const auto* select = std::get_if<Select>(&subquery->query->terms[0].body);
        return select ? postgres_column_name(*select->columns[0]) : std::string(unnamed);
    }
    const auto* call = expression.as<Call>();
    if (!call) {
        return std::string(unnamed);
    }
    if (is_case(expression)) {
        return has_own_name(expression) ? postgres_column_name(*call->arguments.back()) : "case";
    }
    if (call->name.starts_with("toInterval")) {
        return "interval";
    }
    for (const auto& [function, name] : {std::pair{"array", "array"},
                                         {"arrayOfQuery", "array"},
                                         {"tuple", "row"},
                                         {"extract", "extract"},
                                         {"overlaps", "overlaps"},
                                         {"trimBoth", "btrim"},
                                         {"trimLeft", "ltrim"},
                                         {"trimRight", "rtrim"}}) {
        if (call->name == function) {
            return name;
        }
    }
    if ((call->is_operator && call->name == "arrayElement") ||
        (call->name == "pg_array_slice" && !call->arguments.empty())) {
        return postgres_column_name(*call->arguments[0]);
    }
    if (call->is_operator && call->name == "tupleElement") {
        return call->arguments[1]->as<Literal>()->text;
    }
    return call->is_operator ? std::string(unnamed) : lower_case(call->name);
}

}  // namespace howdah
