#include "storage/merge/merge_rule.h"

#include <algorithm>
#include <numeric>

#include "core/ordering.h"
#include "core/physical.h"
#include "storage/part/part.h"

namespace howdah {
namespace {

class PlainRule final : public MergeRule {
public:
    bool keeps_all_rows() const override { return true; }
    std::vector<std::size_t> inputs() const override { return {}; }

    Reduction reduce(const Chunk& /*inputs*/, Selection bounds) const override {
        Reduction reduction{.rows = CountedVector<std::uint32_t>(bounds.back())};
        std::iota(reduction.rows.begin(), reduction.rows.end(), 0);
        return reduction;
    }
};

class FirstRule final : public MergeRule {
public:
    std::vector<std::size_t> inputs() const override { return {}; }

    Reduction reduce(const Chunk& /*inputs*/, Selection bounds) const override {
        return {.rows = CountedVector<std::uint32_t>(bounds.begin(), bounds.end() - 1)};
    }
};

class ReplacingRule final : public MergeRule {
public:
    explicit ReplacingRule(std::optional<std::size_t> version) : version_(version) {}

    std::vector<std::size_t> inputs() const override {
        return version_ ? std::vector{*version_} : std::vector<std::size_t>();
    }

    Reduction reduce(const Chunk& inputs, Selection bounds) const override {
        Reduction reduction{.rows = CountedVector<std::uint32_t>(bounds.size() - 1)};
        for (std::size_t run = 0; run < reduction.rows.size(); ++run) {
            std::uint32_t winner = version_ ? bounds[run] : bounds[run + 1] - 1;
            for (std::uint32_t row = winner + 1; row < bounds[run + 1]; ++row) {
                if (compare_rows(inputs.columns[0], row, inputs.columns[0], winner) >= 0) {
                    winner = row;
                }
            }
            reduction.rows[run] = winner;
        }
        return reduction;
    }

private:
    std::optional<std::size_t> version_;
};

/// Integers wrap around, so the unsigned type serves both signs.
template <typename T>
void add_runs(const Vector& values, Selection bounds, T* sums, std::uint8_t* stays) {
    const std::uint8_t* nulls = values.nulls();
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

class SummingRule final : public MergeRule {
public:
    explicit SummingRule(std::vector<std::size_t> columns) : columns_(std::move(columns)) {}

    /// A part may hold rows of zeros that no merge has seen, unless one of its columns has no zero at all.
    bool keeps_lone_rows(const Part& part) const override {
        return columns_.empty() || std::ranges::any_of(columns_, [&](std::size_t column) {
                   const ColumnSummary summary = part.summary(column);
                   const bool nullable = part.schema()[column].type.is_nullable();
                   return nullable ? summary.nulls == 0 : summary.range && !summary.range->contains(0);
               });
    }

    std::vector<std::size_t> inputs() const override { return columns_; }

    Reduction reduce(const Chunk& inputs, Selection bounds) const override {
        const std::size_t runs = bounds.size() - 1;
        CountedVector<std::uint8_t> stays(runs, columns_.empty() ? 1 : 0);
        Reduction reduction{.rows = CountedVector<std::uint32_t>(runs)};
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            reduction.computed.push_back({columns_[i], sum_runs(inputs.columns[i].flatten(), bounds, stays.data())});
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
};

}  // namespace

MergeRulePtr plain_rule() {
    return std::make_shared<PlainRule>();
}

MergeRulePtr first_rule() {
    return std::make_shared<FirstRule>();
}

MergeRulePtr replacing_rule(std::optional<std::size_t> version) {
    return std::make_shared<ReplacingRule>(version);
}

MergeRulePtr summing_rule(const PartLayout& layout, const std::vector<std::size_t>& columns,
                          const std::vector<std::size_t>& fixed) {
    std::vector<std::size_t> summed;
    for (std::size_t column = 0; column < layout.schema.size(); ++column) {
        const bool chosen = columns.empty() || std::ranges::count(columns, column) != 0;
        const bool is_key = std::ranges::count(layout.sorting_key, column) + std::ranges::count(fixed, column) != 0;
        if (chosen && !is_key && is_summable(layout.schema[column].type)) {
            summed.push_back(column);
        }
    }
    return std::make_shared<SummingRule>(std::move(summed));
}

bool is_summable(const Type& type) {
    return type.is_number();
}

}  // namespace howdah
