// CREATE, ALTER and DROP of users and roles, and the granting of roles.
#include <algorithm>

#include "catalog/login.h"
#include "core/ascii.h"
#include "exec/binder/binder.h"
#include "exec/passwords.h"
#include "exec/statements/statements.h"

namespace howdah {

static constexpr std::size_t longest_role_name = 63;

static const std::string& valid_role_name(const ast::Name& name) {
    if (equal_ignoring_case(name.text, "public") || name.text.starts_with("pg_")) {
        throw Error(SqlState::reserved_name, "role name \"{}\" is reserved", name.text).at(name.offset);
    }
    if (name.text.size() > longest_role_name) {
        throw Error(SqlState::invalid_name, "a role's name can have at most {} bytes", longest_role_name)
            .at(name.offset);
    }
    return name.text;
}

/// Any role but `public`, which has only privileges.
static RolePtr ordinary_role(const Snapshot& snapshot, const ast::Name& name) {
    RolePtr role = snapshot.role(name);
    if (role->id == public_role) {
        throw Error(SqlState::reserved_name, "role \"public\" can only be given and denied privileges").at(name.offset);
    }
    return role;
}

static bool has_role(const Snapshot& snapshot, const Role& member, ObjectId role) {
    return member.id == role || std::ranges::any_of(member.definition.member_of, [&](ObjectId id) {
               const RolePtr next = snapshot.find_role(id);
               return next && has_role(snapshot, *next, role);
           });
}

static void set_membership(const Snapshot& snapshot, Role& member, const ast::Name& name, bool is_member) {
    const RolePtr role = ordinary_role(snapshot, name);
    std::erase_if(member.definition.member_of, [&](ObjectId id) { return id == role->id || !snapshot.find_role(id); });
    if (!is_member) {
        return;
    }
    if (has_role(snapshot, *role, member.id)) {
        throw Error(SqlState::invalid_object_definition, "role \"{}\" would be a member of itself", member.name)
            .at(name.offset);
    }
    member.definition.member_of.push_back(role->id);
}

static void change_settings(const ast::RoleOptions& options, ast::Settings& settings) {
    if (options.reset_settings) {
        settings.clear();
    }
    for (const ast::Setting& setting : options.settings) {
        Settings trial;
        apply_settings({setting}, trial);  // Throws now, and not at each login.
        std::erase_if(settings,
                      [&](const ast::Setting& old) { return equal_ignoring_case(old.name.text, setting.name.text); });
        if (setting.value) {
            settings.push_back({{setting.name.text}, setting.value});
        }
    }
}

static void apply_options(const ast::RoleOptions& options, Role& role, const Snapshot& snapshot) {
    if (options.create_role == true) {
        throw Error(SqlState::feature_not_supported, "CREATEROLE is not supported")
            .with_hint("Only superusers manage roles.");
    }
    RoleDefinition& definition = role.definition;
    definition.can_login = options.login.value_or(definition.can_login);
    definition.is_superuser = options.superuser.value_or(definition.is_superuser);
    definition.can_create_databases = options.create_database.value_or(definition.can_create_databases);
    if (options.password) {
        definition.password =
            options.password->empty() ? std::nullopt : std::optional(make_verifier(*options.password));
    }
    for (const ast::Name& name : options.member_of) {
        set_membership(snapshot, role, name, true);
    }
    change_settings(options, definition.settings);
}

/// There must always be someone who can repair the others.
static Error default_user_is_fixed() {
    return Error(SqlState::insufficient_privilege, "user \"default\" must remain a superuser who can log in and write")
        .with_hint("Give it a password to keep others from using it.");
}

static Snapshot locked_roles(StatementContext& context) {
    context.transaction.lock_roles();
    return context.transaction.snapshot();
}

static void drop_role(const Role& role, StatementContext& context) {
    if (role.id == default_user) {
        throw default_user_is_fixed();
    }
    if (role.id == context.transaction.login().user().id) {
        throw Error(SqlState::object_in_use, "the current user cannot be dropped");
    }
    context.transaction.drop_role(role);
}

Outcome run(const ast::CreateRole& create, StatementContext& context) {
    const Snapshot snapshot = locked_roles(context);
    const RolePtr existing = snapshot.find_role({valid_role_name(create.name), true});
    if (existing && create.if_not_exists) {
        context.client->notice(
            Error(SqlState::duplicate_object, "role \"{}\" already exists, skipping", existing->name));
        return {.tag = "CREATE ROLE"};
    }
    if (existing && create.or_replace) {
        drop_role(*existing, context);
    }
    Role role(no_object, create.name.text, {.can_login = create.is_user});
    apply_options(create.options, role, context.transaction.snapshot());
    context.transaction.put_role(std::move(role));
    return {.tag = "CREATE ROLE"};
}

Outcome run(const ast::AlterRole& alter, StatementContext& context) {
    const Snapshot snapshot = locked_roles(context);
    if (alter.if_exists && !snapshot.find_role(alter.name)) {
        context.notice_missing("role", alter.name);
        return {.tag = "ALTER ROLE"};
    }
    Role role = *ordinary_role(snapshot, alter.name);
    role.name = alter.new_name ? valid_role_name(*alter.new_name) : role.name;
    apply_options(alter.options, role, snapshot);
    if (role.id == default_user) {
        Settings settings;
        apply_settings(role.definition.settings, settings);
        if (role.name != "default" || !role.definition.can_login || !role.definition.is_superuser ||
            settings.readonly != 0) {
            throw default_user_is_fixed();
        }
    }
    context.transaction.put_role(std::move(role));
    return {.tag = "ALTER ROLE"};
}

Outcome run(const ast::DropRole& drop, StatementContext& context) {
    for (const ast::Name& name : drop.names) {
        const Snapshot snapshot = locked_roles(context);
        if (drop.if_exists && !snapshot.find_role(name)) {
            context.notice_missing("role", name);
        } else {
            drop_role(*ordinary_role(snapshot, name), context);
        }
    }
    return {.tag = "DROP ROLE"};
}

Outcome run(const ast::GrantRole& grant, StatementContext& context) {
    for (const ast::Name& grantee : grant.grantees) {
        const Snapshot snapshot = locked_roles(context);
        Role member = *ordinary_role(snapshot, grantee);
        for (const ast::Name& name : grant.roles) {
            set_membership(snapshot, member, name, !grant.revoke);
        }
        context.transaction.put_role(std::move(member));
    }
    return {.tag = grant.revoke ? "REVOKE ROLE" : "GRANT ROLE"};
}

}  // namespace howdah
