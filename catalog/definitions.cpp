#include "catalog/definitions.h"

#include <algorithm>

#include "catalog/dictionary.h"
#include "catalog/memo.h"
#include "catalog/role.h"
#include "catalog/sql_function.h"
#include "core/error.h"
#include "core/stored_fields.h"
#include "sql/parser.h"
#include "sql/printer.h"
#include "storage/merge/final_masks.h"

namespace howdah {
namespace {

enum class ObjectKind : std::uint8_t { database, table, role, function, memo, enum_type, sequence_mark };

}  // namespace

// The stored form of each structure, said once for both directions. A change here is a new format version.

static void stored_fields(const std::chrono::seconds& time, StoredWriter& write) {
    write(time.count());
}

static void stored_fields(std::chrono::seconds& time, StoredReader& read) {
    time = std::chrono::seconds(read.next<std::chrono::seconds::rep>());
}

static void stored_fields(const ast::ExpressionPtr& expression, StoredWriter& write) {
    write(expression ? to_sql(*expression) : std::string());
}

static void stored_fields(ast::ExpressionPtr& expression, StoredReader& read) {
    const auto sql = read.next<std::string>();
    expression = sql.empty() ? nullptr : parse_expression(sql);
}

static void stored_fields(Is<ast::Name> auto& name, auto& visit) {
    visit(name.text);
}

static void stored_fields(Is<ast::Setting> auto& setting, auto& visit) {
    visit(setting.name, setting.value);
}

static void stored_fields(Is<ast::TtlRule> auto& rule, auto& visit) {
    visit(rule.expiry, rule.where);
}

static void stored_fields(Is<ast::IndexDeclaration> auto& index, auto& visit) {
    visit(index.name, index.expression, index.type, index.arguments, index.granularity);
}

static void stored_fields(Is<ast::CheckDeclaration> auto& check, auto& visit) {
    visit(check.name, check.condition);
}

static void stored_fields(Is<ast::ProjectionDeclaration> auto& projection, auto& visit) {
    visit(projection.name, projection.query);
}
static void stored_fields(Is<ast::Storage> auto& storage, auto& visit) {
    visit(storage.engine, storage.engine_arguments, storage.partition_by, storage.primary_key, storage.order_by,
          storage.settings, storage.ttl, storage.indexes, storage.checks, storage.projections, storage.sample_by);
}

static void stored_fields(Is<ast::DatabaseEngine> auto& engine, auto& visit) {
    visit(engine.name, engine.arguments, engine.settings);
}

static void stored_fields(Is<NamedType> auto& column, auto& visit) {
    visit(column.name, column.type);
}

static void stored_fields(Is<SkipIndex> auto& index, auto& visit) {
    visit(index.kind, index.rows_per_entry, index.size, index.hashes, index.ngram_length);
}

static void stored_fields(Is<ColumnOptions> auto& options, auto& visit) {
    visit(options.compression.method, options.compression.level, options.skip_indexes);
}

static void stored_fields(Is<PartLayout> auto& layout, auto& visit) {
    visit(layout.schema, layout.sorting_key, layout.primary_key, layout.options);
}

static void stored_fields(const PartLayoutPtr& layout, StoredWriter& write) {
    write(layout ? std::optional(*layout) : std::nullopt);
}

static void stored_fields(PartLayoutPtr& layout, StoredReader& read) {
    layout = read.next<bool>() ? std::make_shared<const PartLayout>(read.next<PartLayout>()) : nullptr;
}

static void stored_fields(Is<MergeDefinition> auto& merge, auto& visit) {
    visit(merge.kind, merge.columns, merge.fixed);
}

static void stored_fields(Is<ColumnDefinition> auto& column, auto& visit) {
    visit(column.name, column.type, column.default_kind, column.default_expression, column.comment, column.codecs,
          column.ttl, column.in_partition_key, column.in_sorting_key, column.in_primary_key, column.identity,
          column.owned_sequence);
}

static void stored_fields(Is<IndexKey> auto& key, auto& visit) {
    visit(key.column, key.expression, key.descending, key.nulls_first, key.operator_class);
}

static void stored_fields(Is<TableKey> auto& key, auto& visit) {
    visit(key.number, key.name, key.comment, key.kind, key.keys, key.included, key.predicate, key.nulls_are_distinct,
          key.deferral, key.method);
}

static void stored_fields(Is<CheckConstraint> auto& check, auto& visit) {
    visit(check.number, check.name, check.comment, check.condition, check.is_validated);
}

static void stored_fields(Is<ForeignKey> auto& key, auto& visit) {
    visit(key.number, key.name, key.comment, key.columns, key.referenced_table, key.referenced_columns,
          key.referenced_key, key.on_update, key.on_delete, key.match_full, key.deferral, key.is_validated);
}

static void stored_fields(Is<Constraints> auto& constraints, auto& visit) {
    visit(constraints.keys, constraints.checks, constraints.foreign_keys);
}

static void stored_fields(Is<SequenceDefinition> auto& sequence, auto& visit) {
    visit(sequence.counter, sequence.first, sequence.start, sequence.increment, sequence.minimum, sequence.maximum,
          sequence.cache, sequence.cycles, sequence.bytes);
}

static void stored_fields(Is<Database> auto& database, auto& visit) {
    visit(database.parent, database.owner, database.engine, database.comment, database.session_settings,
          database.extensions, database.has_public_schema);
}

static void stored_fields(Is<EnumType> auto& type, auto& visit) {
    visit(type.parent, type.labels, type.owner, type.comment);
}

static void stored_fields(Is<SequenceMark> auto& mark, auto& visit) {
    visit(mark.parent, mark.last, mark.is_called);
}

static void stored_fields(Is<Replication> auto& replication, auto& visit) {
    visit(replication.path, replication.replica);
}

static void stored_fields(Is<TableDefinition> auto& table, auto& visit) {
    visit(table.kind, table.columns, table.storage, table.comment, table.view_query, table.view_source,
          table.view_target, table.definer, table.layout, table.merge, table.durable, table.old_parts_lifetime,
          table.owner, table.attachment, table.replication, table.is_postgres, table.constraints, table.sequence,
          table.needs, table.is_populated);
}

static void stored_fields(Is<Grant> auto& grant, auto& visit) {
    visit(grant.scope.database, grant.scope.table, grant.granted, grant.revoked);
}

static void stored_fields(Is<PasswordVerifier> auto& password, auto& visit) {
    visit(password.salt, password.iterations, password.stored_key, password.server_key);
}

static void stored_fields(Is<RoleDefinition> auto& role, auto& visit) {
    visit(role.can_login, role.is_superuser, role.can_create_databases, role.password, role.settings, role.member_of,
          role.grants);
}

namespace {

template <typename T>
ObjectPtr read_object(StoredReader& fields, ObjectId id, const std::string& name) {
    auto object = std::make_shared<T>(fields.next<T>());
    object->id = id;
    object->name = name;
    return object;
}

/// Its merge rule is made at once, and trusts these.
void require_columns_exist(const TableDefinition& table) {
    if (!table.layout) {
        return;
    }
    const auto exists = [&](std::size_t column) { return column < table.layout->schema.size(); };
    for (const auto* columns : {&table.layout->sorting_key, &table.layout->primary_key, &table.merge.columns}) {
        require_intact(std::ranges::all_of(*columns, exists));
    }
    using enum MergeDefinition::Kind;
    const bool has_sign = table.merge.kind == collapsing || table.merge.kind == versioned_collapsing;
    require_intact(!has_sign || !table.merge.columns.empty());
}

MergeRulePtr make_merge_rule(const MergeDefinition& merge, const PartLayout& layout) {
    const auto column = [&](std::size_t index) {
        return index < merge.columns.size() ? std::optional(merge.columns[index]) : std::nullopt;
    };
    switch (merge.kind) {
        case MergeDefinition::Kind::replacing: return replacing_rule(column(0), column(1));
        case MergeDefinition::Kind::collapsing: return collapsing_rule(merge.columns.at(0));
        case MergeDefinition::Kind::versioned_collapsing: return versioned_collapsing_rule(merge.columns.at(0));
        case MergeDefinition::Kind::coalescing:
        case MergeDefinition::Kind::aggregating:
            throw Error(SqlState::internal_error, "the catalog was given no rule for aggregate states");
        case MergeDefinition::Kind::summing: return summing_rule(layout, merge.columns, merge.fixed);
        case MergeDefinition::Kind::first: return first_rule();
        case MergeDefinition::Kind::plain: break;
    }
    return plain_rule();
}

}  // namespace

MergeRulePtr storage_merge_rule(const TableDefinition& table) {
    return make_merge_rule(table.merge, *table.layout);
}

std::string TableDefinition::engine() const {
    switch (kind) {
        case TableKind::view: return is_dictionary(*this) ? "Dictionary" : "View";
        case TableKind::materialized_view: return "MaterializedView";
        case TableKind::system: return "System";
        case TableKind::sequence: return "Sequence";
        case TableKind::table: break;
    }
    return storage.engine ? (replication ? "Replicated" : "") + storage.engine->text : "";
}

ast::Storage TableDefinition::written_storage() const {
    ast::Storage written = storage;
    if (replication) {
        written.engine->text.insert(0, "Replicated");
        written.engine_arguments.insert(
            written.engine_arguments.begin(),
            {parse_expression(quote_string(replication->path)), parse_expression(quote_string(replication->replica))});
    }
    return written;
}

bool TableDefinition::is_merge_tree() const {
    return layout && storage.engine && storage.engine->text.ends_with("MergeTree");
}

Schema TableDefinition::schema() const {
    Schema result;
    result.reserve(columns.size());
    for (const ColumnDefinition& column : columns) {
        result.push_back({column.name, column.type});
    }
    return result;
}

Table::Table(ObjectId table, ObjectId database, std::string table_name, TableDefinition table_definition,
             const MergeRuleMaker& make_rule)
    : definition(std::move(table_definition)) {
    id = table;
    parent = database;
    name = std::move(table_name);
    depends_on = {definition.view_source, definition.view_target};
    depends_on.insert(depends_on.end(), definition.needs.begin(), definition.needs.end());
    for (const ForeignKey& key : definition.constraints.foreign_keys) {
        depends_on.push_back(key.referenced_table);
    }
    std::ranges::sort(depends_on);
    depends_on.erase(std::ranges::unique(depends_on).begin(), depends_on.end());
    std::erase(depends_on, no_object);
    if (definition.layout) {
        format = {.layout = definition.layout,
                  .rule = make_rule(definition),
                  .durable = definition.durable,
                  .old_parts_lifetime = definition.old_parts_lifetime,
                  .merges = definition.attachment == Attachment::attached,
                  .is_replicated = definition.replication.has_value()};
        if (format->rule->only_picks_rows() && !format->rule->keeps_all_rows()) {
            format->final_masks = std::make_shared<FinalMasks>(format->layout, final_rule(format->rule));
        }
    }
}

void Table::encode(ByteWriter& out) const {
    StoredWriter{out}(ObjectKind::table, id, name, parent, definition);
}

void Database::encode(ByteWriter& out) const {
    StoredWriter{out}(ObjectKind::database, id, name, *this);
}

void EnumType::encode(ByteWriter& out) const {
    StoredWriter{out}(ObjectKind::enum_type, id, name, *this);
}

Type EnumType::type() const {
    std::vector<EnumEntry> entries;
    entries.reserve(labels.size());
    for (const std::string& label : labels) {
        entries.push_back({label, static_cast<std::int16_t>(entries.size())});
    }
    return Type::declared_enumeration({name, static_cast<Oid>(id)}, std::move(entries));
}

void SequenceMark::encode(ByteWriter& out) const {
    StoredWriter{out}(ObjectKind::sequence_mark, id, name, *this);
}

void Memo::encode(ByteWriter& out) const {
    StoredWriter{out}(ObjectKind::memo, id, key, depends_on.front(), value);
}

void Role::encode(ByteWriter& out) const {
    StoredWriter{out}(ObjectKind::role, id, name, definition);
}

void SqlFunction::encode(ByteWriter& out) const {
    StoredWriter{out}(ObjectKind::function, id, name, lambda);
}

DatabasePtr make_database(ObjectId id, std::string name, ObjectId owner) {
    auto database = std::make_shared<Database>();
    database->id = id;
    database->owner = owner;
    database->name = std::move(name);
    return database;
}

ObjectPtr decode_object(ByteReader& in, const MergeRuleMaker& make_rule) {
    StoredReader fields(in);
    const auto kind = fields.next<ObjectKind>();
    const auto id = fields.next<ObjectId>();
    auto name = fields.next<std::string>();
    if (kind == ObjectKind::database) {
        return read_object<Database>(fields, id, name);
    }
    if (kind == ObjectKind::enum_type) {
        return read_object<EnumType>(fields, id, name);
    }
    if (kind == ObjectKind::sequence_mark) {
        return read_object<SequenceMark>(fields, id, name);
    }
    if (kind == ObjectKind::memo) {
        const auto owner = fields.next<ObjectId>();
        return std::make_shared<const Memo>(id, owner, std::move(name), fields.next<std::string>());
    }
    if (kind == ObjectKind::function) {
        return std::make_shared<const SqlFunction>(id, std::move(name), fields.next<ast::ExpressionPtr>());
    }
    if (kind == ObjectKind::role) {
        return std::make_shared<const Role>(id, std::move(name), fields.next<RoleDefinition>());
    }
    const auto database = fields.next<ObjectId>();
    auto table = fields.next<TableDefinition>();
    require_columns_exist(table);
    return std::make_shared<Table>(id, database, std::move(name), std::move(table), make_rule);
}

}  // namespace howdah
