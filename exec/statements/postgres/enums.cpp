#include "exec/statements/postgres/enums.h"

#include <algorithm>
#include <set>

#include "catalog/login.h"
#include "exec/engines/columns.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/statements.h"
#include "exec/statements/postgres/stored_expressions.h"
#include "exec/statements/postgres/table_storage.h"
#include "exec/statements/postgres/view_columns.h"
#include "exec/statements/postgres/view_names.h"
#include "sql/rewrite.h"

namespace howdah::postgres {
namespace {

constexpr std::size_t max_labels = 32'767;
constexpr std::size_t max_label_bytes = 63;

void require_sound(const std::vector<std::string>& labels) {
    if (labels.empty()) {
        throw Error(SqlState::feature_not_supported, "an enum without labels is not supported");
    }
    if (labels.size() > max_labels) {
        throw Error(SqlState::program_limit_exceeded, "an enum can have at most {} labels", max_labels);
    }
    std::set<std::string_view> seen;
    for (const std::string& label : labels) {
        if (label.size() > max_label_bytes) {
            throw Error(SqlState::invalid_name, "invalid enum label \"{}\"", label)
                .with_detail("Labels must be {} bytes or less.", max_label_bytes);
        }
        if (!seen.insert(label).second) {
            throw Error(SqlState::duplicate_object, "enum label \"{}\" already exists", label);
        }
    }
}

std::vector<std::string>::iterator find_label(EnumType& type, const std::string& label) {
    const auto found = std::ranges::find(type.labels, label);
    if (found == type.labels.end()) {
        throw Error(SqlState::invalid_parameter_value, "\"{}\" is not an existing enum label", label);
    }
    return found;
}

Type with_enum(const Type& column, const Type& enumeration) {
    return (column.id() == TypeId::array ? Type::array(with_enum(column.element(), enumeration)) : enumeration)
        .nullable(column.is_nullable());
}

/// The same numbers under another type.
ExpressionPointer relabelled(ExpressionPointer value, const Type& type) {
    const auto kernel = [type](std::span<const Vector> arguments, std::size_t /*rows*/) {
        return arguments[0].with_type(type);
    };
    auto function = std::make_shared<const BoundFunction>(BoundFunction{
        .name = "relabel", .result = type, .parameters = {value->type}, .kernel = kernel, .handles_nulls = true});
    return make_call(std::move(function), {std::move(value)}, Settings());
}

/// A default holds a label as text.
void rename_label_in(ast::ExpressionPtr& value, const EnumType& type, const EnumType& changed) {
    value = ast::rewrite(value, {.expression = [&](ast::Expression& part) {
                             auto* literal = std::get_if<ast::Literal>(&part.node);
                             const auto old = std::ranges::find(type.labels, literal ? literal->text : "");
                             if (literal != nullptr && old != type.labels.end()) {
                                 literal->text = changed.labels[old - type.labels.begin()];
                             }
                         }});
}

void convert_columns(const Table& table, const EnumType& type, const EnumType& changed, StatementContext& context) {
    const bool has_new_label = changed.labels.size() != type.labels.size();
    TableDefinition definition = table.definition;
    Expressions values = all_columns(definition);
    for (std::size_t position = 0; position < values.size(); ++position) {
        ColumnDefinition& column = definition.columns[position];
        if (const DeclaredName* declared = enum_of(column.type); declared && declared->oid == Oid{type.id}) {
            column.type = with_enum(column.type, changed.type());
            if (has_new_label) {
                const Settings settings = stored_settings(definition);
                const ExpressionPointer text =
                    make_cast(values[position], with_enum(column.type, TypeId::string), CastMode::convert, settings);
                values[position] = make_cast(text, column.type, CastMode::assign, settings);
            } else {
                values[position] = relabelled(values[position], column.type);
                rename_label_in(column.default_expression, type, changed);
            }
        }
    }
    rename_type_in(definition, type.name, changed.name);
    if (!definition.layout) {
        context.transaction.alter_table(table, std::move(definition));
        return;
    }
    // A check or an index that names a label which is gone must fail now, and not at the next insert.
    for (const ast::ExpressionPtr* expression : stored_expressions(definition)) {
        if (*expression) {
            bind_stored(**expression, definition);
        }
    }
    rewrite_table(table, std::move(definition), values, context);
}

}  // namespace

EnumTypePtr lock_type(const ast::TableName& name, bool if_exists, StatementContext& context) {
    Transaction& transaction = context.transaction;
    if (const EnumTypePtr found = transaction.snapshot().find_type(name, context.query.database)) {
        const auto schema = std::static_pointer_cast<const Database>(transaction.snapshot().find_object(found->parent));
        require_ownership(transaction.rights().owns(*schema) || transaction.rights().has_role(found->owner), "type",
                          found->name);
        if (const ObjectPtr locked = transaction.lock_object(found->id, LockMode::define)) {
            return std::static_pointer_cast<const EnumType>(locked);
        }
    }
    if (!if_exists) {
        throw Error(SqlState::undefined_object, "type \"{}\" does not exist", name.table.text).at(name.table.offset);
    }
    context.notice_missing("type", name.table);
    return nullptr;
}

void store_type(const EnumType& type, EnumType changed, StatementContext& context) {
    require_sound(changed.labels);
    const Snapshot before = context.transaction.snapshot();
    const auto stored = std::make_shared<const EnumType>(std::move(changed));
    context.transaction.put_object(stored);
    if (stored->name != type.name || stored->labels != type.labels) {
        for (const TablePtr& table : before.needing(type.id)) {
            convert_columns(*lock_again(table->id, context), type, *stored, context);
        }
    }
    if (stored->name != type.name || stored->parent != type.parent) {
        repoint_views(type.id, before, context);
    }
}

void alter_type(const ddl::AlterObject& alter, StatementContext& context) {
    const EnumTypePtr type = lock_type(alter.name, alter.if_exists, context);
    if (!type) {
        return;
    }
    EnumType changed = *type;
    auto schema = std::static_pointer_cast<const Database>(context.transaction.snapshot().find_object(type->parent));
    if (const auto* owner = std::get_if<ddl::SetOwner>(&alter.action)) {
        changed.owner = new_owner(*owner, true, context);
    } else if (const auto* rename = std::get_if<ddl::RenameTo>(&alter.action)) {
        changed.name = rename->name.text;
    } else if (const auto* move = std::get_if<ddl::SetSchema>(&alter.action)) {
        schema = named_schema(move->schema, context);
        context.transaction.rights().require(Privilege::create, *schema);
        changed.parent = schema->id;
    }
    if (changed.name != type->name || changed.parent != type->parent) {
        claim_name(*schema, {changed.name}, false, context);
    }
    store_type(*type, std::move(changed), context);
}

Outcome run(const ddl::CreateEnum& create, StatementContext& context) {
    Transaction& transaction = context.transaction;
    const DatabasePtr schema = schema_to_create_in(create.name, false, context);
    if (schema == transaction.login().temporary_database()) {
        throw Error(SqlState::feature_not_supported, "a temporary type is not supported");
    }
    if (is_name_taken(*schema, create.name.table.text, context)) {
        throw Error(SqlState::duplicate_object, "type \"{}\" already exists", create.name.table.text)
            .at(create.name.table.offset);
    }
    require_sound(create.labels);
    auto type = std::make_shared<EnumType>();
    type->id = transaction.new_object_id();
    type->parent = schema->id;
    type->name = create.name.table.text;
    type->labels = create.labels;
    type->owner = transaction.login().user().id;
    transaction.put_object(std::move(type));
    return {.tag = "CREATE TYPE"};
}

Outcome run(const ddl::AddEnumValue& add, StatementContext& context) {
    const EnumTypePtr type = lock_type(add.type, false, context);
    if (add.if_not_exists && std::ranges::count(type->labels, add.label) > 0) {
        context.client->notice(
            Error(SqlState::duplicate_object, "enum label \"{}\" already exists, skipping", add.label));
    } else {
        EnumType changed = *type;
        const auto place =
            add.neighbour ? find_label(changed, *add.neighbour) + (add.before ? 0 : 1) : changed.labels.end();
        changed.labels.insert(place, add.label);
        store_type(*type, std::move(changed), context);
    }
    return {.tag = "ALTER TYPE"};
}

Outcome run(const ddl::RenameEnumValue& rename, StatementContext& context) {
    const EnumTypePtr type = lock_type(rename.type, false, context);
    EnumType changed = *type;
    *find_label(changed, rename.label) = rename.new_label;
    store_type(*type, std::move(changed), context);
    require_fitting_views(*type, context);
    return {.tag = "ALTER TYPE"};
}

}  // namespace howdah::postgres
