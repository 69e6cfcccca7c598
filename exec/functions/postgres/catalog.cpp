// PostgreSQL's functions about its catalog. Each reads pg_catalog once, when it is bound.
#include <map>

#include "catalog/postgres/relations.h"
#include "exec/functions/characters.h"
#include "exec/functions/kernel.h"
#include "exec/functions/postgres/names.h"
#include "exec/query_context.h"
#include "sql/lexer.h"

namespace howdah {
namespace {

using List = Value::List;
using Text = std::string_view;

constexpr Int128 page_bytes = 8192;
constexpr Int128 utf8_encoding = 6;

Type nullable_text() {
    return Type(TypeId::string).nullable();
}

/// The first argument is an object's number, or the name of a relation.
Type object_parameter(const CallSite& call) {
    call.require(call.type(0).is_integer() || call.type(0).is_string());
    return call.type(0).is_string() ? object_id_type(Oid::regclass, call.context()) : call.type(0);
}

/// Gives `answer` the row whose first column is the first argument, or gives NULL.
BindFunction looking_up(Text table, const std::vector<Text>& columns, const Type& result,
                        const std::function<Value(const List&)>& answer) {
    return [=](const CallSite& call) {
        call.require_count(1, 3);
        std::map<Int128, Value> answers;
        for (const List& row : catalog_rows(call.context(), table, columns)) {
            answers.emplace(row[0].as_integer(), answer(row));
        }
        return value_kernel(result.nullable(), {object_parameter(call)},
                            [answers = std::move(answers)](const List& row) {
                                const auto found = answers.find(row[0].as_integer());
                                return found == answers.end() ? Value() : found->second;
                            });
    };
}

BindFunction column_of(Text table, Text key, Text column) {
    return looking_up(table, {key, column}, TypeId::string, [](const List& row) { return row[1]; });
}

BindFunction same_for_all(Text table, const Type& type, const Value& value) {
    return looking_up(table, {"oid"}, type, [value](const List& /*row*/) { return value; });
}

BindFunction visibility(Text table, Text name_column, Text schema_column) {
    return [=](const CallSite& call) {
        call.require_count(1);
        return value_kernel(
            Type(TypeId::boolean).nullable(), {object_parameter(call)},
            [visible = visible_objects(call.context(), table, name_column, schema_column)](const List& row) {
                const auto found = visible.find(row[0].as_integer());
                return found == visible.end() ? Value() : Value::integer(found->second ? 1 : 0);
            });
    };
}

/// The texts of each object, of which an integer as the second argument chooses one. A Bool asks for them `pretty`.
using Texts = std::map<Int128, std::vector<std::string>>;

BindFunction definition(void (*list)(const postgres::Scene& scene, bool pretty, Texts& all)) {
    return [list](const CallSite& call) {
        call.require_count(1, 3);
        const Argument& last = call.arguments().back();
        const bool pretty =
            last.type.id() == TypeId::boolean && last.constant && last.constant->value_at(0) == Value::integer(1);
        Texts all;
        with_scene(call.context(), [&](const postgres::Scene& scene) { list(scene, pretty, all); });
        return value_kernel(nullable_text(), {object_parameter(call)}, [all = std::move(all)](const List& row) {
            const auto found = all.find(row[0].as_integer());
            const auto choice = static_cast<std::size_t>(row.size() == 3 ? row[1].as_integer() : 0);
            return found == all.end() ? Value()
                                      : Value::string(choice < found->second.size() ? found->second[choice] : "");
        });
    };
}

void list_constraints(const postgres::Scene& scene, bool pretty, Texts& all) {
    for (const postgres::Constraint& constraint : scene.constraints(pretty)) {
        all[constraint.oid] = {constraint.definition};
    }
}

void list_indexes(const postgres::Scene& scene, bool pretty, Texts& all) {
    for (const auto& [relation, key, oid] : scene.indexes()) {
        all[oid] = scene.text(pretty).index_columns(*key, *relation.table);
        all[oid].insert(all[oid].begin(), scene.text(pretty).index(*key, *relation.table));
    }
}

BoundFunction bind_serial_sequence(const CallSite& call) {
    call.require_count(2);
    std::map<std::pair<Int128, std::string>, std::string> sequences;
    with_scene(call.context(), [&](const postgres::Scene& scene) {
        for (const postgres::Relation& relation : scene.relations("r")) {
            for (const ColumnDefinition& column : relation.table->definition.columns) {
                if (const ObjectPtr sequence = scene.snapshot.find_object(column.owned_sequence)) {
                    sequences[{relation.table->id, column.name}] = scene.text().qualified_name(*sequence);
                }
            }
        }
    });
    return value_kernel(nullable_text(), {object_parameter(call), TypeId::string}, [=](const List& row) {
        const auto found = sequences.find({row[0].as_integer(), row[1].as_string()});
        return found == sequences.end() ? Value() : Value::string(found->second);
    });
}

BoundFunction bind_options_to_table(const CallSite& call) {
    call.require_count(1);
    const Type option = Type::tuple({TypeId::string, nullable_text()}, {"option_name", "option_value"});
    return value_kernel(Type::array(option), {Type::array(TypeId::string)}, [](const List& row) {
        List options;
        options.reserve(row[0].as_list().size());
        for (const Value& each : row[0].as_list()) {
            const std::string& text = each.as_string();
            const std::size_t sign = text.find('=');
            options.push_back(Value::list({Value::string(text.substr(0, sign)),
                                           sign == Text::npos ? Value() : Value::string(text.substr(sign + 1))}));
        }
        return Value::list(std::move(options));
    });
}

/// Only tables, sequences and schemas show privileges, so for other kinds of object the list is empty.
BoundFunction bind_default_privileges(const CallSite& call) {
    call.require_count(2);
    std::map<Int128, std::string> roles;
    for (const List& row : catalog_rows(call.context(), "pg_roles", {"oid", "rolname"})) {
        roles[row[0].as_integer()] = row[1].as_string();
    }
    return value_kernel(Type::array(type_of_oid(Oid::aclitem)), {TypeId::string, TypeId::int64}, [=](const List& row) {
        const std::string& kind = row[0].as_string();
        const auto owner = roles.find(row[1].as_integer());
        if ((kind != "r" && kind != "s" && kind != "n") || owner == roles.end()) {
            return Value::list({});
        }
        return Value::list({Value::string(fmt::format("{0}={1}/{0}", owner->second,
                                                      kind == "r"   ? "arwdD"
                                                      : kind == "s" ? "rwU"
                                                                    : "UC"))});
    });
}

BoundFunction bind_partition_ancestors(const CallSite& call) {
    call.require_count(1);
    return always(Type::array(object_id_type(Oid::regclass, call.context())), Value::list({}));
}

/// For kinds of object that Howdah does not have, so that no number names one.
BindFunction no_such_object(TypeId result) {
    return [result](const CallSite& call) {
        call.require_count(1, 3);
        return always(Type(result).nullable(), Value());
    };
}

BindFunction description(bool of_column) {
    return [of_column](const CallSite& call) {
        call.require(of_column ? call.size() == 2 && call.type(1).is_integer() : call.size() <= 2);
        std::map<std::pair<Int128, Int128>, Value> comments;
        for (const List& row : catalog_rows(call.context(), "pg_description", {"objoid", "objsubid", "description"})) {
            comments[{row[0].as_integer(), row[1].as_integer()}] = row[2];
        }
        for (const List& row : catalog_rows(call.context(), "pg_shdescription", {"objoid", "description"})) {
            comments[{row[0].as_integer(), 0}] = row[1];
        }
        return value_kernel(nullable_text(), {object_parameter(call)}, [=](const List& row) {
            const auto found = comments.find({row[0].as_integer(), of_column ? row[1].as_integer() : 0});
            return found == comments.end() ? Value() : found->second;
        });
    };
}

BoundFunction bind_format_type(const CallSite& call) {
    const auto is_integer_or_null = [](const Type& type) { return type.is_integer() || type.id() == TypeId::nothing; };
    call.require(call.size() == 2 && std::ranges::all_of(call.types(), is_integer_or_null));
    return value_kernel(nullable_text(), {}, [regtype = object_id_type(Oid::regtype, call.context())](const List& row) {
        if (!row[0].is_null() && row[0].as_integer() >= first_user_object) {
            return Value::string(regtype.object_names()->name_of(row[0].as_integer()).value_or("???"));
        }
        const auto modifier = static_cast<std::int32_t>(row[1].is_null() ? -1 : row[1].as_integer());
        return row[0].is_null() ? Value() : Value::string(format_type(static_cast<Oid>(row[0].as_integer()), modifier));
    });
}

/// The catalog keeps expressions as SQL text already.
BoundFunction bind_get_expression(const CallSite& call) {
    call.require_count(2, 3);
    return relabel(TypeId::string, TypeId::string);
}

BoundFunction bind_database_size(const CallSite& call) {
    call.require(call.size() == 1 && (call.type(0).is_integer() || call.type(0).is_string()));
    const std::vector<List> databases = catalog_rows(call.context(), "pg_database", {"oid", "datname"});
    const std::vector<List> tables = catalog_rows(call.context(), "tables", {"database", "total_bytes"}, "system");
    return value_kernel(Type(TypeId::int64).nullable(), {}, [=](const List& row) {
        const auto database =
            std::ranges::find_if(databases, [&](const List& each) { return each[0] == row[0] || each[1] == row[0]; });
        if (database == databases.end()) {
            return Value();
        }
        Int128 bytes = 0;
        for (const List& table : tables) {
            bytes += table[0] == (*database)[1] && !table[1].is_null() ? table[1].as_integer() : 0;
        }
        return Value::integer(bytes);
    });
}

BoundFunction bind_encoding_name(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).is_integer());
    return value_kernel(TypeId::string, {}, [](const List& row) {
        return Value::string(row[0].as_integer() == utf8_encoding ? "UTF8" : "");
    });
}

BoundFunction bind_encoding_number(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).is_string());
    return value_kernel(TypeId::int32, {}, [](const List& row) {
        return Value::integer(ascii_lower(row[0].as_string()) == "utf8" ? utf8_encoding : -1);
    });
}

BoundFunction bind_tablespace_size(const CallSite& call) {
    call.require_count(1);
    Int128 bytes = 0;
    for (const List& table : catalog_rows(call.context(), "tables", {"total_bytes"}, "system")) {
        bytes += table[0].is_null() ? 0 : table[0].as_integer();
    }
    return always(TypeId::int64, Value::integer(bytes));
}

BoundFunction bind_keywords(const CallSite& call) {
    call.require_count(0);
    List rows;
    for (const Text word : keywords()) {
        rows.push_back(Value::list({Value::string(ascii_lower(word)), Value::string("R"), Value::integer(0),
                                    Value::string("reserved"), Value::string("requires AS")}));
    }
    const Type text = TypeId::string;
    return always(Type::array(Type::tuple({text, type_of_oid(Oid::character), TypeId::boolean, text, text},
                                          {"word", "catcode", "barelabel", "catdesc", "baredesc"})),
                  Value::list(std::move(rows)));
}

BoundFunction bind_expand_array(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).id() == TypeId::array);
    return value_kernel(Type::array(Type::tuple({call.type(0).element(), TypeId::int32}, {"x", "n"})), {},
                        [](const List& row) {
                            List pairs;
                            for (const Value& element : row[0].as_list()) {
                                pairs.push_back(Value::list({element, Value::integer(pairs.size() + 1)}));
                            }
                            return Value::list(std::move(pairs));
                        });
}

BindFunction finding(Oid flavour) {
    return [flavour](const CallSite& call) {
        call.require(call.size() == 1 && call.type(0).is_string());
        const Type result = object_id_type(flavour, call.context());
        return value_kernel(result.nullable(), {}, [result](const List& row) {
            try {
                return Value::integer(result.object_names()->oid_of(row[0].as_string()));
            } catch (const Error&) {
                return Value();
            }
        });
    };
}

BindFunction relation_size() {
    return looking_up("pg_class", {"oid", "relpages"}, TypeId::int64,
                      [](const List& row) { return Value::integer(row[1].as_integer() * page_bytes); });
}

BindFunction rule_definition() {
    return looking_up("pg_rewrite", {"oid", "ev_action"}, TypeId::string, [](const List& row) {
        return Value::string("CREATE RULE \"_RETURN\" AS ON SELECT DO INSTEAD " + row[1].as_string());
    });
}

}  // namespace

void register_catalog_functions(FunctionRegistry& registry) {
    registry.add({.name = "format_type",
                  .takes = "type oid, modifier",
                  .summary = "The SQL name of a type.",
                  .example = {"format_type(1043, 14)", "character varying(10)"},
                  .bind = bind_format_type,
                  .handles_nulls = true});
    registry.add({.name = "pg_get_expr",
                  .takes = "expression, relation[, pretty]",
                  .summary = "The text of a default or another stored expression.",
                  .example = {"pg_get_expr('1', 0)", "1"},
                  .bind = bind_get_expression});
    registry.add({.name = "pg_get_viewdef",
                  .takes = "view[, pretty]",
                  .summary = "The SELECT of a view.",
                  .example = {"pg_get_viewdef(0)", "NULL"},
                  .bind = column_of("pg_rewrite", "ev_class", "ev_action")});
    registry.add({.name = "pg_get_ruledef",
                  .takes = "rule oid[, pretty]",
                  .summary = "The rule that stands for a view.",
                  .example = {"pg_get_ruledef(0)", "NULL"},
                  .bind = rule_definition()});
    registry.add({.name = "pg_get_constraintdef",
                  .takes = "constraint oid[, pretty]",
                  .summary = "The text of a constraint.",
                  .example = {"pg_get_constraintdef(0)", "NULL"},
                  .bind = definition(list_constraints)});
    registry.add({.name = "pg_get_userbyid",
                  .takes = "role oid",
                  .summary = "The name of a user or role.",
                  .example = {"pg_get_userbyid(10)", "default"},
                  .bind = column_of("pg_roles", "oid", "rolname")});
    registry.add({.name = "pg_get_function_arguments",
                  .aliases = {"pg_get_function_identity_arguments"},
                  .takes = "function oid",
                  .summary = "Empty, since functions take whatever types suit them.",
                  .example = {"pg_get_function_arguments(0)", "NULL"},
                  .bind = same_for_all("pg_proc", TypeId::string, Value::string(""))});
    registry.add({.name = "pg_get_function_result",
                  .takes = "function oid",
                  .summary = "The type that the catalog lists for a function's result.",
                  .example = {"pg_get_function_result(0)", "NULL"},
                  .bind = looking_up("pg_proc", {"oid", "prorettype"}, TypeId::string, [](const List& row) {
                      return Value::string(format_type(static_cast<Oid>(row[1].as_integer())));
                  })});
    registry.add({.name = "pg_get_indexdef",
                  .takes = "index oid[, column, pretty]",
                  .summary = "The CREATE INDEX of an index, or one of its columns.",
                  .example = {"pg_get_indexdef(0)", "NULL"},
                  .bind = definition(list_indexes)});
    registry.add({.name = "pg_get_serial_sequence",
                  .takes = "table, column",
                  .summary = "The name of the sequence that a column owns.",
                  .example = {"pg_get_serial_sequence('pg_class', 'oid')", "NULL"},
                  .bind = bind_serial_sequence});
    registry.add({.name = "pg_options_to_table",
                  .takes = "array of name=value",
                  .summary = "Each `option_name` with its `option_value`, a row for each.",
                  .example = {"(pg_options_to_table(['a=1'])).option_value", "1"},
                  .bind = bind_options_to_table});
    registry.add({.name = "acldefault",
                  .takes = "kind of object, owner oid",
                  .summary = "The privileges on a table (`r`), a sequence (`s`) or a schema (`n`) before any GRANT.",
                  .example = {"length(acldefault('r', 10))", "1"},
                  .bind = bind_default_privileges});
    registry.add({.name = "pg_partition_ancestors",
                  .takes = "table",
                  .summary = "No rows, since no table is a partition of another.",
                  .example = {"ARRAY(SELECT pg_partition_ancestors(1259))", "[]"},
                  .bind = bind_partition_ancestors});
    registry.add(
        {.name = "pg_get_triggerdef",
         .aliases = {"pg_get_partkeydef", "pg_get_statisticsobjdef_columns", "pg_get_partition_constraintdef",
                     "pg_get_statisticsobjdef", "pg_get_function_sqlbody", "pg_get_functiondef"},
         .takes = "object[, ...]",
         .summary = "NULL: the catalog lists no triggers, partitioned tables, statistics objects or function bodies.",
         .example = {"pg_get_triggerdef(0)", "NULL"},
         .bind = no_such_object(TypeId::string)});
    registry.add({.name = "pg_stat_get_numscans",
                  .takes = "index oid",
                  .summary = "NULL: the scans of an index are not counted.",
                  .example = {"pg_stat_get_numscans(0)", "NULL"},
                  .bind = no_such_object(TypeId::int64)});
    registry.add({.name = "obj_description",
                  .aliases = {"shobj_description"},
                  .takes = "object[, catalog]",
                  .summary = "The comment on a table or another object.",
                  .example = {"obj_description(0)", "NULL"},
                  .bind = description(false)});
    registry.add({.name = "col_description",
                  .takes = "table, column number",
                  .summary = "The comment on a column.",
                  .example = {"col_description(0, 1)", "NULL"},
                  .bind = description(true)});
    registry.add({.name = "pg_table_is_visible",
                  .takes = "table oid",
                  .summary = "Whether its name needs no schema.",
                  .example = {"pg_table_is_visible(to_regclass('pg_class'))", "true"},
                  .bind = visibility("pg_class", "relname", "relnamespace")});
    registry.add({.name = "pg_type_is_visible",
                  .takes = "type oid",
                  .summary = "Whether its name needs no schema.",
                  .example = {"pg_type_is_visible(23)", "true"},
                  .bind = visibility("pg_type", "typname", "typnamespace")});
    registry.add({.name = "pg_function_is_visible",
                  .takes = "function oid",
                  .summary = "Whether its name needs no schema.",
                  .example = {"pg_function_is_visible(0)", "NULL"},
                  .bind = visibility("pg_proc", "proname", "pronamespace")});
    registry.add({.name = "pg_collation_is_visible",
                  .takes = "collation oid",
                  .summary = "Whether its name needs no schema.",
                  .example = {"pg_collation_is_visible(100)", "true"},
                  .bind = visibility("pg_collation", "collname", "collnamespace")});
    registry.add({.name = "pg_operator_is_visible",
                  .aliases = {"pg_opclass_is_visible", "pg_opfamily_is_visible", "pg_conversion_is_visible",
                              "pg_statistics_obj_is_visible", "pg_ts_config_is_visible", "pg_ts_dict_is_visible",
                              "pg_ts_parser_is_visible", "pg_ts_template_is_visible"},
                  .takes = "oid",
                  .summary = "NULL: the catalog lists no operators, conversions, statistics or text search objects.",
                  .example = {"pg_operator_is_visible(0)", "NULL"},
                  .bind = no_such_object(TypeId::boolean)});
    registry.add({.name = "pg_relation_is_publishable",
                  .takes = "table",
                  .summary = "False, since Howdah has no publications.",
                  .example = {"pg_relation_is_publishable('pg_class')", "false"},
                  .bind = same_for_all("pg_class", TypeId::boolean, Value::integer(0))});
    registry.add({.name = "pg_tablespace_location",
                  .takes = "tablespace oid",
                  .summary = "Empty, since all data lies in the data folder.",
                  .example = {"length(pg_tablespace_location(1663))", "0"},
                  .bind = same_for_all("pg_tablespace", TypeId::string, Value::string(""))});
    registry.add({.name = "pg_table_size",
                  .aliases = {"pg_relation_size", "pg_total_relation_size"},
                  .takes = "table",
                  .summary = "Its bytes on disk, rounded up to 8 kB.",
                  .example = {"pg_table_size('pg_class')", "0"},
                  .bind = relation_size()});
    registry.add({.name = "pg_indexes_size",
                  .takes = "table",
                  .summary = "0: a table's indexes lie in its parts, and count toward its size.",
                  .example = {"pg_indexes_size('pg_class')", "0"},
                  .bind = same_for_all("pg_class", TypeId::int64, Value::integer(0))});
    registry.add({.name = "pg_database_size",
                  .takes = "database name or oid",
                  .summary = "The bytes of its tables.",
                  .example = {"pg_database_size('default')", "0"},
                  .bind = bind_database_size});
    registry.add({.name = "pg_encoding_to_char",
                  .takes = "integer",
                  .summary = "The name of the encoding, which for every database is UTF8.",
                  .example = {"pg_encoding_to_char(6)", "UTF8"},
                  .bind = bind_encoding_name});
    registry.add({.name = "pg_char_to_encoding",
                  .takes = "string",
                  .summary = "The number of UTF8, and -1 for any other encoding.",
                  .example = {"pg_char_to_encoding('UTF8')", "6"},
                  .bind = bind_encoding_number});
    registry.add({.name = "pg_tablespace_size",
                  .takes = "tablespace",
                  .summary = "The bytes of all tables, since there is one tablespace.",
                  .example = {"pg_tablespace_size('pg_default')", "0"},
                  .bind = bind_tablespace_size});
    registry.add({.name = "pg_get_keywords",
                  .takes = "",
                  .summary = "The words that are an alias only after AS, a row for each.",
                  .example = {"(pg_get_keywords()).word", "and"},
                  .bind = bind_keywords});
    registry.add({.name = "_pg_expandarray",
                  .takes = "array",
                  .summary = "Each element `x` with its position `n`, a row for each.",
                  .example = {"_pg_expandarray([7])", "(7,1)"},
                  .bind = bind_expand_array});
    registry.add({.name = "to_regclass",
                  .takes = "string",
                  .summary = "The relation of that name, or NULL.",
                  .example = {"to_regclass('pg_catalog.pg_class')", "pg_class"},
                  .bind = finding(Oid::regclass)});
    registry.add({.name = "to_regtype",
                  .takes = "string",
                  .summary = "The type of that name, or NULL.",
                  .example = {"to_regtype('int4')", "integer"},
                  .bind = finding(Oid::regtype)});
    registry.add({.name = "to_regproc",
                  .takes = "string",
                  .summary = "The function of that name, or NULL.",
                  .example = {"to_regproc('no_such')", "NULL"},
                  .bind = finding(Oid::regproc)});
    registry.add({.name = "to_regnamespace",
                  .takes = "string",
                  .summary = "The schema of that name, or NULL.",
                  .example = {"to_regnamespace('public')", "public"},
                  .bind = finding(Oid::regnamespace)});
    registry.add({.name = "to_regrole",
                  .takes = "string",
                  .summary = "The role of that name, or NULL.",
                  .example = {"to_regrole('no_such')", "NULL"},
                  .bind = finding(Oid::regrole)});
}

}  // namespace howdah
