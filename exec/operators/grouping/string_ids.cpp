#include "exec/operators/grouping/string_ids.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>

#include "core/error.h"

namespace howdah {
namespace {

constexpr std::uint64_t hash_half = 0xFFFF'FFFF'0000'0000;
constexpr std::size_t max_capacity = std::size_t{1} << 31;
/// Below this, the table grows fourfold, since clearing it costs less than moving its strings again.
constexpr std::size_t small_capacity = 1 << 20;
constexpr std::size_t slots_per_prefetch = 128;
constexpr std::size_t prefetch_distance = 12;

void prefetch_to_write(const void* address) {
#ifdef __x86_64__
    asm("prefetchw %a0" : : "r"(address));  // The baseline instruction set would make the builtin ask only to read.
#else
    __builtin_prefetch(address, 1);
#endif
}

void prefetch_bytes(std::string_view text) {
    __builtin_prefetch(text.data());
    __builtin_prefetch(text.data() + text.size() / 2);
    __builtin_prefetch(text.data() + text.size());
}

/// Without a branch, which half-full slots would defeat.
std::span<std::uint64_t> move_full_to_front(std::span<std::uint64_t> slots) {
    std::size_t full = 0;
    for (const std::uint64_t slot : slots) {
        slots[full] = slot;
        full += static_cast<std::size_t>(slot != 0);
    }
    return slots.first(full);
}

}  // namespace

void StringIds::find_or_add(const Batch& batch, Writer& writer, std::uint32_t* ids) {
    if (batch.texts.empty()) {
        return;
    }
    // A block of ids is no larger than the batch, and only the last one can stay unused.
    const std::size_t claim = 2 * batch.texts.size();
    const std::size_t promised = promised_ids_ += claim;
    std::shared_lock lock(mutex_);
    if (promised > capacity_) {
        lock.unlock();
        grow();
        lock.lock();
    }
    writer.ids_taken_ = 0;
    const std::size_t copied_before = writer.copies_.bytes_held();
    find_all(batch, writer, ids);
    bytes_held_ += writer.copies_.bytes_held() - copied_before;
    promised_ids_ -= claim - writer.ids_taken_;
}

void StringIds::grow() {
    const std::scoped_lock lock(mutex_);
    const std::size_t promised = promised_ids_;
    if (promised <= capacity_) {
        return;
    }
    if (promised > max_capacity) {
        throw Error(SqlState::program_limit_exceeded, "a key cannot have more than {} distinct strings", max_capacity);
    }
    const std::size_t capacity = std::max(std::bit_ceil(promised), capacity_ * (capacity_ < small_capacity ? 4 : 2));
    const int shift = std::countl_zero(capacity);
    Buffer texts(capacity * sizeof(std::string_view));
    Buffer slots(2 * capacity * sizeof(std::uint64_t));
    auto* targets = slots.as<std::uint64_t>();
    std::fill_n(targets, 2 * capacity, 0);
    if (capacity_ != 0) {
        std::memcpy(texts.as<char>(), texts_.as<char>(), next_id_ * sizeof(std::string_view));
    }
    for (const std::uint64_t slot : move_full_to_front({slots_.as<std::uint64_t>(), 2 * capacity_})) {
        std::size_t place = slot >> shift;
        while (targets[place] != 0) {
            place = (place + 1) & (2 * capacity - 1);
        }
        targets[place] = slot;
    }
    texts_ = std::move(texts);
    slots_ = std::move(slots);
    bytes_held_ += (capacity - capacity_) * (sizeof(std::string_view) + 2 * sizeof(std::uint64_t));
    capacity_ = capacity;
    slot_shift_ = shift;
}

/// Trusts equal hashes at first and compares the bytes afterwards, so that each loop can prefetch what it will read.
void StringIds::find_all(const Batch& batch, Writer& writer, std::uint32_t* ids) {
    const std::size_t count = batch.texts.size();
    const auto* texts = texts_.as<const std::string_view>();
    CountedVector<std::uint32_t>& unverified = writer.unverified_;
    unverified.clear();
    for (std::uint32_t row = 0; row < count; ++row) {
        if (row % slots_per_prefetch == 0) {  // In bursts, because a compare-and-swap holds up what follows it.
            for (std::size_t ahead = row; ahead < std::min(row + slots_per_prefetch, count); ++ahead) {
                prefetch_to_write(slots_.as<std::uint64_t>() + (batch.hashes[ahead] >> slot_shift_));
                prefetch_to_write(texts + writer.next_id_ + (ahead - row));
            }
        }
        ids[row] = probe(batch, row, writer, [&](std::uint32_t id) {
            __builtin_prefetch(texts + id);
            unverified.push_back(row);
            return true;
        });
    }
    for (std::size_t index = 0; index < unverified.size(); ++index) {
        const std::uint32_t ahead = unverified[std::min(index + prefetch_distance, unverified.size() - 1)];
        prefetch_bytes(texts[ids[ahead]]);
        prefetch_bytes(batch.texts[ahead]);
        const std::uint32_t row = unverified[index];
        const auto is_same = [&](std::uint32_t id) { return texts[id] == batch.texts[row]; };
        if (!is_same(ids[row])) [[unlikely]] {
            ids[row] = probe(batch, row, writer, is_same);
        }
    }
}

template <typename Accepts>
std::uint32_t StringIds::probe(const Batch& batch, std::size_t row, Writer& writer, Accepts accepts) {
    const std::uint64_t hash = batch.hashes[row] & hash_half;
    for (std::size_t place = hash >> slot_shift_;; place = (place + 1) & (2 * capacity_ - 1)) {
        const std::atomic_ref slot(slots_.as<std::uint64_t>()[place]);
        std::uint64_t found = slot.load(std::memory_order_acquire);
        if (found == 0) {
            if (writer.next_id_ == writer.end_id_) [[unlikely]] {
                take_ids(writer, batch.texts.size());
            }
            texts_.as<std::string_view>()[writer.next_id_] =
                batch.is_lasting ? batch.texts[row] : writer.copies_.store(batch.texts[row]);
            if (slot.compare_exchange_strong(found, hash | writer.next_id_, std::memory_order_acq_rel)) {
                return writer.next_id_++;
            }
        }
        if ((found & hash_half) == hash && accepts(static_cast<std::uint32_t>(found))) {
            return static_cast<std::uint32_t>(found);
        }
    }
}

void StringIds::take_ids(Writer& writer, std::size_t at_most) {
    const std::size_t count = std::min(next_id_.load(std::memory_order_relaxed) / 64 + 1, at_most);
    writer.next_id_ = next_id_.fetch_add(count, std::memory_order_relaxed);
    writer.end_id_ = writer.next_id_ + count;
    writer.ids_taken_ += count;
}

}  // namespace howdah
