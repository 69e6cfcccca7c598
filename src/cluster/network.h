// Addresses as the operating system knows them. A host's name is resolved at each call.
#pragma once
#include <functional>
#include <memory>
#include <optional>

#include "cluster/configuration.h"
#include "core/socket.h"

namespace howdah::cluster {

/// The timeout of the sockets that `connect_to` gives, and so how soon a wait notices a cancellation.
inline constexpr std::chrono::milliseconds wait_step{100};

/// Tries each IP address of the host. Throws connection_failure.
/// `check` is as for `Link::while_waiting`.
std::unique_ptr<Socket> connect_to(const Address& address, const std::function<void(std::size_t waits)>& check);

/// Whether a connection to `address` would reach a server on this machine that listens on `listening`.
/// Nothing if its host is unknown.
std::optional<bool> leads_to(const Address& address, const Address& listening);

}  // namespace howdah::cluster
