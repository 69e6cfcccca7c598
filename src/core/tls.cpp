#include "core/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "core/error.h"

namespace howdah {
namespace {

void require(int status, std::string_view what, const std::filesystem::path& file) {
    if (status == 1) {
        return;
    }
    const unsigned long code = ERR_get_error();
    const char* reason = ERR_reason_error_string(code);
    throw Error(SqlState::config_file_error, "cannot use \"{}\" as the TLS {}: {}", file.string(), what,
                reason != nullptr ? reason : std::generic_category().message(ERR_GET_REASON(code)));
}

std::string hash_for_binding(X509* certificate) {
    int hash = NID_undef;
    X509_get_signature_info(certificate, &hash, nullptr, nullptr, nullptr);
    const EVP_MD* method = hash == NID_md5 || hash == NID_sha1 ? EVP_sha256() : EVP_get_digestbynid(hash);
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    if (method != nullptr) {
        X509_digest(certificate, method, digest.data(), &size);
    }
    return {digest.begin(), digest.begin() + size};
}

SSL_CTX* client_context() {
    static SSL_CTX* const context = SSL_CTX_new(TLS_client_method());
    return context;
}

}  // namespace

TlsIdentity::TlsIdentity(const std::filesystem::path& certificate, const std::filesystem::path& key) {
    reload(certificate, key);
}

void TlsIdentity::reload(const std::filesystem::path& certificate, const std::filesystem::path& key) {
    const std::shared_ptr<SSL_CTX> owner(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
    SSL_CTX* context = owner.get();
    HOWDAH_ASSERT(context != nullptr);
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });  // Or it would prompt.

    require(SSL_CTX_use_certificate_chain_file(context, certificate.c_str()), "certificate", certificate);
    require(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM), "key", key);
    require(SSL_CTX_check_private_key(context), "key", key);
    context_ = owner;
}

TlsStream::TlsStream(SSL_CTX* context, int descriptor) : stream_(SSL_new(context), SSL_free) {
    if (!stream_ || SSL_set_fd(stream_.get(), descriptor) != 1) {
        throw std::bad_alloc();
    }
}

TlsStream::TlsStream(const TlsIdentity& identity, int descriptor)
    : TlsStream(identity.context_.load().get(), descriptor) {
    SSL_set_accept_state(stream_.get());
}

TlsStream::TlsStream(int descriptor) : TlsStream(client_context(), descriptor) {
    SSL_set_min_proto_version(stream_.get(), TLS1_3_VERSION);
    SSL_set_connect_state(stream_.get());
}

std::string TlsStream::channel_key() const {
    constexpr std::string_view label = "EXPORTER-Channel-Binding";
    std::array<unsigned char, 32> key{};
    HOWDAH_ASSERT(SSL_export_keying_material(stream_.get(), key.data(), key.size(), label.data(), label.size(), nullptr,
                                             0, 0) == 1);
    return {key.begin(), key.end()};
}

std::string TlsStream::end_point_hash() const {
    return hash_for_binding(SSL_get_certificate(stream_.get()));
}

std::ptrdiff_t TlsStream::read_some(std::span<char> buffer) {
    std::size_t count = 0;
    const int status = SSL_read_ex(stream_.get(), buffer.data(), buffer.size(), &count);
    return outcome(status, count);
}

std::ptrdiff_t TlsStream::write_some(std::string_view bytes) {
    std::size_t count = 0;
    const int status = SSL_write_ex(stream_.get(), bytes.data(), bytes.size(), &count);
    return outcome(status, count);
}

void TlsStream::finish() {
    SSL_shutdown(stream_.get());
}

std::ptrdiff_t TlsStream::outcome(int status, std::size_t count) const {
    if (status == 1) {
        return static_cast<std::ptrdiff_t>(count);
    }
    // Only after these two is errno the socket's: it has timed out or been interrupted.
    if (const int error = SSL_get_error(stream_.get(), status);
        error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) {
        ERR_clear_error();
        errno = ECONNRESET;
    }
    return -1;
}

}  // namespace howdah
