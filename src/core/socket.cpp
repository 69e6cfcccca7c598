#include "core/socket.h"

#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

namespace howdah {

Socket::InterruptHandler::InterruptHandler(Socket& socket, std::function<void()> stop_work) : socket_(socket) {
    const std::lock_guard lock(socket_.mutex_);
    socket_.stop_work_ = std::move(stop_work);
}

Socket::InterruptHandler::~InterruptHandler() {
    const std::lock_guard lock(socket_.mutex_);
    socket_.stop_work_ = nullptr;
}

Socket::~Socket() {
    ::close(descriptor_);
}

std::size_t Socket::read_some(std::span<char> buffer) {
    // Linux goes on delivering what arrives after a shutdown, so a busy peer would never see the end.
    while (!dismissed_) {
        const ssize_t count = ::recv(descriptor_, buffer.data(), buffer.size(), 0);
        if (count > 0) {
            return count;
        }
        if (count == 0 || errno != EINTR) {
            break;
        }
    }
    throw Disconnected();
}

void Socket::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count >= 0) {
            bytes.remove_prefix(count);
        } else if (errno != EINTR) {
            throw Disconnected();
        }
    }
}

void Socket::set_read_timeout(std::chrono::seconds timeout) {
    const timeval limit{.tv_sec = timeout.count()};
    ::setsockopt(descriptor_, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
}

void Socket::linger() {
    constexpr std::chrono::seconds patience{1};
    ::shutdown(descriptor_, SHUT_WR);
    set_read_timeout(patience);
    const auto deadline = std::chrono::steady_clock::now() + patience;
    std::array<char, 16'384> discarded;
    while (::recv(descriptor_, discarded.data(), discarded.size(), 0) > 0 &&
           std::chrono::steady_clock::now() < deadline) {
    }
}

void Socket::interrupt() {
    const std::lock_guard lock(mutex_);
    if (stop_work_) {
        stop_work_();
    }
}

void Socket::dismiss() {
    dismissed_ = true;
    ::shutdown(descriptor_, SHUT_RD);
}

void Socket::sever() {
    ::shutdown(descriptor_, SHUT_RDWR);
}

}  // namespace howdah
