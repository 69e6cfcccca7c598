#pragma once
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/error.h"

namespace howdah::cluster {

/// One step of a ZooKeeper transaction.
struct Operation {
    enum class Kind : std::uint8_t { create, create_ephemeral, set, remove, check };
    static constexpr std::int32_t any_version = -1;

    Kind kind = Kind::create;
    std::string path;
    std::string data;
    std::int32_t version = any_version;
};

/// One session with ZooKeeper. It is over as soon as its connection is lost: from then on each call throws
/// connection_failure at once. So a call that succeeds proves that the session's ephemeral nodes are still there.
/// A write that throws connection_failure may have been done, or may still be. Thread-safe.
///
/// The nodes that it creates are open only to sessions that have the same `password`.
class ZooKeeperSession {
public:
    /// Begins to connect. `on_event` is called on another thread when it connects or ends, or a watch fires.
    ZooKeeperSession(const std::string& hosts, const std::string& password, std::function<void()> on_event);
    ~ZooKeeperSession();

    /// Differs from that of every other session of this process.
    std::uint64_t number() const { return number_; }
    bool is_connected() const { return state_ == State::connected; }
    bool is_over() const { return state_ == State::over; }
    void end() { state_ = State::over; }

    struct Contents {
        std::string data;
        std::int32_t version = 0;
    };
    /// Nothing if there is no such node.
    std::optional<Contents> read(const std::string& path);
    /// The same, but never older than a write that was acknowledged to any session.
    std::optional<Contents> read_latest(const std::string& path);
    /// Sorted; none if there is no such node. With `watch`, their next change is an event.
    std::vector<std::string> children(const std::string& path, bool watch = false);

    /// All or nothing. Gives the first that cannot be done, because of what exists or of a version.
    std::optional<std::size_t> first_failing(std::span<const Operation> operations);
    /// Whether it could be done.
    bool attempt(const Operation& operation) { return !first_failing({&operation, 1}); }
    /// Creates whatever is missing of a path.
    void create_path(const std::string& path);
    /// Creates a node whose name is `prefix` and a growing number, and gives its path.
    std::string create_numbered(const std::string& prefix, const std::string& data);
    /// The steps that remove a node and all that is below it now.
    std::vector<Operation> removal_of(const std::string& path);

private:
    enum class State : std::uint8_t { connecting, connected, over };
    struct Handle;

    Handle& handle();
    /// False for an outcome that depends on what exists. Throws for any other failure.
    bool succeeded(int code, const std::string& path);

    const std::uint64_t number_;
    const std::function<void()> on_event_;
    std::atomic<State> state_ = State::connecting;
    std::unique_ptr<Handle> handle_;
};

/// What a statement that needs ZooKeeper fails with meanwhile.
Error zookeeper_unreachable();

}  // namespace howdah::cluster
