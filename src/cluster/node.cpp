#include "cluster/node.h"

#include <spdlog/spdlog.h>

#include "cluster/handshake.h"
#include "cluster/network.h"
#include "core/parallel.h"
#include "exec/binder/calls/server_functions.h"
#include "exec/session.h"

namespace howdah::cluster {

Node::Node(Engine& engine, Configuration configuration, Address listening, bool has_tls)
    : engine_(engine),
      listening_(std::move(listening)),
      dialer_(configuration.secret, has_tls),
      configuration_(std::make_shared<const Configuration>(std::move(configuration))) {
    offer(std::string(Dialer::ping), [](Link& /*link*/, Cancellation& /*cancellation*/) {});
    binder::set_server_port(listening_.port);
    for (const auto& [name, value] : configuration_->macros) {
        binder::set_server_macro(name, value);
    }
}

Catalog& Node::catalog() const {
    return engine_.catalog();
}

std::shared_ptr<const Configuration> Node::configuration() const {
    const std::lock_guard lock(mutex_);
    return configuration_;
}

void Node::replace_clusters(const Configuration& changed) {
    const std::lock_guard lock(mutex_);
    if (configuration_->secret.empty() && !changed.clusters.empty()) {
        throw Error(SqlState::config_file_error, "a server that started without a cluster secret needs a restart");
    }
    auto next = std::make_shared<Configuration>(*configuration_);
    next->clusters = changed.clusters;
    configuration_ = std::move(next);
    is_self_.clear();
}

ClusterPointer Node::cluster(std::string_view name) const {
    const std::shared_ptr<const Configuration> known = configuration();
    const std::string expanded = expand_macros(name);
    if (const auto found = known->clusters.find(expanded); found != known->clusters.end()) {
        return {known, &found->second};
    }
    throw Error(SqlState::undefined_object, "cluster \"{}\" does not exist", expanded)
        .with_hint("system.clusters lists those of the configuration file.");
}

std::string Node::expand_macros(std::string_view text, Macros extra) const {
    const std::shared_ptr<const Configuration> known = configuration();
    extra.insert(known->macros.begin(), known->macros.end());
    return cluster::expand_macros(text, extra);
}

bool Node::is_self(const Address& address) const {
    if (const std::lock_guard lock(mutex_); is_self_.contains(address.text())) {
        return is_self_[address.text()];
    }
    const std::optional<bool> answer = leads_to(address, listening_);
    if (answer) {
        const std::lock_guard lock(mutex_);
        is_self_[address.text()] = *answer;
    }
    return answer.value_or(false);
}

Address Node::address() const {
    const std::shared_ptr<const Configuration> known = configuration();
    for (const auto& [name, cluster] : known->clusters) {
        for (const Shard& shard : cluster.shards) {
            for (const Address& replica : shard.replicas) {
                if (is_self(replica)) {
                    return replica;
                }
            }
        }
    }
    return listening_;
}

void Node::offer(std::string name, Service service) {
    services_[std::move(name)] = std::move(service);
}

void Node::serve(Socket& socket) const {
    Link link(socket, socket.peer().address);
    Cancellation cancellation;
    const Socket::InterruptHandler interrupt_handler(socket, [&] { cancellation.cancel(); });
    try {
        if (!admit_peer(socket, link, configuration()->secret)) {
            spdlog::warn("refused node {}, which does not have this node's cluster secret", link.peer());
            return;
        }
        socket.set_read_timeout({});
        while (true) {
            const std::string name = link.receive();
            const auto service = services_.find(name);
            if (service == services_.end()) {
                throw Error(SqlState::protocol_violation, "there is no service \"{}\"", name);
            }
            cancellation.restart();
            link.send("");
            service->second(link, cancellation);
        }
    } catch (...) {
        // A server that stops says nothing, so that the caller turns to another.
        const Error error = current_error();
        try {
            if (!socket.is_dismissed()) {
                link.send(error);
            }
        } catch (const Error&) {
            return;
        }
        socket.linger();
    }
}

}  // namespace howdah::cluster
