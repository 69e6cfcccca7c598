#include "server/commands/server_target.h"

#include <postgresql/libpq-fe.h>

#include <array>

#include "core/ascii.h"

namespace howdah {
namespace {

using Answer = std::unique_ptr<PGresult, decltype(&PQclear)>;
using Words = std::array<const char*, 7>;

constexpr Words keywords = {"host", "port", "user", "dbname", "application_name", "connect_timeout", nullptr};

Words values_of(const ServerAddress& address) {
    return {address.host.c_str(),
            address.port.c_str(),
            address.user.c_str(),
            address.database.c_str(),
            "howdah import",
            "10",
            nullptr};
}

class ServerTarget final : public ImportTarget {
public:
    explicit ServerTarget(const ServerAddress& address)
        : connection_(PQconnectdbParams(keywords.data(), values_of(address).data(), 0), PQfinish) {
        require(PQstatus(connection_.get()) == CONNECTION_OK);
    }

    std::vector<std::vector<std::string>> run(const std::string& sql, const ByteSource& data) override {
        Answer answer(PQexec(connection_.get(), sql.c_str()), PQclear);
        if (PQresultStatus(answer.get()) == PGRES_COPY_IN) {
            send(data);
            answer.reset(PQgetResult(connection_.get()));
        }
        require(PQresultStatus(answer.get()) == PGRES_COMMAND_OK || PQresultStatus(answer.get()) == PGRES_TUPLES_OK);
        std::vector<std::vector<std::string>> rows(PQntuples(answer.get()));
        for (int row = 0; row < PQntuples(answer.get()); ++row) {
            for (int column = 0; column < PQnfields(answer.get()); ++column) {
                rows[row].emplace_back(PQgetvalue(answer.get(), row, column));
            }
        }
        return rows;
    }

private:
    /// If `data` throws, libpq abandons the COPY before the next statement.
    void send(const ByteSource& data) const {
        constexpr std::size_t message_bytes = 1 << 20;
        while (const std::optional<std::string_view> bytes = data()) {
            for (std::size_t sent = 0; sent < bytes->size(); sent += message_bytes) {
                const std::string_view piece = bytes->substr(sent, message_bytes);
                require(PQputCopyData(connection_.get(), piece.data(), static_cast<int>(piece.size())) == 1);
            }
        }
        require(PQputCopyEnd(connection_.get(), nullptr) == 1);
    }

    void require(bool has_worked) const {
        if (!has_worked) {
            throw Error(SqlState::connection_failure, "{}", trim_spaces(PQerrorMessage(connection_.get())));
        }
    }

    std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
};

}  // namespace

bool is_listening(const ServerAddress& address) {
    return PQpingParams(keywords.data(), values_of(address).data(), 0) <= PQPING_REJECT;
}

std::unique_ptr<ImportTarget> connect_to_server(const ServerAddress& address) {
    return std::make_unique<ServerTarget>(address);
}

}  // namespace howdah
