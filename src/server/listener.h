#pragma once
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>

#include "server/port.h"

namespace howdah {

/// Accepts a port's connections and serves each on a thread of its own. A few threads wait for another connection
/// when theirs has ended, since starting one costs as much as logging in.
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
    void serve_arrivals();
    void serve(Socket& socket) const;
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
    std::condition_variable arrived_;
    std::condition_variable thread_ended_;
    // Guarded by mutex_.
    std::map<ConnectionId, std::unique_ptr<Socket>> connections_;
    std::deque<ConnectionId> arrivals_;  // Those that no thread has taken yet: never more than spare_threads_.
    std::size_t threads_ = 0;
    std::size_t spare_threads_ = 0;
    bool is_stopping_ = false;

    std::thread watcher_;
};

}  // namespace howdah
