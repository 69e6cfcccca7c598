#pragma once
#include <memory>
#include <optional>
#include <string>

#include "exec/files/import.h"

namespace howdah {

struct ServerAddress {
    std::string host;
    std::string port;
    std::string user;
    std::string database;
};

/// Whether anything answers there as a Postgres port does.
bool is_listening(const ServerAddress& address);
/// Through libpq, so PGPASSWORD, ~/.pgpass and PGSSLMODE apply. Throws if it cannot log in.
std::unique_ptr<ImportTarget> connect_to_server(const ServerAddress& address);

}  // namespace howdah
