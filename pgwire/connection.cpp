#include "pgwire/connection.h"

#include <spdlog/spdlog.h>

#include <array>

#include "core/socket.h"
#include "pgwire/replies.h"
#include "pgwire/row_sender.h"

namespace howdah::pgwire {
namespace {

constexpr std::array constant_settings = {"server_version", "server_encoding",       "integer_datetimes",
                                          "is_superuser",   "session_authorization", "in_hot_standby"};
constexpr std::array changing_settings = {"application_name",
                                          "client_encoding",
                                          "DateStyle",
                                          "IntervalStyle",
                                          "TimeZone",
                                          "standard_conforming_strings",
                                          "default_transaction_read_only"};

/// Where `changing_settings` are held. Comparing these costs much less than showing each by its name.
auto changing_fields(const Settings& settings) {
    return std::tie(settings.time_zone, settings.standard_conforming_strings, settings.default_transaction_read_only,
                    settings.others);
}

void send_parameter_status(MessageWriter& output, std::string_view name, std::string_view value) {
    output.begin(Reply::parameter_status).add_string(name).add_string(value).end();
}

char status_letter(TransactionStatus status) {
    return status == TransactionStatus::idle ? 'I' : status == TransactionStatus::open ? 'T' : 'E';
}

/// Whether ReadyForQuery answers the message, even after an error.
bool ends_batch(Request type) {
    return type == Request::query || type == Request::sync || type == Request::function_call;
}

}  // namespace

Connection::Connection(Session& session, Socket& socket, MessageReader& input, MessageWriter& output)
    : session_(session),
      socket_(socket),
      input_(input),
      output_(output),
      client_(input, output),
      extended_(session, client_, output) {
    for (const char* name : constant_settings) {
        send_parameter_status(output_, name, session_.settings().show(name));
    }
    for (const char* name : changing_settings) {
        reported_.push_back({.name = name});
    }
}

void Connection::run() {
    send_ready();
    for (Message message = next_message(); message.type != Request::terminate; message = next_message()) {
        is_between_batches_ = ends_batch(message.type);
        is_skipping_to_sync_ &= message.type != Request::sync;
        if (!is_skipping_to_sync_) {
            handle(message);
        }
    }
}

Message Connection::next_message() {
    const std::chrono::milliseconds patience = session_.settings().idle_in_transaction_session_timeout;
    if (!is_between_batches_ || patience.count() == 0 || session_.status() == TransactionStatus::idle) {
        return input_.read();
    }
    socket_.set_read_timeout(patience);
    try {
        const Message message = input_.read();
        socket_.set_read_timeout({});
        return message;
    } catch (const TimedOut&) {
        throw FatalError(Error(SqlState::idle_in_transaction_session_timeout,
                               "terminating connection due to idle-in-transaction timeout"));
    }
}

void Connection::handle(Message& message) {
    try {
        dispatch(message);
    } catch (const Disconnected&) {
        throw;
    } catch (const FatalError&) {
        throw;
    } catch (...) {
        const Error error = current_error();
        if (error.state() == SqlState::internal_error) {
            spdlog::error("{}", error.message());
        }
        if (socket_.is_dismissed()) {
            throw Disconnected();  // The statement was cancelled to end the connection, which is what the client hears.
        }
        send_error(output_, error, message.type == Request::query ? simple_sql_ : extended_.sql_in_hand());
        extended_.close_portals();
        session_.fail();
        is_skipping_to_sync_ = !ends_batch(message.type);
        if (is_skipping_to_sync_) {
            output_.flush();  // The client may be waiting after a Flush, which will now be skipped.
        }
    }
    if (ends_batch(message.type)) {
        std::string().swap(simple_sql_);
        send_ready();
    }
}

void Connection::dispatch(Message& message) {
    switch (message.type) {
        case Request::query: return run_simple_query(message.body);
        case Request::parse: return extended_.parse(message.body);
        case Request::bind: return extended_.bind(message.body);
        case Request::describe: return extended_.describe(message.body);
        case Request::execute: return extended_.execute(message.body);
        case Request::close: return extended_.close(message.body);
        case Request::sync: return extended_.finish_batch();
        case Request::flush: return output_.flush();
        case Request::function_call:
            throw Error(SqlState::feature_not_supported, "fast-path function calls are not supported");
        default: return;  // What a client still sends of a COPY that has failed.
    }
}

void Connection::run_simple_query(FieldReader& body) {
    simple_sql_ = body.read_string();
    body.expect_end();
    extended_.close_unnamed();

    const auto statements = session_.parse(simple_sql_);
    for (const StatementPointer& statement : statements) {
        const std::string tag = run_statement(statement);
        if (&statement == &statements.back()) {
            extended_.finish_batch();  // The last tag acknowledges the commit, so it must come after.
        }
        send_command_complete(output_, tag);
    }
    if (statements.empty()) {
        extended_.finish_batch();
        output_.send(Reply::empty_query);
    }
}

std::string Connection::run_statement(const StatementPointer& statement) {
    RowSender rows(client_.execute(session_, statement, {}), {}, session_.settings());
    if (rows.columns()) {
        send_row_description(output_, *rows.columns(), rows.origins(), {});
    }
    return *rows.send(output_, RowSender::no_limit);
}

void Connection::report_changed_settings() {
    if (settings_when_reported_ && changing_fields(*settings_when_reported_) == changing_fields(session_.settings())) {
        return;
    }
    settings_when_reported_ = session_.settings();
    for (auto& [name, value] : reported_) {
        if (std::string current = session_.settings().show(name); current != value) {
            send_parameter_status(output_, name, current);
            value = std::move(current);
        }
    }
}

void Connection::send_ready() {
    report_changed_settings();
    output_.begin(Reply::ready_for_query).add(status_letter(session_.status())).end();
    output_.flush();
}

}  // namespace howdah::pgwire
