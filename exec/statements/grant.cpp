// GRANT, REVOKE and SHOW GRANTS.
#include <fmt/format.h>

#include <array>

#include "catalog/grants.h"
#include "exec/statements/statements.h"
#include "sql/printer.h"

namespace howdah {
namespace {

using enum Privilege;
using TargetKind = ast::GrantTarget::Kind;

/// The names that are not those of one Privilege.
constexpr std::array<std::pair<std::string_view, Privileges>, 3> synonyms = {{
    {"ALTER UPDATE", bits_of(update)},
    {"ALTER DELETE", bits_of(delete_rows)},
    {"TEMP", bits_of(temporary)},
}};

/// PostgreSQL's DATABASE and SCHEMA stand for the container alone, and ClickHouse's `database.*` for its tables too.
Privileges applicable_to(TargetKind kind) {
    switch (kind) {
        case TargetKind::database: return bits_of(create, connect, temporary);
        case TargetKind::schema: return bits_of(create, usage);
        case TargetKind::schema_tables:
        case TargetKind::table: return table_privileges;
        case TargetKind::sequence:
        case TargetKind::schema_sequences: return bits_of(select, update, usage);
        case TargetKind::everything:
        case TargetKind::database_tables: break;
    }
    return all_privileges;
}

std::string names_of(Privileges privileges) {
    std::vector<std::string_view> names;
    std::ranges::transform(privileges_in(privileges), std::back_inserter(names), privilege_name);
    return fmt::to_string(fmt::join(names, ", "));
}

Privileges privileges_named(const ast::Name& name, Privileges applicable) {
    Privileges named = name.text == "ALL" ? applicable : 0;
    for (const Privilege privilege : privileges_in(applicable)) {
        named |= name.text == privilege_name(privilege) ? bits_of(privilege) : 0;
    }
    for (const auto& [synonym, privileges] : synonyms) {
        named |= name.text == synonym ? privileges & applicable : 0;
    }
    if (named == 0) {
        throw Error(SqlState::invalid_grant_operation, "there is no privilege {} on this kind of object", name.text)
            .with_hint("Its privileges are {}.", names_of(applicable))
            .at(name.offset);
    }
    return named;
}

std::vector<Scope> scopes_of(const ast::GrantTarget& target, const Snapshot& snapshot, const std::string& current) {
    if (target.kind == TargetKind::everything) {
        return {Scope()};
    }
    const bool is_one = target.kind == TargetKind::table || target.kind == TargetKind::sequence;
    const TablePtr table = is_one ? snapshot.table(target.table, current) : nullptr;
    const DatabasePtr database = table ? snapshot.database_of(*table) : snapshot.database_of(target.table, current);
    if (!snapshot.find_object(database->id)) {
        throw Error(SqlState::invalid_grant_operation, "the privileges on \"{}\" cannot be changed", database->name)
            .with_detail("Everybody may read the built-in tables, and only their session may use temporary ones.");
    }
    if (target.kind != TargetKind::schema_tables && target.kind != TargetKind::schema_sequences) {
        return {{database->id, table ? table->id : no_object}};
    }
    std::vector<Scope> scopes;
    for (const TablePtr& each : snapshot.tables(*database)) {
        if (each->definition.sequence.has_value() == (target.kind == TargetKind::schema_sequences)) {
            scopes.push_back({database->id, each->id});
        }
    }
    return scopes;
}

std::string grant_statement(const ListedGrant& grant, const Role& role) {
    const auto name_or_star = [](const ObjectPtr& object) { return object ? quote_identifier(object->name) : "*"; };
    const bool is_all = grant.privileges == (grant.table ? table_privileges : all_privileges);
    return fmt::format("{} {} ON {}.{} {} {}", grant.is_revoke ? "REVOKE" : "GRANT",
                       is_all ? "ALL" : names_of(grant.privileges), name_or_star(grant.database),
                       name_or_star(grant.table), grant.is_revoke ? "FROM" : "TO", quote_identifier(role.name));
}

}  // namespace

Outcome run(const ast::Grant& grant, StatementContext& context) {
    Transaction& transaction = context.transaction;
    transaction.lock_roles();
    for (const ast::Name& grantee : grant.grantees) {
        const Snapshot snapshot = transaction.snapshot();
        Role role = *snapshot.role(grantee);
        for (const ast::GrantTarget& target : grant.targets) {
            Privileges privileges = 0;
            for (const ast::Name& name : grant.privileges) {
                privileges |= privileges_named(name, applicable_to(target.kind));
            }
            if (target.kind >= TargetKind::sequence && (privileges & bits_of(usage)) != 0) {
                privileges ^= bits_of(usage, insert);  // A table's privileges have no USAGE.
            }
            for (const Scope& scope : scopes_of(target, snapshot, context.query.database)) {
                set_privileges(snapshot, role.definition, scope, privileges, !grant.revoke);
            }
        }
        transaction.put_role(std::move(role));
    }
    return {.tag = grant.revoke ? "REVOKE" : "GRANT"};
}

Outcome run(const ast::ShowGrants& show, StatementContext& context) {
    const Snapshot snapshot = context.transaction.snapshot();
    const RolePtr role = snapshot.role(show.role.value_or(ast::Name{context.query.user, true}));
    std::vector<Value::List> rows;
    if (role->definition.is_superuser) {
        rows.push_back({Value::string(fmt::format("ALTER USER {} SUPERUSER", quote_identifier(role->name)))});
    }
    for (const ListedGrant& grant : grants_of(snapshot, *role)) {
        rows.push_back({Value::string(grant_statement(grant, *role))});
    }
    for (const ObjectId id : role->definition.member_of) {
        if (const RolePtr held = snapshot.find_role(id)) {
            rows.push_back({Value::string(
                fmt::format("GRANT {} TO {}", quote_identifier(held->name), quote_identifier(role->name)))});
        }
    }
    return rows_outcome({{"grants", TypeId::string}}, rows);
}

}  // namespace howdah
