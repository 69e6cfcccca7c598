#pragma once
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>

#include "server/port.h"

namespace howdah {

/// Accepts a port's connections and serves each on a thread of its own.
///
/// Those threads block in reads, writes and statements, so one more watches all the sockets and interrupts the work of
/// any client that has gone.
class Listener {
public:
    Listener(const Port& port, std::function<void(Socket&)> serve);
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    /// Ends every connection, and waits for its thread.
    ~Listener();

private:
    using ConnectionId = std::uint64_t;

    void watch_sockets();
    void subscribe(int descriptor, std::uint32_t events, ConnectionId id) const;
    void admit(std::unique_ptr<Socket> socket);
    void serve(ConnectionId id, Socket& socket);
    void interrupt_abandoned();
    void end_connections();

    const Port& port_;
    const std::function<void(Socket&)> serve_;
    const int events_;
    const int stop_event_;

    // Only the watcher uses these.
    ConnectionId last_id_ = 0;
    std::set<ConnectionId> abandoned_;

    std::mutex mutex_;
    std::condition_variable connection_ended_;
    std::map<ConnectionId, std::unique_ptr<Socket>> connections_;  // Guarded by mutex_.
    std::thread watcher_;
};

}  // namespace howdah
