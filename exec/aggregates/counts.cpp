#include <algorithm>

#include "exec/aggregates/fold.h"
#include "exec/aggregates/registry.h"

namespace howdah {
namespace {

Type count_type() {
    return Type(TypeId::uint64).marked(TypeMark::count);
}

class Counts final : public States {
public:
    void resize(std::size_t groups) override { counts_.resize(groups, 0); }

    void add(std::span<const Vector> /*arguments*/, const Groups& groups) override {
        if (!groups.has_runs()) {
            add_each_row<std::uint64_t>(
                counts_, groups.ids, [](std::uint64_t& count, std::size_t /*row*/) { ++count; },
                [](std::uint64_t& count, std::uint64_t other) { count += other; });
            return;
        }
        groups.for_each_run([counts = counts_.data()](std::uint32_t group, std::size_t begin, std::size_t end) {
            counts[group] += end - begin;
        });
    }

    void merge(const States& other, Selection from, Selection to) override {
        const std::uint64_t* sources = static_cast<const Counts&>(other).counts_.data();
        for (std::size_t index = 0; index < from.size(); ++index) {
            counts_[to[index]] += sources[from[index]];
        }
    }

    Vector results(Selection groups) const override {
        Vector results = Vector::allocate(count_type(), groups.size());
        std::ranges::transform(groups, results.mutable_values<std::uint64_t>(),
                               [&](std::uint32_t group) { return counts_[group]; });
        return results;
    }

    void write(std::uint32_t group, ByteWriter& writer) const override { writer.write_varint(counts_[group]); }
    void merge_written(std::uint32_t group, ByteReader& reader) override { counts_[group] += reader.read_varint(); }

private:
    CountedVector<std::uint64_t> counts_;
};

Aggregator bind_count(UnboundCall& /*call*/) {
    Aggregator aggregator = aggregator_of<Counts>(count_type());
    aggregator.reads_arguments = false;
    return aggregator;
}

}  // namespace

void register_counts(AggregateRegistry& registry) {
    registry.push_back(
        {.description = {"count", "Counts the rows, or those in which the argument is not NULL.", "count()", "4"},
         .bind = bind_count,
         .min_arguments = 0,
         .is_count = true});
    registry.push_back({.description = {"uniqExact", "Counts the distinct values, or combinations of values.",
                                        "uniqExact(number % 3)", "3"},
                        .bind = bind_count,
                        .max_arguments = any_number,
                        .is_count = true,
                        .is_distinct = true});
    registry.push_back({.description = {"uniq", "Counts the distinct values where an estimate would do. It is exact.",
                                        "uniq(number % 3)", "3"},
                        .bind = bind_count,
                        .max_arguments = any_number,
                        .is_count = true,
                        .is_distinct = true});
}

}  // namespace howdah
