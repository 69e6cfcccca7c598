#include "http/service.h"

#include <spdlog/spdlog.h>

#include "core/socket.h"
#include "exec/gate.h"
#include "http/request.h"
#include "http/statement.h"

namespace howdah::http {
namespace {

constexpr std::chrono::seconds read_timeout{300};

Status status_of(SqlState state) {
    switch (state) {
        case SqlState::invalid_password: return Status::unauthorized;
        case SqlState::insufficient_privilege:
        case SqlState::invalid_authorization_specification:
        case SqlState::read_only_sql_transaction: return Status::forbidden;
        case SqlState::invalid_catalog_name:
        case SqlState::undefined_column:
        case SqlState::undefined_function:
        case SqlState::undefined_object:
        case SqlState::undefined_table: return Status::not_found;
        case SqlState::query_canceled: return Status::request_timeout;
        case SqlState::deadlock_detected:
        case SqlState::lock_not_available:
        case SqlState::object_in_use:
        case SqlState::serialization_failure: return Status::conflict;
        case SqlState::data_corrupted:
        case SqlState::internal_error:
        case SqlState::io_error: return Status::internal_server_error;
        case SqlState::feature_not_supported: return Status::not_implemented;
        case SqlState::out_of_memory:
        case SqlState::too_many_connections: return Status::service_unavailable;
        case SqlState::disk_full: return Status::insufficient_storage;
        default: return Status::bad_request;
    }
}

void report(Exchange& exchange, const Error& error) {
    if (error.state() == SqlState::internal_error) {
        spdlog::error("{}", error.message());
    }
    std::string text = fmt::format("ERROR {}: {}\n", sqlstate_code(error.state()), error.message());
    if (!error.detail().empty()) {
        text += fmt::format("DETAIL: {}\n", error.detail());
    }
    if (!error.hint().empty()) {
        text += fmt::format("HINT: {}\n", error.hint());
    }
    if (error.state() == SqlState::invalid_password) {
        exchange.set_header("WWW-Authenticate", "Basic realm=\"Howdah\"");
    }
    exchange.set_header("X-Howdah-SQLSTATE", sqlstate_code(error.state()));
    exchange.fail(status_of(error.state()), text);
}

}  // namespace

void Service::serve(Socket& socket) {
    socket.set_read_timeout(read_timeout);
    if (gate_.tls() != nullptr && socket.peer_starts_tls()) {
        socket.start_tls(*gate_.tls());
    }
    serve_exchanges(socket, [&](Exchange& exchange) {
        try {
            answer(socket, exchange);
        } catch (const Disconnected&) {
            throw;
        } catch (...) {
            report(exchange, current_error());
        }
    });
}

void Service::answer(Socket& socket, Exchange& exchange) {
    refuse_foreign_pages(exchange, socket, gate_);
    const std::string_view method = exchange.method();
    const std::string_view path = exchange.target().substr(0, exchange.target().find('?'));
    const bool is_ping = path == "/ping" || (exchange.target() == "/" && method != "POST");

    if (method != "GET" && method != "POST" && (method != "HEAD" || !is_ping)) {
        exchange.set_header("Allow", "GET, POST");
        exchange.fail(Status::method_not_allowed, "Use GET or POST.\n");
    } else if (is_ping) {
        exchange.write("Ok.\n");
    } else if (path != "/") {
        exchange.fail(Status::not_found, "There is nothing here. Send statements to /, and health checks to /ping.\n");
    } else {
        gate_.require_encryption(socket);
        const Request request = read_request(exchange);
        gate_.check_password(request.user, request.password);
        const SessionPool::Lease lease(sessions_, request);
        lease.session().connect(socket.peer(), nullptr);
        const Socket::InterruptHandler interrupt_handler(socket, [&] { lease.session().cancel(); });
        run_statement(lease.session(), request, exchange);
    }
}

}  // namespace howdah::http
