#include "cluster/distributed/caller.h"

#include "cluster/node.h"
#include "cluster/silent_client.h"
#include "exec/engines/table_keys.h"
#include "exec/engines/table_sources.h"

namespace howdah::cluster {
namespace {

/// The setting that lists the targets through which a statement has come.
constexpr const char* route_setting = "howdah.route";

}  // namespace

Caller::Caller(std::string its_user, Settings its_settings, const std::string& target)
    : user(std::move(its_user)), settings(std::move(its_settings)) {
    std::string& route = settings.others[route_setting];
    const std::string step = fmt::format("<{}>", target);
    if (route.find(step) != std::string::npos) {
        throw Error(SqlState::invalid_object_definition, "Distributed tables lead in a circle to {}", target)
            .with_hint("Point the Distributed table at the table that holds the rows.");
    }
    route += step;
}

Caller::Caller(ByteReader& in) : user(in.read_string()), settings(read_settings(in)) {}

void Caller::write(ByteWriter& out) const {
    out.write_string(user);
    write_settings(out, settings);
}

CallerSession::CallerSession(const Node& node, const std::string& user, Cancellation& cancellation)
    : node_(node),
      cancellation_(cancellation),
      login_(node.catalog(), user),
      transaction_(node.catalog(), cancellation),
      keys_(std::make_unique<TableKeysCache>()),
      client_(std::make_unique<SilentClient>()) {
    transaction_.act_for(login_);
}

CallerSession::~CallerSession() = default;

void CallerSession::require_current(const TablePtr& table) {
    if (!node_.is_current(*holder_of(transaction_.snapshot(), table))) {
        throw Error(SqlState::object_not_in_prerequisite_state, "its replica of table \"{}\" has not caught up",
                    table->name);
    }
}

std::unique_ptr<StatementContext> CallerSession::make_context(const Settings& settings, const std::string& database) {
    auto context = std::make_unique<StatementContext>(transaction_, *keys_, cancellation_);
    context->client = client_.get();
    context->query.settings = settings;
    context->query.database = database;
    context->query.user = login_.user().name;
    context->limits = limits_of(login_);
    context->apply({});
    cancellation_.set_lock_timeout(settings.lock_timeout);
    return context;
}

}  // namespace howdah::cluster
