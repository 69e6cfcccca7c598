#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/query.h"
#include "storage/state/object.h"

namespace howdah {

/// The parent of all roles. Nothing has this id.
inline constexpr ObjectId role_namespace = 1;
/// The user `default`, who is always a superuser. The number is that of PostgreSQL's first user.
inline constexpr ObjectId default_user = 10;
/// The role `public`, which everybody has.
inline constexpr ObjectId public_role = 2;

/// The numbers are stored: add at the end.
enum class Privilege : std::uint8_t {
    select,
    insert,
    update,
    delete_rows,
    truncate,
    alter,  // Also OPTIMIZE, partition commands and the like.
    drop,
    create,  // This and the rest apply to databases only.
    connect,
    usage,
    temporary,
};

/// A bit for each Privilege.
using Privileges = std::uint32_t;

template <typename... More>
constexpr Privileges bits_of(More... privileges) {
    return ((Privileges{1} << static_cast<unsigned>(privileges)) | ...);
}
inline constexpr Privileges table_privileges = bits_of(Privilege::create) - 1;
inline constexpr Privileges all_privileges = 2 * bits_of(Privilege::temporary) - 1;

/// As GRANT spells it.
std::string_view privilege_name(Privilege privilege);
std::vector<Privilege> privileges_in(Privileges privileges);

/// One table; one database with all its tables, later ones too; or, with neither, everything.
struct Scope {
    ObjectId database = no_object;
    ObjectId table = no_object;
    bool operator==(const Scope&) const = default;
};

/// How a role's privileges in a scope differ from those in the scope around it.
struct Grant {
    Scope scope;
    Privileges granted = 0;
    Privileges revoked = 0;
};

/// What SCRAM-SHA-256 needs to check a password, which cannot be worked out from it. The strings are raw bytes.
struct PasswordVerifier {
    std::string salt;
    std::uint32_t iterations = 0;
    std::string stored_key;
    std::string server_key;
};

struct RoleDefinition {
    bool can_login = false;  // Which makes it a user.
    bool is_superuser = false;
    bool can_create_databases = false;
    std::optional<PasswordVerifier> password;
    ast::Settings settings;
    /// The roles whose privileges it has too. Some may have been dropped.
    std::vector<ObjectId> member_of;
    std::vector<Grant> grants;

    /// From its own grants only.
    Privileges privileges_on(const Scope& scope) const;
};

/// A user or a role. As in PostgreSQL, they are one kind of thing and share their names.
struct Role final : Object {
    Role(ObjectId role, std::string role_name, RoleDefinition role_definition);
    void encode(ByteWriter& out) const override;

    RoleDefinition definition;
};

using RolePtr = std::shared_ptr<const Role>;

}  // namespace howdah
