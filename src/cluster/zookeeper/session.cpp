#include "cluster/zookeeper/session.h"

#define THREADED  // For the calls that wait.
#include <zookeeper/zookeeper.h>

#include <algorithm>

namespace howdah::cluster {
namespace {

/// A node that has been silent for this long no longer counts as live. The client gives up after two thirds of it.
constexpr int session_timeout_ms = 6000;

std::atomic<std::uint64_t> sessions_begun = 0;

int size_of(const std::string& text) {
    return static_cast<int>(text.size());
}

/// The result points into `operation`.
zoo_op_t library_form(const Operation& operation) {
    using enum Operation::Kind;
    zoo_op_t form;
    const char* path = operation.path.c_str();
    switch (operation.kind) {
        case create:
        case create_ephemeral:
            zoo_create_op_init(&form, path, operation.data.data(), size_of(operation.data), &ZOO_CREATOR_ALL_ACL,
                               operation.kind == create ? ZOO_PERSISTENT : ZOO_EPHEMERAL, nullptr, 0);
            break;
        case set:
            zoo_set_op_init(&form, path, operation.data.data(), size_of(operation.data), operation.version, nullptr);
            break;
        case remove: zoo_delete_op_init(&form, path, operation.version); break;
        case check: zoo_check_op_init(&form, path, operation.version); break;
    }
    return form;
}

}  // namespace

Error zookeeper_unreachable() {
    return Error(SqlState::connection_failure, "ZooKeeper is unreachable")
        .with_hint("Until it is back, replicated tables are read-only and ON CLUSTER does not work.");
}

struct ZooKeeperSession::Handle {
    ~Handle() { zookeeper_close(library); }

    static void notice(zhandle_t* /*library*/, int type, int state, const char* /*path*/, void* context) {
        auto& session = *static_cast<ZooKeeperSession*>(context);
        if (type == ZOO_SESSION_EVENT) {
            State expected = State::connecting;
            if (state != ZOO_CONNECTED_STATE || !session.state_.compare_exchange_strong(expected, State::connected)) {
                session.end();
            }
        }
        session.on_event_();
    }

    zhandle_t* library = nullptr;
};

ZooKeeperSession::ZooKeeperSession(const std::string& hosts, const std::string& password,
                                   std::function<void()> on_event)
    : number_(++sessions_begun), on_event_(std::move(on_event)), handle_(std::make_unique<Handle>()) {
    handle_->library = zookeeper_init2(hosts.c_str(), Handle::notice, session_timeout_ms, nullptr, this, 0,
                                       [](const char* /*log_line*/) {});
    const std::string identity = "howdah:" + password;
    if (handle_->library == nullptr ||
        zoo_add_auth(handle_->library, "digest", identity.data(), size_of(identity), nullptr, nullptr) != ZOK) {
        end();
    }
}

ZooKeeperSession::~ZooKeeperSession() = default;

ZooKeeperSession::Handle& ZooKeeperSession::handle() {
    if (!is_connected()) {
        throw zookeeper_unreachable();
    }
    return *handle_;
}

bool ZooKeeperSession::succeeded(int code, const std::string& path) {
    switch (code) {
        case ZOK: return true;
        case ZNONODE:
        case ZNODEEXISTS:
        case ZBADVERSION:
        case ZNOTEMPTY: return false;
        case ZNOAUTH:
            throw Error(SqlState::insufficient_privilege, "ZooKeeper denies access to \"{}\"", path)
                .with_hint("It may belong to servers with another [cluster] secret.");
        case ZBADARGUMENTS:
        case ZNOCHILDRENFOREPHEMERALS:
            throw Error(SqlState::invalid_parameter_value, "ZooKeeper does not accept the path \"{}\"", path);
        default:
            end();
            on_event_();
            throw zookeeper_unreachable().with_detail("Its client says: {}.", zerror(code));
    }
}

std::optional<ZooKeeperSession::Contents> ZooKeeperSession::read(const std::string& path) {
    for (std::string data(1024, '\0');;) {
        int size = size_of(data);
        Stat stat{};
        if (!succeeded(zoo_get(handle().library, path.c_str(), 0, data.data(), &size, &stat), path)) {
            return std::nullopt;
        }
        const bool is_whole = stat.dataLength <= size_of(data);
        data.resize(stat.dataLength);
        if (is_whole) {
            return Contents{std::move(data), stat.version};
        }
    }
}

std::optional<ZooKeeperSession::Contents> ZooKeeperSession::read_latest(const std::string& path) {
    // A session's requests are served in order, so the read need not wait for this one's answer.
    const auto ignore = [](int /*code*/, const char* /*path*/, const void* /*context*/) {};
    succeeded(zoo_async(handle().library, path.c_str(), ignore, nullptr), path);
    return read(path);
}

std::vector<std::string> ZooKeeperSession::children(const std::string& path, bool watch) {
    String_vector list{};
    if (!succeeded(zoo_get_children(handle().library, path.c_str(), watch ? 1 : 0, &list), path)) {
        return {};
    }
    std::vector<std::string> names(list.data, list.data + list.count);
    deallocate_String_vector(&list);
    std::ranges::sort(names);
    return names;
}

std::optional<std::size_t> ZooKeeperSession::first_failing(std::span<const Operation> operations) {
    std::vector<zoo_op_t> forms(operations.size());
    std::ranges::transform(operations, forms.begin(), library_form);
    std::vector<zoo_op_result_t> results(forms.size());
    const int code = zoo_multi(handle().library, static_cast<int>(forms.size()), forms.data(), results.data());
    const auto failing =
        static_cast<std::size_t>(std::ranges::find(results, code, &zoo_op_result_t::err) - results.begin());
    const std::size_t index = failing < results.size() ? failing : 0;
    return succeeded(code, operations[index].path) ? std::nullopt : std::optional(index);
}

void ZooKeeperSession::create_path(const std::string& path) {
    if (!path.empty() && !read(path)) {
        create_path(path.substr(0, path.rfind('/')));
        attempt({Operation::Kind::create, path});
    }
}

std::string ZooKeeperSession::create_numbered(const std::string& prefix, const std::string& data) {
    std::string path(prefix.size() + 16, '\0');
    while (!succeeded(zoo_create(handle().library, prefix.c_str(), data.data(), size_of(data), &ZOO_CREATOR_ALL_ACL,
                                 ZOO_PERSISTENT_SEQUENTIAL, path.data(), size_of(path)),
                      prefix)) {
        create_path(prefix.substr(0, prefix.rfind('/')));
    }
    path.resize(path.find('\0'));
    return path;
}

std::vector<Operation> ZooKeeperSession::removal_of(const std::string& path) {
    std::vector<Operation> operations;
    for (const std::string& child : children(path)) {
        std::ranges::move(removal_of(fmt::format("{}/{}", path, child)), std::back_inserter(operations));
    }
    operations.push_back({Operation::Kind::remove, path});
    return operations;
}

}  // namespace howdah::cluster
