#include "catalog/postgres/sql_text.h"

#include <fmt/format.h>

#include <array>

#include "core/postgres_types.h"
#include "sql/parser.h"
#include "sql/postgres_quoting.h"
#include "sql/printer.h"
#include "sql/printer_lists.h"
#include "sql/rewrite.h"

namespace howdah::postgres {
namespace {

std::string column_list(const std::vector<std::size_t>& columns, const Table& table) {
    const auto name = [&](std::size_t column) { return quote_postgres_name(table.definition.columns[column].name); };
    return "(" + print_list(columns, ", ", name) + ")";
}

std::string deferral_text(Deferral deferral) {
    constexpr std::array texts = {"", " DEFERRABLE", " DEFERRABLE INITIALLY DEFERRED"};
    return texts.at(static_cast<std::size_t>(deferral));
}

std::string included_text(const TableKey& key, const Table& table) {
    return key.included.empty() ? "" : " INCLUDE " + column_list(key.included, table);
}

std::string options_text(const IndexKey& key) {
    const std::string nulls = key.nulls_first == key.descending ? "" : key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
    return (key.operator_class.empty() ? "" : " " + key.operator_class) + (key.descending ? " DESC" : "") + nulls;
}

std::string sequence_options(const SequenceDefinition& sequence) {
    return fmt::format("AS {} START WITH {} INCREMENT BY {} MINVALUE {} MAXVALUE {}{}",
                       type_text(Type::integer(true, sequence.bytes)), sequence.start, sequence.increment,
                       sequence.minimum, sequence.maximum, sequence.cycles ? " CYCLE" : "");
}

}  // namespace

std::string type_text(const Type& type) {
    if (type.id() == TypeId::array && type.element().declared_name() != nullptr) {
        return type_text(type.element()) + "[]";
    }
    return type.declared_name() != nullptr ? type.declared_name()->name
                                           : format_type(travels_as(type), type_modifier(type));
}

std::string_view action_text(ReferentialAction action) {
    constexpr std::array texts = {"NO ACTION", "RESTRICT", "CASCADE", "SET NULL", "SET DEFAULT"};
    return texts.at(static_cast<std::size_t>(action));
}

std::string SqlText::schema_name(ObjectId schema) const {
    const auto stored = std::static_pointer_cast<const Database>(snapshot_.find_object(schema));
    if (!stored) {
        return "pg_temp";
    }
    if (stored->database_id() != snapshot_.database({database_, true})->id) {
        return snapshot_.holder_name(*stored).text;
    }
    return stored->is_schema() ? stored->name : "public";
}

std::string SqlText::qualified_name(const Object& object) const {
    return quote_postgres_name(schema_name(object.parent)) + "." + quote_postgres_name(object.name);
}

std::string SqlText::name(const Object& object) const {
    const ast::TableName bare{.table = {object.name, true}};
    const bool is_visible =
        snapshot_.find_table(bare, database_).get() == &object || snapshot_.find_type(bare, database_).get() == &object;
    return is_visible ? quote_postgres_name(object.name) : qualified_name(object);
}

std::string SqlText::type(const Type& type, bool with_modifier) const {
    const bool is_array = type.id() == TypeId::array;
    const DeclaredName* declared = (is_array ? type.element() : type).declared_name();
    if (const ObjectPtr object =
            declared != nullptr ? snapshot_.find_object(static_cast<ObjectId>(declared->oid)) : nullptr) {
        return name(*object) + (is_array ? "[]" : "");
    }
    if (!with_modifier && travels_as(type) == Oid::bpchar) {
        return "bpchar";  // `character` would be one long.
    }
    return format_type(travels_as(type), with_modifier ? type_modifier(type) : -1);
}

std::optional<std::string> SqlText::default_of(const ColumnDefinition& column, const TableDefinition& table) const {
    if (!column.default_expression || column.identity != Identity::none) {
        return std::nullopt;
    }
    return table.is_postgres ? expression(*column.default_expression, table, &column.type)
                             : to_sql(*column.default_expression);
}

std::string SqlText::constraint(const TableKey& key, const Table& table) const {
    std::vector<std::string> columns = index_columns(key, table);
    columns.resize(key.keys.size());
    return fmt::format("{}{} ({}){}{}", key.kind == TableKey::Kind::primary_key ? "PRIMARY KEY" : "UNIQUE",
                       key.nulls_are_distinct ? "" : " NULLS NOT DISTINCT", fmt::join(columns, ", "),
                       included_text(key, table), deferral_text(key.deferral));
}

std::string SqlText::constraint(const CheckConstraint& check, const Table& table) const {
    return fmt::format("CHECK ({}){}", expression(*check.condition, table.definition),
                       check.is_validated ? "" : " NOT VALID");
}

std::string SqlText::constraint(const ForeignKey& key, const Table& table) const {
    const TablePtr referenced = snapshot_.find_table(key.referenced_table);
    std::string text =
        fmt::format("FOREIGN KEY {} REFERENCES {}{}{}", column_list(key.columns, table), name(*referenced),
                    column_list(key.referenced_columns, *referenced), key.match_full ? " MATCH FULL" : "");
    for (const auto& [event, action] : {std::pair{"UPDATE", key.on_update}, {"DELETE", key.on_delete}}) {
        text += action == ReferentialAction::no_action ? "" : fmt::format(" ON {} {}", event, action_text(action));
    }
    return text + deferral_text(key.deferral) + (key.is_validated ? "" : " NOT VALID");
}

std::vector<std::string> SqlText::index_columns(const TableKey& key, const Table& table) const {
    const auto& columns = table.definition.columns;
    std::vector<std::string> texts;
    texts.reserve(key.keys.size() + key.included.size());
    for (const IndexKey& element : key.keys) {
        if (!element.expression) {
            texts.push_back(quote_postgres_name(columns[element.column].name));
            continue;
        }
        const auto* call = element.expression->as<ast::Call>();
        const std::string text = expression(*element.expression, table.definition);
        texts.push_back(call != nullptr && !call->is_operator ? text : "(" + text + ")");
    }
    for (const std::size_t column : key.included) {
        texts.push_back(quote_postgres_name(columns[column].name));
    }
    return texts;
}

std::string SqlText::index(const TableKey& key, const Table& table) const {
    std::vector<std::string> columns = index_columns(key, table);
    columns.resize(key.keys.size());
    for (std::size_t index = 0; index < columns.size(); ++index) {
        columns[index] += options_text(key.keys[index]);
    }
    return fmt::format("CREATE {}INDEX {} ON {} USING {} ({}){}{}{}", key.is_unique() ? "UNIQUE " : "",
                       quote_postgres_name(key.name), pretty_ ? name(table) : qualified_name(table), key.method,
                       fmt::join(columns, ", "), included_text(key, table),
                       key.nulls_are_distinct ? "" : " NULLS NOT DISTINCT",
                       key.predicate ? " WHERE " + expression(*key.predicate, table.definition) : "");
}

std::string SqlText::view_query(const Table& view) const {
    const auto name_table = [&](ast::TableReference& reference) {
        auto& written = std::get<ast::TableName>(reference.source);
        if (const TablePtr table = snapshot_.find_table(written, database_); table && table->system == nullptr) {
            const bool is_visible = name(*table) != qualified_name(*table);
            written.database = is_visible ? std::nullopt : std::optional(ast::Name{schema_name(table->parent)});
        }
    };
    const auto name_type = [&](ast::Expression& part) {
        ast::change_type_name(part, [&](ast::TypeName& written) {
            const std::size_t dot = written.name.rfind('.');
            const ast::TableName parts{ast::Name{written.name.substr(0, dot)}, {written.name.substr(dot + 1)}};
            if (const EnumTypePtr found = dot != std::string::npos ? snapshot_.find_type(parts, database_) : nullptr) {
                // The printer leaves a name alone that has double quotes.
                written.name = fmt::format(R"("{}"."{}")", schema_name(found->parent), found->name);
            }
        });
    };
    return with_postgres_quotes(
        to_sql(*ast::rewrite(*parse_query(view.definition.view_query), {name_table, name_type})));
}

std::string SqlText::column(const ColumnDefinition& column, const TableDefinition& table) const {
    std::string text = quote_postgres_name(column.name) + " " + type(column.type);
    if (const std::optional<std::string> value = default_of(column, table)) {
        text += column.default_kind == ast::DefaultKind::materialized ? " GENERATED ALWAYS AS (" + *value + ") STORED"
                                                                      : " DEFAULT " + *value;
    } else if (column.identity != Identity::none) {
        text +=
            column.identity == Identity::always ? " GENERATED ALWAYS AS IDENTITY" : " GENERATED BY DEFAULT AS IDENTITY";
    }
    return text + (column.type.is_nullable() ? "" : " NOT NULL");
}

std::string SqlText::create_statement(const Table& table) const {
    const TableDefinition& definition = table.definition;
    const std::string own_name = table.is_temporary ? quote_postgres_name(table.name) : qualified_name(table);
    const std::string create = table.is_temporary ? "CREATE TEMPORARY" : "CREATE";
    if (definition.sequence) {
        return fmt::format("{} SEQUENCE {} {}", create, own_name, sequence_options(*definition.sequence));
    }
    std::vector<std::string> elements;
    std::string indexes;
    const auto add = [&](const auto& member) {
        elements.push_back(
            fmt::format("CONSTRAINT {} {}", quote_postgres_name(member.name), constraint(member, table)));
    };
    for (const ColumnDefinition& each : definition.columns) {
        elements.push_back(definition.view_query.empty() ? column(each, definition) : quote_postgres_name(each.name));
    }
    for (const TableKey& key : definition.constraints.keys) {
        key.is_constraint() ? add(key) : void(indexes += ";\n" + index(key, table));
    }
    std::ranges::for_each(definition.constraints.checks, add);
    std::ranges::for_each(definition.constraints.foreign_keys, add);
    if (!definition.view_query.empty()) {
        return fmt::format("{} {}VIEW {} ({}) AS\n{}{}", create, table.format ? "MATERIALIZED " : "", own_name,
                           fmt::join(elements, ", "), view_query(table), indexes);
    }
    return fmt::format("{} TABLE {}\n(\n    {}\n){}", create, own_name, fmt::join(elements, ",\n    "), indexes);
}

}  // namespace howdah::postgres
