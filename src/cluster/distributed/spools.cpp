#include "cluster/distributed/spools.h"

#include <spdlog/spdlog.h>

#include <set>

#include "catalog/catalog.h"
#include "cluster/distributed/spool_file.h"
#include "cluster/distributed/staged_write.h"
#include "storage/state/store.h"

namespace howdah::cluster {
namespace {

constexpr std::chrono::milliseconds first_retry{200};
constexpr std::size_t most_doublings = 5;
constexpr std::size_t most_replays = 10;

/// A spool's `prepare` message. All before it has passed its checksum then.
std::string last_message(SpoolReader reader) {
    std::string message = reader.next();
    while (step_of(message) != Step::prepare) {
        message = reader.next();
    }
    return message;
}

bool commits_without_conflict(const std::function<void()>& commit) {
    try {
        commit();
        return true;
    } catch (const Error& error) {
        if (error.state() != SqlState::serialization_failure) {
            throw;
        }
        return false;
    }
}

/// Ends an insert for which `undo` has come in place of `end`.
struct Undone {};

}  // namespace

class Spools::Conversation {
public:
    Conversation(Spools& spools, const Spool& spool, Link& link, Cancellation& cancellation)
        : link_(link),
          receipt_(spool.receipt()),
          spool_(spools.files_, spool.path),
          write_(spools.node_, spool.opening.user, cancellation) {
        ByteWriter first = message_of(Step::open);
        spool.opening.write(first);
        first.write_varint(spool.slot.value());
        spool_.append(Frame::of(first.bytes()));
    }

    /// Returns once the write is prepared, and the coordinator has yet to be told so.
    void take_inserts() {
        for (receive(); step_of(message_) != Step::prepare; receive()) {
            if (step_of(message_) == Step::begin) {
                insert();
            }
            if (step_of(message_) == Step::undo) {
                undo(body_of(message_).read_varint());
            }
        }
        ByteWriter last = message_of(Step::prepare);
        write_.write_targets(last);
        spool_.append(Frame::of(last.bytes()));
        spool_.finish();
    }

    /// False if another replica has changed a table meanwhile.
    bool commit_when_told() {
        link_.send("");
        receive();
        HOWDAH_ASSERT(step_of(message_) == Step::commit);
        return commits_without_conflict([&] { write_.commit(receipt_); });
    }

private:
    void receive() {
        frame_ = link_.receive_frame();
        message_ = frame_.message();
    }

    void insert() {
        const std::uint64_t start = spool_.size();
        const std::string begin = message_;
        bool is_new = false;
        try {
            ByteReader in = body_of(begin);
            is_new = write_.insert(in, [this] { return next_rows(); });
            spool_.append(frame_);
            starts_.push_back(start);
        } catch (const Undone&) {
            spool_.cut_to(start);
            return;
        } catch (...) {
            spool_.cut_to(start);
            report(current_error());
            return;
        }
        link_.send(is_new ? "" : repeated_insert);
    }

    std::optional<std::string> next_rows() {
        spool_.append(frame_);
        if (step_of(message_) == Step::begin) {
            link_.send("");
        }
        receive();
        if (step_of(message_) == Step::undo) {
            throw Undone();
        }
        return step_of(message_) == Step::rows ? std::optional(message_) : std::nullopt;
    }

    /// The coordinator listens only after `begin` and `end`.
    void report(const Error& error) {
        while (step_of(message_) == Step::rows) {
            receive();
        }
        if (step_of(message_) != Step::undo) {
            link_.send(error);
        }
    }

    void undo(std::size_t kept) {
        write_.undo(kept);
        if (kept < starts_.size()) {
            spool_.cut_to(starts_[kept]);
            starts_.resize(kept);
        }
    }

    Link& link_;
    const Receipt receipt_;
    SpoolWriter spool_;
    StagedWrite write_;
    std::vector<std::uint64_t> starts_;  // Of the inserts in the spool.
    Frame frame_;                        // The last one received,
    std::string message_;                // and what it holds.
};

Spools::Spools(Node& node)
    : node_(node),
      files_(node.catalog().store().folder().files()),
      folder_(node.catalog().store().folder().path() / "staged"),
      worker_("settle the writes of other nodes", [this] { return tend(); }) {
    files_.create_folders(folder_);
    files_.sync_folder(folder_.parent_path());
    for (const std::string& name : files_.list(folder_)) {
        recover(name);
    }
    node.offer(std::string(stage_service), std::bind_front(&Spools::stage, this));
    node.offer(std::string(unsettled_service), [this](Link& link, Cancellation& /*none*/) { list_unsettled(link); });
    worker_.wake_by(Clock::now() + first_retry);
}

Spools::~Spools() {
    stop();
}

void Spools::stop() {
    stopping_.cancel();
    worker_.stop();
}

std::vector<Spools::Spool> Spools::all() {
    const std::lock_guard lock(mutex_);
    std::vector<Spool> spools(spools_.size());
    std::ranges::transform(spools_, spools.begin(), [](const auto& entry) { return entry.second; });
    return spools;
}

void Spools::recover(const std::string& name) {
    if (name.ends_with(open_spool_suffix)) {
        files_.remove(folder_ / name);
        return;
    }
    Spool spool{.path = folder_ / name, .opening = {.write_id = name.substr(0, name.rfind('-')), .name = name}};
    attempt("read a spool", [&] {
        const std::string first = SpoolReader(files_, spool.path).next();
        ByteReader in = body_of(first);
        spool.opening = Opening::read(in);
        spool.slot = in.read_varint();
    });
    const std::string key = spool.opening.name;
    spools_[key] = std::move(spool);
}

Spools::Spool Spools::add(const Opening& opening) {
    const std::lock_guard lock(mutex_);
    std::set<std::optional<std::uint32_t>> taken;
    for (const auto& [name, spool] : spools_) {
        taken.insert(spool.slot);
    }
    std::uint32_t slot = 0;
    while (taken.contains(slot)) {
        ++slot;
    }
    return spools_[opening.name] = {.path = folder_ / opening.name, .opening = opening, .slot = slot, .is_live = true};
}

void Spools::stage(Link& link, Cancellation& cancellation) {
    const std::string first = link.receive();
    ByteReader in = body_of(first);
    Opening opening = Opening::read(in);
    if (opening.coordinator.host == "0.0.0.0" || opening.coordinator.host == "::") {
        opening.coordinator.host = link.peer();  // It is in none of its own clusters.
    }
    const Spool spool = add(opening);
    const auto leave_to_worker = [&] {
        const std::lock_guard lock(mutex_);
        spools_[opening.name].is_live = false;
        worker_.wake_by(Clock::now());
    };
    try {
        bool is_committed = false;
        {
            Conversation conversation(*this, spool, link, cancellation);
            conversation.take_inserts();
            is_committed = conversation.commit_when_told();
        }
        // It is decided, so it is this node that must retry, and not the client.
        for (std::size_t tries = 1; !is_committed && tries < most_replays; ++tries) {
            is_committed = commits_without_conflict([&] { replay(spool); });
        }
        if (!is_committed) {
            replay(spool);
        }
    } catch (...) {
        leave_to_worker();
        throw;
    }
    if (!attempt("remove a spool", [&] { forget(spool); })) {
        leave_to_worker();
    }
    link.send("");
}

/// The next spool in its slot syncs the folder before it commits, so the removal needs no sync of its own.
void Spools::forget(const Spool& spool) {
    files_.remove(spool.path);
    const std::lock_guard lock(mutex_);
    spools_.erase(spool.opening.name);
}

void Spools::list_unsettled(Link& link) {
    ByteWriter out;
    for (const Spool& spool : all()) {
        out.write_string(spool.opening.write_id);
    }
    link.send(out.bytes());
}

bool Spools::settle_all() {
    const std::lock_guard one_at_a_time(settling_mutex_);
    bool is_done = true;
    for (const Spool& spool : all()) {
        is_done &= spool.is_live || try_settle(spool);
    }
    return is_done;
}

Clock::time_point Spools::tend() {
    const bool is_done = settle_all();
    failures_ = is_done ? 0 : failures_ + 1;
    return is_done ? never : Clock::now() + first_retry * (1 << std::min(failures_ - 1, most_doublings));
}

bool Spools::try_settle(const Spool& spool) {
    try {
        if (!settle(spool)) {
            return false;
        }
        forget(spool);
        return true;
    } catch (...) {
        const Error error = current_error();
        if (error.message() != spool.last_error) {
            spdlog::warn("could not settle write {}: {}", spool.opening.name, error.message());
        }
        const std::lock_guard lock(mutex_);
        spools_[spool.opening.name].last_error = error.message();
        return false;
    }
}

bool Spools::settle(const Spool& spool) {
    if (!files_.exists(spool.path)) {
        return true;  // It was never prepared, or an administrator has given it up.
    }
    if (!spool.slot) {
        throw Error(SqlState::data_corrupted, "file \"{}\" is damaged", spool.path.string());
    }
    Call call = node_.call(spool.opening.coordinator, decision_service, &stopping_);
    call.send(spool.opening.write_id);
    const auto decision = ByteReader(call.receive()).read_fixed<Decision>();
    call.finish();
    if (decision == Decision::commit && !has_receipt(node_.catalog(), spool.receipt(), stopping_)) {
        replay(spool);
        spdlog::info("completed write {} of node {}", spool.opening.name, spool.opening.coordinator.text());
    }
    return decision != Decision::pending;
}

void Spools::replay(const Spool& spool) {
    const std::string last = last_message(SpoolReader(files_, spool.path));
    ByteReader targets = body_of(last);
    SpoolReader reader(files_, spool.path);
    const auto next_rows = [&] {
        std::string message = reader.next();
        return step_of(message) == Step::rows ? std::optional(std::move(message)) : std::nullopt;
    };
    // The user's rights were checked when it was staged, and the user may have gone since.
    StagedWrite write(node_, node_.catalog().store().root()->definitions.find(default_user)->name, stopping_);
    reader.next();
    for (std::string message = reader.next(); step_of(message) != Step::prepare; message = reader.next()) {
        ByteReader in = body_of(message);
        write.replay(in, targets, next_rows);
    }
    write.commit(spool.receipt());
}

}  // namespace howdah::cluster
