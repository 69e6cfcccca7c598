#pragma once
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "core/socket.h"

namespace howdah {

/// A socket that clients connect to: a TCP port, or a Unix socket. It takes no connections until `listen`.
class Port {
public:
    /// Throws if the port is in use. `option` is the command-line option that chooses another.
    Port(const std::string& address, std::uint16_t number, std::string_view option);
    /// Replaces a socket file that nobody listens on, and removes its own at the end.
    explicit Port(const std::filesystem::path& file);
    Port(const Port&) = delete;
    Port& operator=(const Port&) = delete;
    ~Port();

    int descriptor() const { return socket_->descriptor(); }
    /// The TCP port that was taken, also when any would do.
    std::uint16_t number() const { return number_; }
    bool is_loopback() const { return is_loopback_; }

    void listen() const;
    /// A waiting connection, or null. It does not wait for one.
    std::unique_ptr<Socket> accept() const;

private:
    std::unique_ptr<Socket> socket_;
    std::filesystem::path file_;
    std::uint16_t number_ = 0;
    bool is_loopback_ = true;
};

}  // namespace howdah
