#pragma once
#include <chrono>
#include <string>
#include <thread>

#include "exec/query_log.h"
#include "http/exchange.h"

namespace howdah {
class Session;
}

namespace howdah::http {

/// What a query has done so far, as the JSON of X-ClickHouse-Summary and X-ClickHouse-Progress.
std::string progress_of(const QueryRun& run);

/// While it lives, sends the progress of the session's query as headers. Clients rely on them to keep a connection from
/// timing out during a long statement.
class ProgressHeaders {
public:
    ProgressHeaders(Exchange& exchange, const Session& session, std::chrono::milliseconds interval);

private:
    std::jthread sender_;
};

}  // namespace howdah::http
