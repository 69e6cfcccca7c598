#pragma once
#include <utility>

#include "http/response.h"
#include "http/session_pool.h"

namespace howdah::http {

/// ClickHouse's HTTP interface. Thread-safe.
class Service {
public:
    Service(Engine& engine, const Gate& gate, Settings defaults)
        : gate_(gate), sessions_(engine, std::move(defaults)) {}

    /// Serves one connection to its end, on this thread. Throws Disconnected if the client goes first.
    void serve(Socket& socket);

private:
    void answer(Socket& socket, Response& response);
    void answer_as_user(Socket& socket, std::string_view path, Response& response);

    const Gate& gate_;
    SessionPool sessions_;
};

}  // namespace howdah::http
