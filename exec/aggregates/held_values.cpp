#include "exec/aggregates/held_values.h"

#include <algorithm>
#include <optional>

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

    void resize(std::size_t groups) override { held_.resize(groups, default_); }
    void set(std::uint32_t group, const Vector& values, std::size_t row) override {
        held_[group] = values.string_at(row);
    }

    Vector get(Selection groups) const override {
        VectorBuilder builder(type_);
        for (const std::uint32_t group : groups) {
            builder.append_string(held_[group]);
        }
        return builder.finish();
    }

    int compare(const Vector& values, std::size_t row, std::uint32_t group) const override {
        return values.string_at(row).compare(held_[group]);
    }

    void for_each_contender(const Vector& values, const Groups& groups, Extreme extreme, const std::uint8_t* is_empty,
                            const RowVisitor& visit) override {
        constexpr std::size_t prefetch_distance = 16;
        const Vector flat = values.flatten();
        const auto* texts = flat.values<std::string_view>();
        const std::size_t last = flat.size() - 1;
        groups.for_each_row([&](std::uint32_t group, std::size_t row) {
            __builtin_prefetch(texts[std::min(row + prefetch_distance, last)].data());
            const int order = texts[row].compare(held_[group]);
            if ((extreme == Extreme::least ? order <= 0 : order >= 0) || is_empty[group] != 0) {
                visit(group, row);
            }
        });
    }

private:
    using Text = std::basic_string<char, std::char_traits<char>, CountedAllocator<char>>;

    Type type_;
    Text default_;
    CountedVector<Text> held_;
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
    if (type.is_nullable() || physical == Physical::array || (physical == Physical::tuple && type.fields().empty())) {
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

void HeldValues::for_each_contender(const Vector& /*values*/, const Groups& groups, Extreme /*extreme*/,
                                    const std::uint8_t* /*is_empty*/, const RowVisitor& visit) {
    groups.for_each_row(std::cref(visit));
}

}  // namespace howdah
