#pragma once
#include <cstddef>
#include <functional>
#include <utility>

#include "core/settings.h"
#include "pgwire/cancel_keys.h"

namespace howdah {
class Engine;
class Gate;
class Socket;
}  // namespace howdah

namespace howdah::pgwire {

class MessageReader;
class MessageWriter;

/// Speaks PostgreSQL's protocol to clients. Thread-safe.
class Service {
public:
    Service(Engine& engine, const Gate& gate, Settings defaults, std::size_t max_connections)
        : engine_(engine), gate_(gate), defaults_(std::move(defaults)), cancel_keys_(max_connections) {}

    /// Serves one connection to its end, on this thread. Throws Disconnected if the client goes first.
    void serve(Socket& socket);

    /// `serve_link` takes over the connections of other nodes. Requires: no connection is being served yet.
    void on_link(std::function<void(Socket&)> serve_link) { serve_link_ = std::move(serve_link); }

private:
    void admit(std::string_view user, Socket& socket, MessageReader& input, MessageWriter& output) const;
    void converse(Socket& socket, MessageReader& input, MessageWriter& output);

    Engine& engine_;
    const Gate& gate_;
    const Settings defaults_;
    CancelKeys cancel_keys_;
    std::function<void(Socket&)> serve_link_ = [](Socket& /*socket*/) {};
};

}  // namespace howdah::pgwire
