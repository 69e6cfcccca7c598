#pragma once
#include "sql/ddl.h"
#include "sql/grammar.h"

/// The rules of PostgreSQL's definitions, under the conventions of grammar.h.
namespace howdah::grammar {

// parse_postgres_table.cpp
/// A name, in lower case unless it is quoted.
ast::Name folded_name(TokenCursor& in, std::string_view what);
/// The same for a name that may have a schema.
ast::TableName folded_table_name(TokenCursor& in);
/// `(a, b)`.
ast::Names folded_list(TokenCursor& in);
/// Adds the constraints that are written on the column to `constraints`.
ddl::Column postgres_column(TokenCursor& in, std::vector<ddl::Constraint>& constraints);
bool at_table_constraint(const TokenCursor& in);
ddl::Constraint table_constraint(TokenCursor& in);
/// `[NOT] DEFERRABLE` or `INITIALLY ...`.
bool accept_deferral(TokenCursor& in, Deferral& deferral);
/// `NULLS [NOT] DISTINCT`. True if neither is there.
bool nulls_are_distinct(TokenCursor& in);
/// `ALWAYS` or `BY DEFAULT`.
Identity identity_kind(TokenCursor& in);
/// `COLLATE name`, of which only those are taken that order by bytes.
bool accept_collation(TokenCursor& in);
/// `WITH (fillfactor = 70)`, TABLESPACE and the like.
void skip_storage_hints(TokenCursor& in);
/// `(name = value, ...)`.
void skip_option_list(TokenCursor& in);
/// `WITH [NO] DATA`. True if neither is there.
bool with_data(TokenCursor& in);
/// Starts after the word TABLE.
ast::CreateTable postgres_create_table(TokenCursor& in, bool temporary);

// parse_postgres_alter.cpp
/// `CASCADE` or `RESTRICT`. False if neither is there.
bool cascades(TokenCursor& in);
/// OWNER TO, RENAME TO, SET SCHEMA or a storage hint.
std::optional<decltype(ddl::AlterObject::action)> object_action(TokenCursor& in);
/// Starts after the word TABLE or VIEW.
ast::AlterTable postgres_alter_table(TokenCursor& in, std::string tag);

// parse_postgres_objects.cpp
bool accept_sequence_option(TokenCursor& in, ddl::SequenceOptions& options);
/// `(options)`, or none.
ddl::SequenceOptions identity_options(TokenCursor& in);
std::optional<ddl::Statement> object_statement(TokenCursor& in);

// parse_postgres.cpp
/// The tokens outside all parentheses, opening ones included, up to the word `last` or the statement's end.
std::vector<Token> outer_tokens(const TokenCursor& in, std::string_view last);

}  // namespace howdah::grammar
