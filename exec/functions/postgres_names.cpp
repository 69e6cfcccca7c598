#include "exec/functions/postgres_names.h"

#include <map>

#include "core/error.h"
#include "exec/functions/characters.h"
#include "exec/query_context.h"
#include "sql/lexer.h"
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
        if (!kind.schema_column.empty()) {
            columns.push_back(kind.schema_column);
            for (const Value::List& row : catalog_rows(context, "pg_namespace", {"oid", "nspname"})) {
                schemas[row[0].as_integer()] = row[1].as_string();
            }
        }
        for (const Value::List& row : catalog_rows(context, kind.table, columns)) {
            objects_[row[0].as_integer()] = {row.size() > 2 ? schemas[row[2].as_integer()] : "public",
                                             row[1].as_string()};
        }
    }

    std::optional<std::string> name_of(std::uint32_t oid) const override {
        const auto found = objects_.find(oid);
        if (found == objects_.end()) {
            return std::nullopt;
        }
        const Object& object = found->second;
        return (object.is_visible() ? "" : quote_postgres_name(object.schema) + ".") + quote_postgres_name(object.name);
    }

    /// As elsewhere, a name without quotes may differ by case.
    std::uint32_t oid_of(Text text) const override {
        const std::vector<std::string> parts = parse_postgres_name(text);
        const bool is_quoted = text.ends_with('"');
        std::optional<std::uint32_t> in_another_case;
        for (const auto& [oid, object] : objects_) {
            if (parts.size() > 1 ? object.schema == parts[parts.size() - 2] : object.is_visible()) {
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

        bool is_visible() const { return schema == "public" || schema == "pg_catalog"; }
    };

    Kind kind_;
    bool is_described_;
    std::map<std::uint32_t, Object> objects_;
};

class TypeNames : public ObjectNames {
public:
    std::optional<std::string> name_of(std::uint32_t oid) const override {
        const auto type = static_cast<Oid>(oid);
        return find_postgres_type(type) != nullptr || element_of(type) ? std::optional(format_type(type))
                                                                       : std::nullopt;
    }

    std::uint32_t oid_of(Text text) const override {
        const std::string lower = ascii_lower(text);
        Text name = lower;
        take(name, "pg_catalog.");
        const bool is_array = take(name, "_") || name.ends_with("[]");
        name = name.substr(0, name.find_first_of("(["));
        const PostgresType* type = find_postgres_type(name == "int" ? "int4" : name == "decimal" ? "numeric" : name);
        if (type == nullptr) {
            throw Error(SqlState::undefined_object, "type \"{}\" does not exist", text);
        }
        return static_cast<std::uint32_t>(is_array ? type->array : type->oid);
    }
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

std::string quote_postgres_name(std::string_view name) {
    constexpr std::array reserved_by_postgres = {"check", "column", "default", "desc", "end", "table", "to", "user"};
    const bool is_plain =
        !name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == Text::npos && name[0] > '9';
    if (is_plain && !is_clause_word(name) && std::ranges::count(reserved_by_postgres, name) == 0) {
        return std::string(name);
    }
    std::string quoted = "\"";
    for (const char byte : name) {
        quoted.append(byte == '"' ? 2 : 1, byte);
    }
    return quoted + '"';
}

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
        return Type::object_id(flavour, std::make_shared<TypeNames>());
    }
    return Type::object_id(flavour, std::make_shared<ListedNames>(listed_kind(flavour), context));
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
