#include "exec/statements/table_creation.h"

#include <algorithm>
#include <set>

#include "exec/binder/binder.h"
#include "exec/engines/columns.h"
#include "exec/engines/table_engine.h"
#include "exec/statements/input_columns.h"
#include "exec/statements/view_query.h"
#include "sql/parser.h"

namespace howdah {

static constexpr std::size_t max_columns = 10'000;

static Type declared_type(const ast::ColumnDeclaration& declaration, const Schema& known) {
    const Type type = declaration.type
                          ? bind_type(*declaration.type)
                          : bind_stored(*declaration.default_expression, known)->type.marked(TypeMark::none);
    if (declaration.nullable == false && type.is_nullable()) {
        throw Error(SqlState::invalid_table_definition, "column \"{}\" is both Nullable and NOT NULL",
                    declaration.name.text)
            .at(declaration.name.offset);
    }
    return declaration.nullable == true ? type.nullable() : type;
}

std::vector<ColumnDefinition> declared_columns(const std::vector<ast::ColumnDeclaration>& declarations) {
    // A column without a type takes that of its default, which may read any column that has one.
    Schema known;
    for (const ast::ColumnDeclaration& declaration : declarations) {
        if (declaration.type) {
            known.push_back({declaration.name.text, declared_type(declaration, {})});
        }
    }
    std::vector<ColumnDefinition> columns;
    for (const ast::ColumnDeclaration& declaration : declarations) {
        if (declaration.default_kind > ast::DefaultKind::default_value) {
            throw Error(SqlState::feature_not_supported, "MATERIALIZED and ALIAS columns are not supported")
                .at(declaration.name.offset);
        }
        columns.push_back({.name = declaration.name.text,
                           .type = declared_type(declaration, known),
                           .default_kind = declaration.default_kind,
                           .default_expression = declaration.default_expression,
                           .comment = declaration.comment});
        if (!declaration.type) {
            known.push_back({columns.back().name, columns.back().type});
        }
    }
    return columns;
}

std::vector<ColumnDefinition> result_columns(const Schema& results) {
    std::vector<ColumnDefinition> columns;
    for (const auto& [name, type] : results) {
        columns.push_back({.name = name, .type = type.marked(TypeMark::none)});
    }
    return columns;
}

static bool is_storable(const Type& type) {
    switch (type.id()) {
        case TypeId::nothing:
        case TypeId::interval: return false;
        case TypeId::array:
        case TypeId::map: return is_storable(type.element());
        case TypeId::tuple: return std::ranges::all_of(type.fields(), is_storable);
        default: return true;
    }
}

void complete_definition(TableDefinition& definition) {
    if (definition.columns.empty()) {
        throw Error(SqlState::invalid_table_definition, "a table needs at least one column");
    }
    if (definition.columns.size() > max_columns) {
        throw Error(SqlState::program_limit_exceeded, "a table can have at most {} columns", max_columns);
    }
    std::set<std::string_view> names;
    for (ColumnDefinition& column : definition.columns) {
        if (!names.insert(column.name).second) {
            throw Error(SqlState::duplicate_column, "column \"{}\" is defined more than once", column.name);
        }
        if (definition.storage.engine && !is_storable(column.type)) {
            throw Error(SqlState::invalid_table_definition, "column \"{}\" has type {}, which cannot be stored",
                        column.name, column.type.name());
        }
        column.in_partition_key = column.in_sorting_key = column.in_primary_key = false;
    }
    if (definition.storage.engine) {
        const InputColumns checked_defaults(definition, {});
        const TableEngine& engine = table_engine(*definition.storage.engine);
        definition.storage.engine->text = engine.name;
        engine.define(definition);
    }
}

ClaimedName::ClaimedName(StatementContext& context, const ast::TableName& name, bool if_not_exists, bool or_replace)
    : context_(context),
      database_(context.transaction.snapshot().database_of(name, context.query.database)),
      name_(name.table.text),
      existing_(context.transaction.lock_name(*database_, name_)) {
    if (!existing_ || or_replace) {
        return;
    }
    if (!if_not_exists) {
        throw Error(SqlState::duplicate_table, "table \"{}\" already exists", name_).at(name.table.offset);
    }
    context.client->notice(Error(SqlState::duplicate_table, "table \"{}\" already exists, skipping", name_));
    is_kept_ = true;
}

TablePtr ClaimedName::create(TableDefinition definition) {
    Transaction& transaction = context_.transaction;
    if (existing_) {
        transaction.drop_table(*existing_);
    }
    TablePtr table = transaction.create_table(*database_, name_, std::move(definition));
    if (table->format) {
        adopt_views(*table);
    }
    return table;
}

void ClaimedName::adopt_views(const Table& table) {
    const Snapshot snapshot = context_.transaction.snapshot();
    const auto reads_table = [&](const TableDefinition& view) {
        if (snapshot.find_table(view.view_source)) {
            return false;
        }
        const TablePtr named = snapshot.find_table(*source_name(*parse_query(view.view_query)), database_->name);
        return (existing_ && view.view_source == existing_->id) || (named && named->id == table.id);
    };
    for (const DatabasePtr& database : snapshot.databases()) {
        for (const TablePtr& view : snapshot.tables(*database)) {
            if (view->definition.kind != TableKind::materialized_view || view->id == table.id) {
                continue;
            }
            const bool is_source = reads_table(view->definition);
            const bool is_target = existing_ && view->definition.view_target == existing_->id;
            if (is_source || is_target) {
                TableDefinition definition = view->definition;
                (is_source ? definition.view_source : definition.view_target) = table.id;
                context_.transaction.alter_table(*view, std::move(definition));
            }
        }
    }
}

}  // namespace howdah
