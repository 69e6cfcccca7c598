// PostgreSQL's inet and cidr: an IPv4 or IPv6 address, and how many of its bits name the network.
#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace howdah {

struct Network {
    std::string address = std::string(4, '\0');  // 4 or 16 bytes, the highest first.
    unsigned prefix_bits = 0;

    /// `10.0.0.1` or `2001:db8::/32`. Nothing if the text is malformed.
    static std::optional<Network> parse(std::string_view text);
    /// The prefix of a single host is left out, unless `shows_prefix`.
    std::string text(bool shows_prefix) const;
    std::string host() const;

    /// The stored form, whose bytes have PostgreSQL's order: the size, the network, the prefix and the address.
    std::string pack() const;
    static Network unpack(std::string_view packed);

    /// With only the first `bits` bits of the address, as a network of that prefix.
    Network masked(unsigned bits) const;
    bool contains(const Network& other) const;
    bool operator==(const Network&) const = default;
};

}  // namespace howdah
