#pragma once
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sql/query.h"

/// The statements that read and write rows.
namespace howdah::ast {

struct SelectStatement {
    QueryPtr query;
};

struct Explain {
    QueryPtr query;
    Settings options;  ///< `(FORMAT xml, ANALYZE)`, as in Copy. Bare ANALYZE and VERBOSE are among them.
};

/// The rows of VALUES. They may differ in length, and an element may be a DefaultValue.
struct ValueRows {
    std::vector<Expressions> rows;
};

/// `FORMAT CSV` and the data after it, which runs to the end of the text and may be empty.
struct FormattedData {
    Name format;
    std::size_t data_offset = 0;
};

struct Assignment {
    Name column;
    ExpressionPtr value;
};

/// What INSERT, UPDATE and DELETE have in common.
struct WriteClauses {
    std::vector<CommonTable> common_tables;
    bool recursive = false;
    std::optional<Name> alias;
    Expressions returning;
};

struct OnConflict {
    /// The unique key is given by its name, by its elements, or not at all, which stands for any.
    std::optional<Name> constraint;
    Expressions keys;
    ExpressionPtr key_predicate;
    std::vector<Assignment> assignments;  ///< None for DO NOTHING.
    ExpressionPtr where;
    std::size_t offset = 0;
};

/// DEFAULT VALUES is one row of no values.
struct Insert {
    TableName table;
    Names columns;  ///< Empty for all of them.
    Settings settings;
    std::variant<ValueRows, QueryPtr, FormattedData> source;
    Names except;                           ///< `(* EXCEPT (a, b))` in place of the columns.
    std::optional<TableFunction> function;  ///< INSERT INTO FUNCTION, in place of the table.
    bool overrides_identity = false;
    std::optional<OnConflict> on_conflict;
    WriteClauses clauses;
};

struct Copy {
    enum class Direction : std::uint8_t { from_client, to_client };

    std::variant<TableName, QueryPtr> subject;  ///< A query only with `to_client`.
    Names columns;
    Direction direction = Direction::from_client;
    /// Both syntaxes give the newer one's options, named in lower case: `CSV HEADER` is format = csv, header = true.
    /// Each has a value: words are in lower case, and a list of columns is joined with ", ".
    Settings options;
};

/// What a partition command applies to.
struct Partition {
    enum class Kind : std::uint8_t {
        value,  ///< PARTITION expression
        id,     ///< PARTITION ID 'text'
        part,   ///< PART 'text'
        all,    ///< PARTITION ALL
    };
    Kind kind = Kind::value;
    ExpressionPtr value;
    std::string text;
    std::size_t offset = 0;
};

struct Update {
    TableName table;
    std::vector<Assignment> assignments;
    ExpressionPtr where;  ///< Null for every row.
    std::optional<Partition> partition;
    std::optional<Select> others;  ///< The tables after FROM, as a SELECT that has only that clause.
    WriteClauses clauses;
};

struct Delete {
    TableName table;
    ExpressionPtr where;  ///< Null for every row.
    std::optional<Partition> partition;
    std::optional<Select> others;  ///< The tables after USING.
    WriteClauses clauses;
};

struct LockTables {
    std::vector<TableName> tables;
    bool excludes_writers = true;
    bool waits = true;
};

struct SetConstraints {
    Names names;  ///< Empty for ALL.
    bool deferred = false;
};

}  // namespace howdah::ast
