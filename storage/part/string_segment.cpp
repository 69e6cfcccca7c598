#include "storage/part/string_segment.h"

#include <algorithm>
#include <condition_variable>
#include <exception>

#include "core/hash.h"
#include "core/memory_limit.h"
#include "core/parallel.h"
#include "storage/encoding/string_interner.h"

namespace howdah {
namespace {

constexpr std::size_t page_bytes = 65'536;
constexpr std::size_t pages_per_task = 16;
/// A read of more rows is taken for part of a scan, which will want the whole segment.
constexpr std::size_t max_fetched_rows = 1024;

/// ZSTD takes about twice the time of LZ4. So where entries repeat, it costs no more than LZ4 would for all rows.
Compression::Method method_for(std::size_t entries, std::size_t rows) {
    return 2 * entries <= rows ? Compression::Method::zstd : Compression::Method::lz4;
}

}  // namespace

/// The unpacking of a whole segment, as tasks that any thread may take.
class StringSegment::Unpacking {
public:
    explicit Unpacking(const StringSegment& segment)
        : segment_(segment),
          tasks_(groups_of(pages_per_task, segment.pages())),
          unfinished_(tasks_),
          bytes_(segment.bytes()),
          dictionary_(std::make_shared<Dictionary>(Vector::allocate(TypeId::string, segment.entries()))) {
        dictionary_->values.keep_alive(owned_by_nobody(bytes_.owner()));
        if (segment.is_dictionary()) {
            dictionary_->hashes = Buffer(segment.entries() * sizeof(std::uint64_t));
        }
    }

    std::shared_ptr<const Dictionary> complete() {
        run_lanes(std::min(processor_count(), tasks_ / 2 + 1), [&](std::size_t /*lane*/) {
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
            const std::size_t first = task * pages_per_task;
            for (std::size_t page = first; page < std::min(first + pages_per_task, segment_.pages()); ++page) {
                unpack_page(page);
            }
        } catch (...) {
            failure = std::current_exception();
        }
        const std::lock_guard lock(mutex_);
        failure_ = failure_ ? failure_ : failure;
        if (--unfinished_ == 0) {
            finished_.notify_all();
        }
    }

    /// Hashes are not stored, since they cost little while the page is in the processor's cache.
    void unpack_page(std::size_t page) {
        const auto [first, start] = segment_.page_starts_[page];
        const std::size_t count = segment_.page_starts_[page + 1].entry - first;
        segment_.extents_.unpack(segment_.first_page_extent_ + page, bytes_.as<char>() + start);
        const Buffer buffer = segment_.offsets_.read(first, count + 1);
        const auto* offsets = buffer.as<const std::uint64_t>();
        auto* entries = dictionary_->values.mutable_values<std::string_view>() + first;
        for (std::size_t i = 0; i < count; ++i) {
            entries[i] = {bytes_.as<char>() + offsets[i], offsets[i + 1] - offsets[i]};
        }
        if (auto* hashes = dictionary_->hashes.as<std::uint64_t>()) {
            std::transform(entries, entries + count, hashes + first, hash_bytes);
        }
    }

    const StringSegment& segment_;
    const std::size_t tasks_;
    std::atomic<std::size_t> next_task_ = 0;
    std::mutex mutex_;
    std::condition_variable finished_;
    std::size_t unfinished_;      // Guarded by mutex_.
    std::exception_ptr failure_;  // Guarded by mutex_.
    Buffer bytes_;
    std::shared_ptr<Dictionary> dictionary_;
};

void StringSegment::write(const StringInterner& strings, std::size_t rows, ExtentWriter& extents,
                          ByteWriter& directory) {
    const std::span offsets = strings.offsets();
    IntegerStreamWriter<std::uint64_t> stream(extents);
    stream.append(offsets);
    stream.finish(directory);
    directory.write_varint(is_nearly_unique(strings.entries(), rows) ? 0 : 1);

    std::vector<std::string_view> pages;
    ByteWriter entry_counts;
    for (auto first = offsets.begin(), last = offsets.end() - 1; first != last;) {
        const auto end = std::lower_bound(first, last, *first + page_bytes);
        pages.push_back(strings.bytes().substr(*first, *end - *first));
        entry_counts.write_varint(end - first);
        first = end;
    }
    directory.write_varint(extents.add_all(pages, method_for(strings.entries(), rows)));
    directory.write_varint(pages.size());
    directory.write_raw(entry_counts.bytes());
}

StringSegment::StringSegment(const ExtentTable& extents, ByteReader& directory)
    : extents_(extents),
      offsets_(extents, directory),
      is_dictionary_(directory.read_varint() != 0),
      first_page_extent_(directory.read_varint()),
      page_starts_(read_count(directory) + 1) {
    require_intact(first_page_extent_ <= extents.count() && pages() <= extents.count() - first_page_extent_);
    for (std::size_t page = 0; page < pages(); ++page) {
        page_starts_[page + 1] = {page_starts_[page].entry + directory.read_varint(),
                                  page_starts_[page].byte + extents.unpacked_size(first_page_extent_ + page)};
    }
}

std::size_t StringSegment::check() const {
    check_offsets(offsets_, entries());
    require_intact(std::ranges::is_sorted(page_starts_, {}, &PageStart::entry));
    for (const PageStart& start : page_starts_) {
        require_intact(*offsets_.read(start.entry, 1).as<std::uint64_t>() == start.byte);
    }
    return entries();
}

std::size_t StringSegment::page_of(std::size_t entry) const {
    return std::ranges::upper_bound(page_starts_, entry, {}, &PageStart::entry) - page_starts_.begin() - 1;
}

std::size_t StringSegment::unpacked_bytes() const {
    return bytes() + entries() * (sizeof(std::string_view) + (is_dictionary_ ? sizeof(std::uint64_t) : 0));
}

/// A reader may need the segments of many columns or parts at once, and then the cache cannot give those back.
bool StringSegment::has_room_to_unpack() const {
    const MemoryBudgetScope shared_by_all(nullptr);
    return 8 * unpacked_bytes() + reclaimable_memory() <= available_memory();
}

std::shared_ptr<const Dictionary> StringSegment::unpack() const {
    std::unique_lock lock(mutex_);
    std::shared_ptr<Unpacking> unpacking = unpacking_.lock();
    if (!unpacking) {
        if (auto dictionary = cached()) {
            return dictionary;
        }
        const MemoryBudgetScope shared_by_all(nullptr);
        unpacking_ = unpacking = std::make_shared<Unpacking>(*this);
    }
    lock.unlock();
    auto dictionary = std::static_pointer_cast<const Dictionary>(owned_by_nobody(unpacking->complete()));
    cache_.keep(dictionary, unpacked_bytes());
    pages_fetched_ = 0;
    return dictionary;
}

std::optional<Vector> StringSegment::fetch(const Type& type, Selection codes) const {
    if (pages() <= 2) {
        return std::nullopt;
    }
    const bool may_unpack = has_room_to_unpack();
    if (may_unpack && codes.size() > max_fetched_rows) {
        return std::nullopt;
    }
    std::vector<std::uint32_t> entries(codes.begin(), codes.end());
    std::ranges::sort(entries);
    entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
    std::vector<std::size_t> entry_pages(entries.size());
    std::size_t wanted_pages = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        entry_pages[i] = page_of(entries[i]);
        wanted_pages += i == 0 || entry_pages[i] != entry_pages[i - 1] ? 1 : 0;
    }
    // Once fetches have cost half of what unpacking everything would, more are likely to come.
    const std::size_t fetched = pages_fetched_ += wanted_pages;
    if (may_unpack && fetched > pages() / 2) {
        return std::nullopt;
    }

    const Vector texts = read_entries(type, entries, entry_pages, !may_unpack);
    std::vector<std::uint32_t> places(codes.size());
    for (std::size_t row = 0; row < codes.size(); ++row) {
        places[row] = std::ranges::lower_bound(entries, codes[row]) - entries.begin();
    }
    return texts.take(places);
}

Buffer StringSegment::read_page(std::size_t page, bool by_cache) const {
    const std::size_t extent = first_page_extent_ + page;
    if (by_cache) {
        return extents_.load(extent);
    }
    Buffer bytes(extents_.unpacked_size(extent));
    extents_.unpack(extent, bytes.as<char>());
    return bytes;
}

Vector StringSegment::read_entries(const Type& type, Selection entries, std::span<const std::size_t> pages,
                                   bool by_cache) const {
    const Buffer start_buffer = offsets_.read(0, entries);
    const Buffer end_buffer = offsets_.read(1, entries);
    const auto* starts = start_buffer.as<const std::uint64_t>();
    const auto* ends = end_buffer.as<const std::uint64_t>();
    const auto copies = std::make_shared<Arena>();
    Vector texts = Vector::allocate(type, entries.size());
    texts.keep_alive(copies);
    Buffer page;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        if (i == 0 || pages[i] != pages[i - 1]) {
            page = read_page(pages[i], by_cache);
        }
        const char* text = page.as<char>() + (starts[i] - page_starts_[pages[i]].byte);
        texts.mutable_values<std::string_view>()[i] = copies->store({text, ends[i] - starts[i]});
    }
    return texts;
}

}  // namespace howdah
