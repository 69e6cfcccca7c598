#include "exec/functions/dates/zone_table.h"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>

namespace howdah {

ZoneTable::ZoneTable(const TimeZone& zone) : zone_(zone) {
    for (std::int64_t index = 0; Span & span : spans_) {
        const TimeZone::Period first = zone.period_at((index << span_bits) - seconds_per_day);
        const std::int64_t end = (++index << span_bits) + seconds_per_day;
        span.offset = first.offset;
        if (first.end < end) {
            const TimeZone::Period second = zone.period_at(first.end);
            span.change = std::clamp<std::int64_t>(first.end, 0, UINT32_MAX);
            span.step = second.offset - first.offset;
            is_complete_ = is_complete_ && second.end >= end;
        }
        granularity_ = std::gcd(granularity_, std::gcd(span.offset, span.step));
    }
    for (std::size_t day = 0; day < midnights_.size(); ++day) {
        midnights_[day] =
            std::max<std::int64_t>(start_instant(zone, static_cast<std::int64_t>(day) * seconds_per_day), 0);
    }
}

const ZoneTable* ZoneTable::of(const TimeZone& zone) {
    thread_local const ZoneTable* latest = nullptr;
    if (latest == nullptr || &latest->zone_ != &zone) {
        static std::mutex mutex;
        static auto& tables = *new std::map<const TimeZone*, std::unique_ptr<ZoneTable>>();
        const std::scoped_lock lock(mutex);
        std::unique_ptr<ZoneTable>& table = tables[&zone];
        if (!table) {
            table = std::unique_ptr<ZoneTable>(new ZoneTable(zone));
        }
        latest = table.get();
    }
    return latest->is_complete_ ? latest : nullptr;
}

}  // namespace howdah
