// What the session's user may do, as PostgreSQL's functions ask it.

#include "catalog/transaction.h"
#include "exec/functions/characters.h"
#include "exec/functions/kernel.h"
#include "exec/functions/postgres/names.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

using List = Value::List;

/// The user's privileges on each object of one kind.
struct Holding {
    Value oid;
    Value name;
    Privileges privileges = 0;
};

/// A list such as `SELECT, INSERT`. Those of PostgreSQL's that Howdah has no use for are held by nobody.
Privileges named_privileges(std::string_view list) {
    Privileges named = 0;
    for (std::size_t begin = 0, end = 0; begin <= list.size(); begin = end + 1) {
        end = std::min(list.find(',', begin), list.size());
        std::string name = ascii_lower(list.substr(begin, end - begin));
        std::erase(name, ' ');
        const std::vector<Privilege> all = privileges_in(all_privileges);
        const auto found = std::ranges::find(all, name == "temp" ? "temporary" : name,
                                             [](Privilege each) { return ascii_lower(privilege_name(each)); });
        if (found == all.end() && name != "references" && name != "trigger") {
            throw Error(SqlState::invalid_parameter_value, "unrecognized privilege type: \"{}\"", name);
        }
        named |= found == all.end() ? 0 : bits_of(*found);
    }
    return named;
}

std::vector<Holding> table_holdings(const QueryContext& context) {
    const Snapshot snapshot = context.transaction->snapshot();
    std::vector<Holding> holdings;
    for (const List& row : catalog_rows(context, "pg_class", {"oid"})) {
        const TablePtr table = snapshot.find_table(static_cast<ObjectId>(row[0].as_integer()));
        const bool is_built_in = !table || table->system != nullptr;
        holdings.push_back(
            {.oid = row[0],
             .privileges = is_built_in ? bits_of(Privilege::select)
                                       : context.transaction->rights().on(*snapshot.database_of(*table), *table)});
    }
    return holdings;
}

Privileges on_database(const QueryContext& context, const std::string& name) {
    const DatabasePtr database = context.transaction->snapshot().find_database({.text = name, .quoted = true});
    return database ? context.transaction->rights().on(*database) : 0;
}

/// Everybody may look into a schema of the database that they are connected to.
std::vector<Holding> schema_holdings(const QueryContext& context) {
    std::vector<Holding> holdings;
    for (const List& row : catalog_rows(context, "pg_namespace", {"oid", "nspname"})) {
        const Privileges own = row[1].as_string() == "public" ? on_database(context, context.database) : 0;
        holdings.push_back({row[0], row[1], own | bits_of(Privilege::usage)});
    }
    return holdings;
}

std::vector<Holding> database_holdings(const QueryContext& context) {
    std::vector<Holding> holdings;
    for (const List& row : catalog_rows(context, "pg_database", {"oid", "datname"})) {
        holdings.push_back({row[0], row[1], on_database(context, row[1].as_string())});
    }
    return holdings;
}

/// Refuses a question about another user than the session's, whose name is the first of `count + 1` arguments.
void require_own_user(const CallSite& call, std::size_t count) {
    call.require_count(count, count + 1);
    const QueryContext& context = call.context();
    if (context.transaction == nullptr ||
        (call.size() > count && !context.describe_only && call.constant_string(0) != context.user)) {
        throw Error(SqlState::feature_not_supported, "function {} answers only for the session's own user",
                    call.name());
    }
}

/// Every member inherits, so USAGE and MEMBER are the same question.
BoundFunction bind_has_role(const CallSite& call) {
    require_own_user(call, 2);
    const Rights rights = call.context().transaction->rights();
    return value_kernel(
        Type(TypeId::boolean).nullable(), {},
        [rights, roles = catalog_rows(call.context(), "pg_roles", {"oid", "rolname"})](const List& row) {
            const auto role = std::ranges::find_if(
                roles, [&](const List& each) { return std::ranges::count(each, row[row.size() - 2]) > 0; });
            if (role == roles.end()) {
                return Value();
            }
            const auto id = static_cast<ObjectId>(role->front().as_integer());
            return Value::integer(rights.is_superuser() || rights.has_role(id) ? 1 : 0);
        });
}

/// The arguments are `[user, ]object, privileges`, with `between` more before the last.
BindFunction asking(std::vector<Holding> (*holdings_of)(const QueryContext&), std::size_t between = 0) {
    return [=](const CallSite& call) {
        require_own_user(call, 2 + between);
        const QueryContext& context = call.context();
        const std::size_t object = call.size() - 2 - between;
        std::vector<Type> parameters = call.types();
        call.require(parameters.back().is_string());
        if (holdings_of == table_holdings && parameters[object].is_string()) {
            parameters[object] = object_id_type(Oid::regclass, context);
        }
        return value_kernel(
            Type(TypeId::boolean).nullable(), parameters, [object, holdings = holdings_of(context)](const List& row) {
                const auto found = std::ranges::find_if(
                    holdings, [&](const Holding& each) { return each.oid == row[object] || each.name == row[object]; });
                return found == holdings.end()
                           ? Value()
                           : Value::integer((found->privileges & named_privileges(row.back().as_string())) != 0 ? 1
                                                                                                                : 0);
            });
    };
}

}  // namespace

void register_privilege_functions(FunctionRegistry& registry) {
    registry.add({.name = "has_table_privilege",
                  .aliases = {"has_any_column_privilege"},
                  .takes = "[own user, ]table, privileges",
                  .summary = "Whether the session's user has any of the privileges.",
                  .example = {"has_table_privilege('pg_class', 'SELECT')", "true"},
                  .bind = asking(table_holdings)});
    registry.add({.name = "has_column_privilege",
                  .takes = "[own user, ]table, column, privileges",
                  .summary = "As has_table_privilege, since privileges are on whole tables.",
                  .example = {"has_column_privilege('pg_class', 'oid', 'INSERT')", "false"},
                  .bind = asking(table_holdings, 1)});
    registry.add({.name = "has_schema_privilege",
                  .takes = "[own user, ]schema, privileges",
                  .summary = "Whether the session's user has any of the privileges.",
                  .example = {"has_schema_privilege('public', 'USAGE')", "true"},
                  .bind = asking(schema_holdings)});
    registry.add({.name = "has_database_privilege",
                  .takes = "[own user, ]database, privileges",
                  .summary = "Whether the session's user has any of the privileges.",
                  .example = {"has_database_privilege('default', 'CONNECT')", "true"},
                  .bind = asking(database_holdings)});
    registry.add({.name = "pg_has_role",
                  .takes = "[own user, ]role, kind",
                  .summary = "Whether the session's user has the role.",
                  .example = {"pg_has_role('default', 'MEMBER')", "true"},
                  .bind = bind_has_role});
}

}  // namespace howdah
