#include "exec/binder/calls/session_functions.h"

#include <algorithm>
#include <array>

#include "catalog/transaction.h"
#include "core/postgres_types.h"
#include "core/pretty_type_name.h"
#include "exec/binder/calls/backend_functions.h"
#include "exec/binder/calls/sequence_functions.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/parameters.h"

namespace howdah::binder {

namespace {

ExpressionPointer text(std::string value) {
    return make_constant(TypeId::string, Value::string(std::move(value)));
}

ExpressionPointer current_database(const Expressions&, const Environment& environment) {
    return text(environment.database.empty() ? environment.context().database : std::string(environment.database));
}

ExpressionPointer current_user(const Expressions&, const Environment& environment) {
    return text(environment.context().user);
}

Value::List searched_schemas(const QueryContext& context) {
    if (context.transaction == nullptr) {
        return {Value::string("public")};
    }
    Value::List names;
    for (const DatabasePtr& schema : context.transaction->snapshot().searched_schemas(context.database)) {
        names.push_back(
            Value::string(schema->name == context.database && !schema->is_schema() ? "public" : schema->name));
    }
    return names;
}

ExpressionPointer current_schema(const Expressions&, const Environment& environment) {
    const Value::List names = searched_schemas(environment.context());
    return make_constant(Type(TypeId::string).nullable(names.empty()), names.empty() ? Value() : names[0]);
}

ExpressionPointer current_schemas(const Expressions& arguments, const Environment& environment) {
    const Type type = Type::array(type_of_oid(Oid::name));
    const Value::List named = searched_schemas(environment.context());
    Value::List all = named;
    if (std::ranges::count(all, Value::string("pg_catalog")) == 0) {
        all.insert(all.begin(), Value::string("pg_catalog"));
    }
    return make_call("if",
                     {arguments[0], make_constant(type, Value::list(all)), make_constant(type, Value::list(named))},
                     environment.settings);
}

ExpressionPointer postgres_type_name(const Expressions& arguments, const Environment&) {
    return text(arguments[0]->type.declared_name() != nullptr ? arguments[0]->type.declared_name()->name
                                                              : format_type(travels_as(arguments[0]->type)));
}

/// Each port answers with the version whose behaviour its clients can count on.
ExpressionPointer version(const Expressions&, const Environment& environment) {
    return text(environment.settings.postgres_manners ? "PostgreSQL 15.0 (Howdah " HOWDAH_VERSION ")"
                                                      : "26.7.1.1 (Howdah " HOWDAH_VERSION ")");
}

ExpressionPointer type_name(const Expressions& arguments, const Environment&) {
    return text(pretty_type_name(arguments[0]->type));
}

ExpressionPointer get_setting(const Expressions& arguments, const Environment& environment) {
    return make_constant(environment.settings.get(constant_string(*arguments[0], "a setting's name")));
}

struct SessionFunction {
    std::string_view name;  // In lower case.
    std::size_t argument_count;
    ExpressionPointer (*bind)(const Expressions& arguments, const Environment& environment);
};

constexpr auto session_functions = std::to_array<SessionFunction>({
    {"currentdatabase", 0, current_database},
    {"current_database", 0, current_database},
    {"database", 0, current_database},
    {"currentuser", 0, current_user},
    {"current_user", 0, current_user},
    {"user", 0, current_user},
    {"current_schema", 0, current_schema},
    {"current_schemas", 1, current_schemas},
    {"session_user", 0, current_user},
    {"nextval", 1, next_value},
    {"currval", 1, current_value},
    {"lastval", 0, last_value},
    {"setval", 2, set_value},
    {"setval", 3, set_value},
    {"pg_typeof", 1, postgres_type_name},
    {"version", 0, version},
    {"queryid", 0, running_query_id},
    {"query_id", 0, running_query_id},
    {"currentqueryid", 0, running_query_id},
    {"initialqueryid", 0, running_query_id},
    {"initial_query_id", 0, running_query_id},
    {"pg_backend_pid", 0, backend_process_id},
    {"pg_cancel_backend", 1, cancel_backend},
    {"pg_terminate_backend", 1, terminate_backend},
    {"totypename", 1, type_name},
    {"getsetting", 1, get_setting},
});

const SessionFunction* find_function(std::string_view name) {
    const auto* function = std::ranges::find(session_functions, ast::lower_case(name), &SessionFunction::name);
    return function == session_functions.end() ? nullptr : function;
}

}  // namespace

bool is_session_function(std::string_view name) {
    return find_function(name) != nullptr;
}

ExpressionPointer bind_session_function(const ast::Call& call, const Expressions& arguments,
                                        const Environment& environment) {
    const SessionFunction* function = find_function(call.name);
    if (function->bind == set_value && arguments.size() > function->argument_count) {
        ++function;
    }
    check_argument_count(call.name, arguments.size(), function->argument_count);
    return function->bind(arguments, environment);
}

ExpressionPointer bind_bare_function(const ast::Name& name, const Environment& environment) {
    const std::string word = name.quoted ? "" : ast::lower_case(name.text);
    if (!means_postgres(environment.settings) && (word == "current_date" || word == "current_timestamp")) {
        return make_call(word == "current_date" ? "today" : "now", {}, environment.settings);
    }
    for (const auto& [clock, type] : {std::pair{"current_timestamp", Oid::timestamptz},
                                      {"localtimestamp", Oid::timestamp},
                                      {"current_date", Oid::date},
                                      {"localtime", Oid::time},
                                      {"current_time", Oid::time}}) {
        if (word == clock) {
            return make_cast(make_user_call("transaction_timestamp", {}, environment), type_of_oid(type),
                             CastMode::convert, environment.settings);
        }
    }
    if (word == "current_user" || word == "session_user" || word == "current_role" || word == "user") {
        return current_user({}, environment);
    }
    if (word == "current_catalog") {
        return current_database({}, environment);
    }
    return word == "current_schema" ? current_schema({}, environment) : nullptr;
}

}  // namespace howdah::binder
