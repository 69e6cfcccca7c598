#include "exec/statements/table_creation.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "catalog/login.h"
#include "exec/binder/binder.h"
#include "exec/coordinator.h"
#include "exec/engines/columns.h"
#include "exec/engines/merge_tree.h"
#include "exec/engines/table_engine.h"
#include "exec/engines/table_sources.h"
#include "exec/query_context.h"
#include "exec/statements/buffering.h"
#include "exec/statements/deduplication.h"
#include "exec/statements/expiry.h"
#include "exec/statements/postgres/dependents.h"
#include "exec/statements/row_checks.h"
#include "exec/statements/view_query.h"
#include "sql/parser.h"

namespace howdah {

static constexpr std::size_t max_columns = 10'000;

Type declared_type(const ast::ColumnDeclaration& declaration, const Schema& known) {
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

static std::vector<ast::ColumnDeclaration> with_nested_as_arrays(
    const std::vector<ast::ColumnDeclaration>& declarations) {
    std::vector<ast::ColumnDeclaration> flat;
    for (const ast::ColumnDeclaration& declaration : declarations) {
        if (!declaration.type || declaration.type->name != "Nested") {
            flat.push_back(declaration);
            continue;
        }
        const auto is_field = [](const ast::TypeArgument& field) {
            return field.label && std::holds_alternative<ast::TypeName>(field.value);
        };
        const std::vector<ast::TypeArgument>& fields = declaration.type->arguments;
        if (fields.empty() || !std::ranges::all_of(fields, is_field) || declaration.default_expression) {
            throw Error(SqlState::invalid_table_definition, "Nested takes a list of names and types, and no default")
                .at(declaration.type->offset);
        }
        for (const ast::TypeArgument& field : fields) {
            ast::ColumnDeclaration& array = flat.emplace_back(declaration);
            array.name.text += "." + *field.label;
            array.type = ast::TypeName{"Array", {{.value = field.value}}, declaration.type->offset};
        }
    }
    return flat;
}

/// A column without a type takes that of its default, which waits for the columns that it reads.
static std::vector<Type> declared_types(const std::vector<ast::ColumnDeclaration>& declarations, Schema known) {
    std::vector<Type> types(declarations.size());
    std::vector<std::size_t> waiting(declarations.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    while (!waiting.empty()) {
        std::optional<Error> failure;
        const auto settle = [&](std::size_t column) {
            try {
                types[column] = declared_type(declarations[column], known);
            } catch (const Error& error) {
                if (error.state() != SqlState::undefined_column) {
                    throw;
                }
                failure = failure.value_or(error);
                return false;
            }
            known.push_back({declarations[column].name.text, types[column]});
            return true;
        };
        if (std::erase_if(waiting, settle) == 0) {
            throw Error(*failure);
        }
    }
    return types;
}

std::vector<ColumnDefinition> declared_columns(const std::vector<ast::ColumnDeclaration>& written, Schema known) {
    const std::vector<ast::ColumnDeclaration> declarations = with_nested_as_arrays(written);
    const std::vector<Type> types = declared_types(declarations, std::move(known));
    std::vector<ColumnDefinition> columns;
    columns.reserve(declarations.size());
    for (const ast::ColumnDeclaration& declaration : declarations) {
        columns.push_back({.name = declaration.name.text,
                           .type = types[columns.size()],
                           .default_kind = declaration.default_kind,
                           .default_expression = declaration.default_expression,
                           .comment = declaration.comment,
                           .codecs = declaration.codecs,
                           .ttl = declaration.ttl});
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
        case TypeId::nothing: return false;
        case TypeId::array:
        case TypeId::map: return is_storable(type.element());
        case TypeId::tuple: return std::ranges::all_of(type.fields(), is_storable);
        default: return true;
    }
}

/// A projection is checked and listed, but not built: no result depends on one.
static void check_projection(const ast::ProjectionDeclaration& projection, const TableDefinition& table) {
    ast::Query query = *parse_query(projection.query);
    auto* select = std::get_if<ast::Select>(&query.terms[0].body);
    const auto is_namesake = [&](const auto& other) { return other.name.text == projection.name.text; };
    if (select == nullptr || select->from || query.terms.size() > 1 ||
        std::ranges::count_if(table.storage.projections, is_namesake) > 1) {
        throw Error(SqlState::invalid_table_definition,
                    "projection \"{}\" must be one SELECT without FROM, with a name of its own", projection.name.text);
    }
    select->from = ast::TableReference{.source = ast::TableName{.table = projection.name}};
    auto source = std::make_shared<TableSource>(TableSource{.name = projection.name.text, .engine = "MergeTree"});
    set_columns(*source, table);
    QueryContext context;
    context.describe_only = true;
    context.open_table = [&](std::string_view, std::string_view, bool) { return source; };
    try {
        bind_query(query, context);
    } catch (const Error& error) {
        throw Error(error.state(), "projection \"{}\": {}", projection.name.text, error.message());
    }
}

static void check_stored_expressions(const TableDefinition& definition) {
    const auto is_inserted = [](const ColumnDefinition& column) {
        return column.default_kind < ast::DefaultKind::materialized;
    };
    if (std::ranges::none_of(definition.columns, is_inserted)) {
        throw Error(SqlState::invalid_table_definition,
                    "a table needs a column that is not MATERIALIZED, ALIAS or EPHEMERAL");
    }
    const ast::Storage& storage = definition.storage;
    if ((!storage.indexes.empty() || !storage.projections.empty()) && !definition.is_merge_tree()) {
        throw Error(SqlState::feature_not_supported, "{} needs an engine of the MergeTree family",
                    storage.indexes.empty() ? "PROJECTION" : "INDEX");
    }
    for (const ast::ProjectionDeclaration& projection : storage.projections) {
        check_projection(projection, definition);
    }
    for (std::size_t column = 0; column < definition.columns.size(); ++column) {
        bind_default(definition, column);
    }
    bind_defaults_in_order(definition);
    bind_expiry_rules(definition);
    const RowChecks checks(definition);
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
        definition.layout = nullptr;
        definition.merge = {};
        definition.old_parts_lifetime = TableDefinition().old_parts_lifetime;
        const TableEngine& engine = table_engine(*definition.storage.engine);
        definition.storage.engine->text = engine.name;
        engine.define(definition);
        check_stored_expressions(definition);
    }
}

void declare_storage(TableDefinition& definition, ast::Storage storage) {
    definition.replication = normalize_engine(storage);
    definition.storage = std::move(storage);
}

static std::optional<Replication> resolve_replication(const TableDefinition& definition, const Database& database,
                                                      const std::string& name, StatementContext& context) {
    if (context.coordinator == nullptr) {
        context.client->notice(Error(SqlState::successful_completion,
                                     "no ZooKeeper is configured, so this is a single {}",
                                     definition.storage.engine->text));
        return std::nullopt;
    }
    if (&database == context.transaction.login().temporary_database().get()) {
        throw Error(SqlState::feature_not_supported, "a temporary table cannot be replicated");
    }
    context.transaction.require_quorum(quorum_of(context.query.settings));  // For the rows that it may begin with.
    return context.coordinator->resolve(definition.replication.value(), database, name, context.query.settings);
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
        if (const TablePtr replaced = transaction.lock_table(existing_->id, LockMode::define)) {
            postgres::drop_relations({replaced->id}, false, context_);
        }
    }
    check_new_expiry(definition, context_.query.settings);
    if (definition.replication) {
        definition.replication = resolve_replication(definition, *database_, name_, context_);
    }
    TablePtr table = transaction.create_table(*database_, name_, std::move(definition));
    if (is_buffer(*table)) {
        require_buffer_rights(transaction, *table);
    }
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
            if (view->definition.kind != TableKind::materialized_view || view->id == table.id ||
                view->definition.is_postgres) {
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
