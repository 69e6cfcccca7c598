#pragma once
#include <string>
#include <variant>

#include "core/settings.h"
#include "pgwire/cancel_keys.h"
#include "pgwire/message.h"

namespace howdah::pgwire {

struct Login {
    std::string user;
    std::string database;
    Settings settings;
};

/// Finds out why a client has connected: to log in, or to cancel a statement. On the way it declines encryption and
/// settles on protocol 3.0. The client's settings are applied over `defaults`.
std::variant<Login, CancelKey> read_startup(MessageReader& input, MessageWriter& output, const Settings& defaults);

}  // namespace howdah::pgwire
