#pragma once
#include <cstdint>
#include <map>
#include <mutex>

namespace howdah {
class Session;
}

namespace howdah::pgwire {

/// What a client shows, on a second connection, to cancel its running statement.
struct CancelKey {
    std::uint32_t process_id = 0;
    std::uint32_t secret = 0;
    auto operator<=>(const CancelKey&) const = default;
};

/// The keys of the open sessions. Thread-safe.
class CancelKeys {
public:
    /// Keeps a session cancellable while it lives.
    class Entry {
    public:
        /// Throws too_many_connections.
        Entry(CancelKeys& keys, Session& session);
        Entry(const Entry&) = delete;
        Entry& operator=(const Entry&) = delete;
        ~Entry();

        CancelKey key() const { return key_; }

    private:
        CancelKeys& keys_;
        CancelKey key_;
    };

    explicit CancelKeys(std::size_t max_sessions) : max_sessions_(max_sessions) {}

    /// Does nothing if no session has the key.
    void cancel(CancelKey key);

private:
    const std::size_t max_sessions_;
    std::mutex mutex_;
    std::map<CancelKey, Session*> sessions_;  // Guarded by mutex_.
};

}  // namespace howdah::pgwire
