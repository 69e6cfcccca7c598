#include "server/listener.h"

#include <spdlog/spdlog.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <limits>
#include <system_error>

#include "core/error.h"

namespace howdah {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint64_t port_id = 0;
constexpr std::uint64_t stop_id = std::numeric_limits<std::uint64_t>::max();

/// Interrupts are repeated at this interval, since one that comes just before a statement starts is lost. It is also
/// the time that a short statement has to finish after its client has closed the connection.
constexpr std::chrono::milliseconds interrupt_interval{100};

constexpr std::size_t most_spare_threads = 4;

}  // namespace

Listener::Listener(const Port& port, std::function<void(Socket&)> serve)
    : port_(port),
      serve_(std::move(serve)),
      events_(::epoll_create1(EPOLL_CLOEXEC)),
      stop_event_(::eventfd(0, EFD_CLOEXEC)) {
    port_.listen();
    subscribe(port_.descriptor(), EPOLLIN, port_id);
    subscribe(stop_event_, EPOLLIN, stop_id);
    watcher_ = std::thread(&Listener::watch_sockets, this);
}

Listener::~Listener() {
    ::eventfd_write(stop_event_, 1);
    watcher_.join();
    end_connections();
    ::close(stop_event_);
    ::close(events_);
}

void Listener::watch_sockets() {
    std::array<epoll_event, 64> events{};
    Clock::time_point next_interrupt;
    while (true) {
        const int timeout = abandoned_.empty() ? -1 : static_cast<int>(interrupt_interval.count());
        const int count = ::epoll_wait(events_, events.data(), events.size(), timeout);
        if (abandoned_.empty() || Clock::now() >= next_interrupt) {
            interrupt_abandoned();
            next_interrupt = Clock::now() + interrupt_interval;
        }
        for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
            const ConnectionId id = event.data.u64;
            if (id == stop_id) {
                return;
            }
            if (id != port_id) {
                abandoned_.insert(id);
            } else if (auto socket = port_.accept()) {
                admit(std::move(socket));
            }
        }
    }
}

void Listener::subscribe(int descriptor, std::uint32_t events, ConnectionId id) const {
    epoll_event event{.events = events, .data = {.u64 = id}};
    if (::epoll_ctl(events_, EPOLL_CTL_ADD, descriptor, &event) != 0) {
        throw Error(SqlState::io_error, "cannot watch a socket: {}", std::generic_category().message(errno));
    }
}

void Listener::admit(std::unique_ptr<Socket> socket) {
    const ConnectionId id = ++last_id_;
    try {
        subscribe(socket->descriptor(), EPOLLRDHUP | EPOLLONESHOT, id);
        const std::lock_guard lock(mutex_);
        if (arrivals_.size() == spare_threads_) {
            std::thread(&Listener::serve_arrivals, this).detach();
            ++threads_;
            ++spare_threads_;
        }
        connections_[id] = std::move(socket);
        arrivals_.push_back(id);
    } catch (const std::exception& error) {
        spdlog::warn("cannot serve a connection: {}", error.what());
    }
    arrived_.notify_one();
}

void Listener::serve_arrivals() {
    std::unique_lock lock(mutex_);
    while (spare_threads_ <= arrivals_.size() + most_spare_threads) {
        arrived_.wait(lock, [&] { return !arrivals_.empty() || is_stopping_; });
        if (arrivals_.empty()) {
            break;
        }
        const auto connection = connections_.find(arrivals_.front());
        arrivals_.pop_front();
        --spare_threads_;
        lock.unlock();
        serve(*connection->second);
        lock.lock();
        connections_.erase(connection);
        ++spare_threads_;
    }
    --spare_threads_;
    --threads_;
    thread_ended_.notify_all();
}

void Listener::serve(Socket& socket) const {
    try {
        serve_(socket);
    } catch (const Disconnected&) {
        spdlog::debug("a connection was closed by its client");
    } catch (...) {
        spdlog::error("a connection failed: {}", current_error().message());
    }
}

void Listener::interrupt_abandoned() {
    const std::lock_guard lock(mutex_);
    std::erase_if(abandoned_, [&](ConnectionId id) { return !connections_.contains(id); });
    for (const ConnectionId id : abandoned_) {
        Socket& socket = *connections_[id];
        socket.interrupt();
        if (socket.is_dismissed()) {
            socket.sever();  // It has had time for its farewell, and may be stuck in a write.
        }
    }
}

void Listener::end_connections() {
    std::unique_lock lock(mutex_);
    is_stopping_ = true;
    arrived_.notify_all();
    for (const auto& [id, socket] : connections_) {
        socket->dismiss();
        socket->interrupt();
    }
    while (!thread_ended_.wait_for(lock, interrupt_interval, [&] { return threads_ == 0; })) {
        for (const auto& [id, socket] : connections_) {
            socket->sever();
            socket->interrupt();
        }
    }
}

}  // namespace howdah
