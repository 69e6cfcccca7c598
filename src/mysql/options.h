#pragma once
#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "core/file_system.h"
#include "sql/statement.h"

namespace howdah::mysql {

enum class TlsMode : std::uint8_t { disabled, preferred, required, verify_identity };

/// What CREATE DATABASE says about a copy.
struct Options {
    /// Throws if the clause is not valid. Files are named relative to `user_files`.
    static Options of(const ast::DatabaseEngine& engine, const Path& user_files);

    std::string address() const;

    std::string host;
    unsigned port = 3306;
    std::string database;
    std::string user;
    std::string password;

    TlsMode tls = TlsMode::preferred;
    Path tls_authority;
    Path tls_certificate;
    Path tls_key;

    /// Empty for all.
    std::vector<std::string> tables;
    bool zero_dates_as_null = false;
    unsigned snapshot_connections = 4;
    /// How long changes are gathered for one commit.
    std::chrono::milliseconds batch_time{200};
    std::chrono::milliseconds retry_delay{1000};
    /// How often the source's definitions are compared with the copy's. Zero for never.
    std::chrono::milliseconds check_interval{60'000};
};

/// The clause as it is stored and shown.
ast::DatabaseEngine without_password(ast::DatabaseEngine engine);

}  // namespace howdah::mysql
