#include "exec/aggregates/combinators.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <string>

#include "exec/aggregates/row_bytes.h"

namespace howdah {
namespace {

class NullIfNoRows final : public States {
public:
    explicit NullIfNoRows(const Aggregator& inner) : inner_(inner.make_states()) {}

    void resize(std::size_t groups) override {
        is_empty_.resize(groups, 1);
        inner_->resize(groups);
    }

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        for (const std::uint32_t group : groups.ids) {
            is_empty_[group] = 0;
        }
        inner_->add(arguments, groups);
    }

    void merge(const States& other, Selection from, Selection to) override {
        const auto& source = static_cast<const NullIfNoRows&>(other);
        for (std::size_t index = 0; index < from.size(); ++index) {
            is_empty_[to[index]] &= source.is_empty_[from[index]];
        }
        inner_->merge(*source.inner_, from, to);
    }

    Vector results(Selection groups) const override {
        Buffer nulls(groups.size());
        std::ranges::transform(groups, nulls.as<std::uint8_t>(), [&](std::uint32_t group) { return is_empty_[group]; });
        return inner_->results(groups).with_nulls(std::move(nulls));
    }

    void write(std::uint32_t group, ByteWriter& writer) const override {
        writer.write_fixed(is_empty_[group]);
        inner_->write(group, writer);
    }

    void merge_written(std::uint32_t group, ByteReader& reader) override {
        is_empty_[group] &= reader.read_fixed<std::uint8_t>();
        inner_->merge_written(group, reader);
    }

private:
    std::unique_ptr<States> inner_;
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

class SkippingRows final : public States {
public:
    SkippingRows(const Aggregator& inner, bool has_condition)
        : inner_(inner.make_states()), has_condition_(has_condition), passes_arguments_(inner.reads_arguments) {}

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const Selection rows = rows_to_keep(arguments, groups.rows());
        if (rows.empty()) {
            return;
        }
        const bool keeps_all = rows.size() == groups.rows();
        std::vector<Vector> kept;
        if (passes_arguments_) {
            for (const Vector& argument : arguments.first(arguments.size() - (has_condition_ ? 1 : 0))) {
                kept.push_back(keeps_all ? argument.without_nulls() : argument.without_nulls().take(rows));
            }
        }
        inner_->add(kept, keeps_all ? groups : groups_of(rows, groups));
    }

    void resize(std::size_t groups) override { inner_->resize(groups); }
    void merge(const States& other, Selection from, Selection to) override {
        inner_->merge(*static_cast<const SkippingRows&>(other).inner_, from, to);
    }
    Vector results(Selection groups) const override { return inner_->results(groups); }
    void write(std::uint32_t group, ByteWriter& writer) const override { inner_->write(group, writer); }
    void merge_written(std::uint32_t group, ByteReader& reader) override { inner_->merge_written(group, reader); }

private:
    Selection rows_to_keep(std::span<const Vector> arguments, std::size_t rows) {
        keep_.assign(rows, 1);
        for (const Vector& argument : arguments) {
            if (argument.nulls() != nullptr) {
                keep_where(argument, argument.nulls(), false, keep_);
            }
        }
        if (has_condition_) {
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

    std::unique_ptr<States> inner_;
    bool has_condition_;
    bool passes_arguments_;
    CountedVector<std::uint8_t> keep_;
    CountedVector<std::uint32_t> rows_;
    CountedVector<std::uint32_t> ids_;
    CountedVector<std::uint32_t> run_ends_;
};

/// Keeps each group's distinct rows, and runs the inner function only when results are asked for.
class SkippingRepeats final : public States {
public:
    SkippingRepeats(Aggregator inner, std::vector<Type> parameters)
        : inner_(std::move(inner)), parameters_(std::move(parameters)) {}

    void resize(std::size_t groups) override { sets_.resize(groups); }

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const Vector rows = encode_rows(arguments);
        groups.for_each_row([&](std::uint32_t group, std::size_t row) { sets_[group].emplace(rows.string_at(row)); });
    }

    void merge(const States& other, Selection from, Selection to) override {
        for (std::size_t index = 0; index < from.size(); ++index) {
            const RowSet& rows = static_cast<const SkippingRepeats&>(other).sets_[from[index]];
            sets_[to[index]].insert(rows.begin(), rows.end());
        }
    }

    Vector results(Selection groups) const override {
        std::vector<VectorBuilder> builders(parameters_.begin(), parameters_.end());
        CountedVector<std::uint32_t> ids;
        for (std::uint32_t position = 0; position < groups.size(); ++position) {
            for (const std::string& row : sets_[groups[position]]) {
                ByteReader reader(row);
                std::ranges::for_each(builders, [&](VectorBuilder& builder) { decode_value(reader, builder); });
                ids.push_back(position);
            }
        }
        std::vector<Vector> arguments(builders.size());
        std::ranges::transform(builders, arguments.begin(), &VectorBuilder::finish);

        const std::unique_ptr<States> states = inner_.make_states();
        states->resize(groups.size());
        states->add(arguments, {.ids = ids});
        ids.resize(groups.size());
        std::iota(ids.begin(), ids.end(), 0);
        return states->results(ids);
    }

    void write(std::uint32_t group, ByteWriter& writer) const override {
        writer.write_varint(sets_[group].size());
        for (const std::string& row : sets_[group]) {
            writer.write_string(row);
        }
    }

    void merge_written(std::uint32_t group, ByteReader& reader) override {
        for (std::uint64_t left = reader.read_varint(); left > 0; --left) {
            sets_[group].emplace(reader.read_string());
        }
    }

private:
    using RowSet = std::set<std::string, std::less<>, CountedAllocator<std::string>>;

    Aggregator inner_;
    std::vector<Type> parameters_;
    CountedVector<RowSet> sets_;
};

}  // namespace

Aggregator null_if_no_rows(const Aggregator& inner) {
    Aggregator outer = inner;
    outer.result = inner.result.nullable();
    outer.make_states = [inner] { return std::make_unique<NullIfNoRows>(inner); };
    return outer;
}

Aggregator skipping_rows(const Aggregator& inner, bool has_condition) {
    Aggregator outer = aggregator_of<SkippingRows>(inner.result, inner, has_condition);
    outer.shows_order = inner.shows_order;
    return outer;
}

Aggregator skipping_repeats(const Aggregator& inner, const std::vector<Type>& parameters) {
    Aggregator outer = aggregator_of<SkippingRepeats>(inner.result, inner, parameters);
    outer.without_repeats = std::make_shared<Aggregator>(inner);
    return outer;
}

}  // namespace howdah
