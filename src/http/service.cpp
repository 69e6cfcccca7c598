#include "http/service.h"

#include "core/socket.h"
#include "exec/gate.h"
#include "http/console.h"
#include "http/metrics.h"
#include "http/request.h"
#include "http/statement.h"
#include "http/upload.h"

namespace howdah::http {

static constexpr std::chrono::seconds read_timeout{300};

void Service::serve(Socket& socket) {
    socket.set_read_timeout(read_timeout);
    if (gate_.tls() != nullptr && socket.peer_starts_tls()) {
        socket.start_tls(*gate_.tls());
    }
    serve_exchanges(socket, [&](Exchange& exchange) {
        Response response(exchange);
        try {
            answer(socket, response);
            response.finish();
        } catch (const Disconnected&) {
            throw;
        } catch (...) {
            response.fail(current_error());
        }
    });
}

void Service::answer(Socket& socket, Response& response) {
    Exchange& exchange = response.exchange();
    refuse_foreign_pages(exchange, socket, gate_);
    const std::string_view method = exchange.method();
    const std::string_view path = exchange.target().substr(0, exchange.target().find('?'));
    const bool is_ping = path == "/ping" || (exchange.target() == "/" && method != "POST");

    if (method != "GET" && method != "POST" && (method != "HEAD" || !is_ping)) {
        exchange.set_header("Allow", "GET, POST");
        exchange.fail(Status::method_not_allowed, "Use GET or POST.\n");
    } else if (const ConsoleFile* file = find_console_file(exchange)) {
        gate_.require_encryption(socket);
        write_console_file(*file, exchange);
    } else if (is_ping) {
        exchange.write("Ok.\n");
    } else if (path == "/" || path == "/import" || path == "/metrics") {
        answer_as_user(socket, path, response);
    } else {
        exchange.fail(Status::not_found, "There is nothing here. Send statements to /, and health checks to /ping.\n");
    }
}

void Service::answer_as_user(Socket& socket, std::string_view path, Response& response) {
    gate_.require_encryption(socket);
    Request request = read_request(response.exchange());
    if (!request.query_id.empty()) {
        response.exchange().set_header("X-ClickHouse-Query-Id", request.query_id);
    }
    gate_.check_password(request.user, request.password);
    read_form_parameters(response.exchange(), request);
    if (path == "/metrics") {
        request.session_id.clear();
    }
    const SessionPool::Lease lease(sessions_, request);
    Session& session = lease.session();
    session.connect(socket.peer(), nullptr);
    const Socket::InterruptHandler interrupt_handler(socket, [&] { session.cancel(); });
    if (path == "/metrics") {
        write_metrics(session, response);
    } else if (path == "/import") {
        import_upload(session, request, response);
    } else {
        run_statement(session, request, response);
    }
}

}  // namespace howdah::http
