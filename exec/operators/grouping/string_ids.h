#pragma once
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <shared_mutex>
#include <span>
#include <string_view>

#include "core/memory.h"

namespace howdah {

/// Gives each distinct string a number, the same on every thread. Ids start at 1 and are nearly dense.
///
/// It is an open-addressed table that threads fill by compare-and-swap. A slot is the high half of a string's hash,
/// whose highest bits also say where the slot belongs, and then its id; 0 is empty. The table grows between batches.
class StringIds {
public:
    /// One thread's part of the table, which must live as long as the strings are read.
    class Writer {
        friend StringIds;
        std::uint32_t next_id_ = 0;  // Ids are taken in blocks, so that threads rarely share a counter.
        std::uint32_t end_id_ = 0;
        std::size_t ids_taken_ = 0;
        Arena copies_;
        CountedVector<std::uint32_t> unverified_;
    };

    struct Batch {
        std::span<const std::string_view> texts;
        const std::uint64_t* hashes = nullptr;
        /// If true, the bytes outlive the table, and are not copied.
        bool is_lasting = false;
    };

    /// Writes the id of each text. Thread-safe for different writers.
    void find_or_add(const Batch& batch, Writer& writer, std::uint32_t* ids);

    /// Requires: no thread is adding.
    std::string_view text(std::uint32_t id) const { return texts_.as<const std::string_view>()[id]; }
    std::size_t bytes_held() const { return bytes_held_; }

private:
    void grow();
    void find_all(const Batch& batch, Writer& writer, std::uint32_t* ids);
    /// The id of the first string with the row's hash that `accepts`, or else of the row's own, newly added.
    template <typename Accepts>
    std::uint32_t probe(const Batch& batch, std::size_t row, Writer& writer, Accepts accepts);
    void take_ids(Writer& writer, std::size_t at_most);

    std::shared_mutex mutex_;  // Shared for a batch, and exclusive to grow.
    Buffer slots_;             // Twice `capacity_` of them.
    Buffer texts_;             // By id.
    std::size_t capacity_ = 0;
    int slot_shift_ = 0;
    alignas(64) std::atomic<std::size_t> next_id_ = 1;
    /// The ids that are taken, and the most that the batches under way can take.
    std::atomic<std::size_t> promised_ids_ = 1;
    std::atomic<std::size_t> bytes_held_ = 0;
};

}  // namespace howdah
