#include "mysql/copy/applier.h"

#include <ranges>

#include "core/ascii.h"
#include "core/bytes.h"
#include "mysql/copy/statement_applier.h"

namespace howdah::mysql {
namespace {

constexpr std::size_t most_held_bytes = 32 << 20;

/// What comes before the body of an event that is held.
struct HeldHead {
    std::uint32_t type;
    std::uint32_t time;
    std::uint32_t size;
};

void append_held(std::string& events, const HeldHead& head, std::string_view body) {
    events.append(reinterpret_cast<const char*>(&head), sizeof(head)).append(body);
}

/// What follows `words`, which the source itself has written.
std::optional<std::string_view> after(std::string_view words, std::string_view text) {
    return text.starts_with(words) ? std::optional(text.substr(words.size())) : std::nullopt;
}

std::string savepoint_name(std::string_view quoted) {
    return Tokens(quoted, {.ansi_quotes = true}).peek().text;
}

/// The query events among some that are held.
std::string statements_among(std::string_view events) {
    std::string statements;
    for (ByteReader in(events); !in.at_end();) {
        const auto head = in.read_fixed<HeldHead>();
        const std::string_view body = in.read_raw(head.size);
        if (static_cast<EventType>(head.type) == EventType::query) {
            append_held(statements, head, body);
        }
    }
    return statements;
}

}  // namespace

Applier::Applier(Mirror& mirror, const Binlog& binlog, std::stop_token stop)
    : mirror_(mirror),
      binlog_(binlog),
      stop_(std::move(stop)),
      cascades_(mirror),
      rows_(mirror, cascades_),
      auditor_(mirror),
      position_(mirror.progress().position) {}

void Applier::take(const Event& event) {
    switch (event.type) {
        case EventType::heartbeat:
            if (!current_) {
                rest();
            }
            break;
        case EventType::mysql_gtid:
        case EventType::mysql_tagged_gtid:
        case EventType::mariadb_gtid: begin(event); break;
        case EventType::query: take_query(event); break;
        case EventType::commit: end(); break;
        case EventType::xa_prepare: prepare(XaPrepareEvent(event)); break;
        default: hold(event);
    }
}

void Applier::rest() {
    // A source that is not written goes on to new files all the same, and purges the old ones.
    if (const BinlogPlace& place = binlog_.place(); place.server != 0 && place.file != mirror_.progress().place.file) {
        mirror_.progress().place = {.server = place.server, .file = place.file, .file_created = place.file_created};
        due_ = Clock::now();
    }
    commit();
    auditor_.run(position_);
    behind_since_.reset();
}

void Applier::begin(const Event& event) {
    if (current_) {  // The source crashed as it wrote that one.
        roll_back_to(0);
        end();
    }
    current_.emplace(event);
    time_ = event.time;
    if (due_ == never) {
        behind_since_ = time_;
    }
}

void Applier::take_query(const Event& event) {
    if (!current_) {
        throw Fault("the binlog has a statement without a GTID");
    }
    const std::string_view text = QueryEvent(event).text;
    if (text == "BEGIN" || text.starts_with("XA START ") || text.starts_with("XA END ")) {
        current_->awaits_commit = true;
    } else if (text == "COMMIT") {
        end();
    } else if (text == "ROLLBACK") {
        roll_back_rows_to(0);
        end();
    } else if (const auto name = after("SAVEPOINT ", text)) {
        savepoints_.push_back({savepoint_name(*name), applied_bytes_ + held_.size()});
    } else if (const auto target = after("ROLLBACK TO ", text)) {
        const auto newest_first = std::views::reverse(savepoints_);
        const auto found = std::ranges::find_if(newest_first, [name = savepoint_name(*target)](const Savepoint& one) {
            return is_same_name(one.name, name);
        });
        // One that comes before all rows is not logged.
        roll_back_rows_to(found != newest_first.end() ? found->offset : 0);
    } else if (const auto committed = after("XA COMMIT ", text)) {
        conclude_prepared(*committed, true);
    } else if (const auto cancelled = after("XA ROLLBACK ", text)) {
        conclude_prepared(*cancelled, false);
    } else {
        if (!current_->has_no_effect) {
            hold(event);
            due_ = Clock::now();  // A definition's locks hold back merges.
        }
        if (!current_->awaits_commit) {
            end();
        }
    }
}

void Applier::hold(const Event& event) {
    const HeldHead head{static_cast<std::uint32_t>(event.type), event.time,
                        static_cast<std::uint32_t>(event.body.size())};
    append_held(held_, head, event.body);
    if (held_.size() > most_held_bytes) {
        commit();
        apply(held_);
        applied_bytes_ += held_.size();
        held_.clear();
    }
}

void Applier::apply(std::string_view events) {
    for (ByteReader in(events); !in.at_end();) {
        const auto head = in.read_fixed<HeldHead>();
        const Event event{.type = static_cast<EventType>(head.type), .time = head.time, .body = in.read_raw(head.size)};
        if (event.type == EventType::query) {
            apply_statement(QueryEvent(event), current_.value().awaits_commit, mirror_, cascades_, stop_);
        } else if (event.type == EventType::table_map) {
            rows_.map_table(event);
        } else if (const std::string* table = rows_.apply(event)) {
            written_tables_.insert(*table);
        }
    }
}

void Applier::roll_back_to(std::size_t offset) {
    held_.resize(std::min(held_.size(), offset - std::min(offset, applied_bytes_)));
    if (offset >= applied_bytes_) {
        return;
    }
    for (const std::string& table : written_tables_) {
        mirror_.give_up(
            table,
            Fault("a transaction of more than {} MiB has written it, and was then rolled back in part or only prepared",
                  most_held_bytes >> 20));
        cascades_.give_up_dependants(table, true);
        cascades_.give_up_dependants(table, false);
    }
}

void Applier::roll_back_rows_to(std::size_t offset) {
    const std::size_t start = std::min(held_.size(), offset - std::min(offset, applied_bytes_));
    const std::string statements = statements_among(std::string_view(held_).substr(start));
    roll_back_to(offset);
    held_ += statements;
}

void Applier::prepare(const XaPrepareEvent& prepare) {
    if (!prepare.commits) {
        mirror_.saved().put_prepared(prepare.id, held_);
        roll_back_to(0);
    }
    end();
}

void Applier::conclude_prepared(std::string_view id, bool commits) {
    const std::optional<std::string> events = mirror_.saved().take_prepared(ascii_lower(id));
    if (commits && !events) {
        throw Fault("the source has committed an XA transaction that was prepared before the snapshot");
    }
    held_ = commits ? *events : "";
    end();
}

void Applier::end() {
    if (!current_) {
        throw Fault("the binlog has a transaction without a GTID");
    }
    apply(held_);
    position_.add(current_->gtid);
    mirror_.progress().place = binlog_.place();
    current_.reset();
    held_.clear();
    applied_bytes_ = 0;
    written_tables_.clear();
    savepoints_.clear();

    const Clock::time_point now = Clock::now();
    due_ = std::min(due_, now + mirror_.options().batch_time);
    if (due_ <= now) {
        commit();
        auditor_.run(position_);
    }
}

void Applier::commit() {
    if (due_ == never || applied_bytes_ > 0) {
        return;
    }
    cascades_.resolve();
    mirror_.progress().position = position_.text();
    mirror_.commit();
    due_ = never;
    behind_since_ = time_;
}

}  // namespace howdah::mysql
