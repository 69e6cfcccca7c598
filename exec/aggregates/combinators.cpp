#include "exec/aggregates/combinators.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/error.h"
#include "core/vector_builder.h"
#include "exec/aggregates/row_bytes.h"

namespace howdah {
namespace {

/// Passes everything on to the states of another aggregator. Subclasses change a part of that.
class Forwarding : public States {
public:
    explicit Forwarding(const Aggregator& inner) : inner_(inner.make_states()) {}

    void resize(std::size_t groups) override { inner_->resize(groups); }
    void add(std::span<const Vector> arguments, const Groups& groups) override { inner_->add(arguments, groups); }
    void merge(const States& other, Selection from, Selection to) override {
        inner_->merge(*static_cast<const Forwarding&>(other).inner_, from, to);
    }
    Vector results(Selection groups) const override { return inner_->results(groups); }
    Vector serialize(Selection groups) const override { return inner_->serialize(groups); }
    void merge_serialized(std::span<const std::string_view> states, Selection groups) override {
        inner_->merge_serialized(states, groups);
    }

protected:
    States& inner() const { return *inner_; }

private:
    std::unique_ptr<States> inner_;
};

template <typename Wrapper, typename... Arguments>
Aggregator wrapping(const Aggregator& inner, const Type& result, const Arguments&... arguments) {
    Aggregator outer = aggregator_of<Wrapper>(result, inner, arguments...);
    outer.shows_order = inner.shows_order;
    outer.keeps_values = inner.keeps_values;
    return outer;
}

enum class Substitute : std::uint8_t { null, type_default };

class IfNoRows final : public Forwarding {
public:
    IfNoRows(const Aggregator& inner, Substitute substitute) : Forwarding(inner), substitute_(substitute) {}

    void resize(std::size_t groups) override {
        is_empty_.resize(groups, 1);
        inner().resize(groups);
    }

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        std::uint8_t* is_empty = is_empty_.data();
        for (const std::uint32_t group : groups.ids) {
            is_empty[group] = 0;
        }
        inner().add(arguments, groups);
    }

    void merge(const States& other, Selection from, Selection to) override {
        for (std::size_t index = 0; index < from.size(); ++index) {
            is_empty_[to[index]] &= static_cast<const IfNoRows&>(other).is_empty_[from[index]];
        }
        Forwarding::merge(other, from, to);
    }

    Vector results(Selection groups) const override {
        const Vector results = inner().results(groups);
        if (substitute_ == Substitute::type_default) {
            CountedVector<std::uint32_t> sources(groups.size());
            for (std::uint32_t row = 0; row < groups.size(); ++row) {
                sources[row] = is_empty_[groups[row]] != 0 ? groups.size() : row;
            }
            return concatenate(results.type(), std::array{results, Vector::defaults(results.type(), 1)}).take(sources);
        }
        const Buffer nulls = flags_of(groups);
        for (std::size_t row = 0; results.nulls() != nullptr && row < groups.size(); ++row) {
            nulls.as<std::uint8_t>()[row] |= results.nulls()[row];
        }
        return results.with_nulls(nulls);
    }

    Vector serialize(Selection groups) const override {
        const std::array columns{Vector::from_buffer(TypeId::uint8, groups.size(), flags_of(groups)),
                                 inner().serialize(groups)};
        return encode_rows(columns, stored_types());
    }

    void merge_serialized(std::span<const std::string_view> states, Selection groups) override {
        const std::vector<Vector> columns = decode_rows(states, stored_types());
        for (std::size_t row = 0; row < groups.size(); ++row) {
            is_empty_[groups[row]] &= columns[0].values<std::uint8_t>()[row];
        }
        inner().merge_serialized({columns[1].values<std::string_view>(), states.size()}, groups);
    }

private:
    static std::array<Type, 2> stored_types() { return {TypeId::uint8, TypeId::string}; }

    Buffer flags_of(Selection groups) const {
        Buffer flags(groups.size());
        std::ranges::transform(groups, flags.as<std::uint8_t>(), [&](std::uint32_t group) { return is_empty_[group]; });
        return flags;
    }

    Substitute substitute_;
    CountedVector<std::uint8_t> is_empty_;
};

/// Clears `keep` for each row whose flag in `column` is zero, or with `wanted` false, is not zero.
void keep_where(const Vector& column, const std::uint8_t* flags, bool wanted, std::span<std::uint8_t> keep) {
    if (!column.is_constant()) {
        for (std::size_t row = 0; row < keep.size(); ++row) {
            keep[row] &= static_cast<std::uint8_t>((flags[row] != 0) == wanted);
        }
    } else if ((flags[0] != 0) != wanted) {
        std::ranges::fill(keep, 0);
    }
}

class SkippingRows final : public Forwarding {
public:
    SkippingRows(const Aggregator& inner, RowFilter filter)
        : Forwarding(inner), filter_(filter), passes_arguments_(inner.reads_arguments) {}

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const Selection rows = rows_to_keep(arguments, groups.rows());
        if (rows.empty()) {
            return;
        }
        const bool keeps_all = rows.size() == groups.rows();
        std::vector<Vector> kept;
        if (passes_arguments_) {
            for (const Vector& argument : arguments.first(arguments.size() - (filter_.has_condition ? 1 : 0))) {
                const Vector values = filter_.skips_nulls ? argument.without_nulls() : argument;
                kept.push_back(keeps_all ? values : values.take(rows));
            }
        }
        inner().add(kept, keeps_all ? groups : groups_of(rows, groups));
    }

private:
    Selection rows_to_keep(std::span<const Vector> arguments, std::size_t rows) {
        keep_.assign(rows, 1);
        for (const Vector& argument : arguments) {
            if (argument.nulls() != nullptr && (filter_.skips_nulls || &argument == &arguments.back())) {
                keep_where(argument, argument.nulls(), false, keep_);
            }
        }
        if (filter_.has_condition) {
            keep_where(arguments.back(), arguments.back().values<std::uint8_t>(), true, keep_);
        }
        rows_.resize(rows);
        return {rows_.data(), select_flagged(keep_.data(), rows, rows_.data())};
    }

    Groups groups_of(Selection rows, const Groups& all) {
        if (!all.has_runs()) {
            ids_.resize(rows.size());
            std::ranges::transform(rows, ids_.begin(), [&](std::uint32_t row) { return all.ids[row]; });
            return {.ids = ids_};
        }
        ids_.clear();
        run_ends_.clear();
        all.for_each_run([&, kept = std::uint32_t{0}](std::uint32_t group, std::size_t begin, std::size_t end) mutable {
            const std::uint32_t kept_in_run = std::accumulate(keep_.data() + begin, keep_.data() + end, 0U);
            if (kept_in_run != 0) {
                kept += kept_in_run;
                ids_.push_back(group);
                run_ends_.push_back(kept);
            }
        });
        return {.ids = ids_, .run_ends = run_ends_.data()};
    }

    RowFilter filter_;
    bool passes_arguments_;
    CountedVector<std::uint8_t> keep_;
    CountedVector<std::uint32_t> rows_;
    CountedVector<std::uint32_t> ids_;
    CountedVector<std::uint32_t> run_ends_;
};

class OverElements final : public Forwarding {
public:
    using Forwarding::Forwarding;

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        std::vector<Vector> arrays(arguments.size());
        std::ranges::transform(arguments, arrays.begin(), &Vector::flatten);
        CountedVector<std::uint32_t> ids;
        const std::vector<Vector> elements = elements_side_by_side(arrays, groups, ids);
        if (!ids.empty()) {
            inner().add(elements, {.ids = ids});
        }
    }
};

class ChangingResults final : public Forwarding {
public:
    ChangingResults(const Aggregator& inner, ResultChange change) : Forwarding(inner), change_(std::move(change)) {}

    Vector results(Selection groups) const override { return change_(inner().results(groups)); }

private:
    ResultChange change_;
};

class Preparing final : public Forwarding {
public:
    Preparing(const Aggregator& inner, ArgumentChange change) : Forwarding(inner), change_(std::move(change)) {}

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        inner().add(change_(arguments), groups);
    }

private:
    ArgumentChange change_;
};

/// A state is stored as a string for each part.
class SideBySide final : public States {
public:
    SideBySide(const std::vector<SidePart>& parts, Type result)
        : result_(std::move(result)), stored_types_(parts.size(), TypeId::string) {
        for (const SidePart& part : parts) {
            parts_.push_back(part.aggregator.make_states());
            positions_.push_back(part.arguments);
        }
    }

    void resize(std::size_t groups) override {
        std::ranges::for_each(parts_, [&](const auto& part) { part->resize(groups); });
    }

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        for (std::size_t part = 0; part < parts_.size(); ++part) {
            std::vector<Vector> own(positions_[part].size());
            std::ranges::transform(positions_[part], own.begin(),
                                   [&](std::size_t position) { return arguments[position]; });
            parts_[part]->add(own, groups);
        }
    }

    void merge(const States& other, Selection from, Selection to) override {
        for (std::size_t part = 0; part < parts_.size(); ++part) {
            parts_[part]->merge(*static_cast<const SideBySide&>(other).parts_[part], from, to);
        }
    }

    Vector results(Selection groups) const override {
        return Vector::from_fields(result_, groups.size(), of_each_part(&States::results, groups));
    }
    Vector serialize(Selection groups) const override {
        return encode_rows(of_each_part(&States::serialize, groups), stored_types_);
    }

    void merge_serialized(std::span<const std::string_view> states, Selection groups) override {
        const std::vector<Vector> columns = decode_rows(states, stored_types_);
        for (std::size_t part = 0; part < parts_.size(); ++part) {
            parts_[part]->merge_serialized({columns[part].values<std::string_view>(), states.size()}, groups);
        }
    }

private:
    std::vector<Vector> of_each_part(Vector (States::*get)(Selection) const, Selection groups) const {
        std::vector<Vector> columns(parts_.size());
        std::ranges::transform(parts_, columns.begin(), [&](const auto& part) { return (*part.*get)(groups); });
        return columns;
    }

    Type result_;
    std::vector<Type> stored_types_;
    std::vector<std::unique_ptr<States>> parts_;
    std::vector<std::vector<std::size_t>> positions_;
};

class GivingStates final : public Forwarding {
public:
    GivingStates(const Aggregator& inner, Type type) : Forwarding(inner), type_(std::move(type)) {}

    Vector results(Selection groups) const override { return inner().serialize(groups).with_type(type_); }

private:
    Type type_;
};

class TakingStates final : public Forwarding {
public:
    using Forwarding::Forwarding;

    /// A column's default, the empty string, is the state of no rows.
    void add(std::span<const Vector> arguments, const Groups& groups) override {
        states_.clear();
        ids_.clear();
        groups.for_each_row([&](std::uint32_t group, std::size_t row) {
            if (const std::string_view state = arguments[0].string_at(row); !state.empty()) {
                states_.push_back(state);
                ids_.push_back(group);
            }
        });
        try {
            inner().merge_serialized(states_, ids_);
        } catch (const Error& error) {
            if (error.state() != SqlState::data_corrupted) {
                throw;
            }
            throw Error(SqlState::invalid_binary_representation, "a value is not a state of type {}",
                        arguments[0].type().name());
        }
    }

private:
    CountedVector<std::string_view> states_;
    CountedVector<std::uint32_t> ids_;
};

/// The `count` elements of flat `arrays`, in order.
Vector elements_of(const Vector& arrays, std::size_t count) {
    const std::span slices(arrays.values<Slice>(), arrays.size());
    const auto has_gap = [](Slice slice, Slice next) { return slice.begin + slice.size != next.begin; };
    if (count != 0 && std::ranges::adjacent_find(slices, has_gap) == slices.end()) {
        return arrays.elements().slice(slices[0].begin, count);
    }
    CountedVector<std::uint32_t> positions(count);
    auto next = positions.begin();
    for (const Slice slice : slices) {
        std::iota(next, next + slice.size, slice.begin);
        next += slice.size;
    }
    return arrays.elements().take(positions);
}

std::size_t count_elements(std::span<const Slice> slices) {
    return std::accumulate(slices.begin(), slices.end(), std::size_t{0},
                           [](std::size_t sum, Slice slice) { return sum + slice.size; });
}

void check_same_sizes(std::span<const Slice> first, std::span<const Slice> second) {
    const auto [own, other] = std::ranges::mismatch(first, second, {}, &Slice::size, &Slice::size);
    if (own != first.end()) {
        throw Error(SqlState::invalid_parameter_value,
                    "the arrays given to an aggregate function differ in size: {} and {}", own->size, other->size);
    }
}

}  // namespace

std::vector<Vector> elements_side_by_side(std::span<const Vector> arrays, const Groups& groups,
                                          CountedVector<std::uint32_t>& ids) {
    const std::span slices(arrays[0].values<Slice>(), groups.rows());
    ids.resize(count_elements(slices));
    groups.for_each_run([&, next = ids.data()](std::uint32_t group, std::size_t begin, std::size_t end) mutable {
        next = std::fill_n(next, count_elements(slices.subspan(begin, end - begin)), group);
    });
    std::vector<Vector> elements;
    for (const Vector& array : arrays) {
        if (array.values<Slice>() != slices.data()) {
            check_same_sizes(slices, {array.values<Slice>(), slices.size()});
        }
        elements.push_back(elements_of(array, ids.size()));
    }
    return elements;
}

Aggregator default_if_no_rows(const Aggregator& inner) {
    return wrapping<IfNoRows>(inner, inner.result, Substitute::type_default);
}

Aggregator preparing(const Aggregator& inner, const ArgumentChange& change) {
    return wrapping<Preparing>(inner, inner.result, change);
}

Aggregator side_by_side(const std::vector<SidePart>& parts) {
    std::vector<Type> fields(parts.size());
    std::ranges::transform(parts, fields.begin(), [](const SidePart& part) { return part.aggregator.result; });
    const Type result = Type::tuple(std::move(fields));
    Aggregator whole = aggregator_of<SideBySide>(result, parts, result);
    for (const SidePart& part : parts) {
        whole.shows_order |= part.aggregator.shows_order;
        whole.keeps_values |= part.aggregator.keeps_values;
    }
    return whole;
}

Aggregator changing_values(const Aggregator& inner, const Type& result,
                           const std::function<Value(const Value&)>& change) {
    return changing_results(inner, result, [=](const Vector& values) {
        VectorBuilder changed(result);
        for (std::size_t row = 0; row < values.size(); ++row) {
            changed.append_value(change(values.value_at(row)));
        }
        return changed.finish();
    });
}

Aggregator null_if_no_rows(const Aggregator& inner) {
    Aggregator outer = wrapping<IfNoRows>(inner, inner.result.nullable(), Substitute::null);
    outer.reads_arguments = inner.reads_arguments;
    return outer;
}

Aggregator skipping_rows(const Aggregator& inner, RowFilter filter) {
    return wrapping<SkippingRows>(inner, inner.result, filter);
}

Aggregator over_elements(const Aggregator& inner) {
    return wrapping<OverElements>(inner, inner.result);
}

Aggregator changing_results(const Aggregator& inner, const Type& result, const ResultChange& change) {
    return wrapping<ChangingResults>(inner, result, change);
}

Aggregator giving_states(const Aggregator& inner, const Type& type) {
    return wrapping<GivingStates>(inner, type, type);
}

Aggregator taking_states(const Aggregator& inner) {
    return wrapping<TakingStates>(inner, inner.result);
}

}  // namespace howdah
