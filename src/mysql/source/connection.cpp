#include "mysql/source/connection.h"

#include <mariadb/mysql.h>
#include <mariadb/mysqld_error.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>

namespace howdah::mysql {
namespace {

constexpr unsigned connect_seconds = 4;
/// As for MySQL's own replicas. The source may search its binlog for long before it says anything.
constexpr unsigned silence_seconds = 60;

MYSQL* new_handle() {
    static std::once_flag initialised;
    std::call_once(initialised, [] { mysql_library_init(0, nullptr, nullptr); });
    MYSQL* handle = mysql_init(nullptr);
    if (handle == nullptr) {
        throw std::bad_alloc();
    }
    return handle;
}

SqlState state_of(unsigned code) {
    switch (code) {
        case ER_ACCESS_DENIED_ERROR:
        case ER_ACCESS_DENIED_NO_PASSWORD_ERROR: return SqlState::invalid_password;
        case ER_DBACCESS_DENIED_ERROR:
        case ER_TABLEACCESS_DENIED_ERROR:
        case ER_COLUMNACCESS_DENIED_ERROR:
        case ER_SPECIFIC_ACCESS_DENIED_ERROR: return SqlState::insufficient_privilege;
        case ER_BAD_DB_ERROR: return SqlState::invalid_catalog_name;
        default: return SqlState::connection_failure;
    }
}

}  // namespace

bool SourceError::is_about_table() const {
    // MyISAM reports a crashed table by two numbers of its own.
    constexpr auto codes = std::to_array<unsigned>(
        {144, 145, ER_FILE_NOT_FOUND, ER_NOT_FORM_FILE, ER_NOT_KEYFILE, ER_WRONG_MRG_TABLE, ER_CRASHED_ON_USAGE,
         ER_CRASHED_ON_REPAIR, ER_UNKNOWN_STORAGE_ENGINE, ER_CONNECT_TO_FOREIGN_DATA_SOURCE,
         ER_QUERY_ON_FOREIGN_DATA_SOURCE, ER_INDEX_CORRUPT, ER_TABLESPACE_MISSING, ER_TABLESPACE_DISCARDED,
         ER_TABLE_CORRUPT, ER_NO_SUCH_TABLE_IN_ENGINE});
    return std::ranges::count(codes, code_) > 0;
}

Connection::Connection(const Options& options, const std::stop_token& stop)
    : address_(options.address()), handle_(new_handle(), mysql_close) {
    const unsigned protocol = MYSQL_PROTOCOL_TCP;  // Else `localhost` would mean a socket file.
    const unsigned sends_files = 0;
    mysql_optionsv(handle_.get(), MYSQL_OPT_PROTOCOL, &protocol);
    mysql_optionsv(handle_.get(), MYSQL_OPT_LOCAL_INFILE, &sends_files);
    mysql_optionsv(handle_.get(), MYSQL_OPT_CONNECT_TIMEOUT, &connect_seconds);
    mysql_optionsv(handle_.get(), MYSQL_OPT_READ_TIMEOUT, &silence_seconds);
    mysql_optionsv(handle_.get(), MYSQL_OPT_WRITE_TIMEOUT, &silence_seconds);
    mysql_optionsv(handle_.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
    set_tls(options);
    if (mysql_real_connect(handle_.get(), options.host.c_str(), options.user.c_str(), options.password.c_str(), nullptr,
                           options.port, nullptr, 0) == nullptr) {
        throw error();
    }
    if (options.tls >= TlsMode::required && mysql_get_ssl_cipher(handle_.get()) == nullptr) {
        throw Error(SqlState::connection_failure, "MySQL at {} does not offer TLS", address_)
            .with_hint("Give it a certificate, or set ssl_mode = 'preferred'.");
    }
    // The library closes its socket when it fails, and the number may then pass to another file.
    const std::shared_ptr<const int> socket(new int(::dup(mysql_get_socket(handle_.get()))), [](const int* own) {
        ::close(*own);
        delete own;
    });
    on_stop_.emplace(stop, [socket] { ::shutdown(*socket, SHUT_RDWR); });
}

void Connection::set_tls(const Options& options) {
    const my_bool verifies = options.tls == TlsMode::verify_identity ? 1 : 0;
    const my_bool encrypts = options.tls == TlsMode::disabled ? 0 : 1;
    mysql_optionsv(handle_.get(), MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
    mysql_optionsv(handle_.get(), MYSQL_OPT_SSL_ENFORCE, &encrypts);
    for (const auto& [option, file] : {std::pair{MYSQL_OPT_SSL_CA, &options.tls_authority},
                                       {MYSQL_OPT_SSL_CERT, &options.tls_certificate},
                                       {MYSQL_OPT_SSL_KEY, &options.tls_key}}) {
        if (encrypts != 0 && !file->empty()) {
            mysql_optionsv(handle_.get(), option, file->c_str());
        }
    }
}

SourceError Connection::error() const {
    const unsigned code = mysql_errno(handle_.get());
    Error error(state_of(code), "MySQL at {}: {}", address_, mysql_error(handle_.get()));
    if (error.state() == SqlState::insufficient_privilege) {
        error.with_hint(
            "On the source, GRANT RELOAD, REPLICATION SLAVE, REPLICATION CLIENT ON *.* and SELECT on the database.");
    }
    return {std::move(error), code};
}

bool Connection::is_mariadb() const {
    return mariadb_connection(handle_.get()) != 0;
}

unsigned long Connection::version() const {
    return mysql_get_server_version(handle_.get());
}

std::string Connection::value(const std::string& sql) {
    return query(sql).at(0).at(0);
}

std::vector<Connection::Row> Connection::query(const std::string& sql) {
    if (mysql_real_query(handle_.get(), sql.data(), sql.size()) != 0) {
        throw error();
    }
    const std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)> result(mysql_use_result(handle_.get()), mysql_free_result);
    std::vector<Row> rows;
    while (MYSQL_ROW row = result ? mysql_fetch_row(result.get()) : nullptr) {
        const unsigned long* lengths = mysql_fetch_lengths(result.get());
        Row& cells = rows.emplace_back(mysql_field_count(handle_.get()));
        for (std::size_t column = 0; column < cells.size(); ++column) {
            cells[column] = std::string_view(row[column], lengths[column]);
        }
    }
    if (mysql_errno(handle_.get()) != 0 ||
        (mysql_more_results(handle_.get()) != 0 && mysql_next_result(handle_.get()) > 0)) {
        throw error();
    }
    return rows;
}

void Connection::send(std::uint8_t command, std::string_view payload) {
    constexpr my_bool leaves_answer = 1;
    if (handle_->methods->db_command(handle_.get(), static_cast<enum_server_command>(command), payload.data(),
                                     payload.size(), leaves_answer, nullptr) != 0) {
        throw error();
    }
}

std::string_view Connection::read_packet() {
    const unsigned long size = mysql_net_read_packet(handle_.get());
    if (size == packet_error) {
        throw error();
    }
    return {reinterpret_cast<const char*>(handle_->net.read_pos), size};
}

std::string quoted_name(std::string_view name) {
    std::string quoted = "`";
    for (const char character : name) {
        quoted.append(character == '`' ? 2 : 1, character);
    }
    return quoted + "`";
}

std::string quoted_text(std::string_view text) {
    return fmt::format("_utf8mb4 X'{}'", to_hex(text));
}

std::string to_hex(std::string_view bytes) {
    std::string hex;
    for (const char byte : bytes) {
        hex += fmt::format("{:02x}", static_cast<std::uint8_t>(byte));
    }
    return hex;
}

}  // namespace howdah::mysql
