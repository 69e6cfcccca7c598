#include "tests/runner/sql_client.h"

#include <postgresql/libpq-fe.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <stdexcept>

#include "tests/runner/raw_client.h"
#include "tests/runner/text.h"

namespace howdah::testing {
namespace {

constexpr std::string_view internal_error = "XX000";

std::string shown(std::string cell) {
    boost::replace_all(cell, "\t", "\\t");
    boost::replace_all(cell, "\n", "\\n");
    return cell.empty() ? "(empty)" : cell;
}

std::string type_name(::Oid oid) {
    static const std::map<::Oid, std::string> names = {
        {16, "bool"},      {17, "bytea"},    {20, "int8"},    {21, "int2"},        {23, "int4"},
        {25, "text"},      {114, "json"},    {700, "float4"}, {701, "float8"},     {869, "inet"},
        {1007, "int4[]"},  {1009, "text[]"}, {1082, "date"},  {1114, "timestamp"}, {1184, "timestamptz"},
        {1700, "numeric"}, {2950, "uuid"},   {19, "name"},    {26, "oid"}};
    return names.contains(oid) ? names.at(oid) : std::to_string(oid);
}

std::string error_of(const PGresult* result) {
    std::string text;
    for (const char code : {PG_DIAG_SQLSTATE, PG_DIAG_MESSAGE_PRIMARY, PG_DIAG_MESSAGE_DETAIL, PG_DIAG_MESSAGE_HINT}) {
        if (const char* field = PQresultErrorField(result, code)) {
            text.append(field).append(" ");
        }
    }
    return text;
}

Answer answer_of(const PGresult* result) {
    Answer answer{.rows = std::vector<Row>(PQntuples(result))};
    for (int column = 0; column < PQnfields(result); ++column) {
        answer.names.push_back(shown(PQfname(result, column)));
        answer.types.push_back(type_name(PQftype(result, column)));
        for (int row = 0; row < PQntuples(result); ++row) {
            const std::string value(PQgetvalue(result, row, column), PQgetlength(result, row, column));
            answer.rows[row].push_back(PQgetisnull(result, row, column) != 0 ? "NULL" : shown(value));
        }
    }
    return answer;
}

class PostgresClient : public SqlClient {
public:
    explicit PostgresClient(const std::string& address) : connection_(PQconnectdb(address.c_str()), PQfinish) {}

    Answer run(const std::string& sql) override {
        const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQexec(connection_.get(), sql.c_str()), PQclear);
        if (PQresultStatus(result.get()) != PGRES_FATAL_ERROR) {
            return answer_of(result.get());
        }
        const char* state = PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
        if (state == nullptr || state == internal_error) {
            throw std::runtime_error(PQerrorMessage(connection_.get()));
        }
        return {.error = error_of(result.get())};
    }

private:
    std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
};

class HttpClient : public SqlClient {
public:
    explicit HttpClient(int port) : port_(port) {}

    Answer run(const std::string& sql) override {
        const HttpResponse response = http_request(port_, "POST /", sql);
        if (response.head.find(internal_error) != std::string::npos) {
            throw std::runtime_error(response.body);
        }
        if (response.status != 200) {
            return {.error = response.body};
        }
        Answer answer;
        for (const std::string& line : lines_of(response.body)) {
            for (std::string& cell : answer.rows.emplace_back(split(line, "\t"))) {
                cell = cell == "\\N" ? "NULL" : shown(cell);
            }
        }
        return answer;
    }

private:
    int port_;
};

}  // namespace

std::unique_ptr<SqlClient> connect_by_postgres(const TestServer& server) {
    return std::make_unique<PostgresClient>(server.connection_string());
}

std::unique_ptr<SqlClient> connect_by_postgres(const std::string& connection_string) {
    return std::make_unique<PostgresClient>(connection_string);
}

std::unique_ptr<SqlClient> connect_by_http(const TestServer& server) {
    return std::make_unique<HttpClient>(server.http_port());
}

}  // namespace howdah::testing
