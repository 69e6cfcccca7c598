#include "cluster/ddl/encryption.h"

#include <openssl/evp.h>

#include <memory>

#include "core/error.h"
#include "exec/passwords.h"

namespace howdah::cluster {
namespace {

constexpr int nonce_bytes = 12;
constexpr int tag_bytes = 16;

enum class Direction : std::uint8_t { decrypt, encrypt };

const unsigned char* bytes_of(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.begin());
}

/// Encrypting writes `tag`, and decrypting checks it.
std::optional<std::string> run_cipher(Direction direction, std::string_view secret, std::string_view nonce,
                                      std::string_view input, std::string& tag) {
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
    EVP_CIPHER_CTX* cipher = owner.get();
    const std::string key = hmac_sha256(secret, "tasks");
    const bool encrypts = direction == Direction::encrypt;
    std::string output(input.size(), '\0');
    auto* out = reinterpret_cast<unsigned char*>(output.data());
    int size = 0;
    const bool succeeded =
        EVP_CipherInit(cipher, EVP_aes_256_gcm(), bytes_of(key), bytes_of(nonce), encrypts ? 1 : 0) == 1 &&
        EVP_CipherUpdate(cipher, out, &size, bytes_of(input), static_cast<int>(input.size())) == 1 &&
        (encrypts || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, tag_bytes, tag.data()) == 1) &&
        EVP_CipherFinal_ex(cipher, out + size, &size) == 1 &&
        (!encrypts || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, tag_bytes, tag.data()) == 1);
    return succeeded ? std::optional(std::move(output)) : std::nullopt;
}

}  // namespace

std::string encrypt(std::string_view secret, std::string_view text) {
    const std::string nonce = random_bytes(nonce_bytes);
    std::string tag(tag_bytes, '\0');
    const std::optional<std::string> encrypted = run_cipher(Direction::encrypt, secret, nonce, text, tag);
    if (!encrypted) {
        throw Error(SqlState::internal_error, "OpenSSL could not encrypt");
    }
    return nonce + *encrypted + tag;
}

std::optional<std::string> decrypt(std::string_view secret, std::string_view bytes) {
    if (bytes.size() < nonce_bytes + tag_bytes) {
        return std::nullopt;
    }
    std::string tag(bytes.substr(bytes.size() - tag_bytes));
    return run_cipher(Direction::decrypt, secret, bytes.substr(0, nonce_bytes),
                      bytes.substr(nonce_bytes, bytes.size() - nonce_bytes - tag_bytes), tag);
}

}  // namespace howdah::cluster
