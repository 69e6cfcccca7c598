#include "pgwire/service.h"

#include "core/socket.h"
#include "exec/gate.h"
#include "exec/session.h"
#include "pgwire/connection.h"
#include "pgwire/replies.h"
#include "pgwire/scram.h"
#include "pgwire/startup.h"

namespace howdah::pgwire {
namespace {

constexpr std::chrono::seconds startup_timeout{60};
constexpr std::int32_t authentication_ok = 0;

}  // namespace

void Service::serve(Socket& socket) {
    MessageReader input(socket);
    MessageWriter output(socket);
    try {
        converse(socket, input, output);
        return;
    } catch (const Disconnected&) {
        if (!socket.is_dismissed()) {
            throw;
        }
        send_fatal_error(output,
                         Error(SqlState::admin_shutdown, "terminating connection due to administrator command"));
    } catch (...) {
        send_fatal_error(output, current_error());
    }
    output.flush();
    socket.linger();
}

void Service::admit(std::string_view user, Socket& socket, MessageReader& input, MessageWriter& output) const {
    gate_.require_encryption(socket);
    const std::string channel = socket.end_point_hash();
    if (const auto verifier = gate_.verifier_for(user); verifier && !authenticate(input, output, *verifier, channel)) {
        throw wrong_password(user);
    }
}

void Service::converse(Socket& socket, MessageReader& input, MessageWriter& output) {
    socket.set_read_timeout(startup_timeout);
    auto startup = read_startup(socket, input, output, gate_.tls(), defaults_);
    if (const auto* key = std::get_if<CancelKey>(&startup)) {
        cancel_keys_.cancel(*key);
        return;
    }
    if (std::holds_alternative<LinkRequest>(startup)) {
        gate_.require_encryption(socket);
        serve_link_(socket);
        return;
    }

    auto& login = std::get<LoginRequest>(startup);
    admit(login.user, socket, input, output);
    socket.set_read_timeout({});

    Session session(engine_, login.user, login.database, std::move(login.settings));
    session.connect(socket.peer(), [&] { socket.dismiss(); });
    const CancelKeys::Entry entry(cancel_keys_, session);
    const Socket::InterruptHandler interrupt_handler(socket, [&] { session.cancel(); });
    output.begin(Reply::authentication).add(authentication_ok).end();
    output.begin(Reply::backend_key_data).add(entry.key().process_id).add(entry.key().secret).end();
    Connection(session, socket, input, output).run();
}

}  // namespace howdah::pgwire
