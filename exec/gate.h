#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "catalog/role.h"
#include "core/error.h"

namespace howdah {
class Engine;
class Socket;
class TlsIdentity;

/// Decides what a client must show before it gets a session, on every port. Thread-safe.
class Gate {
public:
    /// `is_public` says that the server listens beyond loopback. It then throws unless every user has a password.
    /// `tls` may be null.
    Gate(const Engine& engine, bool is_public, const TlsIdentity* tls);

    bool is_public() const { return is_public_; }
    const TlsIdentity* tls() const { return tls_; }

    /// Throws if the server has TLS, and the connection comes from another machine without it.
    void require_encryption(const Socket& socket) const;

    /// What the user's password is checked against, or nothing if none is needed. On a public server, a user who does
    /// not exist or has no password gets a verifier that nothing matches, so that clients cannot tell them apart.
    std::optional<PasswordVerifier> verifier_for(std::string_view user) const;
    /// Throws `wrong_password` unless the user may come in with it.
    void check_password(std::string_view user, std::string_view password) const;

private:
    const Engine& engine_;
    const bool is_public_;
    const TlsIdentity* const tls_;
    const std::string decoy_key_;
};

Error wrong_password(std::string_view user);

}  // namespace howdah
