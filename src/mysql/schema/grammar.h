// The rules of MySQL's grammar that the files of its parser share.
#pragma once
#include "mysql/schema/ddl.h"

namespace howdah::mysql {

/// `database` is what it gets if it names none.
QualifiedName qualified_name(Tokens& in, const std::string& database);

/// Passes `CHARACTER SET x` or `COLLATE y`, if one comes next, and sets `charset` by it.
bool accept_charset(Tokens& in, std::string& charset);

/// What follows DEFAULT.
InitialValue initial_value(Tokens& in);
/// A column's name, type and attributes. The keys among them go into `edit`.
ColumnDeclaration column_declaration(Tokens& in, TableEdit& edit, const std::string& database);

/// An index's columns, with their parentheses.
std::vector<std::string> index_columns(Tokens& in);
/// What follows REFERENCES.
ForeignKey reference(Tokens& in, const std::string& database);

/// What follows the name of the table.
void table_definition(Tokens& in, CreateTable& create);
void alter_clauses(Tokens& in, AlterTable& alter, const std::string& current_database);

}  // namespace howdah::mysql
