#include "pgwire/cancel_keys.h"

#include <cstdlib>

#include "exec/session.h"

namespace howdah::pgwire {

CancelKeys::Entry::Entry(CancelKeys& keys, Session& session) : keys_(keys), key_{.secret = ::arc4random()} {
    const std::lock_guard lock(keys_.mutex_);
    if (keys_.sessions_.size() >= keys_.max_sessions_) {
        throw Error(SqlState::too_many_connections, "the server has its limit of {} connections", keys_.max_sessions_)
            .with_hint("Close some, or raise max_connections in the configuration file.");
    }
    key_.process_id = session.process_id();
    keys_.sessions_.emplace(key_, &session);
}

CancelKeys::Entry::~Entry() {
    const std::lock_guard lock(keys_.mutex_);
    keys_.sessions_.erase(key_);
}

void CancelKeys::cancel(CancelKey key) {
    const std::lock_guard lock(mutex_);
    if (const auto found = sessions_.find(key); found != sessions_.end()) {
        found->second->cancel();
    }
}

}  // namespace howdah::pgwire
