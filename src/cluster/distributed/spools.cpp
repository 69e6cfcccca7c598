#include "cluster/distributed/spools.h"

#include <spdlog/spdlog.h>

#include "catalog/catalog.h"
#include "cluster/distributed/staged_write.h"
#include "storage/log/sealed.h"
#include "storage/state/store.h"

namespace howdah::cluster {
namespace {

constexpr SealedKind spool_record{"howdahSW", 1};
constexpr std::size_t spool_buffer_bytes = 1 << 20;
constexpr std::chrono::milliseconds first_retry{200};
constexpr std::size_t most_doublings = 5;

Step step_of(std::string_view message) {
    return ByteReader(message).read_fixed<Step>();
}

/// What follows a message's Step.
ByteReader body_of(std::string_view message) {
    return ByteReader(message.substr(sizeof(Step)));
}

std::string message_in(std::string_view record, const Path& spool) {
    return Frame{std::string(unseal(spool_record, record, spool))}.message();
}

/// Empty if a crash came before it was written.
std::string_view first_record(std::string_view spool) {
    try {
        return ByteReader(spool).read_string();
    } catch (const Error&) {
        return {};
    }
}

class SpoolWriter {
public:
    SpoolWriter(FileSystem& files, Path path) : files_(files), path_(std::move(path)) {}

    std::uint64_t size() const { return written_ + buffer_.size(); }

    void append(const Frame& frame) {
        ByteWriter record;
        record.write_string(seal(spool_record, frame.bytes));
        buffer_ += record.bytes();
        if (buffer_.size() >= spool_buffer_bytes) {
            flush();
        }
    }

    void cut_to(std::uint64_t size) {
        written_ = std::min(written_, size);
        buffer_.resize(size - written_);
    }

    void sync() {
        flush();
        file_->sync();
        files_.sync_folder(path_.parent_path());
    }

private:
    void flush() {
        if (!file_) {
            file_ = files_.create(path_);
        }
        file_->write_at(written_, buffer_);
        written_ += buffer_.size();
        buffer_.clear();
    }

    FileSystem& files_;
    Path path_;
    std::unique_ptr<WritableFile> file_;
    std::uint64_t written_ = 0;
    std::string buffer_;
};

/// Ends an insert for which `undo` has come in place of `end`.
struct Undone {};

}  // namespace

class Spools::Conversation {
public:
    Conversation(Spools& spools, const Opening& opening, Link& link, Cancellation& cancellation)
        : link_(link),
          spool_(spools.files_, spools.folder_ / opening.name),
          write_(spools.node_, opening, cancellation) {
        ByteWriter first = message_of(Step::open);
        opening.write(first);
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
        spool_.append(frame_);
        spool_.sync();
    }

    void commit_when_told() {
        link_.send("");
        receive();
        HOWDAH_ASSERT(step_of(message_) == Step::commit);
        write_.commit();
    }

private:
    void receive() {
        frame_ = link_.receive_frame();
        message_ = frame_.message();
    }

    void insert() {
        const std::uint64_t start = spool_.size();
        const std::string begin = message_;
        try {
            ByteReader in = body_of(begin);
            write_.insert(in, [this] { return next_rows(); });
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
        link_.send("");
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
      worker_("settle the writes of other nodes", [this] { return settle_all(); }) {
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
    stopping_.cancel();
    worker_.stop();
}

void Spools::recover(const std::string& name) {
    const MappedFile file = files_.map(folder_ / name);
    const std::string_view record = first_record(file.bytes);
    if (record.empty()) {
        files_.remove(folder_ / name);  // It was never synced, and so never prepared.
        return;
    }
    const std::string message = message_in(record, folder_ / name);
    ByteReader in = body_of(message);
    entries_[name] = {Opening::read(in)};
}

void Spools::stage(Link& link, Cancellation& cancellation) {
    const std::string first = link.receive();
    ByteReader in = body_of(first);
    Opening opening = Opening::read(in);
    if (opening.coordinator.host == "0.0.0.0" || opening.coordinator.host == "::") {
        opening.coordinator.host = link.peer();  // It is in none of its own clusters.
    }
    {
        const std::lock_guard lock(mutex_);
        entries_[opening.name] = {opening, true};
    }
    bool is_prepared = false;
    try {
        Conversation conversation(*this, opening, link, cancellation);
        conversation.take_inserts();
        is_prepared = true;
        conversation.commit_when_told();
    } catch (...) {
        if (is_prepared) {
            const std::lock_guard lock(mutex_);
            entries_[opening.name].is_live = false;
            worker_.wake_by(Clock::now());
        } else {
            forget(opening.name);
        }
        throw;
    }
    forget(opening.name);
    link.send("");
}

void Spools::forget(const std::string& name) {
    attempt("remove a spool", [&] { files_.remove(folder_ / name); });
    const std::lock_guard lock(mutex_);
    entries_.erase(name);
}

void Spools::list_unsettled(Link& link) {
    ByteWriter out;
    {
        const std::lock_guard lock(mutex_);
        for (const auto& [name, entry] : entries_) {
            out.write_string(entry.opening.write_id);
        }
    }
    link.send(out.bytes());
}

Clock::time_point Spools::settle_all() {
    std::unique_lock lock(mutex_);
    const std::map<std::string, Entry> entries = entries_;
    lock.unlock();
    bool is_done = true;
    for (const auto& [name, entry] : entries) {
        bool is_settled = entry.is_live;
        if (!entry.is_live) {
            attempt(fmt::format("settle write {}", name), [&] { is_settled = settle(entry.opening); });
        }
        is_done = is_done && is_settled;
    }
    failures_ = is_done ? 0 : failures_ + 1;
    return is_done ? never : Clock::now() + first_retry * (1 << std::min(failures_ - 1, most_doublings));
}

bool Spools::settle(const Opening& opening) {
    Call call = node_.call(opening.coordinator, decision_service, &stopping_);
    call.send(opening.write_id);
    const auto decision = ByteReader(call.receive()).read_fixed<Decision>();
    call.finish();
    if (decision == Decision::pending) {
        return false;
    }
    if (decision == Decision::commit) {
        replay(opening);
        spdlog::info("completed write {} of node {}", opening.name, opening.coordinator.text());
    }
    forget(opening.name);
    return true;
}

void Spools::replay(const Opening& opening) {
    const MappedFile file = files_.map(folder_ / opening.name);
    ByteReader records(file.bytes);
    const auto next = [&] { return message_in(records.read_string(), folder_ / opening.name); };
    const auto next_rows = [&] {
        std::string message = next();
        return step_of(message) == Step::rows ? std::optional(std::move(message)) : std::nullopt;
    };
    next();
    Cancellation own;  // A user's limits may restart it, which `stopping_` must not be.
    StagedWrite write(node_, opening, own);
    for (std::string message = next(); step_of(message) != Step::prepare; message = next()) {
        stopping_.check();
        ByteReader in = body_of(message);
        write.insert(in, next_rows);
    }
    write.commit();
}

}  // namespace howdah::cluster
