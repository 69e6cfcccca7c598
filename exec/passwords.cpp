#include "exec/passwords.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <re2/re2.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "core/error.h"

namespace howdah {
namespace {

constexpr std::uint32_t most_iterations = 1'000'000;

const unsigned char* bytes_in(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

unsigned char* room_in(std::string& text) {
    return reinterpret_cast<unsigned char*>(text.data());
}

void require_success(bool succeeded) {
    if (!succeeded) {
        throw Error(SqlState::io_error, "OpenSSL could not process a password");
    }
}

/// SASLprep's mapping and normalisation, which clients apply too. Text that is not UTF-8 stays as it is.
std::string prepared(std::string_view password) {
    const auto map_spaces = [](utf8proc_int32_t code, void* /*context*/) {
        return utf8proc_category(code) == UTF8PROC_CATEGORY_ZS ? utf8proc_int32_t{' '} : code;
    };
    const auto options =
        static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPAT | UTF8PROC_COMPOSE | UTF8PROC_IGNORE);
    utf8proc_uint8_t* mapped = nullptr;
    const auto size =
        utf8proc_map_custom(bytes_in(password), std::ssize(password), &mapped, options, map_spaces, nullptr);
    const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, std::free);
    return size <= 0 ? std::string(password) : std::string(mapped, mapped + size);
}

PasswordVerifier derive(std::string_view password, std::string salt, std::uint32_t iterations) {
    const std::string text = prepared(password);
    std::string salted(SHA256_DIGEST_LENGTH, '\0');
    require_success(PKCS5_PBKDF2_HMAC(text.data(), std::ssize(text), bytes_in(salt), std::ssize(salt), iterations,
                                      EVP_sha256(), std::ssize(salted), room_in(salted)) == 1);
    return {std::move(salt), iterations, sha256(hmac_sha256(salted, "Client Key")), hmac_sha256(salted, "Server Key")};
}

PasswordVerifier parse_verifier(std::string_view text) {
    static const RE2 form(R"(SCRAM-SHA-256\$(\d+):([^$]+)\$([^:]+):(.+))");
    PasswordVerifier verifier;
    RE2::FullMatch(text, form, &verifier.iterations, &verifier.salt, &verifier.stored_key, &verifier.server_key);
    for (std::string* field : {&verifier.salt, &verifier.stored_key, &verifier.server_key}) {
        *field = from_base64(*field);
    }
    if (verifier.iterations == 0 || verifier.iterations > most_iterations || verifier.salt.empty() ||
        verifier.stored_key.size() != SHA256_DIGEST_LENGTH || verifier.server_key.size() != SHA256_DIGEST_LENGTH) {
        throw Error(SqlState::invalid_parameter_value,
                    "the password looks like a SCRAM verifier, but is not a valid one");
    }
    return verifier;
}

}  // namespace

std::string random_bytes(std::size_t count) {
    std::string bytes(count, '\0');
    require_success(RAND_bytes(room_in(bytes), static_cast<int>(count)) == 1);
    return bytes;
}

std::string sha256(std::string_view bytes) {
    std::string hash(SHA256_DIGEST_LENGTH, '\0');
    SHA256(bytes_in(bytes), bytes.size(), room_in(hash));
    return hash;
}

std::string hmac_sha256(std::string_view key, std::string_view message) {
    std::string result(SHA256_DIGEST_LENGTH, '\0');
    require_success(HMAC(EVP_sha256(), bytes_in(key), std::ssize(key), bytes_in(message), message.size(),
                         room_in(result), nullptr) != nullptr);
    return result;
}

std::string from_base64(const std::string& text) {
    std::string bytes(text.size(), '\0');
    const int size = EVP_DecodeBlock(room_in(bytes), bytes_in(text), std::ssize(text));
    bytes.resize(std::max<std::ptrdiff_t>(0, size - std::ranges::count(text, '=')));
    return bytes;
}

std::string to_base64(std::string_view bytes) {
    std::string text(2 * bytes.size() + 4, '\0');
    text.resize(EVP_EncodeBlock(room_in(text), bytes_in(bytes), std::ssize(bytes)));
    return text;
}

PasswordVerifier make_verifier(std::string_view password) {
    if (password.starts_with("SCRAM-SHA-256$")) {
        return parse_verifier(password);
    }
    return derive(password, random_bytes(salt_bytes), usual_iterations);
}

bool matches(const PasswordVerifier& verifier, std::string_view password) {
    const std::string key = derive(password, verifier.salt, verifier.iterations).stored_key;
    return CRYPTO_memcmp(key.data(), verifier.stored_key.data(), key.size()) == 0;
}

}  // namespace howdah
