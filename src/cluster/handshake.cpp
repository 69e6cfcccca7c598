#include "cluster/handshake.h"

#include <arpa/inet.h>
#include <openssl/crypto.h>

#include "cluster/link.h"
#include "core/bytes.h"
#include "core/socket.h"
#include "exec/passwords.h"
#include "pgwire/startup.h"

namespace howdah::cluster {
namespace {

constexpr std::size_t field_bytes = 32;

/// Plans travel as they are bound, so both nodes must be the same program.
std::string version_field() {
    return sha256("Howdah " HOWDAH_VERSION);
}

std::string startup_packet(std::uint32_t code) {
    ByteWriter packet;
    packet.write_fixed(htonl(2 * sizeof(code)));
    packet.write_fixed(htonl(code));
    return packet.finish();
}

std::string proof_of(std::string_view role, std::string_view nonces, const Socket& socket, std::string_view secret) {
    return hmac_sha256(secret, fmt::format("{}{}{}", role, nonces, socket.channel_key()));
}

bool same_proof(const std::string& given, const std::string& expected) {
    return CRYPTO_memcmp(given.data(), expected.data(), field_bytes) == 0;
}

}  // namespace

void introduce_self(Socket& socket, Link& link, std::string_view secret, bool needs_tls) {
    link.write(startup_packet(pgwire::ssl_request));
    if (link.read(1) == "S") {
        socket.start_tls_as_client();
    } else if (needs_tls) {
        throw Error(SqlState::connection_failure, "node {} has no TLS, and this one has", link.peer())
            .with_hint("Set tls_certificate and tls_key on every node, or on none.");
    }
    link.write(startup_packet(pgwire::link_request));
    if (link.read(field_bytes) != version_field()) {
        throw Error(SqlState::connection_failure, "node {} is not Howdah {}", link.peer(), HOWDAH_VERSION);
    }
    const std::string own_nonce = random_bytes(field_bytes);
    const std::string nonces = link.read(field_bytes) + own_nonce;
    link.write(own_nonce + proof_of("calling", nonces, socket, secret));
    if (!same_proof(link.read(field_bytes), proof_of("called", nonces, socket, secret))) {
        throw Error(SqlState::invalid_password, "node {} has another cluster secret", link.peer())
            .with_hint("Give every node the same secret under [cluster] in its configuration file.");
    }
}

bool admit_peer(Socket& socket, Link& link, std::string_view secret) {
    std::string nonces = random_bytes(field_bytes);
    link.write(version_field() + nonces);
    nonces += link.read(field_bytes);
    const std::string proof = link.read(field_bytes);
    const bool knows_secret = !secret.empty() && same_proof(proof, proof_of("calling", nonces, socket, secret));
    link.write(knows_secret ? proof_of("called", nonces, socket, secret) : std::string(field_bytes, '\0'));
    return knows_secret;
}

}  // namespace howdah::cluster
