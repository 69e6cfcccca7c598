// Definitions as text, in the forms that PostgreSQL's `pg_get_*def` give and that clients parse.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "catalog/snapshot.h"

namespace howdah::postgres {

/// For messages: an enum goes by its bare name.
std::string type_text(const Type& type);

std::string_view action_text(ReferentialAction action);

/// Writes for one session: a name has its schema unless `search_path` finds it, and never its database.
class SqlText {
public:
    /// `pretty` leaves out the outermost parentheses.
    SqlText(const Snapshot& snapshot, std::string database, bool pretty = false)
        : snapshot_(snapshot), database_(std::move(database)), pretty_(pretty) {}

    /// Of a table or a type.
    std::string name(const Object& object) const;
    std::string qualified_name(const Object& object) const;
    std::string type(const Type& type, bool with_modifier = true) const;

    /// A string that stands for a value of the `expected` type is cast to it.
    std::string expression(const ast::Expression& stored, const TableDefinition& table,
                           const Type* expected = nullptr) const;
    /// Nothing for a column that has none, or is an identity.
    std::optional<std::string> default_of(const ColumnDefinition& column, const TableDefinition& table) const;

    std::string constraint(const TableKey& key, const Table& table) const;
    std::string constraint(const CheckConstraint& check, const Table& table) const;
    std::string constraint(const ForeignKey& key, const Table& table) const;
    std::string index(const TableKey& key, const Table& table) const;
    /// Each key without its options, and then each included column.
    std::vector<std::string> index_columns(const TableKey& key, const Table& table) const;

    /// Its SELECT, without a semicolon.
    std::string view_query(const Table& view) const;

    /// The statements that make a Postgres-style table, view or sequence, with its indexes.
    std::string create_statement(const Table& table) const;

private:
    std::string operation(const ast::Call& call, const TableDefinition& table) const;
    std::string function_call(const ast::Call& call, const TableDefinition& table) const;
    std::string cast(const ast::Cast& cast, const TableDefinition& table) const;
    std::string column(const ColumnDefinition& column, const TableDefinition& table) const;
    std::string schema_name(ObjectId schema) const;

    const Snapshot& snapshot_;
    std::string database_;
    bool pretty_;
};

}  // namespace howdah::postgres
