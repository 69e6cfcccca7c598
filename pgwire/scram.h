// SCRAM-SHA-256 (RFC 5802 and RFC 7677), by which a client proves that it knows a password without sending it.
#pragma once
#include <string_view>

#include "catalog/role.h"
#include "pgwire/message.h"

namespace howdah::pgwire {

/// Runs the exchange, and returns whether the client has proved the password. With a `channel` hash from TLS it also
/// offers the -PLUS variant, which ties the proof to the server's certificate.
bool authenticate(MessageReader& input, MessageWriter& output, const PasswordVerifier& verifier,
                  std::string_view channel);

}  // namespace howdah::pgwire
