// A bitmap is stored as the number of its members and the gap before each. The state of no rows is the empty string.
#include <algorithm>

#include "exec/aggregates/bitmap.h"
#include "exec/aggregates/object_states.h"
#include "exec/aggregates/registry.h"
#include "exec/functions/function.h"

namespace howdah {
namespace {

/// A union is put in order only when it has doubled in size, and when it is read.
struct GrowingBitmap {
    Bitmap members;
    std::size_t ordered = 0;
    bool has_rows = false;

    void order_if_grown() {
        if (members.size() > 2 * ordered + 1024) {
            normalize(members);
            ordered = members.size();
        }
    }
    Bitmap whole() const {
        Bitmap copy = members;
        normalize(copy);
        return copy;
    }
};

class Bitmaps final : public ObjectStates<GrowingBitmap> {
public:
    explicit Bitmaps(SetOperation operation) : operation_(operation) {}

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        if (!arguments[0].type().is_integer()) {
            groups.for_each_row([&](std::uint32_t group, std::size_t row) {
                include(states_[group], decode_bitmap(arguments[0].string_at(row)));
            });
            return;
        }
        const Vector members = as_members(arguments[0]);
        groups.for_each_row([&](std::uint32_t group, std::size_t row) {
            states_[group].has_rows = true;
            states_[group].members.push_back(members.values<std::uint64_t>()[row]);
            states_[group].order_if_grown();
        });
    }

    Vector results(Selection groups) const override {
        Vector counts = Vector::allocate(TypeId::uint64, groups.size());
        std::ranges::transform(groups, counts.mutable_values<std::uint64_t>(),
                               [&](std::uint32_t group) { return states_[group].whole().size(); });
        return counts;
    }

private:
    void include(GrowingBitmap& state, const Bitmap& members) const {
        if (operation_ == SetOperation::either || !state.has_rows) {
            state.members.insert(state.members.end(), members.begin(), members.end());
            state.order_if_grown();
        } else {
            state.members = combined(state.members, members, operation_);
        }
        state.has_rows = true;
    }

    void merge_one(GrowingBitmap& state, const GrowingBitmap& other) const override {
        if (other.has_rows) {
            include(state, other.members);
        }
    }
    void write(const GrowingBitmap& state, ByteWriter& out) const override {
        out.write_raw(state.has_rows ? encode_bitmap(state.whole()) : "");
    }
    void read_into(GrowingBitmap& state, ByteReader& in) const override {
        if (!in.at_end()) {
            include(state, decode_bitmap(in.rest()));
        }
    }

    SetOperation operation_;
};

Aggregator combining_bitmaps(SetOperation operation) {
    Aggregator aggregator = aggregator_of<Bitmaps>(TypeId::uint64, operation);
    aggregator.keeps_values = true;
    return aggregator;
}

Aggregator bind_of_integers(UnboundCall& call) {
    if (!call.arguments[0].is_integer()) {
        throw call.wrong_argument("an integer");
    }
    return combining_bitmaps(SetOperation::either);
}

template <SetOperation operation>
Aggregator bind_of_bitmaps(UnboundCall& call) {
    if (!bitmap_member_type(call.arguments[0])) {
        throw call.wrong_argument("states of groupBitmap");
    }
    return combining_bitmaps(operation);
}

}  // namespace

std::optional<Type> bitmap_member_type(const Type& type) {
    constexpr std::array<std::string_view, 5> names = {"groupBitmap", "groupBitmapIf", "groupBitmapAnd",
                                                       "groupBitmapOr", "groupBitmapXor"};
    if (type.id() != TypeId::aggregate_function || std::ranges::count(names, type.signature().name) == 0) {
        return std::nullopt;
    }
    const Type& argument = type.signature().arguments[0];
    return argument.is_integer() ? argument.bare() : bitmap_member_type(argument);
}

void normalize(Bitmap& members) {
    const auto unordered = std::ranges::is_sorted_until(members);
    std::sort(unordered, members.end());
    std::inplace_merge(members.begin(), unordered, members.end());
    members.erase(std::unique(members.begin(), members.end()), members.end());
}

Bitmap combined(const Bitmap& first, const Bitmap& second, SetOperation operation) {
    Bitmap result;
    const auto out = std::back_inserter(result);
    switch (operation) {
        case SetOperation::either: std::ranges::set_union(first, second, out); break;
        case SetOperation::both: std::ranges::set_intersection(first, second, out); break;
        case SetOperation::only_one: std::ranges::set_symmetric_difference(first, second, out); break;
        case SetOperation::only_first: std::ranges::set_difference(first, second, out); break;
    }
    return result;
}

std::string encode_bitmap(const Bitmap& bitmap) {
    ByteWriter out;
    out.write_varint(bitmap.size());
    std::uint64_t previous = 0;
    for (const std::uint64_t member : bitmap) {
        out.write_varint(member - std::exchange(previous, member));
    }
    return out.finish();
}

Bitmap decode_bitmap(std::string_view state) {
    ByteReader in(state);
    Bitmap bitmap;
    for (std::uint64_t left = state.empty() ? 0 : in.read_varint(); left > 0; --left) {
        bitmap.push_back(in.read_varint() + (bitmap.empty() ? 0 : bitmap.back()));
    }
    if (!in.at_end() || std::ranges::adjacent_find(bitmap, std::greater_equal()) != bitmap.end()) {
        throw Error(SqlState::data_corrupted, "a bitmap is malformed");
    }
    return bitmap;
}

Vector as_members(const Vector& integers) {
    const Type bits = Type::integer(false, width_of(integers.type().physical()));
    return cast_vector(integers.with_type(bits), TypeId::uint64, CastMode::convert, {}).flatten();
}

void register_bitmaps(AggregateRegistry& registry) {
    registry.push_back({.description = {"groupBitmap", "Counts the distinct integers. Its state is a bitmap.",
                                        "groupBitmap(number % 3)", "3"},
                        .bind = bind_of_integers});
    registry.push_back({.description = {"groupBitmapAnd", "Counts the members of every bitmap.",
                                        "groupBitmapAnd(bitmapBuild([number, 9]))", "1"},
                        .bind = bind_of_bitmaps<SetOperation::both>});
    registry.push_back({.description = {"groupBitmapOr", "Counts the members of any bitmap.",
                                        "groupBitmapOr(bitmapBuild([number, 9]))", "5"},
                        .bind = bind_of_bitmaps<SetOperation::either>});
    registry.push_back({.description = {"groupBitmapXor", "Counts the members of an odd number of bitmaps.",
                                        "groupBitmapXor(bitmapBuild([number, 9]))", "4"},
                        .bind = bind_of_bitmaps<SetOperation::only_one>});
}

}  // namespace howdah
