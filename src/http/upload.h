#pragma once
#include "exec/session.h"
#include "http/request.h"
#include "http/response.h"

namespace howdah::http {

/// Makes a table of the file in the body, as `howdah import` does, and answers with JSON: table, rows and notices.
void import_upload(Session& session, const Request& request, Response& response);

}  // namespace howdah::http
