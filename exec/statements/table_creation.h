// What CREATE TABLE and CREATE VIEW share.
#pragma once
#include <vector>

#include "exec/statements/statement_context.h"

namespace howdah {

/// `known` are the columns that the defaults of those without a type may read. A Nested column becomes its arrays.
std::vector<ColumnDefinition> declared_columns(const std::vector<ast::ColumnDeclaration>& written, Schema known = {});
Type declared_type(const ast::ColumnDeclaration& declaration, const Schema& known);
/// Gives `definition` the clauses as they are stored.
void declare_storage(TableDefinition& definition, ast::Storage storage);

/// Columns that can hold a query's results.
std::vector<ColumnDefinition> result_columns(const Schema& results);

/// Checks the columns. If the definition names an engine, that then checks the rest and says how rows are stored.
void complete_definition(TableDefinition& definition);

/// A name that one statement has locked, to give it to a new table or view.
class ClaimedName {
public:
    /// Throws if the name is taken, unless either flag allows that.
    ClaimedName(StatementContext& context, const ast::TableName& name, bool if_not_exists, bool or_replace);

    /// Whether IF NOT EXISTS has found a table, so that nothing is to be done.
    bool is_kept() const { return is_kept_; }
    const Database& database() const { return *database_; }

    /// Makes the table, in place of any that has the name. The materialized views that read or filled that one, or
    /// that read a dropped table of this name, go over to the new one.
    TablePtr create(TableDefinition definition);

private:
    void adopt_views(const Table& table);

    StatementContext& context_;
    DatabasePtr database_;
    std::string name_;
    TablePtr existing_;
    bool is_kept_ = false;
};

}  // namespace howdah
