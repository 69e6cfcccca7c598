#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

/// The syntax tree. Nodes are immutable once parsed and may be shared. Every `offset` counts bytes from the start of
/// the text that was parsed, and is what `Error::at` takes.
namespace howdah::ast {

struct Expression;
struct Query;
using ExpressionPtr = std::shared_ptr<const Expression>;
using Expressions = std::vector<ExpressionPtr>;
using QueryPtr = std::shared_ptr<const Query>;

/// A name in the case it was written in, without its quotes.
struct Name {
    std::string text;
    bool quoted = false;
    std::size_t offset = 0;
};
using Names = std::vector<Name>;

/// With ASCII letters in lower case: two names differ only by case if they are then equal.
std::string lower_case(std::string_view text);

enum class LiteralKind : std::uint8_t { null, boolean, integer, real, string };

/// A constant. It stays text, since its type depends on where it stands.
struct Literal {
    LiteralKind kind = LiteralKind::null;
    /// boolean: `true` or `false`. integer: decimal digits, of any length. real: digits with a point or an exponent,
    /// `inf` or `nan`. Numbers may start with `-`. string: its bytes, with escapes resolved.
    std::string text;
};

struct TypeArgument;

/// A type as written. A name of several words is in lower case (`double precision`), and `T[]` is `Array(T)`.
struct TypeName {
    std::string name;
    std::vector<TypeArgument> arguments;
    std::size_t offset = 0;
};

struct TypeArgument {
    /// The name of a tuple's element, as in `Tuple(id UInt8)`, or the label in `Enum8('low' = 1)`.
    std::optional<std::string> label;
    std::variant<TypeName, Literal> value;
};

/// `column`, `table.column`, `database.table.column` or `column.element`: only the binder can tell which.
struct Identifier {
    Names parts;
    /// Only in what the binder makes of a `*`: which of the columns in scope this is, whatever else has its name.
    std::optional<std::size_t> position;
};

/// `$1`.
struct Parameter {
    std::size_t number = 1;  ///< Counts from 1.
};

/// `WITH FILL`. Each part may be null.
struct Fill {
    ExpressionPtr from;
    ExpressionPtr to;
    ExpressionPtr step;
    ExpressionPtr staleness;
};

struct OrderItem {
    ExpressionPtr expression;
    bool descending = false;
    std::optional<bool> nulls_first;
    std::shared_ptr<const Fill> fill;
};

struct FrameBound {
    enum class Kind : std::uint8_t { unbounded_preceding, preceding, current_row, following, unbounded_following };
    Kind kind = Kind::current_row;
    ExpressionPtr distance;  ///< For `preceding` and `following`.
};

struct Frame {
    enum class Unit : std::uint8_t { rows, range, groups };
    Unit unit = Unit::range;
    FrameBound start;
    FrameBound end;
};

/// What follows OVER.
struct Window {
    std::optional<Name> base;  ///< A window of the WINDOW clause, which this one extends.
    Expressions partition_by;
    std::vector<OrderItem> order_by;
    std::optional<Frame> frame;
};

/// What only the call of an aggregate or a window function has.
struct CallClauses {
    std::vector<OrderItem> order_by;
    bool within_group = false;  ///< Whether `order_by` stands in WITHIN GROUP, and not among the arguments.
    ExpressionPtr filter;
    std::optional<Window> over;
};

/// A call of a function or an aggregate. Operators and SQL's special forms are calls under ClickHouse's names:
///
///     a + b             plus(a, b)                     (a, b)  [a, b]    tuple(a, b)  array(a, b)
///     a AND b AND c     and(a, b, c)                   a[i]  a.1         arrayElement(a, i)  tupleElement(a, 1)
///     a IN (b, c)       in(a, tuple(b, c))             CASE WHEN ...     multiIf(...)
///     a IN (b)          in(a, b)                       CASE a WHEN ...   caseWithExpression(a, ...)
///     a IS NULL         isNull(a)                      INTERVAL 1 DAY    toIntervalDay(1)
///     a BETWEEN b AND c between(a, b, c)               EXTRACT(HOUR FROM a)  toHour(a)
///     EXISTS (query)    exists(query)                  ARRAY(query)      arrayOfQuery(query)
///     {a:UInt8}         queryParameter('a', 'UInt8')
///     a < ANY (b)       anyOf(a, b, 'less')            a < ALL (b)       allOf(a, b, 'less')
struct Call {
    std::string name;
    Expressions arguments;
    Expressions parameters;                      ///< The first list of `quantile(0.9)(x)`.
    std::shared_ptr<const CallClauses> clauses;  ///< Null if it has none.
    bool distinct = false;                       ///< `count(DISTINCT x)`.
    bool is_operator = false;                    ///< Written with operator syntax, and printed so.
};

/// `CAST(x AS T)`, `CAST(x, 'T')` or `x::T`.
struct Cast {
    ExpressionPtr operand;
    std::shared_ptr<const TypeName> type;
};

/// `(x, y) -> body`.
struct Lambda {
    Names parameters;
    ExpressionPtr body;
};

struct Subquery {
    QueryPtr query;
};

/// `APPLY f` or `REPLACE (value AS column, ...)`.
struct ColumnChange {
    /// A lambda of one parameter, or null for REPLACE.
    ExpressionPtr function;
    /// Each has its column's name as an alias.
    Expressions replacements;
    bool is_strict = false;  ///< Whether a replacement that finds no column is an error.
};

/// `*`, `table.*` or `COLUMNS(...)`, and what is done to the columns that it finds.
struct Star {
    Names qualifier;
    std::optional<std::string> pattern;  ///< `COLUMNS('regex')`.
    Expressions listed;                  ///< `COLUMNS(a, b)`.
    Names except;                        ///< `* EXCEPT (a, b)`.
    std::vector<std::string> except_patterns;
    bool is_strict = false;  ///< Whether a name in `except` that finds no column is an error.
    std::vector<ColumnChange> changes;
};

/// The word DEFAULT as a whole value of VALUES or of an assignment.
struct DefaultValue {};

struct Expression {
    std::variant<Literal, Identifier, Parameter, Call, Cast, Lambda, Subquery, Star, DefaultValue> node;
    /// `AS name`, which ClickHouse allows on any expression. Empty if there is none.
    std::string alias;
    std::size_t offset = 0;
    /// The levels of nesting at and below this node, which the parser keeps within `max_nesting`.
    std::uint32_t height = 1;
    bool alias_quoted = false;

    /// The node if it is a `Node`, or else null.
    template <typename Node>
    const Node* as() const {
        return std::get_if<Node>(&node);
    }
};

/// How deep expressions, queries and types may nest, so that code which walks a tree may recurse.
inline constexpr std::uint32_t max_nesting = 1000;
/// How many of those levels a query or a join takes, since walking one takes more stack.
inline constexpr std::uint32_t query_levels = 4;

/// Throws statement_too_complex if `levels` is past `max_nesting`.
void check_nesting(std::size_t levels, std::size_t offset);

ExpressionPtr make_literal(LiteralKind kind, std::string text, std::size_t offset = 0);
ExpressionPtr make_identifier(Name name);
/// Throws statement_too_complex past `max_nesting`, as do the two below.
ExpressionPtr make_call(std::string name, Expressions arguments, std::size_t offset = 0);
ExpressionPtr make_operator(std::string name, Expressions arguments, std::size_t offset = 0);
ExpressionPtr make_expression(decltype(Expression::node) node, std::size_t offset = 0);
ExpressionPtr with_alias(const ExpressionPtr& expression, std::string alias, bool quoted = false);

/// The call, if `expression` calls the function spelled exactly `name`.
const Call* as_call(const Expression& expression, std::string_view name);

/// The expressions directly below `expression`. A subquery has none.
Expressions children(const Expression& expression);

/// The parts of a key such as ORDER BY: `(a, b)` has two, `a` has one, and `tuple()` and null have none.
Expressions key_elements(const ExpressionPtr& key);

}  // namespace howdah::ast
