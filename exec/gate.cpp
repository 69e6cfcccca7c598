#include "exec/gate.h"

#include "core/socket.h"
#include "exec/passwords.h"
#include "exec/session.h"

namespace howdah {

Error wrong_password(std::string_view user) {
    return {SqlState::invalid_password, "password authentication failed for user \"{}\"", user};
}

Gate::Gate(const Engine& engine, bool is_public, const TlsIdentity* tls)
    : engine_(engine), is_public_(is_public), tls_(tls), decoy_key_(random_bytes(32)) {
    for (const RolePtr& role : engine.roles()) {
        if (is_public && role->definition.can_login && !role->definition.password) {
            throw Error(SqlState::config_file_error, "cannot listen beyond loopback while user \"{}\" has no password",
                        role->name)
                .with_hint("Start without --listen, and run ALTER USER \"{}\" PASSWORD '...'.", role->name);
        }
    }
}

void Gate::require_encryption(const Socket& socket) const {
    if (tls_ != nullptr && !socket.is_encrypted() && !socket.peer().is_local) {
        throw Error(SqlState::invalid_authorization_specification, "connections from other machines must use TLS");
    }
}

std::optional<PasswordVerifier> Gate::verifier_for(std::string_view user) const {
    const RolePtr role = engine_.find_role(user);
    if (role && (role->definition.password || !is_public_)) {
        return role->definition.password;
    }
    if (!is_public_) {
        throw Error(SqlState::invalid_authorization_specification, "user \"{}\" does not exist", user)
            .with_hint("Connect as the user \"default\", or create this one with CREATE USER.");
    }
    // The salt stays the same from one attempt to the next, as a real one does.
    return PasswordVerifier{.salt = hmac_sha256(decoy_key_, user).substr(0, salt_bytes),
                            .iterations = usual_iterations,
                            .stored_key = decoy_key_,
                            .server_key = decoy_key_};
}

void Gate::check_password(std::string_view user, std::string_view password) const {
    if (const auto verifier = verifier_for(user); verifier && !matches(*verifier, password)) {
        throw wrong_password(user);
    }
}

}  // namespace howdah
