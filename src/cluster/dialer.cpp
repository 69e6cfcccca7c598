#include "cluster/dialer.h"

#include "cluster/handshake.h"
#include "cluster/network.h"
#include "core/parallel.h"

namespace howdah::cluster {

struct Connection {
    Connection(Address to, std::unique_ptr<Socket> connected)
        : address(std::move(to)), socket(std::move(connected)), link(*socket, address.text()) {}

    Address address;
    std::unique_ptr<Socket> socket;
    Link link;
};

namespace {

/// A node that takes longer to begin a service is down. A call that has been silent for as long asks whether it is.
constexpr std::size_t patience = std::chrono::seconds(4) / wait_step;
constexpr std::chrono::seconds time_avoided{10};
constexpr std::size_t most_idle_connections = 16;

void check(const Cancellation* cancellation) {
    if (cancellation != nullptr) {
        cancellation->check();
    }
}

void ask_for(std::string_view service, Link& link) {
    link.send(service);
    link.receive();
}

}  // namespace

Call::Call(Dialer& dialer, std::unique_ptr<Connection> connection)
    : dialer_(&dialer), connection_(std::move(connection)) {}
Call::Call(Call&& other) noexcept = default;
Call& Call::operator=(Call&& other) noexcept = default;
Call::~Call() = default;

Link& Call::link() const {
    return connection_->link;
}

void Call::obey(const Cancellation* cancellation) const {
    link().while_waiting([dialer = dialer_, address = connection_->address, cancellation](std::size_t waits) {
        check(cancellation);
        if (waits % patience == 0) {
            dialer->call(address, Dialer::ping, cancellation).finish();
        }
    });
}

void Call::finish() {
    dialer_->keep(std::move(connection_));
}

void Call::drop() {
    connection_.reset();
}

Dialer::Dialer(std::string secret, bool needs_tls) : secret_(std::move(secret)), needs_tls_(needs_tls) {}
Dialer::~Dialer() = default;

Call Dialer::call(const Address& address, std::string_view service, const Cancellation* cancellation) {
    try {
        Call begun(*this, begin(address, service, cancellation));
        begun.obey(cancellation);
        return begun;
    } catch (const Error& error) {
        if (error.state() == SqlState::connection_failure) {
            const std::lock_guard lock(mutex_);
            peers_[address.text()] = {.avoid_until = std::chrono::steady_clock::now() + time_avoided};
        }
        throw;
    }
}

std::unique_ptr<Connection> Dialer::begin(const Address& address, std::string_view service,
                                          const Cancellation* cancellation) {
    bool has_timed_out = false;
    const auto check_wait = [&](std::size_t waits) {
        check(cancellation);
        has_timed_out = waits >= patience;
        if (has_timed_out) {
            throw Error(SqlState::connection_failure, "node {} does not answer", address.text());
        }
    };
    while (std::unique_ptr<Connection> kept = take_idle(address)) {
        try {
            kept->link.while_waiting(check_wait);
            ask_for(service, kept->link);
            return kept;
        } catch (const Error& error) {
            // Otherwise the node has closed it, perhaps for a restart.
            if (has_timed_out || error.state() != SqlState::connection_failure) {
                throw;
            }
        }
    }
    auto connection = std::make_unique<Connection>(address, connect_to(address, check_wait));
    connection->link.while_waiting(check_wait);
    introduce_self(*connection->socket, connection->link, secret_, needs_tls_);
    ask_for(service, connection->link);
    return connection;
}

bool Dialer::has_failed_lately(const Address& address) const {
    const std::lock_guard lock(mutex_);
    const auto peer = peers_.find(address.text());
    return peer != peers_.end() && std::chrono::steady_clock::now() < peer->second.avoid_until;
}

std::unique_ptr<Connection> Dialer::take_idle(const Address& address) {
    const std::lock_guard lock(mutex_);
    auto& idle = peers_[address.text()].idle;
    if (idle.empty()) {
        return nullptr;
    }
    std::unique_ptr<Connection> connection = std::move(idle.back());
    idle.pop_back();
    return connection;
}

void Dialer::keep(std::unique_ptr<Connection> connection) {
    const std::lock_guard lock(mutex_);
    Peer& peer = peers_[connection->address.text()];
    peer.avoid_until = {};
    if (peer.idle.size() < most_idle_connections) {
        peer.idle.push_back(std::move(connection));
    }
}

}  // namespace howdah::cluster
