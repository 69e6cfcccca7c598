// What a Postgres-style table has beyond its columns. Columns are given by their positions, counted from 0.
#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sql/constraint_options.h"
#include "sql/expression.h"
#include "storage/state/object.h"

namespace howdah {

inline constexpr std::uint32_t max_table_members = 1000;

/// What indexes and constraints share.
struct TableMember {
    /// Tells it from the table's other members, and survives renames. Its OID is derived from it.
    std::uint32_t number = 0;
    std::string name;
    std::string comment;
};

struct IndexKey {
    std::size_t column = 0;
    /// Over the table's columns, by name. If there is one, `column` means nothing.
    ast::ExpressionPtr expression;
    bool descending = false;
    bool nulls_first = false;
    std::string operator_class;  // Empty for the type's own.
};

/// An index, or a PRIMARY KEY or UNIQUE constraint together with the index that has its name.
struct TableKey : TableMember {
    enum class Kind : std::uint8_t { index, unique_index, unique_constraint, primary_key };

    bool is_unique() const { return kind != Kind::index; }
    bool is_constraint() const { return kind >= Kind::unique_constraint; }

    Kind kind = Kind::index;
    std::vector<IndexKey> keys;
    std::vector<std::size_t> included;
    /// The WHERE of a partial index, or null.
    ast::ExpressionPtr predicate;
    bool nulls_are_distinct = true;
    Deferral deferral = Deferral::not_deferrable;
    std::string method = "btree";
};

/// A row passes unless the condition is false: NULL passes.
struct CheckConstraint : TableMember {
    ast::ExpressionPtr condition;
    /// False after NOT VALID: new rows are checked all the same.
    bool is_validated = true;
};

struct ForeignKey : TableMember {
    std::vector<std::size_t> columns;
    /// May be the table's own id.
    ObjectId referenced_table = no_object;
    /// One for each of `columns`. They are the columns of `referenced_key`, perhaps in another order.
    std::vector<std::size_t> referenced_columns;
    /// The `number` of a unique key of that table, which has no expression or predicate and is not deferrable.
    std::uint32_t referenced_key = 0;
    ReferentialAction on_update = ReferentialAction::no_action;
    ReferentialAction on_delete = ReferentialAction::no_action;
    bool match_full = false;
    Deferral deferral = Deferral::not_deferrable;
    bool is_validated = true;
};

struct Constraints {
    /// Null if there is none.
    const TableKey* primary_key() const;

    std::vector<TableKey> keys;
    std::vector<CheckConstraint> checks;
    std::vector<ForeignKey> foreign_keys;
};

/// The literal that names the sequence of `nextval` or `currval`, without the casts around it. Null for anything else.
const ast::Literal* sequence_argument(const ast::Expression& expression);
/// The sequences that a stored expression, which may be null, draws from. It names them by their OIDs.
std::vector<ObjectId> sequences_used(const ast::ExpressionPtr& stored);

struct SequenceDefinition {
    /// Names the counter in `Sequences`. RESTART gives a sequence a new one, which is how that can be rolled back.
    ObjectId counter = no_object;
    std::int64_t first = 1;  // What a new counter gives first.
    std::int64_t start = 1;
    std::int64_t increment = 1;
    std::int64_t minimum = 1;
    std::int64_t maximum = 0;
    std::int64_t cache = 1;
    bool cycles = false;
    std::uint8_t bytes = 8;  // Of its integer type.
};

}  // namespace howdah
