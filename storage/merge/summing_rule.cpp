#include <algorithm>
#include <map>
#include <numeric>

#include "core/physical.h"
#include "storage/merge/merge_rule.h"
#include "storage/merge/runs.h"
#include "storage/part/part.h"

namespace howdah {
namespace {

/// As differences of running totals, since a loop over each short run would be mispredicted at its end.
template <typename T>
void add_integer_runs(const T* values, Selection bounds, T* __restrict sums, std::uint8_t* __restrict stays) {
    CountedVector<T> totals(bounds.back() + 1);
    totals[0] = 0;
    std::partial_sum(values, values + bounds.back(), totals.data() + 1);
    for (std::size_t run = 0; run + 1 < bounds.size(); ++run) {
        sums[run] = totals[bounds[run + 1]] - totals[bounds[run]];
        stays[run] |= static_cast<std::uint8_t>(sums[run] != 0);
    }
}

/// Integers wrap around, so the unsigned type serves both signs.
template <typename T>
void add_runs(const Vector& values, Selection bounds, T* sums, std::uint8_t* stays) {
    const std::uint8_t* nulls = values.nulls();
    if (std::is_integral_v<T> && nulls == nullptr) {
        return add_integer_runs(values.values<T>(), bounds, sums, stays);
    }
    for (std::size_t run = 0; run + 1 < bounds.size(); ++run) {
        T sum = 0;
        for (std::uint32_t row = bounds[run]; row < bounds[run + 1]; ++row) {
            sum += nulls != nullptr && nulls[row] != 0 ? T{0} : values.values<T>()[row];
        }
        sums[run] = sum;
        stays[run] |= static_cast<std::uint8_t>(sum != 0);
    }
}

/// A Bool's sum is whether any is true.
void unite_runs(const Vector& values, Selection bounds, std::uint8_t* sums, std::uint8_t* stays) {
    for (std::size_t run = 0; run + 1 < bounds.size(); ++run) {
        sums[run] = 0;
        for (std::uint32_t row = bounds[run]; row < bounds[run + 1]; ++row) {
            sums[run] |= values.is_null(row) ? 0 : values.values<std::uint8_t>()[row];
        }
        stays[run] |= sums[run];
    }
}

/// The sum of a Nullable column is NULL if all its terms are. That, and not 0, is what lets a row go.
Buffer find_null_sums(const Vector& values, Selection bounds, std::uint8_t* stays) {
    Buffer nulls(bounds.size());
    for (std::size_t run = 0; run + 1 < bounds.size(); ++run) {
        const bool all_null =
            values.nulls() != nullptr &&
            std::all_of(values.nulls() + bounds[run], values.nulls() + bounds[run + 1], std::identity());
        nulls.as<std::uint8_t>()[run] = all_null ? 1 : 0;
        stays[run] |= all_null ? 0 : 1;
    }
    return nulls;
}

/// The sum of each run. Sets `stays[run]` if that is not the type's default.
Vector sum_runs(const Vector& values, Selection bounds, std::uint8_t* stays) {
    const Type& type = values.type();
    Vector sums = Vector::allocate(type, bounds.size() - 1);
    const auto add = [&]<typename T>() { add_runs(values, bounds, sums.mutable_values<T>(), stays); };
    if (type.id() == TypeId::boolean) {
        unite_runs(values, bounds, sums.mutable_values<std::uint8_t>(), stays);
    } else if (type.id() == TypeId::float32) {
        add.operator()<float>();
    } else if (type.id() == TypeId::float64) {
        add.operator()<double>();
    } else {
        visit_width(width_of(type.physical()), add);
    }
    return type.is_nullable() ? sums.with_nulls(find_null_sums(values, bounds, stays)) : sums;
}

/// The arrays of a Nested column whose name ends in `Map`. Its first array holds keys, as do those whose names end in
/// `ID`, `Key` or `Type`; the others hold the values to be summed for each key.
struct SummedMap {
    std::vector<std::size_t> columns;  // Keys first.
    std::size_t keys = 0;
};

std::vector<SummedMap> find_maps(const Schema& schema, const std::function<bool(std::size_t)>& is_key) {
    std::map<std::string_view, std::vector<std::size_t>> nested;
    for (std::size_t column = 0; column < schema.size(); ++column) {
        const std::string_view name = schema[column].name;
        const std::string_view parent = name.substr(0, name.find('.'));
        if (parent != name && parent.ends_with("Map") && schema[column].type.id() == TypeId::array) {
            nested[parent].push_back(column);
        }
    }
    std::vector<SummedMap> maps;
    for (const auto& entry : nested) {
        const std::vector<std::size_t>& columns = entry.second;
        const auto holds_keys = [&](std::size_t column) {
            const std::string& name = schema[column].name;
            return column == columns.front() || name.ends_with("ID") || name.ends_with("Key") || name.ends_with("Type");
        };
        const auto fits = [&](std::size_t column) {
            const Type& element = schema[column].type.element();
            return !is_key(column) &&
                   (holds_keys(column) ? !element.is_nested() && !element.is_float() : is_summable(element));
        };
        SummedMap map;
        std::ranges::copy_if(columns, std::back_inserter(map.columns), holds_keys);
        map.keys = map.columns.size();
        std::ranges::remove_copy_if(columns, std::back_inserter(map.columns), holds_keys);
        if (map.keys < columns.size() && std::ranges::all_of(columns, fits)) {
            maps.push_back(std::move(map));
        }
    }
    return maps;
}

/// A row for each element of `arrays`: the number of its run, then its value in each of them.
Chunk list_entries(std::span<const Vector> arrays, Selection bounds) {
    std::vector<Vector> flat;
    std::ranges::transform(arrays, std::back_inserter(flat), &Vector::flatten);
    std::vector<CountedVector<std::uint32_t>> positions(flat.size());
    CountedVector<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < bounds.back(); ++row) {
        // Inserts see to it that the sizes agree. If a mutation has made them differ, merges must still go on.
        const auto size_in = [&](const Vector& array) { return array.values<Slice>()[row].size; };
        const std::uint32_t size = size_in(std::ranges::min(flat, {}, size_in));
        rows.insert(rows.end(), size, row);
        for (std::size_t i = 0; i < flat.size(); ++i) {
            positions[i].resize(rows.size());
            std::iota(positions[i].end() - size, positions[i].end(), flat[i].values<Slice>()[row].begin);
        }
    }
    Chunk entries{{run_numbers(bounds).take(rows)}, rows.size()};
    for (std::size_t i = 0; i < flat.size(); ++i) {
        entries.columns.push_back(flat[i].elements().take(positions[i]));
    }
    return entries;
}

/// For each run, a map with the sums for each key, in the order of the keys, but for those whose sums are all zero.
void sum_map(const SummedMap& map, std::span<const Vector> arrays, Selection bounds, Reduction& reduction) {
    const Chunk entries = list_entries(arrays, bounds);
    const RowGroups groups =
        group_equal_rows({{entries.columns.begin(), entries.columns.begin() + 1 + map.keys}, entries.rows});
    Chunk sums = entries.take(groups.order);
    CountedVector<std::uint8_t> stays(groups.bounds.size(), 0);
    sums.rows = groups.bounds.size() - 1;
    for (std::size_t i = 0; i < sums.columns.size(); ++i) {
        sums.columns[i] = i <= map.keys ? sums.columns[i].take(Selection(groups.bounds).first(sums.rows))
                                        : sum_runs(sums.columns[i], groups.bounds, stays.data());
    }
    CountedVector<std::uint32_t> kept(stays.size());
    kept.resize(select_flagged(stays.data(), stays.size(), kept.data()));
    sums = sums.take(kept);

    CountedVector<Slice> slices(bounds.size() - 1, Slice{});
    for (std::uint32_t entry = sums.rows; entry-- > 0;) {
        Slice& slice = slices[sums.columns[0].values<std::uint32_t>()[entry]];
        slice = {entry, slice.size + 1};
    }
    const Buffer shared = Buffer::adopt(std::move(slices));
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        reduction.computed.push_back(
            {map.columns[i], Vector::from_slices(arrays[i].type(), bounds.size() - 1, shared, sums.columns[i + 1])});
    }
}

class SummingRule final : public MergeRule {
public:
    SummingRule(std::vector<std::size_t> columns, std::vector<SummedMap> maps, MergeRulePtr others)
        : columns_(std::move(columns)), maps_(std::move(maps)), others_(std::move(others)) {}

    /// A part may hold rows of zeros that no merge has seen, unless one of its columns has no zero at all.
    bool keeps_lone_rows(const Part& part) const override {
        if (!maps_.empty()) {
            return false;
        }
        return columns_.empty() || std::ranges::any_of(columns_, [&](std::size_t column) {
                   const ColumnSummary summary = part.summary(column);
                   const bool nullable = part.schema()[column].type.is_nullable();
                   return nullable ? summary.nulls == 0 : summary.range && !summary.range->contains(0);
               });
    }

    void check(const Chunk& rows) const override {
        if (others_) {
            others_->check(rows);
        }
    }

    std::vector<std::size_t> inputs() const override {
        std::vector<std::size_t> all = columns_;
        for (const SummedMap& map : maps_) {
            all.insert(all.end(), map.columns.begin(), map.columns.end());
        }
        if (others_) {
            std::ranges::copy(others_->inputs(), std::back_inserter(all));
        }
        return all;
    }

    Reduction reduce(const Chunk& inputs, Selection bounds) const override {
        const std::size_t runs = bounds.size() - 1;
        CountedVector<std::uint8_t> stays(runs, columns_.empty() || !maps_.empty() || others_ ? 1 : 0);
        Reduction reduction{.rows = CountedVector<std::uint32_t>(runs)};
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            reduction.computed.push_back({columns_[i], sum_runs(inputs.columns[i].flatten(), bounds, stays.data())});
        }
        for (const SummedMap& map : maps_) {
            sum_map(map, std::span(inputs.columns).subspan(reduction.computed.size(), map.columns.size()), bounds,
                    reduction);
        }
        if (others_) {
            const Chunk rest{{inputs.columns.begin() + std::ssize(reduction.computed), inputs.columns.end()},
                             inputs.rows};
            std::ranges::move(others_->reduce(rest, bounds).computed, std::back_inserter(reduction.computed));
        }
        reduction.rows.resize(select_flagged(stays.data(), runs, reduction.rows.data()));
        if (reduction.rows.size() < runs) {
            for (Reduction::Column& column : reduction.computed) {
                column.values = column.values.take(reduction.rows);
            }
        }
        for (std::uint32_t& row : reduction.rows) {
            row = bounds[row];
        }
        return reduction;
    }

private:
    std::vector<std::size_t> columns_;
    std::vector<SummedMap> maps_;
    MergeRulePtr others_;
};

}  // namespace

MergeRulePtr summing_rule(const PartLayout& layout, const std::vector<std::size_t>& columns,
                          const std::vector<std::size_t>& fixed, MergeRulePtr others) {
    const std::vector<std::size_t> taken = others ? others->inputs() : std::vector<std::size_t>();
    const auto is_key = [&](std::size_t column) {
        return std::ranges::count(layout.sorting_key, column) + std::ranges::count(fixed, column) != 0;
    };
    std::vector<std::size_t> summed;
    for (std::size_t column = 0; column < layout.schema.size(); ++column) {
        const bool chosen = columns.empty() || std::ranges::count(columns, column) != 0;

        if (chosen && !is_key(column) && std::ranges::count(taken, column) == 0 &&
            is_summable(layout.schema[column].type)) {
            summed.push_back(column);
        }
    }
    return std::make_shared<SummingRule>(std::move(summed), find_maps(layout.schema, is_key), std::move(others));
}

bool is_summable(const Type& type) {
    return type.is_number();
}

}  // namespace howdah
