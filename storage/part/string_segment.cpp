#include "storage/part/string_segment.h"

#include <algorithm>
#include <condition_variable>
#include <exception>

#include "core/parallel.h"
#include "storage/encoding/string_interner.h"

namespace howdah {
namespace {

constexpr std::size_t page_bytes = 65'536;
constexpr std::size_t pages_per_task = 16;
constexpr std::size_t entries_per_task = 65'536;
/// A read of more rows is taken for part of a scan, which will want the whole segment.
constexpr std::size_t max_fetched_rows = 1024;

}  // namespace

/// The unpacking of a whole segment, as tasks that any thread may take.
class StringSegment::Unpacking {
public:
    explicit Unpacking(const StringSegment& segment)
        : segment_(segment),
          page_tasks_(groups_of(pages_per_task, segment.pages())),
          tasks_(page_tasks_ + groups_of(entries_per_task, segment.entries_)),
          unfinished_(tasks_),
          bytes_(segment.bytes_),
          dictionary_(std::make_shared<Dictionary>(Vector::allocate(TypeId::string, segment.entries_))) {
        dictionary_->values.keep_alive(bytes_.owner());
        if (segment.hashes_extent_) {
            dictionary_->hashes = segment.extents_.load(*segment.hashes_extent_);
        }
    }

    std::shared_ptr<const Dictionary> complete() {
        run_lanes(std::min(processor_count(), page_tasks_ / 2 + 1), [&](std::size_t /*lane*/) {
            for (std::size_t task = next_task_++; task < tasks_; task = next_task_++) {
                run(task);
            }
        });
        std::unique_lock lock(mutex_);
        finished_.wait(lock, [&] { return unfinished_ == 0; });
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        return dictionary_;
    }

private:
    void run(std::size_t task) {
        std::exception_ptr failure;
        try {
            task < page_tasks_ ? unpack_pages(task * pages_per_task)
                               : point_at_entries((task - page_tasks_) * entries_per_task);
        } catch (...) {
            failure = std::current_exception();
        }
        const std::lock_guard lock(mutex_);
        failure_ = failure_ ? failure_ : failure;
        if (--unfinished_ == 0) {
            finished_.notify_all();
        }
    }

    void unpack_pages(std::size_t first) {
        for (std::size_t page = first; page < std::min(first + pages_per_task, segment_.pages()); ++page) {
            segment_.extents_.unpack(segment_.first_page_extent_ + page, bytes_.as<char>() + page * page_bytes);
        }
    }

    void point_at_entries(std::size_t first) {
        const std::size_t count = std::min(entries_per_task, segment_.entries_ - first);
        const Buffer buffer = segment_.offsets_.read(first, count + 1);
        const auto* offsets = buffer.as<const std::uint64_t>();
        auto* entries = dictionary_->values.mutable_values<std::string_view>() + first;
        for (std::size_t i = 0; i < count; ++i) {
            entries[i] = {bytes_.as<char>() + offsets[i], offsets[i + 1] - offsets[i]};
        }
    }

    const StringSegment& segment_;
    const std::size_t page_tasks_;
    const std::size_t tasks_;
    std::atomic<std::size_t> next_task_ = 0;
    std::mutex mutex_;
    std::condition_variable finished_;
    std::size_t unfinished_;      // Guarded by mutex_.
    std::exception_ptr failure_;  // Guarded by mutex_.
    Buffer bytes_;
    std::shared_ptr<Dictionary> dictionary_;
};

void StringSegment::write(const StringInterner& strings, bool is_dictionary, ExtentWriter& extents,
                          ByteWriter& directory) {
    IntegerStreamWriter<std::uint64_t> offsets(extents);
    offsets.append(strings.offsets());
    offsets.finish(directory);
    directory.write_varint(strings.entries());
    directory.write_varint(strings.bytes().size());

    directory.write_varint(extents.count());
    for (std::size_t start = 0; start < strings.bytes().size(); start += page_bytes) {
        extents.add(strings.bytes().substr(start, page_bytes), Compression::Method::lz4);
    }

    directory.write_varint(is_dictionary ? 1 : 0);
    if (is_dictionary) {
        const std::span hashes = strings.hashes();
        directory.write_varint(extents.add({reinterpret_cast<const char*>(hashes.data()), hashes.size_bytes()}));
    }
}

StringSegment::StringSegment(const ExtentTable& extents, ByteReader& directory)
    : extents_(extents),
      offsets_(extents, directory),
      entries_(directory.read_varint()),
      bytes_(directory.read_varint()),
      first_page_extent_(directory.read_varint()) {
    if (directory.read_varint() != 0) {
        hashes_extent_ = directory.read_varint();
    }
}

std::size_t StringSegment::pages() const {
    return groups_of(page_bytes, bytes_);
}

std::shared_ptr<const Dictionary> StringSegment::unpack() const {
    std::unique_lock lock(mutex_);
    std::shared_ptr<Unpacking> unpacking = unpacking_.lock();
    if (!unpacking) {
        if (auto dictionary = cached()) {
            return dictionary;
        }
        unpacking_ = unpacking = std::make_shared<Unpacking>(*this);
    }
    lock.unlock();
    std::shared_ptr<const Dictionary> dictionary = unpacking->complete();
    cache_.keep(dictionary, bytes_ + entries_ * sizeof(std::string_view));
    pages_fetched_ = 0;
    return dictionary;
}

std::optional<Vector> StringSegment::fetch(const Type& type, Selection codes) const {
    if (codes.size() > max_fetched_rows || pages() <= 2) {
        return std::nullopt;
    }
    std::vector<std::uint32_t> entries(codes.begin(), codes.end());
    std::ranges::sort(entries);
    entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
    const Buffer start_buffer = offsets_.read(0, entries);
    const Buffer end_buffer = offsets_.read(1, entries);
    const auto* starts = start_buffer.as<const std::uint64_t>();
    const auto* ends = end_buffer.as<const std::uint64_t>();

    // The pages are unpacked side by side, so an entry that straddles some is whole.
    std::vector<std::size_t> wanted;
    std::vector<std::size_t> places(entries.size(), 0);
    for (std::size_t i = 0; i < entries.size(); ++i) {
        if (starts[i] == ends[i]) {
            continue;
        }
        for (std::size_t page = starts[i] / page_bytes; page * page_bytes < ends[i]; ++page) {
            if (wanted.empty() || wanted.back() < page) {
                wanted.push_back(page);
            }
        }
        places[i] = starts[i] - (wanted.back() + 1 - wanted.size()) * page_bytes;
    }
    // Once fetches have cost half of what unpacking everything would, more are likely to come.
    pages_fetched_ += wanted.size();
    if (pages_fetched_ > pages() / 2) {
        return std::nullopt;
    }

    const Buffer pages(wanted.size() * page_bytes + 1);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        extents_.unpack(first_page_extent_ + wanted[i], pages.as<char>() + i * page_bytes);
    }
    Vector result = Vector::allocate(type, codes.size());
    for (std::size_t row = 0; row < codes.size(); ++row) {
        const std::size_t i = std::ranges::lower_bound(entries, codes[row]) - entries.begin();
        result.mutable_values<std::string_view>()[row] = {pages.as<char>() + places[i], ends[i] - starts[i]};
    }
    return result.compact();
}

}  // namespace howdah
