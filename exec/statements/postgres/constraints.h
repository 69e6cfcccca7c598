// The constraints and keys of a Postgres-style table. Each function locks the tables that it changes.
#pragma once
#include <vector>

#include "exec/statements/statement_context.h"
#include "sql/ddl.h"

namespace howdah::postgres {

// constraints.cpp

/// Keys come first, so that a foreign key may reference one of them.
void add_constraints(std::vector<ddl::Constraint> constraints, ObjectId table, StatementContext& context);
void change(const ddl::Constraint& add, const Table& table, StatementContext& context);
void change(const ddl::DropConstraint& drop, const Table& table, StatementContext& context);
void change(const ddl::RenameConstraint& rename, const Table& table, StatementContext& context);
void change(const ddl::ValidateConstraint& validate, const Table& table, StatementContext& context);
void change(const ddl::SetDeferral& set, const Table& table, StatementContext& context);

/// Null if the table has none of this name. An index that is no constraint does not count.
TableMember* find_constraint(Constraints& constraints, std::string_view name);
/// Throws undefined_object.
TableMember& named_constraint(Constraints& constraints, const ast::Name& name, const Table& table);
/// A `number` that none of the table's members has.
std::uint32_t new_member_number(const Constraints& constraints);

/// Drops the keys and constraints that use a column, which `dropped` describes.
TablePtr release_column(ObjectId table, std::size_t column, const std::string& dropped, bool cascade,
                        StatementContext& context);
/// Renumbers what follows a column that has left `definition`, there and in the tables that reference it.
void close_gap(TableDefinition& definition, ObjectId table, std::size_t column, StatementContext& context);
/// Checks whatever uses a column whose type or values have changed.
void revalidate_column(const TablePtr& table, std::size_t column, StatementContext& context);

// foreign_keys.cpp

/// PostgreSQL's letter for the family of a type, such as N for numbers.
char category_of(const Type& type);
bool are_comparable(const Type& left, const Type& right);
void add_foreign_key(const ddl::Constraint& add, const Table& table, StatementContext& context);
/// Throws datatype_mismatch if its columns cannot be compared with those that they reference.
void require_comparable(const ForeignKey& key, const Table& table, const Table& referenced);
/// Drops those foreign keys of any table that reference `table` and meet the test, if `cascade` allows that.
void drop_references(ObjectId table, const std::function<bool(const ForeignKey&)>& test, const std::string& dropped,
                     bool cascade, StatementContext& context);

// indexes.cpp

/// Names the key if it has no name, stores it, and checks the rows against it.
void add_key(TableKey key, const Table& table, StatementContext& context);
void drop_key(const TableKey& key, const Table& table, bool cascade, StatementContext& context);
void rename_key(const TableKey& key, const ast::Name& name, const Table& table, StatementContext& context);
/// The table that has the index, locked, and its key there. Both are null if `if_exists` finds none.
std::pair<TablePtr, const TableKey*> lock_index(const ast::TableName& name, bool if_exists, StatementContext& context);

}  // namespace howdah::postgres
