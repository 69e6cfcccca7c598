// The rules that only pick rows.
#include "storage/merge/merge_rule.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/physical.h"
#include "storage/merge/runs.h"
#include "storage/part/part.h"

namespace howdah {
namespace {

using Rows = CountedVector<std::uint32_t>;

/// Calls `pick(begin, end, rows)` for each run, to append the rows that stay.
template <typename Pick>
Reduction pick_from_runs(Selection bounds, Pick pick) {
    Reduction reduction;
    reduction.rows.reserve(bounds.size());
    for (std::size_t run = 0; run + 1 < bounds.size(); ++run) {
        pick(bounds[run], bounds[run + 1], reduction.rows);
    }
    return reduction;
}

/// Throws unless each value of an 8-bit column is one of two.
void check_either(const Vector& column, std::string_view role, std::int8_t first, std::int8_t second) {
    const Vector flat = column.flatten();
    for (std::size_t row = 0; row < flat.size(); ++row) {
        if (const std::int8_t value = flat.values<std::int8_t>()[row]; value != first && value != second) {
            throw Error(SqlState::check_violation, "{} must be {} or {}, not {}", role, int{first}, int{second},
                        static_cast<int>(flat.value_at(row).as_integer()));
        }
    }
}

class PickingRule : public MergeRule {
public:
    bool only_picks_rows() const override { return true; }
    std::vector<std::size_t> inputs() const override { return {}; }
};

class PlainRule final : public PickingRule {
public:
    bool keeps_all_rows() const override { return true; }

    Reduction reduce(const Chunk& /*inputs*/, Selection bounds) const override {
        Reduction reduction{.rows = Rows(bounds.back())};
        std::iota(reduction.rows.begin(), reduction.rows.end(), 0);
        return reduction;
    }
};

class FirstRule final : public PickingRule {
public:
    Reduction reduce(const Chunk& /*inputs*/, Selection bounds) const override {
        return {.rows = Rows(bounds.begin(), bounds.end() - 1)};
    }
};

class ReplacingRule final : public PickingRule {
public:
    ReplacingRule(std::optional<std::size_t> version, std::optional<std::size_t> is_deleted, bool drops_deleted)
        : version_(version), is_deleted_(is_deleted), drops_deleted_(drops_deleted) {}

    bool reduces_in_stages() const override { return !drops_deleted_; }
    bool keeps_lone_rows(const Part& part) const override {
        return !drops_deleted_ || part.summary(*is_deleted_).range->max == 0;
    }
    MergeRulePtr for_final() const override {
        return is_deleted_ ? std::make_shared<ReplacingRule>(version_, is_deleted_, true) : nullptr;
    }
    void check(const Chunk& rows) const override {
        if (is_deleted_) {
            check_either(rows.columns[*is_deleted_], "is_deleted", 0, 1);
        }
    }

    std::vector<std::size_t> inputs() const override {
        std::vector<std::size_t> columns;
        if (version_) {
            columns.push_back(*version_);
        }
        if (drops_deleted_) {
            columns.push_back(*is_deleted_);
        }
        return columns;
    }

    Reduction reduce(const Chunk& inputs, Selection bounds) const override {
        Reduction reduction = version_
                                  ? pick_by_version(inputs.columns.front().flatten(), bounds)
                                  : pick_from_runs(bounds, [](auto, auto end, Rows& rows) { rows.push_back(end - 1); });
        if (drops_deleted_) {
            const Vector deleted = inputs.columns.back().flatten();
            std::erase_if(reduction.rows, [&](std::uint32_t row) { return deleted.values<std::uint8_t>()[row] != 0; });
        }
        return reduction;
    }

private:
    static Reduction pick_by_version(const Vector& versions, Selection bounds) {
        return visit_integer(versions.type().physical(), [&]<typename T>() {
            return pick_from_runs(bounds, [values = versions.values<T>()](auto begin, auto end, Rows& rows) {
                std::uint32_t winner = begin;
                for (std::uint32_t row = begin + 1; row < end; ++row) {
                    winner = values[row] >= values[winner] ? row : winner;
                }
                rows.push_back(winner);
            });
        });
    }

    std::optional<std::size_t> version_;
    std::optional<std::size_t> is_deleted_;
    bool drops_deleted_;
};

/// A rule by which rows of opposite signs cancel.
class SignRule : public PickingRule {
public:
    explicit SignRule(std::size_t sign) : sign_(sign) {}

    bool reduces_in_stages() const override { return false; }
    void check(const Chunk& rows) const override { check_either(rows.columns[sign_], "the sign", 1, -1); }
    std::vector<std::size_t> inputs() const override { return {sign_}; }

protected:
    std::size_t sign() const { return sign_; }

private:
    std::size_t sign_;
};

class CollapsingRule final : public SignRule {
public:
    CollapsingRule(std::size_t sign, bool keeps_negative) : SignRule(sign), keeps_negative_(keeps_negative) {}

    bool keeps_lone_rows(const Part& part) const override {
        return keeps_negative_ || part.summary(sign()).range->min > 0;
    }
    MergeRulePtr for_final() const override { return std::make_shared<CollapsingRule>(sign(), false); }

    Reduction reduce(const Chunk& inputs, Selection bounds) const override {
        const Vector column = inputs.columns.front().flatten();
        return pick_from_runs(bounds, [&, signs = column.values<std::int8_t>()](auto begin, auto end, Rows& rows) {
            std::int64_t balance = 0;
            std::uint32_t first_negative = end;
            std::uint32_t last_positive = end;
            for (std::uint32_t row = begin; row < end; ++row) {
                balance += signs[row] > 0 ? 1 : -1;
                last_positive = signs[row] > 0 ? row : last_positive;
                first_negative = signs[row] > 0 ? first_negative : std::min(first_negative, row);
            }
            if (balance == 0 && last_positive != end - 1) {
                return;
            }
            if (balance <= 0 && keeps_negative_) {
                rows.push_back(first_negative);
            }
            if (balance >= 0) {
                rows.push_back(last_positive);
            }
        });
    }

private:
    bool keeps_negative_;
};

class VersionedCollapsingRule final : public SignRule {
public:
    using SignRule::SignRule;

    Reduction reduce(const Chunk& inputs, Selection bounds) const override {
        const Vector column = inputs.columns.front().flatten();
        return pick_from_runs(bounds, [signs = column.values<std::int8_t>()](auto begin, auto end, Rows& rows) {
            for (std::uint32_t row = begin; row < end; ++row) {
                if (!rows.empty() && rows.back() >= begin && (signs[rows.back()] > 0) != (signs[row] > 0)) {
                    rows.pop_back();
                } else {
                    rows.push_back(row);
                }
            }
        });
    }
};

class DeduplicatingRule final : public MergeRule {
public:
    DeduplicatingRule(MergeRulePtr rule, std::vector<std::size_t> columns)
        : rule_(std::move(rule)), columns_(std::move(columns)) {}

    bool reduces_in_stages() const override { return rule_->reduces_in_stages(); }

    std::vector<std::size_t> inputs() const override {
        std::vector<std::size_t> all = rule_->inputs();
        all.insert(all.end(), columns_.begin(), columns_.end());
        return all;
    }

    Reduction reduce(const Chunk& inputs, Selection bounds) const override {
        const auto own = inputs.columns.end() - std::ssize(columns_);
        Reduction reduction = rule_->reduce({{inputs.columns.begin(), own}, inputs.rows}, bounds);
        // A rule that computes values leaves one row of each key.
        if (reduction.computed.empty() && !reduction.rows.empty()) {
            Chunk compared{{run_numbers(bounds)}, inputs.rows};
            compared.columns.insert(compared.columns.end(), own, inputs.columns.end());
            const RowGroups groups = group_equal_rows(compared.take(reduction.rows));
            Rows oldest;
            for (const std::uint32_t start : Selection(groups.bounds).first(groups.bounds.size() - 1)) {
                oldest.push_back(reduction.rows[groups.order[start]]);
            }
            std::ranges::sort(oldest);
            reduction.rows = std::move(oldest);
        }
        return reduction;
    }

private:
    MergeRulePtr rule_;
    std::vector<std::size_t> columns_;
};

}  // namespace

MergeRulePtr plain_rule() {
    return std::make_shared<PlainRule>();
}

MergeRulePtr first_rule() {
    return std::make_shared<FirstRule>();
}

MergeRulePtr replacing_rule(std::optional<std::size_t> version, std::optional<std::size_t> is_deleted) {
    return std::make_shared<ReplacingRule>(version, is_deleted, false);
}

MergeRulePtr collapsing_rule(std::size_t sign) {
    return std::make_shared<CollapsingRule>(sign, true);
}

MergeRulePtr versioned_collapsing_rule(std::size_t sign) {
    return std::make_shared<VersionedCollapsingRule>(sign);
}

MergeRulePtr deduplicating_rule(MergeRulePtr rule, std::vector<std::size_t> columns) {
    return std::make_shared<DeduplicatingRule>(std::move(rule), std::move(columns));
}

MergeRulePtr final_rule(const MergeRulePtr& rule) {
    const MergeRulePtr other = rule->for_final();
    return other ? other : rule;
}

}  // namespace howdah
