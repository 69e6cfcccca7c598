// The relations about types and functions.
#include <algorithm>

#include "catalog/postgres/relations.h"
#include "core/error.h"

namespace howdah::postgres {
namespace {

constexpr ObjectId internal_language = 12;
constexpr ObjectId first_type_function = 8000;
constexpr ObjectId first_sql_function = 9000;

bool is_any_of(Oid oid, std::initializer_list<Oid> oids) {
    return std::ranges::find(oids, oid) != oids.end();
}

/// What the names of a type's functions start with: `int4` as in `int4in`, or `uuid_` as in `uuid_in`.
std::string function_prefix(Oid oid) {
    const PostgresType* type = find_postgres_type(oid);
    if (type == nullptr) {
        return "array_";
    }
    const bool is_joined =
        !is_any_of(oid, {Oid::json, Oid::jsonb, Oid::xml, Oid::pg_node_tree, Oid::numeric, Oid::uuid, Oid::pg_lsn}) &&
        std::string_view("DTIP").find(type->category) == std::string_view::npos;
    return std::string(type->name) + (is_joined ? "" : "_");
}

/// The functions that PostgreSQL reads and writes types with. They cannot be called: clients tell arrays from other
/// types by their names.
class TypeFunctions final : public ObjectNames {
public:
    TypeFunctions() {
        add(Oid::unspecified);
        for (const PostgresType& type : postgres_types()) {
            add(type.oid);
        }
    }

    std::span<const std::string> names() const { return names_; }

    std::optional<std::string> name_of(std::uint32_t oid) const override {
        const std::size_t index = oid - first_type_function;
        return index < names_.size() ? std::optional(names_[index]) : std::nullopt;
    }

    std::uint32_t oid_of(std::string_view name) const override {
        constexpr std::string_view schema = "pg_catalog.";
        const auto found = std::ranges::find(names_, name.substr(name.starts_with(schema) ? schema.size() : 0));
        if (found == names_.end()) {
            throw Error(SqlState::undefined_function, "function \"{}\" does not exist", name);
        }
        return first_type_function + (found - names_.begin());
    }

private:
    void add(Oid oid) {
        for (const char* suffix : {"in", "out", "recv", "send"}) {
            names_.push_back(function_prefix(oid) + suffix);
        }
    }

    std::vector<std::string> names_;
};

const std::shared_ptr<const TypeFunctions>& type_functions() {
    static const auto functions = std::make_shared<const TypeFunctions>();
    return functions;
}

/// What sets an enum, or its array, apart from a type that is built in.
struct Declaration {
    std::string name;
    ObjectId schema = pg_catalog_schema;
    ObjectId owner = default_user;
};

void add_type(Rows& rows, Oid oid, char category, Oid element, Oid array, const Declaration& declared = {}) {
    const TypeStorage storage = storage_of(oid);
    const auto function = [&](const char* suffix) {
        return type_functions()->oid_of(function_prefix(category == 'E' ? Oid::text : oid) + suffix);
    };
    rows.add({{"oid", oid},
              {"typname", declared.name.empty() ? type_name(oid) : declared.name},
              {"typnamespace", declared.schema},
              {"typowner", declared.owner},
              {"typlen", type_size(oid)},
              {"typbyval", storage.by_value},
              {"typtype", category == 'P' || category == 'X' ? "p"
                          : category == 'E'                  ? "e"
                                                             : "b"},
              {"typcategory", std::string(1, category)},
              {"typispreferred", is_any_of(oid, {Oid::boolean, Oid::text, Oid::oid, Oid::float8, Oid::inet,
                                                 Oid::timestamptz, Oid::interval})},
              {"typisdefined", true},
              {"typdelim", ","},
              {"typelem", element},
              {"typarray", array},
              {"typinput", function("in")},
              {"typoutput", function("out")},
              {"typreceive", function("recv")},
              {"typsend", function("send")},
              {"typalign", storage.alignment},
              {"typstorage", storage.strategy},
              {"typtypmod", -1},
              {"typcollation", storage.collation}});
}

void pg_enum(const Scene& scene, Rows& rows) {
    constexpr ObjectId oids_per_type = 4096;
    for (const EnumTypePtr& type : scene.types()) {
        for (std::size_t index = 0; index < type->labels.size(); ++index) {
            rows.add({{"oid", derived_oid | (type->id * oids_per_type + index) % derived_oid},
                      {"enumtypid", type->id},
                      {"enumsortorder", Value::real(static_cast<double>(index + 1))},
                      {"enumlabel", type->labels[index]}});
        }
    }
}

void pg_type(const Scene& scene, Rows& rows) {
    for (const Namespace& schema : scene.schemas()) {
        for (const EnumTypePtr& type : scene.snapshot.types(*schema.holder)) {
            const ObjectId owner = scene.owner(type->owner)->id;
            add_type(rows, Oid{type->id}, 'E', Oid::unspecified, array_oid(*type), {type->name, schema.oid, owner});
            add_type(rows, array_oid(*type), 'A', Oid{type->id}, Oid::unspecified,
                     {"_" + type->name, schema.oid, owner});
        }
    }
    for (const PostgresType& type : postgres_types()) {
        const bool is_vector = type.stored_as == TypeId::array;
        add_type(rows, type.oid, type.category,
                 is_vector ? travels_as(type_of_oid(type.oid).element()) : Oid::unspecified, type.array);
        if (type.array != Oid::unspecified) {
            add_type(rows, type.array, type.category == 'P' ? 'P' : 'A', type.oid, Oid::unspecified);
        }
    }
}

/// Functions take whatever types suit them, so none is listed with arguments.
void add_function(Rows& rows, ObjectId oid, std::string_view name, bool is_aggregate) {
    rows.add({{"oid", oid},
              {"proname", name},
              {"pronamespace", pg_catalog_schema},
              {"proowner", default_user},
              {"prolang", internal_language},
              {"procost", 1},
              {"prokind", is_aggregate ? "a" : "f"},
              {"provolatile", "v"},
              {"proparallel", "s"},
              {"prorettype", Oid::unknown},
              {"prosrc", name}});
}

void pg_proc(const Scene& scene, Rows& rows) {
    ObjectId oid = first_type_function;
    for (const std::string& name : type_functions()->names()) {
        add_function(rows, oid++, name, false);
    }
    if (const TablePtr table = scene.snapshot.find_table({ast::Name{"system"}, ast::Name{"functions"}}, "")) {
        const Chunk functions = table->system->read(scene.transaction, scene.viewer);
        const Vector& names = functions.columns[0];
        const Vector& is_aggregate = functions.columns[1];
        for (std::size_t row = 0; row < functions.rows; ++row) {
            add_function(rows, first_sql_function + row, names.string_at(row),
                         is_aggregate.value_at(row).as_integer() != 0);
        }
    }
}

void pg_language(const Scene& /*scene*/, Rows& rows) {
    rows.add({{"oid", internal_language}, {"lanname", "internal"}, {"lanowner", default_user}});
}

}  // namespace

Type type_function_id() {
    return Type::object_id(Oid::regproc, type_functions());
}

TypeStorage storage_of(Oid oid) {
    if (const std::optional<Oid> element = element_of(oid)) {
        const TypeStorage of_element = storage_of(*element);
        return {false, of_element.alignment == "d" ? "d" : "i", "x", of_element.collation};
    }
    if (find_postgres_type(oid) == nullptr) {
        return {true, "i", "p", no_object};  // An enum.
    }
    const std::int16_t size = type_size(oid);
    TypeStorage storage{.by_value = size >= 1 && size <= 8, .alignment = "i", .strategy = size == -1 ? "x" : "p"};
    if (size == 1 || is_any_of(oid, {Oid::name, Oid::uuid, Oid::unknown})) {
        storage.alignment = "c";
    } else if (size == 2 || size == 8 || oid == Oid::interval) {
        storage.alignment = size == 2 ? "s" : "d";
    }
    if (is_any_of(oid, {Oid::numeric, Oid::inet})) {
        storage.strategy = "m";
    }
    storage.collation = find_postgres_type(oid)->category == 'S' ? default_collation : no_object;
    return storage;
}

std::string type_name(Oid oid) {
    const std::optional<Oid> element = element_of(oid);
    return (element ? "_" : "") + std::string(find_postgres_type(element.value_or(oid))->name);
}

std::vector<Filler> type_fillers() {
    return {{"pg_enum", pg_enum}, {"pg_language", pg_language}, {"pg_proc", pg_proc}, {"pg_type", pg_type}};
}

}  // namespace howdah::postgres
