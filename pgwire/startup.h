#pragma once
#include <string>
#include <variant>

#include "core/settings.h"
#include "core/socket.h"
#include "pgwire/cancel_keys.h"
#include "pgwire/message.h"

namespace howdah::pgwire {

struct LoginRequest {
    std::string user;
    std::string database;
    Settings settings;
};

/// Finds out why a client has connected: to log in, or to cancel a statement. On the way it starts TLS, if the client
/// asks and there is a `tls`, and settles on protocol 3.0. The client's settings are applied over `defaults`.
std::variant<LoginRequest, CancelKey> read_startup(Socket& socket, MessageReader& input, MessageWriter& output,
                                                   const TlsIdentity* tls, const Settings& defaults);

}  // namespace howdah::pgwire
