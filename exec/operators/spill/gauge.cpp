#include "exec/operators/spill/gauge.h"

#include <algorithm>

#include "core/memory_limit.h"
#include "core/setting_list.h"
#include "core/settings.h"

namespace howdah {
namespace {

/// Less than this share of the limit is never worth spilling: the buffers for it would take as much.
constexpr std::size_t least_share = 128;

}  // namespace

std::size_t statement_memory_limit(const Settings& settings) {
    return settings.max_memory_usage == 0 ? memory_limit() : std::min(settings.max_memory_usage, memory_limit());
}

SpillGauge::SpillGauge(const Settings& settings, std::string_view setting) : limit_(statement_memory_limit(settings)) {
    if (const auto found = settings.others.find(setting); found != settings.others.end()) {
        if (const std::uint64_t bytes = parse_count(found->second).value_or(0); bytes > 0) {
            most_bytes_ = bytes;
        }
    }
}

bool SpillGauge::is_full(std::size_t held_bytes) const {
    return held_bytes >= most_bytes_ || (held_bytes > limit_ / least_share && held_bytes > room());
}

Capacity SpillGauge::capacity(std::size_t bytes_per_row, std::size_t columns) const {
    const auto weigh = [=](const Chunk& chunk) {
        std::size_t bytes = chunk.rows * bytes_per_row;
        for (const Vector& column : std::span(chunk.columns).first(std::min(columns, chunk.columns.size()))) {
            bytes += column.byte_size();
        }
        return bytes;
    };
    return {weigh, [gauge = *this](std::size_t bytes) { return gauge.is_full(bytes); }};
}

std::size_t SpillGauge::room() const {
    return (std::max(available_memory(), limit_ / 4) - limit_ / 4) / 2;
}

SpillGauge SpillGauge::deeper() const {
    SpillGauge gauge = *this;
    gauge.most_bytes_ = SIZE_MAX;
    ++gauge.depth_;
    return gauge;
}

SpillGauge SpillGauge::deepest() const {
    SpillGauge gauge = deeper();
    gauge.depth_ = max_depth;
    return gauge;
}

}  // namespace howdah
