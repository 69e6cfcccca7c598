#pragma once
#include <array>
#include <cstdint>
#include <span>

#include "core/calendar.h"

namespace howdah {

/// The instant at which a period that starts at `local` on the clocks begins: if they skip that time, when they do.
inline std::int64_t start_instant(const TimeZone& zone, std::int64_t local) {
    const std::int64_t instant = zone.from_local(local);
    return zone.is_utc() || zone.to_local(instant) >= local ? instant : zone.period_at(instant).end;
}

/// A zone's offsets over the range of DateTime, in a form that loops can read without a call or a branch.
class ZoneTable {
public:
    /// Made on first use, and kept. Null for the few zones that have reset their clocks twice within four weeks.
    static const ZoneTable* of(const TimeZone& zone);

    std::int32_t offset_at(std::uint32_t instant) const {
        const Span& span = spans_[instant >> span_bits];
        return span.offset + (instant >= span.change ? span.step : 0);
    }

    /// As `TimeZone::from_local`, which it calls only within a day of a change.
    std::int64_t from_local(std::int64_t local) const {
        const auto near = static_cast<std::uint32_t>(local);
        const std::int64_t distance = local - spans_[near >> span_bits].change;
        if (near != local || (distance > -seconds_per_day && distance < seconds_per_day)) [[unlikely]] {
            return zone_.from_local(local);
        }
        return local - offset_at(near);
    }

    /// The most seconds, up to a day, that every offset is a multiple of.
    std::int64_t granularity() const { return granularity_; }

    /// For each of the days from 1970 that DateTime spans, the instant at which it begins, or 0 if that is earlier.
    std::span<const std::uint32_t> midnights() const { return midnights_; }

private:
    static constexpr unsigned span_bits = 21;  // About 24 days.

    /// Also describes the day before and the day after its own instants.
    struct Span {
        std::uint32_t change = 0;
        std::int32_t offset = 0;
        std::int32_t step = 0;  // What the offset grows by at `change`.
    };

    explicit ZoneTable(const TimeZone& zone);

    const TimeZone& zone_;
    bool is_complete_ = true;
    std::int64_t granularity_ = seconds_per_day;
    std::array<std::uint32_t, UINT32_MAX / seconds_per_day> midnights_;
    std::array<Span, (1U << (32 - span_bits))> spans_;
};

}  // namespace howdah
