#pragma once
#include "exec/session.h"
#include "http/response.h"

namespace howdah::http {

/// Writes `system.metrics` in Prometheus's text format.
void write_metrics(Session& session, Response& response);

}  // namespace howdah::http
