#include "pgwire/scram.h"

#include <openssl/crypto.h>

#include <algorithm>

#include "exec/passwords.h"

namespace howdah::pgwire {
namespace {

constexpr std::string_view plain_mechanism = "SCRAM-SHA-256";
constexpr std::string_view bound_mechanism = "SCRAM-SHA-256-PLUS";
constexpr std::string_view bound_header = "p=tls-server-end-point,,";
constexpr std::size_t nonce_bytes = 18;

enum class Step : std::int32_t { offer = 10, challenge = 11, confirmation = 12 };

Error malformed(std::string_view what) {
    return {SqlState::protocol_violation, "malformed SCRAM message: {}", what};
}

/// Removes `name=value,` from the front of `rest`, and returns the value.
std::string_view take_attribute(std::string_view& rest, std::string_view name) {
    if (!rest.starts_with(name)) {
        throw malformed(fmt::format("expected \"{}\"", name));
    }
    const std::string_view attribute = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(attribute.size() + 1, rest.size()));
    return attribute.substr(name.size());
}

class Exchange {
public:
    Exchange(MessageReader& input, MessageWriter& output, const PasswordVerifier& verifier, std::string_view channel)
        : input_(input), output_(output), verifier_(verifier), channel_(channel) {}

    void offer_mechanisms() {
        begin(Step::offer);
        if (!channel_.empty()) {
            output_.add_string(bound_mechanism);
        }
        output_.add_string(plain_mechanism).add('\0').end();
    }

    void challenge() {
        FieldReader reply = read_reply();
        const std::string_view mechanism = reply.read_string();
        const std::string_view first = without_header(mechanism, reply.read_value().value_or(""));
        std::string_view rest = first;
        take_attribute(rest, "n=");  // The user is the one of the startup packet.
        nonce_ = fmt::format("{}{}", take_attribute(rest, "r="), to_base64(random_bytes(nonce_bytes)));

        const std::string challenge =
            fmt::format("r={},s={},i={}", nonce_, to_base64(verifier_.salt), verifier_.iterations);
        transcript_ = fmt::format("{},{},", first, challenge);
        begin(Step::challenge).add_bytes(challenge).end();
    }

    bool check_proof() {
        const std::string_view last = read_reply().read_rest();
        const std::size_t proof_at = last.rfind(",p=");
        std::string_view rest = last;
        if (proof_at == std::string_view::npos || take_attribute(rest, "c=") != to_base64(binding_) ||
            take_attribute(rest, "r=") != nonce_) {
            throw malformed("it lacks a proof, or its channel binding or nonce is wrong");
        }
        transcript_ += last.substr(0, proof_at);

        // The proof is the client's key, masked by a signature that the stored key gives.
        std::string client_key = from_base64(std::string(last.substr(proof_at + std::size(",p=") - 1)));
        const std::string signature = hmac_sha256(verifier_.stored_key, transcript_);
        client_key.resize(signature.size());
        std::ranges::transform(client_key, signature, client_key.begin(), std::bit_xor<char>());
        if (CRYPTO_memcmp(sha256(client_key).data(), verifier_.stored_key.data(), signature.size()) != 0) {
            return false;
        }
        begin(Step::confirmation).add_bytes("v=" + to_base64(hmac_sha256(verifier_.server_key, transcript_))).end();
        return true;
    }

private:
    MessageWriter& begin(Step step) {
        return output_.begin(Reply::authentication).add(static_cast<std::int32_t>(step));
    }

    FieldReader read_reply() {
        output_.flush();
        return input_.read_password_message();
    }

    /// The header says whether the client binds the channel (p), cannot (n), or thinks that the server cannot (y).
    /// The last, after the server has offered it, means that somebody has removed the offer.
    std::string_view without_header(std::string_view mechanism, std::string_view message) {
        const bool is_bound = mechanism == bound_mechanism && !channel_.empty();
        const std::string_view unbound_header = channel_.empty() && message.starts_with('y') ? "y,," : "n,,";
        const std::string_view header = is_bound ? bound_header : unbound_header;
        if ((!is_bound && mechanism != plain_mechanism) || !message.starts_with(header)) {
            throw malformed("its mechanism or channel binding was not offered");
        }
        binding_ = fmt::format("{}{}", header, is_bound ? channel_ : "");
        return message.substr(header.size());
    }

    MessageReader& input_;
    MessageWriter& output_;
    const PasswordVerifier& verifier_;
    std::string_view channel_;
    std::string binding_;
    std::string nonce_;
    std::string transcript_;
};

}  // namespace

bool authenticate(MessageReader& input, MessageWriter& output, const PasswordVerifier& verifier,
                  std::string_view channel) {
    Exchange exchange(input, output, verifier, channel);
    exchange.offer_mechanisms();
    exchange.challenge();
    return exchange.check_proof();
}

}  // namespace howdah::pgwire
