#include "mysql/follower.h"

#include <spdlog/spdlog.h>

#include <condition_variable>

#include "mysql/copy/applier.h"
#include "mysql/copy/snapshot.h"

namespace howdah::mysql {

static Error as_error(const Fault& fault) {
    return Error(SqlState::object_not_in_prerequisite_state, "{}", fault.reason).with_hint("{}", fault.advice);
}

/// For a copy that has not begun, and so has lost nothing.
static void require_fit_source(Connection& source, const Options& options) {
    try {
        require_whole_binlog(source, options.database);
    } catch (const Fault& fault) {
        throw as_error(fault);
    }
    require_row_binlog(source);
    source.query("USE " + quoted_name(options.database));
}

void check_source(const Options& options) {
    Connection source(options, {});
    require_fit_source(source, options);
    source.query("FLUSH NO_WRITE_TO_BINLOG ENGINE LOGS");  // It takes the same right as the snapshot's lock.
    try {
        Binlog(source, committed_position(source)).next();
    } catch (const SourceError& error) {
        throw Error(error.state() == SqlState::invalid_password ? SqlState::insufficient_privilege : error.state(),
                    "{}", error.message())
            .with_hint("On the source, GRANT REPLICATION SLAVE ON *.*.");
    } catch (const Fault& fault) {
        throw as_error(fault);
    }
}

Follower::Follower(Catalog& catalog, ObjectId database, Options options)
    : catalog_(catalog),
      database_(database),
      options_(std::move(options)),
      thread_([this](const std::stop_token& end) { run(end); }) {}

Follower::~Follower() {
    thread_.request_stop();
    interrupt();
}

void Follower::interrupt() {
    const std::lock_guard lock(mutex_);
    cancellation_.cancel();
    attempt_.request_stop();
}

FollowerStatus Follower::status() const {
    const std::lock_guard lock(mutex_);
    return status_;
}

void Follower::report(std::string_view state, std::optional<std::chrono::seconds> lag) {
    const std::lock_guard lock(mutex_);
    status_.state = state;
    status_.lag = lag;
}

void Follower::report_error(const Error& error) {
    const std::string text =
        error.hint().empty() ? error.message() : fmt::format("{}. {}", error.message(), error.hint());
    const std::lock_guard lock(mutex_);
    if (attempt_.stop_requested()) {
        return;
    }
    if (text != status_.last_error || status_.state == "following") {
        spdlog::warn("could not follow MySQL database \"{}\": {}", options_.database, text);
    }
    status_.last_error = text;
    status_.last_error_time = std::chrono::system_clock::now();
}

void Follower::run(const std::stop_token& end) {
    std::condition_variable_any pause;
    for (std::unique_lock lock(mutex_); !end.stop_requested();) {
        cancellation_.restart();
        attempt_ = {};
        const std::stop_token stop = attempt_.get_token();
        lock.unlock();
        try {
            try {
                follow(stop);
            } catch (const Fault& fault) {
                return give_up(fault);
            }
        } catch (...) {
            report_error(current_error());
        }
        report("connecting");
        lock.lock();
        pause.wait_for(lock, end, options_.retry_delay, [] { return false; });
    }
}

bool Follower::can_resume(Connection& source, Mirror& mirror, const std::stop_token& stop) {
    require_whole_binlog(source, options_.database);
    const Progress& progress = mirror.progress();
    const History history = history_of(source, Position(progress.position), progress.place, options_, stop);
    if (history == History::other) {
        throw Fault("the source lacks transactions that the copy has, so it has been reset, restored or replaced");
    }
    if (history == History::unproven) {
        report_error(Error(SqlState::object_not_in_prerequisite_state,
                           "the source lacks the file \"{}\" of server {}, which would show that it has the copy's "
                           "history, so the copy takes a new snapshot",
                           progress.place.file, progress.place.server));
    }
    return history == History::same;
}

void Follower::follow(const std::stop_token& stop) {
    std::optional<Connection> source(std::in_place, options_, stop);
    const ServerFacts server = ServerFacts::of(*source);
    Mirror mirror(catalog_, database_, options_, server, cancellation_);
    if (!mirror.has_snapshot() || !can_resume(*source, mirror, stop)) {
        require_fit_source(*source, options_);
        report("snapshot");
        source.reset();
        take_snapshot(mirror, stop);
        source.emplace(options_, stop);
        if (!can_resume(*source, mirror, stop)) {
            return;
        }
    }

    Binlog binlog(*source, Position(mirror.progress().position));
    Applier applier(mirror, binlog, stop);
    while (true) {
        applier.take(binlog.next());
        const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()).time_since_epoch() +
                         server.clock_lead;
        const std::chrono::seconds since(applier.behind_since().value_or(now.count()));
        report("following", std::max(now - since, std::chrono::seconds(0)));
    }
}

void Follower::give_up(const Fault& fault) {
    Transaction transaction(catalog_, cancellation_);
    if (transaction.lock_as_feeder(database_)) {
        SavedState(transaction, database_).set_failure(fault);
        transaction.commit();
    }
    report_error(as_error(fault));
}

}  // namespace howdah::mysql
