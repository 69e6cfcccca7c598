#pragma once
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sql/expression.h"

namespace howdah::ast {

/// `table` or `database.table`, where `database` may be a schema. `database.public.table` is `database.table`.
struct TableName {
    std::optional<Name> database;
    Name table;
};

/// `name = value`, of SET or SETTINGS.
struct Setting {
    Name name;
    /// The text of a string, number or word. A list is joined with ", ". Nothing stands for DEFAULT.
    std::optional<std::string> value;
};
using Settings = std::vector<Setting>;

/// `numbers(10)` in FROM.
struct TableFunction {
    Name name;
    Expressions arguments;
    bool with_ordinality = false;
};

struct TableReference {
    std::variant<TableName, TableFunction, QueryPtr> source;
    std::optional<Name> alias;
    Names column_aliases;  ///< `AS t (a, b)`.
    bool final = false;
    ExpressionPtr sample;         ///< `SAMPLE k`, or null.
    ExpressionPtr sample_offset;  ///< `SAMPLE k OFFSET m`, or null.
    bool lateral = false;
    /// Joins in parentheses: the source is `SELECT * FROM` them, and their tables can be named from outside.
    bool is_nested_join = false;
    std::size_t offset = 0;
};

enum class JoinKind : std::uint8_t { inner, left, right, full, cross };
enum class JoinStrictness : std::uint8_t { unspecified, all, any, semi, anti, asof };

struct Join {
    JoinKind kind = JoinKind::inner;
    JoinStrictness strictness = JoinStrictness::unspecified;
    TableReference table;
    ExpressionPtr on;     ///< Every join but a cross join or a natural one has either this
    Names using_columns;  ///< or these.
    bool natural = false;
    bool is_comma = false;  ///< How a cross join is written.
    bool global = false;    ///< It matters only after a table that lies on several servers.
    std::size_t offset = 0;
};

/// `[LEFT] ARRAY JOIN a, b AS c`.
struct ArrayJoin {
    Expressions arrays;
    bool left = false;
};

/// `WINDOW name AS (...)`.
struct NamedWindow {
    Name name;
    Window window;
};

/// Either expression may be null.
struct Limit {
    ExpressionPtr count;
    ExpressionPtr skip;  ///< OFFSET.
    bool with_ties = false;
};

/// Which subsets of a GROUP BY's keys are grouped by.
enum class GroupingKind : std::uint8_t { plain, rollup, cube, sets };

/// The positions of some keys.
using GroupingSet = std::vector<std::size_t>;

/// `column AS value`, of INTERPOLATE.
struct Interpolation {
    Name column;
    ExpressionPtr value;  ///< Null repeats the previous row's.
};

/// `FOR UPDATE` or one of its weaker forms.
struct Locking {
    enum class Strength : std::uint8_t { key_share, share, no_key_update, update };
    enum class Waiting : std::uint8_t { wait, no_wait, skip_locked };

    Strength strength = Strength::update;
    Names tables;  ///< After OF. Empty for all of them.
    Waiting waiting = Waiting::wait;
    std::size_t offset = 0;
};

/// One SELECT. Clauses that are absent are null or empty.
struct Select {
    bool distinct = false;
    Expressions columns;
    std::optional<TableReference> from;
    std::vector<std::variant<Join, ArrayJoin>> joins;  ///< Applied to `from`, left to right.
    ExpressionPtr prewhere;
    ExpressionPtr where;
    Expressions group_by;
    bool group_by_all = false;
    GroupingKind grouping = GroupingKind::plain;
    std::vector<GroupingSet> grouping_sets;  ///< For `GroupingKind::sets`.
    bool with_totals = false;
    ExpressionPtr having;
    std::vector<NamedWindow> windows;
    ExpressionPtr qualify;
    std::vector<OrderItem> order_by;
    /// An empty list stands for all the results.
    std::optional<std::vector<Interpolation>> interpolate;
    Expressions limit_by;  ///< `DISTINCT ON (a)` is `LIMIT 1 BY a`.
    Limit limit_per_group;
    Limit limit;
    std::vector<Locking> locking;
    std::size_t offset = 0;
};

struct Statement;

/// `WITH name AS (query)`.
struct CommonTable {
    Name name;
    Names column_aliases;
    QueryPtr query;
    /// An INSERT, UPDATE or DELETE, whose RETURNING gives the rows. `query` then only selects all of its table.
    std::shared_ptr<const Statement> write;
};

enum class SetOperator : std::uint8_t {
    union_all,
    union_distinct,
    intersect_all,
    intersect_distinct,
    except_all,
    except_distinct
};

struct QueryTerm {
    SetOperator set_operator = SetOperator::union_all;  ///< How it joins the terms before it.
    /// Neither ALL nor DISTINCT was written. The operator is then the DISTINCT one, and the settings may overrule it.
    bool is_bare = false;
    std::variant<Select, QueryPtr> body;
};

/// One SELECT, or a flat chain of them joined by UNION, EXCEPT and INTERSECT, of which the last binds tightest.
/// As in ClickHouse, ORDER BY and LIMIT belong to their own term.
/// VALUES as a query is one SELECT for each row, with the names `column1`, `column2` and so on.
struct Query {
    std::vector<CommonTable> common_tables;
    bool recursive = false;
    Expressions named_expressions;  ///< `WITH expression AS name`. Each has an alias.
    std::vector<QueryTerm> terms;   ///< At least one.
    Settings settings;
    std::size_t offset = 0;
    std::uint32_t height = 1;  ///< As `Expression::height`.
};

/// Works out the query's height, and throws statement_too_complex past `max_nesting`.
QueryPtr make_query(Query query);

/// `SELECT columns FROM table WHERE condition`. `condition` may be null.
QueryPtr make_select(Expressions columns, TableReference table, ExpressionPtr condition = nullptr);

/// `(table JOIN ...)`, for a SELECT that has only its FROM.
TableReference make_nested_join(Select select);

/// The query's one SELECT, if besides its list it has no more than a named table, WHERE and LIMIT. Or else null.
const Select* plain_select(const Query& query);

}  // namespace howdah::ast
