#pragma once
#include <spdlog/spdlog.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <functional>
#include <limits>
#include <map>
#include <mutex>
#include <random>

#include "core/error.h"
#include "core/file_system.h"

namespace howdah {

/// A disk in memory that can fail any call, fill up, and lose what was not synced. It promises no more than real ones:
/// contents need `sync`, names need `sync_folder`, and a rename is atomic. Thread-safe.
class FakeFileSystem final : public FileSystem {
public:
    explicit FakeFileSystem(std::size_t seed = 0) : random_(seed) {}

    /// Lets `calls` more changing calls succeed and then fails `count` of them. A failed write stores half of its
    /// bytes, and a failed sync may or may not have happened.
    void fail_after(std::size_t calls, std::size_t count = std::numeric_limits<std::size_t>::max()) {
        const std::lock_guard lock(mutex_);
        calls_until_failure_ = calls;
        failures_left_ = count;
        has_failed_ = false;
    }
    void stop_failing() { fail_after(0, 0); }
    bool has_failed() const { return has_failed_; }

    /// While it is full, no file can grow.
    void set_full(bool full) { full_ = full; }

    /// Each file and folder keeps its unsynced changes with this probability; such a file may keep only a first part.
    void lose_power(double keep = 0) {
        const std::lock_guard lock(mutex_);
        std::bernoulli_distribution keeps(keep);
        for_each_node(*root_, [&](Node& node) {
            if (keeps(random_)) {
                make_durable(node, random_() % 2 == 0);
            }
        });
        renames_.clear();
        for_each_node(*root_, [](Node& node) { node.now = node.durable; });
    }

    void flip_bit(const Path& file, std::size_t offset) {
        const std::lock_guard lock(mutex_);
        Node& node = *existing(file);
        node.now.bytes.at(offset) ^= 1;
        node.durable = node.now;
    }

    std::unique_ptr<WritableFile> create(const Path& file) override {
        const auto lock = begin_change();
        return std::make_unique<File>(*this, entry(file) = std::make_shared<Node>());
    }
    std::unique_ptr<WritableFile> open_for_writing(const Path& file) override {
        const auto lock = begin_change();
        return std::make_unique<File>(*this, existing(file));
    }
    std::string read(const Path& file) override {
        const std::lock_guard lock(mutex_);
        return existing(file)->now.bytes;
    }
    MappedFile map(const Path& file) override {
        const std::string bytes = read(file);
        const Buffer copy(bytes.size() + 1);
        std::memcpy(copy.as<char>(), bytes.data(), bytes.size());
        return {copy.owner(), {copy.as<char>(), bytes.size()}};
    }
    bool exists(const Path& path) override {
        const std::lock_guard lock(mutex_);
        return find(path) != nullptr;
    }
    std::vector<std::string> list(const Path& folder) override {
        const std::lock_guard lock(mutex_);
        std::vector<std::string> names;
        if (const NodePtr node = find(folder)) {
            std::ranges::transform(node->now.entries, std::back_inserter(names), &Entries::value_type::first);
        }
        return names;
    }
    void create_folders(const Path& folder) override {
        const auto lock = begin_change();
        NodePtr node = root_;
        for (const Path& name : folder.relative_path()) {
            node = node->now.entries.try_emplace(name, std::make_shared<Node>()).first->second;
        }
    }
    void sync_folder(const Path& folder) override {
        const std::lock_guard lock(mutex_);
        sync(*existing(folder));
    }
    void rename(const Path& from, const Path& to) override {
        const auto lock = begin_change();
        const NodePtr node = entry(to) = existing(from);
        existing(from.parent_path())->now.entries.erase(from.filename());
        renames_.push_back(
            {existing(from.parent_path()), from.filename(), existing(to.parent_path()), to.filename(), node});
    }
    void hard_link(const Path& file, const Path& link) override {
        const auto lock = begin_change();
        entry(link) = existing(file);
    }
    /// The link is a file that holds its target.
    void symbolic_link(const Path& target, const Path& link) override {
        const auto lock = begin_change();
        (entry(link) = std::make_shared<Node>())->now.bytes = target;
    }
    void remove(const Path& path) override {
        const auto lock = begin_change();
        if (const NodePtr parent = find(path.parent_path())) {
            parent->now.entries.erase(path.filename());
        }
    }
    std::uint64_t free_bytes(const Path& /*folder*/) override { return full_ ? 0 : std::uint64_t{1} << 40; }
    Owner try_lock(const Path& file) override {
        const std::lock_guard lock(mutex_);
        Owner held = locks_[file].expired() ? std::make_shared<int>() : nullptr;
        if (held) {
            locks_[file] = held;
        }
        return held;
    }

private:
    struct Node;
    using NodePtr = std::shared_ptr<Node>;
    using Entries = std::map<std::string, NodePtr>;
    struct Contents {
        std::string bytes;
        Entries entries;
    };
    struct Node {
        Contents now;
        Contents durable;
    };
    /// Syncing either folder makes both of its halves durable.
    struct Rename {
        NodePtr from;
        std::string old_name;
        NodePtr to;
        std::string new_name;
        NodePtr moved;
    };

    class File final : public WritableFile {
    public:
        File(FakeFileSystem& disk, NodePtr node) : disk_(disk), node_(std::move(node)) {}

        void write_at(std::uint64_t offset, std::string_view bytes) override {
            const std::lock_guard lock(disk_.mutex_);
            std::string& stored = node_->now.bytes;
            if (disk_.full_ && offset + bytes.size() > stored.size()) {
                throw Error(SqlState::disk_full, "no space left on the fake disk");
            }
            const bool fails = disk_.next_call_fails();
            bytes = bytes.substr(0, fails ? bytes.size() / 2 : bytes.size());
            stored.resize(std::max<std::size_t>(stored.size(), offset + bytes.size()));
            stored.replace(offset, bytes.size(), bytes);
            throw_if(fails);
        }
        void sync() override {
            const std::lock_guard lock(disk_.mutex_);
            disk_.sync(*node_);
        }

    private:
        FakeFileSystem& disk_;
        NodePtr node_;
    };

    static void throw_if(bool fails) {
        if (fails) {
            throw Error(SqlState::io_error, "the fake disk failed");
        }
    }

    bool next_call_fails() {
        if (calls_until_failure_ > 0 || failures_left_ == 0) {
            calls_until_failure_ -= calls_until_failure_ > 0 ? 1 : 0;
            return false;
        }
        --failures_left_;
        return has_failed_ = true;
    }

    std::unique_lock<std::mutex> begin_change() {
        std::unique_lock lock(mutex_);
        throw_if(next_call_fails());
        return lock;
    }

    void sync(Node& node) {
        const bool was_broken = has_failed_;
        const bool fails = next_call_fails();
        if (!fails || (!was_broken && random_() % 2 == 0)) {
            make_durable(node, false);
        }
        throw_if(fails);
    }

    void make_durable(Node& node, bool torn) {
        std::erase_if(renames_, [&](const Rename& rename) {
            if (rename.from.get() != &node && rename.to.get() != &node) {
                return false;
            }
            rename.from->durable.entries.erase(rename.old_name);
            rename.to->durable.entries[rename.new_name] = rename.moved;
            return true;
        });
        node.durable.entries = node.now.entries;
        const std::string& bytes = node.now.bytes;
        std::size_t kept = bytes.size();
        if (torn) {
            const std::size_t same = std::ranges::mismatch(bytes, node.durable.bytes).in1 - bytes.begin();
            kept = std::min<std::size_t>(kept, same + random_() % 64);
        }
        node.durable.bytes.replace(0, kept, bytes, 0, kept);
    }

    static void for_each_node(Node& node, const std::function<void(Node&)>& visit) {
        visit(node);
        for (const auto& [name, child] : Entries(node.now.entries)) {
            for_each_node(*child, visit);
        }
    }

    NodePtr find(const Path& path) const {
        NodePtr node = root_;
        for (const Path& name : path.relative_path()) {
            const auto found = node->now.entries.find(name);
            if (found == node->now.entries.end()) {
                return nullptr;
            }
            node = found->second;
        }
        return node;
    }

    NodePtr existing(const Path& path) const {
        if (NodePtr node = find(path)) {
            return node;
        }
        throw Error(SqlState::io_error, "\"{}\" does not exist", path.string());
    }

    NodePtr& entry(const Path& path) const { return existing(path.parent_path())->now.entries[path.filename()]; }

    std::mutex mutex_;
    NodePtr root_ = std::make_shared<Node>();
    std::vector<Rename> renames_;
    std::map<Path, std::weak_ptr<const void>> locks_;
    std::size_t calls_until_failure_ = 0;
    std::size_t failures_left_ = 0;
    std::atomic<bool> has_failed_ = false;
    std::atomic<bool> full_ = false;
    std::mt19937 random_;
};

/// While it lives, the failures that a test causes are not logged.
class QuietLog {
public:
    QuietLog() { spdlog::set_level(spdlog::level::off); }
    ~QuietLog() { spdlog::set_level(before_); }

private:
    spdlog::level::level_enum before_ = spdlog::get_level();
};

/// The condition that `work` throws, or successful_completion.
inline SqlState outcome_of(const std::function<void()>& work) {
    try {
        work();
        return SqlState::successful_completion;
    } catch (const Error& error) {
        return error.state();
    }
}

}  // namespace howdah
