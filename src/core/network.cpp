#include "core/network.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/bytes.h"

namespace howdah {
namespace {

int family_of(const Network& network) {
    return network.address.size() == sizeof(in_addr) ? AF_INET : AF_INET6;
}

}  // namespace

std::optional<Network> Network::parse(std::string_view text) {
    const std::string host(text.substr(0, text.find('/')));
    Network network{.address =
                        std::string(host.find(':') == std::string::npos ? sizeof(in_addr) : sizeof(in6_addr), 0)};
    const std::size_t all_bits = 8 * network.address.size();
    network.prefix_bits = all_bits;
    if (host.size() < text.size()) {
        const auto [end, failure] = std::from_chars(text.begin() + host.size() + 1, text.end(), network.prefix_bits);
        if (failure != std::errc() || end != text.end() || network.prefix_bits > all_bits) {
            return std::nullopt;
        }
    }
    const bool is_address = host.find('\0') == std::string::npos &&
                            inet_pton(family_of(network), host.c_str(), network.address.data()) == 1;
    return is_address ? std::optional(network) : std::nullopt;
}

std::string Network::host() const {
    std::array<char, INET6_ADDRSTRLEN> text{};
    return inet_ntop(family_of(*this), address.data(), text.data(), text.size());
}

std::string Network::text(bool shows_prefix) const {
    return shows_prefix || prefix_bits < 8 * address.size() ? fmt::format("{}/{}", host(), prefix_bits) : host();
}

std::string Network::pack() const {
    return static_cast<char>(address.size()) + masked(prefix_bits).address + static_cast<char>(prefix_bits) + address;
}

Network Network::unpack(std::string_view packed) {
    if (packed.empty()) {
        return {};
    }
    const std::size_t size = static_cast<unsigned char>(packed[0]);
    require_intact((size == sizeof(in_addr) || size == sizeof(in6_addr)) && packed.size() == 2 * size + 2);
    const unsigned prefix_bits = static_cast<unsigned char>(packed[size + 1]);
    require_intact(prefix_bits <= 8 * size);
    return {std::string(packed.substr(size + 2)), prefix_bits};
}

Network Network::masked(unsigned bits) const {
    Network network{address, bits};
    for (char& byte : network.address) {
        const unsigned kept = std::min(bits, 8U);
        byte = static_cast<char>(byte & (0xFF00 >> kept));
        bits -= kept;
    }
    return network;
}

bool Network::contains(const Network& other) const {
    return prefix_bits <= other.prefix_bits && masked(prefix_bits) == other.masked(prefix_bits);
}

}  // namespace howdah
