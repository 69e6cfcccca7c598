#include "http/statement.h"

#include <algorithm>

#include "core/escaping.h"
#include "core/setting_list.h"
#include "exec/result_writer.h"
#include "formats/binary/native.h"
#include "formats/formats.h"
#include "http/progress.h"
#include "http/statement_source.h"
#include "sql/printer.h"

namespace howdah::http {
namespace {

/// The level of `readonly` that forbids writes and allows settings.
constexpr std::uint64_t no_writes = 2;

int number_setting(const Settings& settings, std::string_view name, int least, int most) {
    const Value value = settings.get(name).value_at(0);
    return static_cast<int>(std::clamp<Int128>(value.is_integer() ? value.as_integer() : least, least, most));
}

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
        const bool is_new = !before.others.contains(name) && settings.others.erase(name) != 0;
        if (!is_new) {
            settings.set(name, before.show(name));
        }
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
    StatementRun(Session& session, const Request& request, Response& response)
        : session_(session),
          request_(request),
          response_(response),
          exchange_(response.exchange()),
          source_(request.query, decoded_body(exchange_, request)),
          client_(response, [this] { return source_.read_data(); }) {}

    void run() {
        try {
            use_database();
            const StatementPointer statement = source_.read_statement(session_);
            const std::optional<ProgressHeaders> progress = start_progress();
            const std::unique_ptr<Result> result = session_.execute(statement, {}, client_);
            describe_query(result->settings());
            write_result(*result);
        } catch (Error& error) {
            if (error.offset()) {
                error.within(place_in(source_.sql(), *error.offset()));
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

    std::optional<ProgressHeaders> start_progress() {
        if (!is_switched_on(session_.settings(), "send_progress_in_http_headers")) {
            return std::nullopt;
        }
        const std::chrono::milliseconds interval(
            number_setting(session_.settings(), "http_headers_progress_interval_ms", 10, 3'600'000));
        return std::make_optional<ProgressHeaders>(exchange_, session_, interval);
    }

    void describe_query(const Settings& settings) {
        run_ = session_.running_query();
        exchange_.set_header("X-ClickHouse-Query-Id", run_->id());
        exchange_.set_header("X-ClickHouse-Timezone", settings.time_zone->name());
        update_summary();
    }

    void update_summary() {
        if (!exchange_.is_streaming()) {
            exchange_.set_header("X-ClickHouse-Summary", progress_of(*run_));
        }
    }

    std::unique_ptr<OutputFormat> open_format(const Result& result, const Schema& columns) {
        Settings settings = result.settings();
        if (!request_.protocol_version.empty()) {
            settings.others.emplace(client_protocol_version, request_.protocol_version);
        }
        const std::string& name = result.format().empty() ? request_.default_format : result.format();
        auto format = open_output_format(name, columns, FormatOptions::of(settings));
        exchange_.set_header("Content-Type", format->content_type());
        exchange_.set_header("X-ClickHouse-Format", name);
        if (exchange_.header("Accept-Encoding") && is_switched_on(settings, "enable_http_compression")) {
            response_.compress(number_setting(settings, "http_zlib_compression_level", 1, 9));
        }
        return format;
    }

    void write_result(Result& result) {
        const std::optional<Schema>& columns = result.columns();
        if (!columns) {
            return;
        }
        const auto format = open_format(result, *columns);
        FormattedRows rows;
        format->begin(rows);
        for (bool has_more = true; has_more; rows.clear()) {
            has_more = write_next(result, *format, rows);
            update_summary();
            response_.write(rows.bytes);
        }
    }

    Session& session_;
    const Request& request_;
    Response& response_;
    Exchange& exchange_;
    StatementSource source_;
    ExchangeClient client_;
    QueryRunPtr run_;
};

}  // namespace

void ExchangeClient::notice(const Error& notice) {
    constexpr std::size_t max_bytes = 1000;
    std::string text;
    append_with_backslashes(text, std::string_view(notice.message()).substr(0, max_bytes), '\\');
    response_.exchange().set_header("X-Howdah-Notice", text);
}

void run_statement(Session& session, const Request& request, Response& response) {
    if (request.is_read_only && session.status() != TransactionStatus::idle) {
        // Or a GET could commit its writes.
        throw Error(SqlState::read_only_sql_transaction, "a session in a transaction takes only POST requests");
    }
    if (request.wants_frames) {
        response.compress_in_frames();
    }
    if (request.waits_for_end) {
        response.exchange().hold_back_more();
    }
    session.name_queries(request.query_id);
    const Settings before = std::exchange(session.settings(), with_request_settings(session.settings(), request));
    try {
        StatementRun(session, request, response).run();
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
