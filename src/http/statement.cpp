#include "http/statement.h"

#include <algorithm>

#include "exec/result_writer.h"
#include "formats/formats.h"
#include "sql/printer.h"

namespace howdah::http {
namespace {

constexpr std::size_t max_statement_bytes = std::size_t{256} << 20;
/// The level of `readonly` that forbids writes and allows settings.
constexpr std::uint64_t no_writes = 2;

/// The request's body is a statement's input, and the response its output.
class BodyClient : public Client {
public:
    explicit BodyClient(Exchange& exchange) : exchange_(exchange) {}

    void notice(const Error& /*notice*/) override {}  // HTTP has no place for one.
    void begin_input(std::size_t /*columns*/) override {}
    std::optional<std::string_view> read_input() override { return exchange_.read_body(); }
    void begin_output(std::size_t /*columns*/) override {}
    void write_output(std::string_view row) override { exchange_.write(row); }
    void end_output() override {}

private:
    Exchange& exchange_;
};

Settings with_request_settings(const Settings& settings, const Request& request) {
    Settings changed = settings;
    for (const auto& [name, value] : request.settings) {
        changed.set(name, value);
    }
    if (changed.readonly == 0) {
        changed.readonly = request.is_read_only ? no_writes : settings.readonly;
    }
    return changed;
}

/// Undoes `with_request_settings`, and keeps whatever else the statement has set.
void remove_request_settings(Settings& settings, const Settings& before, const Request& request) {
    for (const auto& [name, value] : request.settings) {
        settings.set(name, before.show(name));
    }
    if (request.is_read_only) {
        settings.readonly = before.readonly;
    }
}

/// `line 2, column 7`, where columns count characters.
std::string place_in(std::string_view sql, std::size_t offset) {
    const std::string_view before = sql.substr(0, offset);
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    return fmt::format("line {}, column {}", 1 + std::ranges::count(before, '\n'),
                       1 + std::ranges::count_if(line, [](unsigned char byte) { return (byte & 0xC0) != 0x80; }));
}

class StatementRun {
public:
    StatementRun(Session& session, const Request& request, Exchange& exchange)
        : session_(session), request_(request), exchange_(exchange), client_(exchange), sql_(request.query) {}

    void run() {
        try {
            use_database();
            write_result(*session_.execute(read_statement(), {}, client_));
        } catch (Error& error) {
            if (error.offset()) {
                error.within(place_in(sql_, *error.offset()));
            }
            throw;
        }
    }

private:
    void use_database() {
        if (!request_.session_id.empty() && !request_.database.empty() &&
            session_.status() != TransactionStatus::failed) {
            session_.execute(session_.parse("USE " + quote_identifier(request_.database)).front(), {}, client_);
        }
    }

    /// The statement is the `query` parameter followed by the body, unless the body is the data that it asks for.
    StatementPointer read_statement() {
        if (StatementPointer loader = statement_taking_input()) {
            return loader;
        }
        for (bool is_first = true; const auto piece = exchange_.read_body(); is_first = false) {
            sql_.append(is_first && !sql_.empty() ? "\n" : "").append(*piece);
            if (sql_.size() > max_statement_bytes) {
                throw Error(SqlState::program_limit_exceeded, "a statement may have up to {} bytes",
                            max_statement_bytes)
                    .with_hint("Put INSERT ... FORMAT in the query parameter and its data in the body.");
            }
        }
        const auto statements = session_.parse(sql_);
        if (statements.size() != 1) {
            throw Error(SqlState::syntax_error, "a request must have one statement, and this has {}", statements.size())
                .with_hint("Send each in a request of its own. Requests with the same session_id share a session.");
        }
        return statements.front();
    }

    StatementPointer statement_taking_input() const {
        try {
            const auto statements = session_.parse(sql_);
            return statements.size() == 1 && Session::takes_input(statements.front()) ? statements.front() : nullptr;
        } catch (const Error&) {
            return nullptr;  // The body may complete it.
        }
    }

    void write_result(Result& result) {
        if (!result.columns()) {
            return;
        }
        const auto format = open_output_format(result.format().empty() ? request_.default_format : result.format(),
                                               *result.columns(), FormatOptions::of(result.settings()));
        exchange_.set_header("Content-Type", format->content_type());
        exchange_.set_header("X-ClickHouse-Timezone", result.settings().time_zone->name());
        FormattedRows rows;
        format->begin(rows);
        while (write_next(result, *format, rows)) {
            exchange_.write(rows.bytes);
            rows.clear();
        }
        exchange_.write(rows.bytes);
    }

    Session& session_;
    const Request& request_;
    Exchange& exchange_;
    BodyClient client_;
    std::string sql_;
};

}  // namespace

void run_statement(Session& session, const Request& request, Exchange& exchange) {
    if (request.is_read_only && session.status() != TransactionStatus::idle) {
        // Or a GET could commit its writes.
        throw Error(SqlState::read_only_sql_transaction, "a session in a transaction takes only POST requests");
    }
    session.name_queries(request.query_id);
    const Settings before = std::exchange(session.settings(), with_request_settings(session.settings(), request));
    try {
        StatementRun(session, request, exchange).run();
        if (!request.session_id.empty()) {
            remove_request_settings(session.settings(), before, request);
        }
        session.finish_batch();
    } catch (...) {
        session.fail();
        session.settings() = before;
        throw;
    }
}

}  // namespace howdah::http
