#pragma once
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/socket.h"

namespace howdah {

/// A listening TCP socket.
class Port {
public:
    /// Throws if the port is in use, or if the address is not loopback: no user has a password.
    /// `option` is the command-line option that chooses another port.
    Port(const std::string& address, std::uint16_t number, std::string_view option);

    int descriptor() const { return socket_->descriptor(); }
    /// The port that was taken, also when any would do.
    std::uint16_t number() const { return number_; }

    /// A waiting connection, or null. It does not wait for one.
    std::unique_ptr<Socket> accept();

private:
    std::unique_ptr<Socket> socket_;
    std::uint16_t number_ = 0;
};

}  // namespace howdah
