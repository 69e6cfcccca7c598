#include "exec/operators/top_bound.h"

#include "core/physical.h"

namespace howdah {
namespace {

Chunk chunk_of(const Vector& keys) {
    return {{keys}, keys.size()};
}

template <typename Keep>
CountedVector<std::uint32_t> rows_where(std::size_t count, const Keep& keep) {
    CountedVector<std::uint8_t> flags(count);
    std::uint8_t* __restrict flag = flags.data();
    for (std::size_t row = 0; row < count; ++row) {
        flag[row] = static_cast<std::uint8_t>(keep(row));
    }
    CountedVector<std::uint32_t> rows(count);
    rows.resize(select_flagged(flags.data(), count, rows.data()));
    return rows;
}

CountedVector<std::uint32_t> integers_within(const Vector& keys, IntegerRange range) {
    if (range.empty()) {
        return {};
    }
    const Vector flat = keys.flatten();
    return visit_integer(keys.type().physical(), [&]<typename T>() {
        return rows_where(keys.size(),
                          [values = flat.values<T>(), min = static_cast<T>(range.min), max = static_cast<T>(range.max)](
                              std::size_t row) { return (min <= values[row]) & (values[row] <= max); });
    });
}

}  // namespace

void TopBound::tighten(const Vector& keys, std::size_t row) {
    const SortKey order{0, order_.descending, order_.nulls_first};
    const std::scoped_lock lock(mutex_);
    if (!bound_ || compare_rows(chunk_of(keys), row, chunk_of(*bound_), 0, {&order, 1}) < 0) {
        bound_ = keys.slice(row, 1).compact();
    }
}

std::optional<Vector> TopBound::current() const {
    const std::scoped_lock lock(mutex_);
    return bound_;
}

std::optional<IntegerRange> TopBound::range() const {
    const std::optional<Vector> bound = current();
    if (!bound || bound->type().is_nullable()) {
        return std::nullopt;
    }
    std::optional<IntegerRange> range = range_of(bound->type().physical());
    if (range) {
        const Int128 value = bound->value_at(0).as_integer();
        const int margin = ties_lose_ ? 1 : 0;
        if (order_.descending) {
            range->min = value + margin;
        } else {
            range->max = value - margin;
        }
    }
    return range;
}

std::optional<CountedVector<std::uint32_t>> TopBound::survivors(const Vector& keys) const {
    const std::optional<Vector> bound = current();
    if (!bound) {
        return std::nullopt;
    }
    if (const std::optional<IntegerRange> wanted = range(); wanted && keys.nulls() == nullptr) {
        return integers_within(keys, *wanted);
    }
    const int losing = ties_lose_ ? 0 : 1;
    if (keys.type().is_string() && keys.nulls() == nullptr && !bound->is_null(0)) {
        const Vector flat = keys.flatten();
        return rows_where(keys.size(), [&, limit = bound->string_at(0)](std::size_t row) {
            const std::string_view text = flat.values<std::string_view>()[row];
            return (order_.descending ? limit.compare(text) : text.compare(limit)) < losing;
        });
    }
    const SortKey order{0, order_.descending, order_.nulls_first};
    return rows_where(keys.size(), [&, rows = chunk_of(keys), limit = chunk_of(*bound)](std::size_t row) {
        return compare_rows(rows, row, limit, 0, {&order, 1}) < losing;
    });
}

}  // namespace howdah
