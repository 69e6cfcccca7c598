#pragma once
#include "exec/session.h"
#include "http/exchange.h"
#include "http/request.h"

namespace howdah::http {

/// Runs the statement of a request, writes its result and commits. After an exception the session has been failed.
void run_statement(Session& session, const Request& request, Exchange& exchange);

}  // namespace howdah::http
