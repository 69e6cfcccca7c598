// TLS, by OpenSSL.
#pragma once
#include <atomic>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct ssl_ctx_st;
struct ssl_st;

namespace howdah {

/// A server's certificate and key. Thread-safe.
class TlsIdentity {
public:
    /// Reads PEM files: the certificate, followed by its chain, and a key with no passphrase.
    /// Throws config_file_error.
    TlsIdentity(const std::filesystem::path& certificate, const std::filesystem::path& key);

    /// The same, for the connections that follow. If it throws, nothing has changed.
    void reload(const std::filesystem::path& certificate, const std::filesystem::path& key);

private:
    friend class TlsStream;

    std::atomic<std::shared_ptr<ssl_ctx_st>> context_;
};

/// TLS over a blocking socket. The first read or write shakes hands.
class TlsStream {
public:
    /// The server's side.
    TlsStream(const TlsIdentity& identity, int descriptor);
    /// The client's side, which checks no certificate.
    explicit TlsStream(int descriptor);

    /// Bytes that only the two ends of this very session know (RFC 9266). A proof of identity that covers them
    /// cannot be passed on by somebody in the middle. Requires: something has been read.
    std::string channel_key() const;
    /// The hash of this side's certificate by RFC 5929's tls-server-end-point, or empty if its signature has no hash of
    /// its own.
    std::string end_point_hash() const;

    /// Both return what `recv` and `send` would, and set `errno` alike.
    std::ptrdiff_t read_some(std::span<char> buffer);
    std::ptrdiff_t write_some(std::string_view bytes);
    /// Tells the peer that the stream ends here, and has not been cut.
    void finish();

private:
    TlsStream(ssl_ctx_st* context, int descriptor);
    std::ptrdiff_t outcome(int status, std::size_t count) const;

    std::unique_ptr<ssl_st, void (*)(ssl_st*)> stream_;
};

}  // namespace howdah
