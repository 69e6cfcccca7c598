#include <cmath>
#include <limits>

#include "exec/aggregates/registry.h"
#include "exec/aggregates/row_bytes.h"

namespace howdah {
namespace {

class GroupArrays final : public States {
public:
    GroupArrays(Type result, std::uint64_t max_size) : result_(std::move(result)), max_size_(max_size) {}

    void resize(std::size_t groups) override { lists_.resize(groups); }

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const Vector values = encode_rows(arguments);
        groups.for_each_row([&](std::uint32_t group, std::size_t row) { append(group, 1, values.string_at(row)); });
    }

    void merge(const States& other, Selection from, Selection to) override {
        for (std::size_t index = 0; index < from.size(); ++index) {
            const List& list = static_cast<const GroupArrays&>(other).lists_[from[index]];
            append(to[index], list.size, list.view());
        }
    }

    Vector results(Selection groups) const override {
        VectorBuilder arrays(result_);
        for (const std::uint32_t group : groups) {
            ByteReader reader(lists_[group].view());
            for (std::uint64_t left = std::min(lists_[group].size, max_size_); left > 0; --left) {
                decode_value(reader, arrays.child(0));
            }
            arrays.close_nested();
        }
        return arrays.finish();
    }

    void write(std::uint32_t group, ByteWriter& writer) const override {
        writer.write_varint(lists_[group].size);
        writer.write_string(lists_[group].view());
    }

    void merge_written(std::uint32_t group, ByteReader& reader) override {
        const std::uint64_t size = reader.read_varint();
        append(group, size, reader.read_string());
    }

private:
    /// Encoded values, one after another. A merge can leave more than `max_size_` of them.
    struct List {
        std::uint64_t size = 0;
        CountedVector<char> bytes;

        std::string_view view() const { return {bytes.data(), bytes.size()}; }
    };

    void append(std::uint32_t group, std::uint64_t values, std::string_view bytes) {
        List& list = lists_[group];
        if (list.size < max_size_) {
            list.size += values;
            list.bytes.insert(list.bytes.end(), bytes.begin(), bytes.end());
        }
    }

    Type result_;
    std::uint64_t max_size_;
    CountedVector<List> lists_;
};

std::uint64_t max_size_of(const UnboundCall& call) {
    if (call.constants.empty()) {
        return std::numeric_limits<std::uint64_t>::max();
    }
    const double size = call.number_constant(0);
    if (size < 1 || size != std::floor(size)) {
        throw Error(SqlState::invalid_parameter_value, "the size for {} must be a positive integer, not {}", call.name,
                    size);
    }
    return static_cast<std::uint64_t>(std::min(size, 0x1p63));
}

Aggregator bind_group_array(UnboundCall& call) {
    const Type result = Type::array(call.arguments[0]);
    Aggregator aggregator = aggregator_of<GroupArrays>(result, result, max_size_of(call));
    aggregator.shows_order = true;
    return aggregator;
}

}  // namespace

void register_group_arrays(AggregateRegistry& registry) {
    registry.push_back(
        {.description = {"groupArray", "The values other than NULL, in order. groupArray(n)(x) keeps the first n.",
                         "groupArray(number)", "[0,1,2,3]"},
         .aliases = {"array_agg"},
         .bind = bind_group_array,
         .max_constants = 1});
    registry.push_back({.description = {"groupUniqArray", "The distinct values other than NULL, in any order.",
                                        "groupUniqArray(intDiv(number, 4))", "[0]"},
                        .bind = bind_group_array,
                        .max_constants = 1,
                        .is_distinct = true});
}

}  // namespace howdah
