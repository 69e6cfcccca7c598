#include "mysql/copy/auditor.h"

#include <spdlog/spdlog.h>

#include <ranges>

#include "mysql/schema/shown_tables.h"

namespace howdah::mysql {
namespace {

/// After each check there is a pause that is this many times as long.
constexpr int pause_factor = 50;
constexpr std::chrono::milliseconds least_sighting_pause{500};

Fault unlogged(std::string_view what) {
    return Fault("{}, and the binlog does not show why", what)
        .advising("Define tables only with sql_log_bin on, and name their ENGINE.");
}

}  // namespace

void Auditor::run(const Position& position) {
    check_row_counts();
    if (mirror_.options().check_interval.count() > 0) {
        check_definitions(position);
    }
}

void Auditor::check_row_counts() {
    constexpr std::chrono::milliseconds slice{2};
    const Clock::time_point start = Clock::now();
    if (start >= next_count_) {
        while (mirror_.check_a_row_count() && Clock::now() < start + slice) {
        }
        next_count_ = start + (Clock::now() - start) * pause_factor;
    }
}

void Auditor::check_definitions(const Position& position) {
    const Clock::time_point now = Clock::now();
    if (reading_.valid()) {
        if (reading_.wait_until(now) != std::future_status::ready) {
            return;
        }
        sighting_ = reading_.get();
        const Clock::duration cost = sighting_ ? sighting_->cost : Clock::duration();
        earliest_sighting_ = now + std::max<Clock::duration>(least_sighting_pause, cost * pause_factor);
        next_sighting_ = now + mirror_.options().check_interval;
    }
    const bool has_met_ddl = generation_ != mirror_.generation();
    if (has_met_ddl) {
        sighting_.reset();
        suspects_.clear();
    }
    if (sighting_) {
        if (position.includes(sighting_->position)) {
            judge(*sighting_);
            sighting_.reset();
        }
    } else if (now >= earliest_sighting_ && (now >= next_sighting_ || has_met_ddl || !suspects_.empty())) {
        start_sighting(position);
    }
}

void Auditor::start_sighting(const Position& position) {
    generation_ = mirror_.generation();
    if (mirror_.progress().charset.empty()) {  // The source has dropped the database.
        return;
    }
    std::vector<std::string> names(mirror_.tables().size());
    std::ranges::copy(std::views::keys(mirror_.tables()), names.begin());
    const auto read = [&options = mirror_.options(), &server = mirror_.server(), names = std::move(names), position,
                       stop = stop_.get_token()]() -> std::optional<Sighting> {
        try {
            Connection source(options, stop);
            start_reading(source, options.database);
            if (!committed_position(source).includes(position)) {  // The address has led to another server.
                return std::nullopt;
            }
            const Clock::time_point start = Clock::now();
            return Sighting{.tables = shown_tables(source, options.database, server, names),
                            .position = committed_position(source),
                            .cost = Clock::now() - start};
        } catch (const Error& error) {
            if (!stop.stop_requested()) {
                spdlog::warn("could not check the definitions of MySQL database \"{}\": {}", options.database,
                             error.message());
            }
            return std::nullopt;
        }
    };
    reading_ = std::async(std::launch::async, read);
}

std::map<std::string, Fault> Auditor::differences(const Sighting& sighting) const {
    std::map<std::string, Fault> found;
    for (const auto& [name, table] : mirror_.tables()) {
        if (table.is_defined()) {
            found.emplace(name, unlogged("the source no longer has it"));
        }
    }
    for (const SourceTable& shown : sighting.tables) {
        found.erase(shown.name);
        const SourceTable* known = mirror_.find(shown.name);
        if (known == nullptr && !shown.is_sequence) {
            found.emplace(shown.name, unlogged("it has appeared on the source"));
        } else if (known != nullptr && known->is_defined() && shown.is_defined()) {
            const std::string part = difference(*known, shown, mirror_.options().database, mirror_.server());
            if (!part.empty()) {
                found.emplace(shown.name, unlogged("the source's table differs in its " + part));
            }
        }
    }
    return found;
}

/// A table must differ twice, since the source may show a part of a statement's work just before it logs it.
void Auditor::judge(const Sighting& sighting) {
    const std::set<std::string> earlier = std::exchange(suspects_, {});
    for (const auto& [name, fault] : differences(sighting)) {
        if (earlier.contains(name)) {
            mirror_.give_up_definition(name, fault);
        } else {
            suspects_.insert(name);
        }
    }
    if (generation_ != mirror_.generation()) {
        mirror_.commit();
    }
}

}  // namespace howdah::mysql
