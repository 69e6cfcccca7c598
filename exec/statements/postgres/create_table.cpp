// CREATE TABLE of a Postgres-style table. It is made with bare columns, and then changed as ALTER TABLE would.
#include <algorithm>
#include <numeric>

#include "exec/binder/meaning.h"
#include "exec/statements/insertion.h"
#include "exec/statements/postgres/columns.h"
#include "exec/statements/postgres/constraints.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/sequences.h"
#include "exec/statements/postgres/statements.h"
#include "exec/statements/postgres/table_storage.h"

namespace howdah::postgres {
namespace {

using Kind = ddl::Constraint::Kind;

/// The columns that one element of the statement gives, from `first` on.
struct Element {
    std::size_t first = 0;
    const ddl::Column* column = nullptr;
    const ddl::Like* like = nullptr;
    TablePtr model;
};

ColumnDefinition copied_column(const ColumnDefinition& model, const ddl::Like& like, bool is_postgres) {
    ColumnDefinition column = columns_for({{model.name, model.type}}, {})[0];
    column.type = column.type.nullable(model.type.is_nullable());
    column.comment = like.comments ? model.comment : "";
    const bool is_generated = model.default_kind == ast::DefaultKind::materialized;
    if (is_postgres && model.identity == Identity::none && (is_generated ? like.generated : like.defaults)) {
        column.default_kind = model.default_kind;
        column.default_expression = model.default_expression;
    }
    return column;
}

std::vector<Element> add_columns(const ddl::CreateTable& create, TableDefinition& table, StatementContext& context) {
    std::vector<Element> elements;
    elements.reserve(create.elements.size());
    for (const auto& written : create.elements) {
        Element& element = elements.emplace_back(
            Element{table.columns.size(), std::get_if<ddl::Column>(&written), std::get_if<ddl::Like>(&written)});
        if (element.column != nullptr) {
            table.columns.push_back(declared_column(*element.column, context));
            continue;
        }
        element.model = context.table(element.like->table);
        context.transaction.require(Privilege::select, *element.model);
        for (const ColumnDefinition& column : element.model->definition.columns) {
            table.columns.push_back(copied_column(column, *element.like, element.model->definition.is_postgres));
        }
    }
    return elements;
}

void copy_identities(const Element& element, const Table& table, TableDefinition& definition,
                     StatementContext& context) {
    std::size_t position = element.first;
    for (const ColumnDefinition& model : element.model->definition.columns) {
        if (element.like->identity && model.identity != Identity::none) {
            const SequenceDefinition sequence =
                context.transaction.snapshot().find_table(model.owned_sequence)->definition.sequence.value();
            const ddl::SequenceOptions options{.increment = sequence.increment,
                                               .start = sequence.start,
                                               .minimum = {true, sequence.minimum},
                                               .maximum = {true, sequence.maximum},
                                               .cycles = sequence.cycles};
            definition.columns[position].identity = model.identity;
            define_column_value({.identity = model.identity, .sequence = options}, position, table, definition,
                                context);
        }
        ++position;
    }
}

void copy_constraints(const Element& element, ObjectId table, StatementContext& context) {
    const Constraints& model = element.model->definition.constraints;
    for (const CheckConstraint& check : element.like->constraints ? model.checks : std::vector<CheckConstraint>()) {
        add_constraints({{.name = ast::Name{check.name}, .condition = check.condition}}, table, context);
    }
    for (TableKey key : element.like->indexes ? model.keys : std::vector<TableKey>()) {
        static_cast<TableMember&>(key) = {};
        for (IndexKey& part : key.keys) {
            part.column += element.first;
        }
        for (std::size_t& column : key.included) {
            column += element.first;
        }
        add_key(std::move(key), *lock_again(table, context), context);
    }
}

/// A key that repeats another makes no second index, and a new table has no rows that could make one NOT VALID.
std::vector<ddl::Constraint> constraints_to_add(std::vector<ddl::Constraint> written) {
    std::ranges::stable_sort(written, {}, &ddl::Constraint::kind);
    std::vector<ddl::Constraint> kept;
    for (ddl::Constraint& constraint : written) {
        const auto is_repeated = [&](const ddl::Constraint& other) {
            return other.kind != Kind::check && other.deferral == constraint.deferral &&
                   other.nulls_are_distinct == constraint.nulls_are_distinct &&
                   std::ranges::equal(other.columns, constraint.columns, {}, &ast::Name::text, &ast::Name::text);
        };
        if (const auto same = std::ranges::find_if(kept, is_repeated);
            constraint.kind == Kind::unique && same != kept.end()) {
            same->name = same->name ? same->name : constraint.name;
        } else {
            constraint.not_valid = false;
            kept.push_back(std::move(constraint));
        }
    }
    return kept;
}

void create_with_columns(const ddl::CreateTable& create, const Database& schema, StatementContext& context) {
    TableDefinition definition;
    const std::vector<Element> elements = add_columns(create, definition, context);
    complete_table(definition);
    const TablePtr table = context.transaction.create_table(schema, create.table.table.text, definition);
    for (const Element& element : elements) {
        if (element.column != nullptr) {
            define_column_value(*element.column, element.first, *table, definition, context);
        } else {
            copy_identities(element, *table, definition, context);
        }
    }
    store_table(*table, std::move(definition), context);
    for (const Element& element : elements) {
        if (element.like != nullptr) {
            copy_constraints(element, table->id, context);
        }
    }
    add_constraints(constraints_to_add(create.constraints), table->id, context);
}

Outcome create_from_query(const ddl::CreateTable& create, const Database& schema, StatementContext& context) {
    if (!binder::reads_clickhouse_table(*create.query, context.query)) {
        context.query.settings.dialect = Dialect::postgres;
    }
    BoundQuery query = context.bind(*create.query);
    TableDefinition definition{.columns = columns_for(query.schema(), create.column_names)};
    complete_table(definition);
    const TablePtr table = context.transaction.create_table(schema, create.table.table.text, std::move(definition));
    if (!create.with_data) {
        return {.tag = "CREATE TABLE AS"};
    }
    std::vector<std::size_t> columns(query.names.size());
    std::iota(columns.begin(), columns.end(), 0);
    Insertion insertion(context, lock_again(table->id, context), std::move(columns));
    insertion.add_query(std::move(query), context.query);
    return {.tag = fmt::format("SELECT {}", insertion.finish())};
}

}  // namespace

bool makes_postgres_table(const ast::CreateTable& create, StatementContext& context) {
    if (!create.postgres || (create.columns.empty() && !create.as_query)) {
        return create.postgres != nullptr;
    }
    if (context.query.settings.dialect == Dialect::clickhouse) {
        return false;
    }
    if (create.as_query) {
        return !binder::reads_clickhouse_table(*create.as_query, context.query);
    }
    return std::ranges::all_of(create.postgres->elements, [&](const auto& element) {
        return find_column_type(std::get<ddl::Column>(element).type, context).has_value();
    });
}

Outcome create_table(const ast::CreateTable& create, StatementContext& context) {
    const ddl::CreateTable& written = *create.postgres;
    const DatabasePtr schema = schema_to_create_in(written.table, create.temporary, context);
    if (claim_name(*schema, written.table.table, create.if_not_exists, context)) {
        if (written.query) {
            return create_from_query(written, *schema, context);
        }
        create_with_columns(written, *schema, context);
    }
    return {.tag = "CREATE TABLE"};
}

}  // namespace howdah::postgres
