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

void Connection::set_lent(bool is_lent) {
    const std::lock_guard lock(lending_mutex_);
    is_lent_ = is_lent;
    given_back_.notify_one();
}

bool Connection::is_lent() {
    const std::lock_guard lock(lending_mutex_);
    return is_lent_;
}

void Connection::await_return() {
    std::unique_lock lock(lending_mutex_);
    given_back_.wait(lock, [&] { return !is_lent_; });
}

Message Connection::read_while_lent() {
    try {
        if (socket_.is_encrypted()) {
            socket_.await_input();
            await_return();
        }
        const Message message = input_.read();
        await_return();
        return message;
    } catch (...) {
        await_return();
        throw;
    }
}

Message Connection::next_message() {
    if (is_lent()) {
        return read_while_lent();
    }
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
    const bool succeeded = attempt(message.type, [&] { dispatch(message); });
    if (!ends_batch(message.type)) {
        return;
    }
    if (!succeeded) {
        send_ready();
    } else if (!conclude_batch_later(message.type)) {
        conclude_batch(message.type, nullptr);
    }
}

void Connection::conclude_batch(Request type, const std::exception_ptr& failure) {
    attempt(type, [&] {
        if (failure) {
            std::rethrow_exception(failure);
        }
        extended_.finish_batch();
        if (type == Request::query) {
            last_tag_.empty() ? output_.send(Reply::empty_query) : send_command_complete(output_, last_tag_);
        }
    });
    send_ready();
}

// Under a flood of inserts this halves how often threads are put to sleep and woken, which is much of their cost.
bool Connection::conclude_batch_later(Request type) {
    constexpr std::size_t short_reply_bytes = 512;
    if (!session_.has_written() || session_.status() != TransactionStatus::idle || input_.has_more() ||
        output_.unsent_bytes() > short_reply_bytes || !socket_.has_room_to_write()) {
        return false;
    }
    const auto conclude = [this, type](const std::exception_ptr& failure) {
        try {
            conclude_batch(type, failure);
        } catch (...) {
            socket_.sever();  // The connection's own thread then finds it broken.
        }
        set_lent(false);
    };
    set_lent(true);
    try {
        if (!session_.commit_later(conclude)) {
            set_lent(false);
            return false;
        }
    } catch (...) {
        conclude(std::current_exception());
    }
    return true;
}

bool Connection::attempt(Request type, const std::function<void()>& step) {
    try {
        step();
        return true;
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
        send_error(output_, error, type == Request::query ? simple_sql_ : extended_.sql_in_hand());
        extended_.close_portals();
        session_.fail();
        is_skipping_to_sync_ = !ends_batch(type);
        if (is_skipping_to_sync_) {
            output_.flush();  // The client may be waiting after a Flush, which will now be skipped.
        }
        return false;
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
        case Request::sync: return;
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

    last_tag_.clear();
    for (const StatementPointer& statement : session_.parse(simple_sql_)) {
        if (!last_tag_.empty()) {
            send_command_complete(output_, last_tag_);
        }
        last_tag_ = run_statement(statement);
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
    std::string().swap(simple_sql_);
    report_changed_settings();
    output_.begin(Reply::ready_for_query).add(status_letter(session_.status())).end();
    output_.flush();
}

}  // namespace howdah::pgwire
