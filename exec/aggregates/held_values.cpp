#include "exec/aggregates/held_values.h"

#include <algorithm>
#include <bit>
#include <concepts>
#include <numeric>

#include "core/ordering.h"
#include "core/physical.h"
#include "core/vector_builder.h"

namespace howdah {
namespace {

template <typename T>
class HeldNumbers final : public HeldValues {
public:
    explicit HeldNumbers(const Type& type) : type_(type), default_(Vector::defaults(type, 1).values<T>()[0]) {}

    void resize(std::size_t groups) override { held_.resize(groups, default_); }
    void set(std::uint32_t group, const Vector& values, std::size_t row) override { held_[group] = at(values, row); }

    void set_each(Selection groups, const Vector& values, Selection rows) override {
        for (std::size_t index = 0; index < groups.size(); ++index) {
            held_[groups[index]] = at(values, rows[index]);
        }
    }

    void copy_each(Selection groups, const HeldValues& other, Selection sources) override {
        for (std::size_t index = 0; index < groups.size(); ++index) {
            held_[groups[index]] = static_cast<const HeldNumbers&>(other).held_[sources[index]];
        }
    }

    std::optional<Winners> hold_extremes(const Vector& values, const Groups& groups, Extreme extreme,
                                         std::uint8_t* is_empty) override {
        if constexpr (std::floating_point<T>) {
            return std::nullopt;
        } else {
            const Vector flat = values.flatten();
            const T flip = extreme == Extreme::least ? static_cast<T>(-1) : 0;  // Turns the order around.
            Winners winners{CountedVector<std::uint32_t>(flat.size()), CountedVector<std::uint32_t>(flat.size())};
            std::size_t count = 0;
            groups.for_each_row([&, numbers = flat.values<T>(), held = held_.data()](std::uint32_t group,
                                                                                     std::size_t row) {
                if (static_cast<T>(numbers[row] ^ flip) > static_cast<T>(held[group] ^ flip) || is_empty[group] != 0) {
                    held[group] = numbers[row];
                    is_empty[group] = 0;
                    // Of neighbours in one group, only the last matters.
                    count -= count > 0 && winners.groups[count - 1] == group ? 1 : 0;
                    winners.groups[count] = group;
                    winners.rows[count++] = row;
                }
            });
            winners.groups.resize(count);
            winners.rows.resize(count);
            return winners;
        }
    }

    Vector get(Selection groups) const override {
        Vector values = Vector::allocate(type_, groups.size());
        std::ranges::transform(groups, values.mutable_values<T>(), [&](std::uint32_t group) { return held_[group]; });
        return values;
    }

    int compare(const Vector& values, std::size_t row, std::uint32_t group) const override {
        const T value = at(values, row);
        const T held = held_[group];
        if (is_nan(value) || is_nan(held)) {
            return int{is_nan(value)} - int{is_nan(held)};
        }
        return int{value > held} - int{value < held};
    }

    void for_each_contender(const Vector& values, const Groups& groups, Extreme extreme, const std::uint8_t* is_empty,
                            const RowVisitor& visit) override {
        const Vector flat = values.flatten();
        const T* numbers = flat.values<T>();
        const T* held = held_.data();
        const bool wants_least = extreme == Extreme::least;
        groups.for_each_row([&, numbers, held](std::uint32_t group, std::size_t row) {
            const bool loses = wants_least ? numbers[row] > held[group] : numbers[row] < held[group];
            if (!loses || is_empty[group] != 0) [[unlikely]] {
                visit(group, row);
            }
        });
    }

private:
    static T at(const Vector& values, std::size_t row) { return values.values<T>()[values.is_constant() ? 0 : row]; }
    static bool is_nan(T value) { return value != value; }  // NOLINT(misc-redundant-expression)

    Type type_;
    T default_;
    CountedVector<T> held_;
};

class HeldStrings final : public HeldValues {
public:
    explicit HeldStrings(const Type& type) : type_(type), default_(Vector::defaults(type, 1).string_at(0)) {}

    void resize(std::size_t groups) override {
        if (groups < held_.size()) {
            std::ranges::fill(losers_, ~0ULL);
        }
        held_.resize(groups, default_);
    }
    void set(std::uint32_t group, const Vector& values, std::size_t row) override {
        held_[group] = values.string_at(row);
    }

    void set_each(Selection groups, const Vector& values, Selection rows) override {
        for (std::size_t index = 0; index < groups.size(); ++index) {
            prefetch(groups, index);
            held_[groups[index]] = values.string_at(rows[index]);
        }
    }

    void copy_each(Selection groups, const HeldValues& other, Selection sources) override {
        const auto& source = static_cast<const HeldStrings&>(other);
        for (std::size_t index = 0; index < groups.size(); ++index) {
            prefetch(groups, index);
            source.prefetch(sources, index);
            held_[groups[index]] = source.held_[sources[index]];
        }
    }

    Vector get(Selection groups) const override {
        std::size_t size = 0;
        for (const std::uint32_t group : groups) {
            size += held_[group].size();
        }
        const Buffer bytes(size);
        Vector strings = Vector::allocate(type_, groups.size());
        strings.keep_alive(bytes.owner());
        char* next = bytes.as<char>();
        for (std::size_t index = 0; index < groups.size(); ++index) {
            const Text& text = held_[groups[index]];
            strings.mutable_values<std::string_view>()[index] = {next, text.size()};
            next = std::ranges::copy(text, next).out;
        }
        return strings;
    }

    int compare(const Vector& values, std::size_t row, std::uint32_t group) const override {
        return values.string_at(row).compare(held_[group]);
    }

    void for_each_contender(const Vector& values, const Groups& groups, Extreme extreme, const std::uint8_t* is_empty,
                            const RowVisitor& visit) override {
        find_untried(values, groups);
        constexpr std::size_t prefetch_distance = 16;
        for (std::size_t index = 0; index < untried_.size(); ++index) {
            const Offer& ahead = untried_[std::min(index + prefetch_distance, untried_.size() - 1)];
            __builtin_prefetch(values.string_at(ahead.row).data());
            const auto [group, row] = untried_[index];
            const int order = compare(values, row, group);
            if ((extreme == Extreme::least ? order <= 0 : order >= 0) || is_empty[group] != 0) {
                visit(group, row);
            } else if (!losers_.empty()) {
                losers_[values.codes()[row] & (losers_.size() - 1)] = pair_of(group, values.codes()[row]);
            }
        }
    }

private:
    using Text = std::basic_string<char, std::char_traits<char>, CountedAllocator<char>>;

    struct Offer {
        std::uint32_t group;
        std::uint32_t row;
    };

    void prefetch(Selection groups, std::size_t index) const {
        __builtin_prefetch(&held_[groups[std::min(index + 16, groups.size() - 1)]]);
    }

    static std::uint64_t pair_of(std::uint32_t group, std::uint32_t code) { return std::uint64_t{group} << 32 | code; }

    /// Lists the rows, but for those whose dictionary entry is remembered to have lost in their group.
    void find_untried(const Vector& values, const Groups& groups) {
        constexpr std::size_t max_losers = 1 << 14;
        if (values.dictionary() != dictionary_) {
            dictionary_ = values.dictionary();
            losers_.assign(dictionary_ ? std::min(std::bit_ceil(dictionary_->values.size()), max_losers) : 0, ~0ULL);
        }
        untried_.resize(groups.rows());
        std::size_t count = 0;
        groups.for_each_row(
            [&, codes = values.codes(), mask = losers_.size() - 1](std::uint32_t group, std::size_t row) {
                untried_[count] = {group, static_cast<std::uint32_t>(row)};
                count += losers_.empty() || losers_[codes[row] & mask] != pair_of(group, codes[row]) ? 1 : 0;
            });
        untried_.resize(count);
    }

    Type type_;
    Text default_;
    CountedVector<Text> held_;
    std::shared_ptr<const Dictionary> dictionary_;
    CountedVector<std::uint64_t> losers_;  // Groups and codes of `dictionary_`, placed by the code's low bits.
    CountedVector<Offer> untried_;
};

class HeldTuples final : public HeldValues {
public:
    explicit HeldTuples(const Type& type) : type_(type) {
        for (const Type& field : type.fields()) {
            fields_.push_back(make(field));
        }
    }

    void resize(std::size_t groups) override {
        for (const auto& field : fields_) {
            field->resize(groups);
        }
    }

    void set(std::uint32_t group, const Vector& values, std::size_t row) override {
        for (std::size_t field = 0; field < fields_.size(); ++field) {
            fields_[field]->set(group, values.fields()[field], values.is_constant() ? 0 : row);
        }
    }

    Vector get(Selection groups) const override {
        std::vector<Vector> fields(fields_.size());
        std::ranges::transform(fields_, fields.begin(), [&](const auto& field) { return field->get(groups); });
        return Vector::from_fields(type_, groups.size(), std::move(fields));
    }

    int compare(const Vector& values, std::size_t row, std::uint32_t group) const override {
        int order = 0;
        for (std::size_t field = 0; field < fields_.size() && order == 0; ++field) {
            order = fields_[field]->compare(values.fields()[field], values.is_constant() ? 0 : row, group);
        }
        return order;
    }

    /// The first field decides nearly every row. This is why ties are contenders too.
    void for_each_contender(const Vector& values, const Groups& groups, Extreme extreme, const std::uint8_t* is_empty,
                            const RowVisitor& visit) override {
        fields_[0]->for_each_contender(values.flatten().fields()[0], groups, extreme, is_empty, visit);
    }

private:
    Type type_;
    std::vector<std::unique_ptr<HeldValues>> fields_;
};

/// A flag beside the value, which is the type's default under a NULL.
class HeldNullables final : public HeldValues {
public:
    explicit HeldNullables(const Type& type)
        : values_(make(type.nullable(false))), default_(Vector::defaults(type.nullable(false), 1)) {}

    void resize(std::size_t groups) override {
        is_null_.resize(groups, 1);
        values_->resize(groups);
    }

    void set(std::uint32_t group, const Vector& values, std::size_t row) override {
        is_null_[group] = values.is_null(row) ? 1 : 0;
        values.is_null(row) ? values_->set(group, default_, 0) : values_->set(group, values, row);
    }

    Vector get(Selection groups) const override {
        Buffer nulls(groups.size());
        std::ranges::transform(groups, nulls.as<std::uint8_t>(), [&](std::uint32_t group) { return is_null_[group]; });
        return values_->get(groups).with_nulls(std::move(nulls));
    }

    int compare(const Vector& values, std::size_t row, std::uint32_t group) const override {
        const bool has_null = values.is_null(row) || is_null_[group] != 0;
        return has_null ? int{values.is_null(row)} - is_null_[group] : values_->compare(values, row, group);
    }

private:
    std::unique_ptr<HeldValues> values_;
    Vector default_;
    CountedVector<std::uint8_t> is_null_;
};

/// Any type, as a vector of one row for each group.
class HeldRows final : public HeldValues {
public:
    explicit HeldRows(const Type& type) : default_(Vector::defaults(type, 1)) {}

    void resize(std::size_t groups) override { held_.resize(groups, default_); }
    void set(std::uint32_t group, const Vector& values, std::size_t row) override {
        held_[group] = values.slice(row, 1).compact();
    }

    Vector get(Selection groups) const override {
        VectorBuilder builder(default_.type());
        for (const std::uint32_t group : groups) {
            builder.append_row(held_[group], 0);
        }
        return builder.finish();
    }

    int compare(const Vector& values, std::size_t row, std::uint32_t group) const override {
        return compare_rows(values, row, held_[group], 0);
    }

private:
    Vector default_;
    CountedVector<Vector> held_;
};

}  // namespace

std::unique_ptr<HeldValues> HeldValues::make(const Type& type) {
    const Physical physical = type.physical();
    if (type.is_nullable()) {
        return std::make_unique<HeldNullables>(type);
    }
    if (physical == Physical::array || (physical == Physical::tuple && type.fields().empty())) {
        return std::make_unique<HeldRows>(type);
    }
    if (physical == Physical::tuple) {
        return std::make_unique<HeldTuples>(type);
    }
    if (physical == Physical::string) {
        return std::make_unique<HeldStrings>(type);
    }
    return visit_number(
        physical, [&]<typename T>() -> std::unique_ptr<HeldValues> { return std::make_unique<HeldNumbers<T>>(type); });
}

void HeldValues::set_each(Selection groups, const Vector& values, Selection rows) {
    for (std::size_t index = 0; index < groups.size(); ++index) {
        set(groups[index], values, rows[index]);
    }
}

void HeldValues::copy_each(Selection groups, const HeldValues& other, Selection sources) {
    CountedVector<std::uint32_t> rows(groups.size());
    std::iota(rows.begin(), rows.end(), 0);
    set_each(groups, other.get(sources), rows);
}

std::optional<HeldValues::Winners> HeldValues::hold_extremes(const Vector& /*values*/, const Groups& /*groups*/,
                                                             Extreme /*extreme*/, std::uint8_t* /*is_empty*/) {
    return std::nullopt;
}

void HeldValues::for_each_contender(const Vector& /*values*/, const Groups& groups, Extreme /*extreme*/,
                                    const std::uint8_t* /*is_empty*/, const RowVisitor& visit) {
    groups.for_each_row(std::cref(visit));
}

}  // namespace howdah
