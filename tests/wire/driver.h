// libpq, with results that free themselves and read as strings.
#pragma once
#include <postgresql/libpq-fe.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/runner/test_server.h"

namespace howdah::testing {

class Reply {
public:
    explicit Reply(PGresult* result) : result_(result, PQclear) {}

    const PGresult* get() const { return result_.get(); }
    ExecStatusType status() const { return PQresultStatus(get()); }
    std::string tag() const { return PQcmdStatus(result_.get()); }
    /// Empty if the error has no such field, or if there is no error.
    std::string field(char code) const;
    std::string state() const { return field(PG_DIAG_SQLSTATE); }
    /// The first value, or the text of the error.
    std::string value() const;

private:
    std::shared_ptr<PGresult> result_;
};

struct Argument {
    std::optional<std::string> bytes;
    ::Oid type = 0;
    bool is_binary = false;
};

class Driver {
public:
    explicit Driver(const TestServer& server, const std::string& options = {});

    PGconn* get() const { return connection_.get(); }
    /// By a Query message.
    Reply run(const std::string& sql) const { return Reply(PQexec(get(), sql.c_str())); }
    /// By Parse, Bind, Describe, Execute and Sync.
    Reply run(const std::string& sql, const std::vector<Argument>& arguments, bool wants_binary = false) const;
    /// The next result of what has been sent.
    Reply next() const { return Reply(PQgetResult(get())); }

private:
    std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
};

/// A fresh server, and a connection to it.
struct Connected {
    TestServer server;
    Driver driver{server};
};

}  // namespace howdah::testing
