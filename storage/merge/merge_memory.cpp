#include "storage/merge/merge_memory.h"

#include <algorithm>
#include <numeric>

#include "core/parallel.h"
#include "storage/part/column_reader.h"
#include "storage/part/portions.h"
#include "storage/state/cancellable_wait.h"

namespace howdah {
namespace {

std::size_t room_for_sources() {
    return memory_limit() / 6;
}

/// What the readers of some sources hold, by column.
class HeldBytes {
public:
    HeldBytes(std::size_t columns, std::span<const std::size_t> deciding) : deciding_(deciding), by_column_(columns) {}

    void add(const Part& source) {
        for (std::size_t column = 0; column < by_column_.size(); ++column) {
            by_column_[column] += source.read_column(column)->most_held_bytes();
        }
    }

    /// At worst, while so many columns are being written.
    std::size_t with(std::size_t written_at_once) const {
        std::vector<std::size_t> others = by_column_;
        std::size_t bytes = 0;
        for (const std::size_t column : deciding_) {
            bytes += std::exchange(others[column], 0);
        }
        std::ranges::sort(others, std::greater());
        others.resize(std::min(others.size(), written_at_once));
        return std::accumulate(others.begin(), others.end(), bytes);
    }

private:
    std::span<const std::size_t> deciding_;
    std::vector<std::size_t> by_column_;
};

HeldBytes held_by(std::span<const PartView> parts, std::span<const std::size_t> deciding) {
    HeldBytes held(parts.front().part->schema().size(), deciding);
    for (const PartView& view : parts) {
        held.add(*view.part);
    }
    return held;
}

std::size_t unpacked_bytes(std::span<const PartView> parts) {
    std::size_t bytes = 0;
    for (const PartView& view : parts) {
        bytes += unpacked_bytes(*view.part);
    }
    return bytes;
}

}  // namespace

bool is_light_merge(std::span<const PartView> parts) {
    return unpacked_bytes(parts) < memory_limit() / 64;
}

std::size_t sources_that_fit(std::span<const PartView> parts, std::span<const std::size_t> deciding) {
    if (is_light_merge(parts)) {
        return parts.size();
    }
    HeldBytes held(parts.front().part->schema().size(), deciding);
    for (std::size_t count = 0; count < parts.size(); ++count) {
        held.add(*parts[count].part);
        if (count >= 2 && held.with(1) > room_for_sources()) {
            return count;
        }
    }
    return parts.size();
}

std::size_t columns_that_fit(std::span<const PartView> parts, std::span<const std::size_t> deciding) {
    std::size_t count = processor_count();
    if (is_light_merge(parts)) {
        return count;
    }
    const HeldBytes held = held_by(parts, deciding);
    while (count > 1 && held.with(count) > room_for_sources()) {
        --count;
    }
    return count;
}

Owner await_room_to_merge(std::span<const PartView> parts, const Cancellation& cancellation) {
    static std::mutex mutex;
    static std::condition_variable ended;
    static std::size_t promised = 0;
    if (is_light_merge(parts)) {
        return nullptr;
    }
    // Beside its sources, a merge holds a batch of rows and the strings that it is writing.
    const std::size_t writing = std::min<std::size_t>(memory_limit() / 6, 1 << 30);
    const std::size_t reading = std::min(held_by(parts, {}).with(processor_count()), room_for_sources());
    const std::size_t needed = std::min(unpacked_bytes(parts), reading + writing);
    const std::size_t room = memory_limit() / 3;
    std::unique_lock lock(mutex);
    wait_until(ended, lock, cancellation, [&] { return promised == 0 || promised + needed <= room; });
    promised += needed;
    lock.unlock();
    return {&promised, [needed](const void* /*promised*/) {
                const std::lock_guard ending(mutex);
                promised -= needed;
                ended.notify_all();
            }};
}

}  // namespace howdah
