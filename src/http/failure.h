// An Error as ClickHouse's clients expect to hear of it.
#pragma once
#include <string>

#include "core/error.h"
#include "http/exchange.h"

namespace howdah::http {

struct Failure {
    Status status = Status::bad_request;
    /// The number of ClickHouse's nearest error.
    int code = 0;
    /// `Code: 60. DB::Exception: message (UNKNOWN_TABLE) (SQLSTATE 42P01)`, and a line end.
    std::string text;
};

Failure describe_failure(const Error& error);

}  // namespace howdah::http
