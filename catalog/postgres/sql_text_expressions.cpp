// Stored expressions as PostgreSQL writes them. Schema tools compare these texts with their models.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "catalog/postgres/sql_text.h"
#include "core/postgres_types.h"
#include "sql/operators.h"
#include "sql/postgres_quoting.h"
#include "sql/printer.h"
#include "sql/printer_lists.h"

namespace howdah::postgres {
namespace {

constexpr std::array value_words = {"CURRENT_DATE", "CURRENT_TIME",   "CURRENT_TIMESTAMP", "CURRENT_USER",
                                    "LOCALTIME",    "LOCALTIMESTAMP", "SESSION_USER"};

const ColumnDefinition* column_named(const ast::Expression& expression, const TableDefinition& table) {
    const auto* identifier = expression.as<ast::Identifier>();
    const auto found =
        std::ranges::find(table.columns, identifier ? identifier->parts[0].text : "", &ColumnDefinition::name);
    return found == table.columns.end() ? nullptr : &*found;
}

std::string plain_string(std::string_view text) {
    std::string quoted = "'";
    for (const char byte : text) {
        quoted.append(byte == '\'' ? 2 : 1, byte);
    }
    return quoted + "'";
}

bool is_digits(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789.") == std::string_view::npos;
}

bool is_constant(const ast::ExpressionPtr& expression) {
    return expression->as<ast::Literal>() != nullptr;
}

std::string word_or_name(const ast::Expression& expression) {
    const std::string word = expression.as<ast::Identifier>()->parts[0].text;
    const auto* found = std::ranges::find(value_words, ast::lower_case(word), ast::lower_case);
    return found != value_words.end() ? *found : with_postgres_quotes(to_sql(expression));
}

/// Nothing unless it is an operator between or after its operands.
const InfixOperator* infix_of(const ast::Call& call) {
    const auto* infix = std::ranges::find(infix_operators, call.name, &InfixOperator::function);
    return call.is_operator && infix != infix_operators.end() ? infix : nullptr;
}

}  // namespace

std::string SqlText::expression(const ast::Expression& stored, const TableDefinition& table,
                                const Type* expected) const {
    if (const ColumnDefinition* column = column_named(stored, table)) {
        return quote_postgres_name(column->name);
    }
    if (stored.as<ast::Identifier>() != nullptr) {
        return word_or_name(stored);
    }
    if (const auto* literal = stored.as<ast::Literal>(); literal && literal->kind == ast::LiteralKind::string) {
        if (expected != nullptr && expected->id() == TypeId::boolean) {
            const std::string lower = ast::lower_case(literal->text);
            return lower == "on" || lower.find_first_of("ty1") == 0 ? "true" : "false";
        }
        const bool is_plain_number = expected != nullptr && expected->id() == TypeId::int32 && is_digits(literal->text);
        return is_plain_number
                   ? literal->text
                   : plain_string(literal->text) + (expected != nullptr ? "::" + type(*expected, false) : "");
    }
    if (const auto* converted = stored.as<ast::Cast>()) {
        return cast(*converted, table);
    }
    const auto* call = stored.as<ast::Call>();
    std::string text = call == nullptr ? "" : call->is_operator ? operation(*call, table) : function_call(*call, table);
    return text.empty() ? with_postgres_quotes(to_sql(stored)) : text;
}

/// Empty for those that only the printer knows.
std::string SqlText::operation(const ast::Call& call, const TableDefinition& table) const {
    const ast::Expressions& operands = call.arguments;
    const ColumnDefinition* first = operands.empty() ? nullptr : column_named(*operands[0], table);
    const InfixOperator* infix = infix_of(call);
    const bool compares = first != nullptr && infix != nullptr && (call.name.ends_with("quals") || call.name == "in");
    const SqlText inner(snapshot_, database_);
    const auto operand = [&](const ast::ExpressionPtr& part) {
        return inner.expression(*part, table, compares ? &first->type : nullptr);
    };
    const ast::Call* list = call.name == "in" ? ast::as_call(*operands[1], "tuple") : nullptr;
    std::string text;
    if (call.name == "array") {
        return "ARRAY[" + print_list(operands, ", ", operand) + "]";
    }
    if (call.name == "not") {
        text = "NOT " + operand(operands[0]);
    } else if (call.name == "anyOf" && operands[2]->as<ast::Literal>()->text == "equals") {
        text = fmt::format("{} = ANY ({})", operand(operands[0]), operand(operands[1]));
    } else if (compares && list != nullptr && std::ranges::all_of(list->arguments, is_constant)) {
        text = fmt::format("{} = ANY (ARRAY[{}])", operand(operands[0]), print_list(list->arguments, ", ", operand));
    } else if (infix == nullptr || infix->phrase.ends_with("IN")) {
        return "";
    } else if (infix->form == OperatorForm::suffix) {
        text = fmt::format("{} {}", operand(operands[0]), infix->phrase);
    } else if (infix->form == OperatorForm::range) {
        text = fmt::format("{} {} {} AND {}", operand(operands[0]), infix->phrase, operand(operands[1]),
                           operand(operands[2]));
    } else {
        text = print_list(operands, fmt::format(" {} ", infix->phrase == "!=" ? "<>" : infix->phrase), operand);
    }
    return pretty_ ? text : "(" + text + ")";
}

std::string SqlText::function_call(const ast::Call& call, const TableDefinition& table) const {
    const std::string lower = ast::lower_case(call.name);
    const auto* oid = call.arguments.size() == 1 ? call.arguments[0]->as<ast::Literal>() : nullptr;
    if (const TablePtr sequence =
            oid && (lower == "nextval" || lower == "currval") ? snapshot_.find_table(std::stoul(oid->text)) : nullptr) {
        return fmt::format("{}({}::regclass)", lower, plain_string(name(*sequence)));
    }
    const bool is_capitals =
        std::ranges::none_of(call.name, [](char letter) { return letter >= 'a' && letter <= 'z'; });
    if (call.name != lower && !is_capitals) {
        return "";
    }
    const auto argument = [&](const ast::ExpressionPtr& part) {
        return SqlText(snapshot_, database_).expression(*part, table);
    };
    return fmt::format("{}({})", lower == "coalesce" ? "COALESCE" : lower, print_list(call.arguments, ", ", argument));
}

std::string SqlText::cast(const ast::Cast& cast, const TableDefinition& table) const {
    const auto* element =
        cast.type->name == "Array" ? std::get_if<ast::TypeName>(&cast.type->arguments.at(0).value) : nullptr;
    const ast::TypeName& scalar = element != nullptr ? *element : *cast.type;
    std::string target = to_sql(scalar);
    if (const PostgresType* known = find_postgres_type(ast::lower_case(scalar.name));
        known && scalar.arguments.empty()) {
        target = known->oid == Oid::bpchar ? target : known->sql_name;
    }
    for (const ColumnDefinition& column : table.columns) {
        const Type& own = column.type.id() == TypeId::array ? column.type.element() : column.type;
        target = own.declared_name() != nullptr && own.declared_name()->name == scalar.name ? type(own) : target;
    }
    const std::string operand = SqlText(snapshot_, database_).expression(*cast.operand, table);
    const auto* literal = cast.operand->as<ast::Literal>();
    const bool is_bare = literal != nullptr && literal->kind == ast::LiteralKind::string;
    return fmt::format("{}::{}{}", is_bare ? operand : "(" + operand + ")", with_postgres_quotes(target),
                       element ? "[]" : "");
}

}  // namespace howdah::postgres
