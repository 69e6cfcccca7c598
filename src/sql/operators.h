#pragma once
#include <array>
#include <cstdint>
#include <string_view>

namespace howdah {

/// How tightly operators bind, loosest first.
enum class Precedence : std::uint8_t {
    lambda,
    conditional,
    disjunction,
    conjunction,
    negation,
    is,
    between,
    comparison,
    concatenation,
    sum,
    product,
    power,
    sign,
    postfix,
};

constexpr Precedence tighter_than(Precedence precedence) {
    return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

enum class OperatorForm : std::uint8_t {
    binary,
    chain,  ///< `a AND b AND c` is one call, so a long chain does not nest.
    range,  ///< `a BETWEEN b AND c`.
    suffix,
};

/// An operator that follows its first operand.
struct InfixOperator {
    std::string_view phrase;
    std::string_view function;
    Precedence precedence;
    OperatorForm form = OperatorForm::binary;
};

/// The parser reads this one way and the printer the other, taking a function's first spelling.
inline constexpr auto infix_operators = std::to_array<InfixOperator>({
    {"OR", "or", Precedence::disjunction, OperatorForm::chain},
    {"AND", "and", Precedence::conjunction, OperatorForm::chain},
    {"IS NULL", "isNull", Precedence::is, OperatorForm::suffix},
    {"IS NOT NULL", "isNotNull", Precedence::is, OperatorForm::suffix},
    {"ISNULL", "isNull", Precedence::is, OperatorForm::suffix},
    {"NOTNULL", "isNotNull", Precedence::is, OperatorForm::suffix},
    {"IS DISTINCT FROM", "isDistinctFrom", Precedence::is},
    {"IS NOT DISTINCT FROM", "isNotDistinctFrom", Precedence::is},
    {"BETWEEN SYMMETRIC", "betweenSymmetric", Precedence::between, OperatorForm::range},
    {"NOT BETWEEN SYMMETRIC", "notBetweenSymmetric", Precedence::between, OperatorForm::range},
    {"BETWEEN", "between", Precedence::between, OperatorForm::range},
    {"NOT BETWEEN", "notBetween", Precedence::between, OperatorForm::range},
    {"=", "equals", Precedence::comparison},
    {"==", "equals", Precedence::comparison},
    {"!=", "notEquals", Precedence::comparison},
    {"<>", "notEquals", Precedence::comparison},
    {"<", "less", Precedence::comparison},
    {">", "greater", Precedence::comparison},
    {"<=", "lessOrEquals", Precedence::comparison},
    {">=", "greaterOrEquals", Precedence::comparison},
    {"<=>", "isNotDistinctFrom", Precedence::comparison},
    {"LIKE", "like", Precedence::comparison},
    {"NOT LIKE", "notLike", Precedence::comparison},
    {"ILIKE", "ilike", Precedence::comparison},
    {"NOT ILIKE", "notILike", Precedence::comparison},
    {"OVERLAPS", "overlaps", Precedence::comparison},
    {"REGEXP", "match", Precedence::comparison},
    {"IN", "in", Precedence::comparison},
    {"NOT IN", "notIn", Precedence::comparison},
    {"GLOBAL IN", "globalIn", Precedence::comparison},
    {"GLOBAL NOT IN", "globalNotIn", Precedence::comparison},
    {"||", "concat", Precedence::concatenation, OperatorForm::chain},
    {"~", "regexpMatch", Precedence::concatenation},
    {"!~", "notRegexpMatch", Precedence::concatenation},
    {"~*", "matchCaseInsensitive", Precedence::concatenation},
    {"!~*", "notMatchCaseInsensitive", Precedence::concatenation},
    {"~~", "like", Precedence::concatenation},
    {"!~~", "notLike", Precedence::concatenation},
    {"~~*", "ilike", Precedence::concatenation},
    {"@>", "hasAll", Precedence::concatenation},
    {"<@", "isContainedIn", Precedence::concatenation},
    {"&&", "hasAny", Precedence::concatenation},
    {"->", "json_field", Precedence::concatenation},
    {"->>", "json_field_text", Precedence::concatenation},
    {"#>", "json_at_path", Precedence::concatenation},
    {"#>>", "json_at_path_text", Precedence::concatenation},
    {"#-", "jsonb_delete_path", Precedence::concatenation},
    {"?", "jsonb_exists", Precedence::concatenation},
    {"?|", "jsonb_exists_any", Precedence::concatenation},
    {"?&", "jsonb_exists_all", Precedence::concatenation},
    {"<<=", "network_subeq", Precedence::concatenation},
    {">>=", "network_supeq", Precedence::concatenation},
    {"!~~*", "notILike", Precedence::concatenation},
    {"&", "bitAnd", Precedence::concatenation},
    {"|", "bitOr", Precedence::concatenation},
    {"<<", "bitShiftLeft", Precedence::concatenation},
    {">>", "bitShiftRight", Precedence::concatenation},
    {"+", "plus", Precedence::sum},
    {"-", "minus", Precedence::sum},
    {"*", "multiply", Precedence::product},
    {"/", "divide", Precedence::product},
    {"%", "modulo", Precedence::product},
    {"MOD", "modulo", Precedence::product},
    {"DIV", "intDiv", Precedence::product},
    {"^", "pow", Precedence::power},
});

}  // namespace howdah
