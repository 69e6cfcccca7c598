#include "exec/functions/postgres/names.h"

#include <map>

#include "catalog/postgres/relations.h"
#include "catalog/transaction.h"
#include "core/error.h"
#include "exec/functions/characters.h"
#include "exec/query_context.h"
#include "storage/part/column_reader.h"

namespace howdah {
namespace {

using Text = std::string_view;

bool is_name_byte(char byte) {
    return is_token_byte(byte) || byte == '_' || byte == '$';
}

void skip_spaces(Text& rest) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\n"), rest.size()));
}

/// Empty if there is none.
std::string take_name(Text& rest) {
    std::string name;
    if (!take(rest, "\"")) {
        name = ascii_lower(Text(rest.begin(), std::ranges::find_if_not(rest, is_name_byte)));
        rest.remove_prefix(name.size());
        return name;
    }
    for (std::size_t end = 0; (end = rest.find('"')) != Text::npos; name += '"') {
        name += rest.substr(0, end);
        rest.remove_prefix(end + 1);
        if (!take(rest, "\"")) {
            return name;
        }
    }
    return "";
}

/// The objects that one relation of the catalog lists.
class ListedNames : public ObjectNames {
public:
    struct Kind {
        Text table;
        Text name_column;
        Text schema_column;  // Empty for objects that lie in no schema.
        Text noun;
        SqlState missing;
    };

    ListedNames(const Kind& kind, const QueryContext& context) : kind_(kind), is_described_(context.describe_only) {
        std::map<Int128, std::string> schemas;
        std::vector<Text> columns = {"oid", kind.name_column};
        std::map<Int128, bool> visible;
        if (!kind.schema_column.empty()) {
            visible = visible_objects(context, kind.table, kind.name_column, kind.schema_column);
            columns.push_back(kind.schema_column);
            for (const Value::List& row : catalog_rows(context, "pg_namespace", {"oid", "nspname"})) {
                schemas[row[0].as_integer()] = row[1].as_string();
            }
        }
        for (const Value::List& row : catalog_rows(context, kind.table, columns)) {
            objects_[row[0].as_integer()] = {row.size() > 2 ? schemas[row[2].as_integer()] : "public",
                                             row[1].as_string(), row.size() == 2 || visible[row[0].as_integer()]};
        }
    }

    std::optional<std::string> name_of(std::uint32_t oid) const override {
        const auto found = objects_.find(oid);
        if (found == objects_.end()) {
            return std::nullopt;
        }
        const Object& object = found->second;
        return (object.is_visible ? "" : quote_postgres_name(object.schema) + ".") + quote_postgres_name(object.name);
    }

    /// As elsewhere, a name without quotes may differ by case.
    std::uint32_t oid_of(Text text) const override {
        const std::vector<std::string> parts = parse_postgres_name(text);
        const bool is_quoted = text.ends_with('"');
        std::optional<std::uint32_t> in_another_case;
        for (const auto& [oid, object] : objects_) {
            if (parts.size() > 1 ? object.schema == parts[parts.size() - 2] : object.is_visible) {
                if (object.name == parts.back()) {
                    return oid;
                }
                in_another_case = !is_quoted && ascii_lower(object.name) == parts.back() ? oid : in_another_case;
            }
        }
        if (!in_another_case && !is_described_) {
            throw Error(kind_.missing, "{} \"{}\" does not exist", kind_.noun, text);
        }
        return in_another_case.value_or(0);
    }

private:
    struct Object {
        std::string schema;
        std::string name;
        bool is_visible = true;
    };

    Kind kind_;
    bool is_described_;
    std::map<std::uint32_t, Object> objects_;
};

class TypeNames : public ObjectNames {
public:
    explicit TypeNames(const QueryContext& context) : is_described_(context.describe_only) {
        with_scene(context, [&](const postgres::Scene& scene) {
            for (const EnumTypePtr& type : scene.types()) {
                enums_[type->id] = {scene.text().name(*type), scene.text().qualified_name(*type)};
                enums_[static_cast<ObjectId>(postgres::array_oid(*type))] = {enums_[type->id][0] + "[]",
                                                                             enums_[type->id][1] + "[]"};
            }
        });
    }

    std::optional<std::string> name_of(std::uint32_t oid) const override {
        if (const auto declared = enums_.find(oid); declared != enums_.end()) {
            return declared->second[0];
        }
        const auto type = static_cast<Oid>(oid);
        return find_postgres_type(type) != nullptr || element_of(type) ? std::optional(format_type(type))
                                                                       : std::nullopt;
    }

    std::uint32_t oid_of(Text text) const override {
        std::string lower = ascii_lower(text);
        if (lower != "\"char\"") {
            std::erase(lower, '"');
        }
        Text name = lower;
        take(name, "pg_catalog.");
        const bool is_array = take(name, "_") || name.ends_with("[]");
        name = name.substr(0, name.find_first_of("(["));
        const PostgresType* type = find_postgres_type(name == "int" ? "int4" : name == "decimal" ? "numeric" : name);
        return type == nullptr ? enum_oid(text) : static_cast<std::uint32_t>(is_array ? type->array : type->oid);
    }

private:
    std::uint32_t enum_oid(Text text) const {
        const Text brackets = text.ends_with("[]") ? "[]" : "";
        std::string wanted;
        for (const std::string& part : parse_postgres_name(text.substr(0, text.size() - brackets.size()))) {
            wanted += (wanted.empty() ? "" : ".") + quote_postgres_name(part);
        }
        wanted += brackets;
        for (const auto& [oid, names] : enums_) {
            if (std::ranges::count(names, wanted) > 0) {
                return oid;
            }
        }
        if (!is_described_) {
            throw Error(SqlState::undefined_object, "type \"{}\" does not exist", text);
        }
        return 0;
    }

    bool is_described_;
    /// The name of each as the statement would write it, and with its schema.
    std::map<std::uint32_t, std::array<std::string, 2>> enums_;
};

ListedNames::Kind listed_kind(Oid flavour) {
    switch (flavour) {
        case Oid::regclass: return {"pg_class", "relname", "relnamespace", "relation", SqlState::undefined_table};
        case Oid::regnamespace: return {"pg_namespace", "nspname", "", "schema", SqlState::invalid_schema_name};
        case Oid::regrole: return {"pg_roles", "rolname", "", "role", SqlState::undefined_object};
        default: return {"pg_proc", "proname", "pronamespace", "function", SqlState::undefined_function};
    }
}

}  // namespace

std::vector<std::string> parse_postgres_name(std::string_view text) {
    std::vector<std::string> parts;
    Text rest = text;
    do {
        skip_spaces(rest);
        parts.push_back(take_name(rest));
        skip_spaces(rest);
    } while (!parts.back().empty() && take(rest, "."));
    if (parts.back().empty() || !rest.empty()) {
        throw Error(SqlState::invalid_name, "\"{}\" is not a valid name", text);
    }
    return parts;
}

Type object_id_type(Oid flavour, const QueryContext& context) {
    if (flavour == Oid::regtype) {
        return Type::object_id(flavour, std::make_shared<TypeNames>(context));
    }
    return Type::object_id(flavour, std::make_shared<ListedNames>(listed_kind(flavour), context));
}

void with_scene(const QueryContext& context, const std::function<void(const postgres::Scene&)>& look) {
    if (!context.describe_only && context.transaction != nullptr) {
        const Viewer viewer{context.database, &context.settings};
        look({*context.transaction, viewer, context.transaction->snapshot()});
    }
}

std::map<Int128, bool> visible_objects(const QueryContext& context, std::string_view table,
                                       std::string_view name_column, std::string_view schema_column) {
    std::vector<ObjectId> searched;
    with_scene(context, [&](const postgres::Scene& scene) { searched = scene.searched_schemas(); });
    const std::vector<Value::List> rows = catalog_rows(context, table, {"oid", name_column, schema_column});
    std::map<std::string, ObjectId> schema_of_name;
    for (const ObjectId schema : searched) {
        for (const Value::List& row : rows) {
            if (row[2].as_integer() == schema) {
                schema_of_name.emplace(row[1].as_string(), schema);
            }
        }
    }
    std::map<Int128, bool> visible;
    for (const Value::List& row : rows) {
        visible[row[0].as_integer()] = schema_of_name[row[1].as_string()] == row[2].as_integer();
    }
    return visible;
}

std::vector<Value::List> catalog_rows(const QueryContext& context, std::string_view table,
                                      const std::vector<std::string_view>& columns, std::string_view schema) {
    std::vector<Value::List> rows;
    if (context.describe_only) {
        return rows;
    }
    const std::shared_ptr<const TableSource> source = context.open_table(schema, table, true);
    for (const PartView& view : source->parts()) {
        const std::size_t first = rows.size();
        rows.resize(first + view.part->rows());
        for (const Text name : columns) {
            const auto column = std::ranges::find(source->columns, name, &NamedType::name);
            HOWDAH_ASSERT(column != source->columns.end());
            const std::unique_ptr<ColumnReader> reader = view.part->read_column(column - source->columns.begin());
            for (std::size_t begin = 0; begin < view.part->rows(); begin += block_rows) {
                const Vector values = reader->read(begin, std::min(block_rows, view.part->rows() - begin));
                for (std::size_t row = 0; row < values.size(); ++row) {
                    rows[first + begin + row].push_back(values.value_at(row));
                }
            }
        }
    }
    return rows;
}

}  // namespace howdah
