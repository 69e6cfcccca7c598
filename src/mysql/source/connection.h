#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "mysql/options.h"

struct st_mysql;  // NOLINT(readability-identifier-naming): the client library names it.

namespace howdah::mysql {

/// What the source or the client library has reported.
class SourceError : public Error {
public:
    SourceError(Error error, unsigned code) : Error(std::move(error)), code_(code) {}
    /// MySQL's number for it.
    unsigned code() const { return code_; }
    /// Whether the user lacks a right.
    bool is_denial() const { return state() == SqlState::insufficient_privilege; }
    /// Whether a table's files are missing or damaged, or its engine cannot reach its rows.
    bool is_about_table() const;

private:
    unsigned code_;
};

/// A session on the source, through MariaDB Connector/C. Every call throws SourceError if it fails.
class Connection {
public:
    using Row = std::vector<std::string>;

    /// A request to `stop` makes the running call fail, and all later ones.
    Connection(const Options& options, const std::stop_token& stop);

    bool is_mariadb() const;
    /// 80400 for 8.4.0.
    unsigned long version() const;

    /// NULLs are empty strings.
    std::vector<Row> query(const std::string& sql);
    /// The first cell of a query that gives one.
    std::string value(const std::string& sql);

    /// Sends a command of the protocol, whose answers the caller must read.
    void send(std::uint8_t command, std::string_view payload);
    /// Valid until the next call.
    std::string_view read_packet();

private:
    void set_tls(const Options& options);
    SourceError error() const;

    std::string address_;
    std::unique_ptr<st_mysql, void (*)(st_mysql*)> handle_;
    std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

/// `name` in backquotes.
std::string quoted_name(std::string_view name);
/// `text` as a literal that means the same in any SQL mode.
std::string quoted_text(std::string_view text);
std::string to_hex(std::string_view bytes);

}  // namespace howdah::mysql
