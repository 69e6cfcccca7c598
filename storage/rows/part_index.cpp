#include "storage/rows/part_index.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>

#include "core/error.h"
#include "core/hash.h"
#include "core/parallel.h"
#include "storage/log/sealed.h"
#include "storage/part/column_reader.h"
#include "storage/part/disk_part.h"
#include "storage/state/background.h"

namespace howdah {
namespace {

/// The magic has eight bytes, which keeps the entries aligned.
constexpr SealedKind index_file{"howdahIX"};

/// Those of the keys in `range`.
CountedVector<std::uint64_t> build_entries(const Part& part, const HashedIndex& index, std::uint64_t position_mask,
                                           std::size_t range, std::size_t ranges) {
    const std::pair<KeyHash, KeyHash> wanted = hash_range(range, ranges);
    CountedVector<std::uint64_t> entries;
    entries.reserve(std::min(part.rows(), part.rows() / ranges + block_rows));
    std::mutex mutex;
    parallel_for(part.blocks(), [&](std::size_t block) {
        const std::size_t first_row = block * block_rows;
        CountedVector<KeyHash> keys(std::min(block_rows, part.rows() - first_row));
        index.hash_block(part, block, keys.data());
        std::size_t count = 0;
        for (std::size_t row = 0; row < keys.size(); ++row) {
            const KeyHash key = keys[row];
            keys[count] = (key & ~position_mask) | (first_row + row);
            count += key != no_key && key >= wanted.first && key <= wanted.second ? 1 : 0;
        }
        const std::lock_guard lock(mutex);
        entries.insert(entries.end(), keys.data(), keys.data() + count);
    });
    sort_keys(entries);
    return entries;
}

Vector build_in_memory(const Part& part, const HashedIndex& index, std::uint64_t position_mask) {
    CountedVector<std::uint64_t> entries = build_entries(part, index, position_mask, 0, 1);
    const std::size_t count = entries.size();
    return Vector::from_buffer(TypeId::uint64, count, Buffer::adopt(std::move(entries)));
}

void build_in_file(const Part& part, const HashedIndex& index, std::uint64_t position_mask, FileSystem& files,
                   const Path& file) {
    const std::size_t ranges = hash_ranges_for(part.rows());
    std::size_t range = 0;
    CountedVector<std::uint64_t> entries;
    write_sealed(files, file, index_file, [&]() -> std::optional<std::string_view> {
        entries = CountedVector<std::uint64_t>();
        if (range == ranges) {
            return std::nullopt;
        }
        entries = build_entries(part, index, position_mask, range++, ranges);
        return std::string_view(reinterpret_cast<const char*>(entries.data()), entries.size() * sizeof(std::uint64_t));
    });
}

Vector read_entries(FileSystem& files, const Path& file) {
    const MappedFile mapped = files.map(file);
    const std::string_view body = unseal(index_file, mapped.bytes, file);
    return Vector::from_buffer(TypeId::uint64, body.size() / sizeof(std::uint64_t), Buffer(mapped.owner, body.data()));
}

/// The file is not synced: its checksum tells if a crash has torn it.
Vector load_entries(const Part& part, const HashedIndex& index, std::uint64_t position_mask, FileSystem& files) {
    const MemoryBudgetScope shared_by_all(nullptr);
    const auto* on_disk = dynamic_cast<const DiskPart*>(&part);
    if (on_disk == nullptr || part.rows() < block_rows) {
        return build_in_memory(part, index, position_mask);
    }
    const Path file = on_disk->folder() / fmt::format("{:016x}.index", hash_bytes(index.identity));
    Vector entries;
    if (files.exists(file) && attempt("read an index", [&] { entries = read_entries(files, file); })) {
        return entries;
    }
    const bool is_stored = attempt("store an index", [&] {
        build_in_file(part, index, position_mask, files, file);
        entries = read_entries(files, file);
    });
    return is_stored ? entries : build_in_memory(part, index, position_mask);
}

/// `std::lower_bound` for entries that are spread evenly: it starts where `wanted` should be, and gallops from there.
const std::uint64_t* lower_bound_of(std::span<const std::uint64_t> entries, std::uint64_t wanted) {
    std::size_t begin = (static_cast<UInt128>(wanted) * entries.size()) >> 64;
    std::size_t end = begin;
    for (std::size_t step = 16; begin > 0 && entries[begin - 1] >= wanted; step *= 4) {
        end = begin;
        begin -= std::min(begin, step);
    }
    for (std::size_t step = 16; end < entries.size() && entries[end] < wanted; step *= 4) {
        begin = end;
        end = std::min(entries.size(), end + step);
    }
    return std::lower_bound(entries.data() + begin, entries.data() + end, wanted);
}

}  // namespace

PartIndex::PartIndex(const Part& part, const HashedIndex& index, FileSystem& files)
    : position_mask_(std::bit_ceil(part.rows()) - 1),
      entries_(part.skip_index(index.identity, [&] { return load_entries(part, index, position_mask_, files); })) {}

std::span<const std::uint64_t> PartIndex::find(KeyHash key) const {
    const std::span entries(entries_.values<std::uint64_t>(), entries_.size());
    const std::uint64_t* begin = lower_bound_of(entries, key & ~position_mask_);
    const std::uint64_t* end = begin;
    while (end != entries.data() + entries.size() && *end <= (key | position_mask_)) {
        ++end;
    }
    return {begin, end};
}

std::span<const std::uint64_t> PartIndex::find(KeyHash least, KeyHash greatest) const {
    const std::span entries(entries_.values<std::uint64_t>(), entries_.size());
    return {std::ranges::lower_bound(entries, least & ~position_mask_),
            std::ranges::upper_bound(entries, greatest | position_mask_)};
}

std::pair<KeyHash, KeyHash> hash_range(std::size_t index, std::size_t count) {
    const KeyHash rest = UINT64_MAX / count;
    return {index * (rest + 1), index * (rest + 1) + rest};
}

std::size_t hash_ranges_for(std::size_t rows) {
    return std::bit_ceil(rows * sizeof(KeyHash) / (memory_limit() / 8) + 1);
}

void find_row_ids(const Part& part, std::span<const RowId> ids,
                  const std::function<void(std::size_t index, std::uint32_t position)>& found) {
    const Vector firsts = part.primary_index().columns[0].flatten();
    const std::span starts(firsts.values<RowId>(), firsts.size() - 1);
    const RowId last = firsts.values<RowId>()[starts.size()];
    const bool has_no_gaps = last - starts.front() + 1 == part.rows();
    const std::unique_ptr<ColumnReader> reader = part.read_column(part.schema().size() - 1);
    Vector granule;
    std::size_t granule_start = SIZE_MAX;
    for (auto id = std::ranges::lower_bound(ids, starts.front()); id != ids.end() && *id <= last; ++id) {
        if (has_no_gaps) {
            found(id - ids.begin(), *id - starts.front());
            continue;
        }
        const std::size_t start = (std::ranges::upper_bound(starts, *id) - starts.begin() - 1) * granule_rows;
        if (std::exchange(granule_start, start) != start) {
            granule = reader->read(start, std::min(granule_rows, part.rows() - start)).flatten();
        }
        const std::span stored(granule.values<RowId>(), granule.size());
        if (const auto place = std::ranges::lower_bound(stored, *id); place != stored.end() && *place == *id) {
            found(id - ids.begin(), start + (place - stored.begin()));
        }
    }
}

void sort_keys(std::span<KeyHash> keys) {
    if (keys.size() > 1) {
        thread_local const hwy::Sorter sorter;
        sorter(keys.data(), keys.size(), hwy::SortAscending());
    }
}

}  // namespace howdah
