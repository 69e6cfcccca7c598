// The functions of bitmaps. Each decodes its bitmaps, and works on them as sorted lists.
#include <algorithm>

#include "core/vector_builder.h"
#include "exec/aggregates/aggregate.h"
#include "exec/aggregates/bitmap.h"
#include "exec/functions/aggregate_states.h"
#include "exec/functions/registry.h"

namespace howdah {
namespace {

struct BitmapRow {
    std::vector<Bitmap> bitmaps;
    std::vector<std::uint64_t> numbers;
};
using RowFunction = std::function<Value(const BitmapRow& row)>;

Type member_type(const CallSite& call, std::size_t index = 0) {
    call.require(index < call.size() && bitmap_member_type(call.type(index)));
    return bitmap_member_type(call.type(index)).value();
}

Type bitmap_type(const Type& member) {
    return aggregate_state_type("groupBitmap", {&member, 1}, {});
}

/// Of `bitmaps` bitmaps of one type, and then `numbers` integers.
BoundFunction row_by_row(const CallSite& call, std::size_t bitmaps, std::size_t numbers, const Type& result,
                         const RowFunction& function) {
    call.require(call.size() == bitmaps + numbers);
    for (std::size_t index = 0; index < call.size(); ++index) {
        call.require(index < bitmaps ? member_type(call, index) == member_type(call) : call.type(index).is_integer());
    }
    const auto kernel = [=](std::span<const Vector> arguments, std::size_t rows) {
        std::vector<Vector> integers(numbers);
        std::ranges::transform(arguments.subspan(bitmaps), integers.begin(), as_members);
        VectorBuilder results(result);
        BitmapRow values{std::vector<Bitmap>(bitmaps), std::vector<std::uint64_t>(numbers)};
        for (std::size_t row = 0; row < rows; ++row) {
            for (std::size_t index = 0; index < bitmaps; ++index) {
                if (row == 0 || !arguments[index].is_constant()) {
                    values.bitmaps[index] = decode_bitmap(arguments[index].string_at(row));
                }
            }
            std::ranges::transform(integers, values.numbers.begin(),
                                   [&](const Vector& column) { return column.values<std::uint64_t>()[row]; });
            results.append_value(function(values));
        }
        return results.finish();
    };
    return {.result = result, .kernel = kernel, .may_throw = true};
}

BoundFunction bind_build(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).id() == TypeId::array && call.type(0).element().is_integer() &&
                 !call.type(0).element().is_nullable());
    const Type result = bitmap_type(call.type(0).element());
    const auto kernel = [result](std::span<const Vector> arguments, std::size_t rows) {
        const Vector arrays = arguments[0].flatten();
        const Vector members = as_members(arrays.elements());
        VectorBuilder states(result);
        for (const Slice slice : std::span(arrays.values<Slice>(), rows)) {
            Bitmap bitmap(members.values<std::uint64_t>() + slice.begin,
                          members.values<std::uint64_t>() + slice.begin + slice.size);
            normalize(bitmap);
            states.append_string(encode_bitmap(bitmap));
        }
        return states.finish();
    };
    return {.result = result, .kernel = kernel};
}

BoundFunction bind_to_array(const CallSite& call) {
    return row_by_row(call, 1, 0, Type::array(member_type(call)), [](const BitmapRow& row) {
        Value::List members(row.bitmaps[0].size());
        std::ranges::transform(row.bitmaps[0], members.begin(), Value::integer);
        return Value::list(std::move(members));
    });
}

/// `range` gives the position of the first member and how many to take, from the two numbers.
template <typename Range>
BoundFunction taking_subset(const CallSite& call, Range range) {
    return row_by_row(call, 1, 2, bitmap_type(member_type(call)), [range](const BitmapRow& row) {
        const Bitmap& all = row.bitmaps[0];
        const auto [first, count] = range(all, row.numbers[0], row.numbers[1]);
        const std::span rest = std::span(all).subspan(std::min(first, all.size()));
        return Value::string(
            encode_bitmap({rest.begin(), rest.begin() + std::ptrdiff_t(std::min(count, rest.size()))}));
    });
}

std::size_t rank_of(const Bitmap& bitmap, std::uint64_t member) {
    return std::ranges::lower_bound(bitmap, member) - bitmap.begin();
}

BoundFunction bind_in_range(const CallSite& call) {
    return taking_subset(call, [](const Bitmap& all, std::uint64_t start, std::uint64_t end) {
        return std::pair(rank_of(all, start), rank_of(all, std::max(start, end)) - rank_of(all, start));
    });
}

BoundFunction bind_limit(const CallSite& call) {
    return taking_subset(call, [](const Bitmap& all, std::uint64_t start, std::uint64_t count) {
        return std::pair(rank_of(all, start), count);
    });
}

BoundFunction bind_slice(const CallSite& call) {
    return taking_subset(call, [](const Bitmap& /*all*/, std::uint64_t offset, std::uint64_t count) {
        return std::pair(offset, count);
    });
}

template <SetOperation operation>
BoundFunction bind_combined(const CallSite& call) {
    return row_by_row(call, 2, 0, bitmap_type(member_type(call)), [](const BitmapRow& row) {
        return Value::string(encode_bitmap(combined(row.bitmaps[0], row.bitmaps[1], operation)));
    });
}

template <SetOperation operation>
BoundFunction bind_combined_count(const CallSite& call) {
    return row_by_row(call, 2, 0, TypeId::uint64, [](const BitmapRow& row) {
        return Value::integer(combined(row.bitmaps[0], row.bitmaps[1], operation).size());
    });
}

BoundFunction bind_count(const CallSite& call) {
    return row_by_row(call, 1, 0, TypeId::uint64,
                      [](const BitmapRow& row) { return Value::integer(row.bitmaps[0].size()); });
}

BoundFunction bind_least(const CallSite& call) {
    const std::uint64_t of_none =
        width_of(member_type(call).physical()) > sizeof(std::uint32_t) ? UINT64_MAX : UINT32_MAX;
    return row_by_row(call, 1, 0, TypeId::uint64, [of_none](const BitmapRow& row) {
        return Value::integer(row.bitmaps[0].empty() ? of_none : row.bitmaps[0][0]);
    });
}

BoundFunction bind_greatest(const CallSite& call) {
    return row_by_row(call, 1, 0, TypeId::uint64, [](const BitmapRow& row) {
        return Value::integer(row.bitmaps[0].empty() ? 0 : row.bitmaps[0].back());
    });
}

BoundFunction testing(const CallSite& call, std::size_t bitmaps, bool (*test)(const BitmapRow&)) {
    return row_by_row(call, bitmaps, 2 - bitmaps, Type(TypeId::uint8).marked(TypeMark::predicate),
                      [test](const BitmapRow& row) { return Value::integer(test(row) ? 1 : 0); });
}

BoundFunction bind_contains(const CallSite& call) {
    return testing(call, 1,
                   [](const BitmapRow& row) { return std::ranges::binary_search(row.bitmaps[0], row.numbers[0]); });
}

BoundFunction bind_has_any(const CallSite& call) {
    return testing(call, 2, [](const BitmapRow& row) {
        return !combined(row.bitmaps[0], row.bitmaps[1], SetOperation::both).empty();
    });
}

BoundFunction bind_has_all(const CallSite& call) {
    return testing(call, 2, [](const BitmapRow& row) { return std::ranges::includes(row.bitmaps[0], row.bitmaps[1]); });
}

template <SetOperation operation>
void add_operation(FunctionRegistry& registry, const std::string& name, std::string_view members, const char* count) {
    const std::string arguments = "(bitmapBuild([1, 2]), bitmapBuild([2, 3]))";
    registry.add({.name = name,
                  .takes = "bitmap, bitmap",
                  .summary = fmt::format("The members of {}.", members),
                  .example = {fmt::format("bitmapCardinality({}{})", name, arguments), count},
                  .bind = bind_combined<operation>});
    registry.add({.name = name + "Cardinality",
                  .takes = "bitmap, bitmap",
                  .summary = fmt::format("Counts the members of {}.", members),
                  .example = {name + "Cardinality" + arguments, count},
                  .bind = bind_combined_count<operation>});
}

}  // namespace

void register_bitmap_functions(FunctionRegistry& registry) {
    registry.add({.name = "bitmapBuild",
                  .takes = "array of integers",
                  .summary = "The set of the elements, as a state of groupBitmap.",
                  .example = {"bitmapCardinality(bitmapBuild([3, 1, 3]))", "2"},
                  .bind = bind_build});
    registry.add({.name = "bitmapToArray",
                  .takes = "bitmap",
                  .summary = "The members, in order.",
                  .example = {"bitmapToArray(bitmapBuild([3, 1, 3]))", "[1,3]"},
                  .bind = bind_to_array});
    registry.add({.name = "bitmapCardinality",
                  .takes = "bitmap",
                  .summary = "Counts the members.",
                  .example = {"bitmapCardinality(bitmapBuild([7]))", "1"},
                  .bind = bind_count});
    registry.add({.name = "bitmapMin",
                  .takes = "bitmap",
                  .summary = "The least member.",
                  .example = {"bitmapMin(bitmapBuild([3, 1]))", "1"},
                  .bind = bind_least});
    registry.add({.name = "bitmapMax",
                  .takes = "bitmap",
                  .summary = "The greatest member.",
                  .example = {"bitmapMax(bitmapBuild([3, 1]))", "3"},
                  .bind = bind_greatest});
    registry.add({.name = "bitmapContains",
                  .takes = "bitmap, integer",
                  .summary = "Whether it is a member.",
                  .example = {"bitmapContains(bitmapBuild([3, 1]), 2)", "0"},
                  .bind = bind_contains});
    registry.add({.name = "bitmapHasAny",
                  .takes = "bitmap, bitmap",
                  .summary = "Whether they share a member.",
                  .example = {"bitmapHasAny(bitmapBuild([1]), bitmapBuild([1, 2]))", "1"},
                  .bind = bind_has_any});
    registry.add({.name = "bitmapHasAll",
                  .takes = "bitmap, bitmap",
                  .summary = "Whether the first has every member of the second.",
                  .example = {"bitmapHasAll(bitmapBuild([1]), bitmapBuild([1, 2]))", "0"},
                  .bind = bind_has_all});
    registry.add({.name = "bitmapSubsetInRange",
                  .takes = "bitmap, start, end",
                  .summary = "The members from start to before end.",
                  .example = {"bitmapToArray(bitmapSubsetInRange(bitmapBuild([1, 3, 5]), 2, 5))", "[3]"},
                  .bind = bind_in_range});
    registry.add({.name = "bitmapSubsetLimit",
                  .takes = "bitmap, start, count",
                  .summary = "The first members from start on.",
                  .example = {"bitmapToArray(bitmapSubsetLimit(bitmapBuild([1, 3, 5]), 2, 5))", "[3,5]"},
                  .bind = bind_limit});
    registry.add({.name = "subBitmap",
                  .takes = "bitmap, offset, count",
                  .summary = "The members from a position on, counted from 0.",
                  .example = {"bitmapToArray(subBitmap(bitmapBuild([1, 3, 5]), 2, 5))", "[5]"},
                  .bind = bind_slice});
    add_operation<SetOperation::both>(registry, "bitmapAnd", "both", "1");
    add_operation<SetOperation::either>(registry, "bitmapOr", "either", "3");
    add_operation<SetOperation::only_one>(registry, "bitmapXor", "only one", "2");
    add_operation<SetOperation::only_first>(registry, "bitmapAndnot", "only the first", "1");
}

}  // namespace howdah
