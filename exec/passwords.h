// Passwords are kept only as SCRAM-SHA-256 verifiers (RFC 5802 and RFC 7677).
#pragma once
#include <string>
#include <string_view>

#include "catalog/role.h"

namespace howdah {

inline constexpr std::uint32_t usual_iterations = 4096;
inline constexpr std::size_t salt_bytes = 16;

/// With a new salt. As in PostgreSQL, text that is a verifier already, such as psql's `\password` sends, is taken as
/// one: `SCRAM-SHA-256$iterations:salt$storedKey:serverKey`.
PasswordVerifier make_verifier(std::string_view password);

bool matches(const PasswordVerifier& verifier, std::string_view password);

// The pieces that the protocol's side of SCRAM needs too.
std::string random_bytes(std::size_t count);
std::string sha256(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view message);
/// Empty if the text is malformed.
std::string from_base64(const std::string& text);
std::string to_base64(std::string_view bytes);

}  // namespace howdah
