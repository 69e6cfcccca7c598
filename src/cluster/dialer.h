// Calls from this node to others.
#pragma once
#include <chrono>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster/configuration.h"
#include "cluster/link.h"

namespace howdah {
class Cancellation;
}

namespace howdah::cluster {
class Dialer;
struct Connection;

/// A conversation with a service of another node. Dropping it before `finish` cancels the work there.
///
/// A wait ends with query_canceled on cancellation, and with connection_failure if the peer has stopped answering.
/// A peer that is merely slow is waited for.
class Call {
public:
    Call(Dialer& dialer, std::unique_ptr<Connection> connection);
    Call(Call&& other) noexcept;
    Call& operator=(Call&& other) noexcept;
    ~Call();

    Link& link() const;
    void send(std::string_view message) const { link().send(message); }
    std::string receive() const { return link().receive(); }

    /// Changes what ends its waits. It may be null.
    void obey(const Cancellation* cancellation) const;

    /// Keeps the connection for another call. Requires: all that the service sends has been received.
    void finish();
    /// Closes the connection at once.
    void drop();

private:
    Dialer* dialer_;
    std::unique_ptr<Connection> connection_;
};

/// Makes calls, over connections that it keeps. Thread-safe. It outlives the calls.
class Dialer {
public:
    /// The service that every node has, which does nothing.
    static constexpr std::string_view ping = "ping";

    Dialer(std::string secret, bool needs_tls);
    ~Dialer();

    /// Returns once the service has begun, or throws connection_failure within a few seconds.
    Call call(const Address& address, std::string_view service, const Cancellation* cancellation);

    /// Whether the last call to `address` has failed, and that was not long ago.
    bool has_failed_lately(const Address& address) const;

private:
    friend class Call;

    struct Peer {
        std::vector<std::unique_ptr<Connection>> idle;
        std::chrono::steady_clock::time_point avoid_until;
    };

    std::unique_ptr<Connection> begin(const Address& address, std::string_view service,
                                      const Cancellation* cancellation);
    std::unique_ptr<Connection> take_idle(const Address& address);
    void keep(std::unique_ptr<Connection> connection);

    const std::string secret_;
    const bool needs_tls_;
    mutable std::mutex mutex_;
    std::map<std::string, Peer> peers_;  // Guarded by mutex_.
};

}  // namespace howdah::cluster
