#pragma once
#include <string>
#include <variant>

#include "core/settings.h"
#include "core/socket.h"
#include "pgwire/cancel_keys.h"
#include "pgwire/message.h"

namespace howdah::pgwire {

// A start-up packet begins with a version, whose major number is its high half, or with one of these codes.
inline constexpr std::uint32_t cancel_request = 80877102;
inline constexpr std::uint32_t ssl_request = 80877103;
inline constexpr std::uint32_t gss_request = 80877104;
/// Howdah's own: another node of the cluster, which goes on in the protocol of src/cluster.
inline constexpr std::uint32_t link_request = 80890000;

struct LinkRequest {};

struct LoginRequest {
    std::string user;
    std::string database;
    Settings settings;
};

using Startup = std::variant<LoginRequest, CancelKey, LinkRequest>;

/// Finds out why a client has connected. On the way it starts TLS, if the client asks and there is a `tls`, and
/// settles on protocol 3.0. The client's settings are applied over `defaults`.
Startup read_startup(Socket& socket, MessageReader& input, MessageWriter& output, const TlsIdentity* tls,
                     const Settings& defaults);

}  // namespace howdah::pgwire
