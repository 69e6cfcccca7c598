// How a connection to the Postgres port becomes a link. After PostgreSQL's request for TLS, and a start-up packet with
// a code of its own:
//
//     called node:  its version, a nonce
//     calling node: a nonce, its proof
//     called node:  its own proof, or as many zeros
//
// A proof is an HMAC, under the secret, of the prover's role, both nonces and a key drawn from the TLS session. So the
// secret never travels, and nobody in the middle can pass a proof on, whoever has signed the certificates.
#pragma once
#include <string_view>

namespace howdah {
class Socket;
}

namespace howdah::cluster {
class Link;

/// The calling node's side. It uses TLS if the peer offers it, and fails without if `needs_tls`.
void introduce_self(Socket& socket, Link& link, std::string_view secret, bool needs_tls);

/// The called node's side, after the start-up packet. Returns whether the peer knows the secret.
bool admit_peer(Socket& socket, Link& link, std::string_view secret);

}  // namespace howdah::cluster
