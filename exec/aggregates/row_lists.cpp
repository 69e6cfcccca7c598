// A group's list, in memory and serialised, is its encoded rows one after another. Rows that can differ in length
// have their length before them.
#include "exec/aggregates/row_lists.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

#include "core/bytes.h"
#include "core/hash.h"
#include "core/ordering.h"
#include "core/physical.h"
#include "core/vector_builder.h"
#include "exec/aggregates/row_bytes.h"

namespace howdah {
namespace {

using Bytes = CountedVector<char>;

std::string_view view_of(const Bytes& bytes) {
    return {bytes.data(), bytes.size()};
}

/// `insert` would copy byte by byte, since the allocator constructs elements itself.
void append_bytes(Bytes& bytes, std::string_view more) {
    bytes.resize(bytes.size() + more.size());
    std::ranges::copy(more, bytes.end() - std::ssize(more));
}

std::uint64_t hash_of(std::string_view row) {
    return hash_bytes(row);
}
std::uint64_t hash_of(std::unsigned_integral auto row) {
    return combine_hashes(static_cast<std::uint64_t>(UInt128{row} >> 64), static_cast<std::uint64_t>(row));
}

/// Moves the first of each distinct value to the front, in order, and returns how many there are.
template <typename Row>
std::size_t keep_first(std::span<Row> rows, CountedVector<std::uint32_t>& slots) {
    constexpr std::size_t cached_slots = 1 << 16;
    constexpr std::size_t prefetch_distance = 16;
    if (rows.size() >= std::numeric_limits<std::uint32_t>::max()) {
        throw Error(SqlState::program_limit_exceeded, "a group cannot hold {} values", rows.size());
    }
    slots.assign(std::bit_ceil(std::max(2 * rows.size(), std::min(8 * rows.size(), cached_slots))), ~0U);
    const std::size_t mask = slots.size() - 1;
    std::uint32_t kept = 0;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        if (mask > cached_slots && index + prefetch_distance < rows.size()) {
            __builtin_prefetch(&slots[hash_of(rows[index + prefetch_distance]) & mask]);
        }
        // An empty slot reads as the place where the row would be kept, so only a collision takes a branch.
        const Row row = rows[kept] = rows[index];
        std::size_t slot = hash_of(row) & mask;
        while (rows[std::min(slots[slot], kept)] != row) {
            slot = (slot + 1) & mask;
        }
        slots[slot] = std::min(slots[slot], kept);
        kept += static_cast<std::uint32_t>(slots[slot] == kept);
    }
    return kept;
}

/// Cuts lists into rows, and drops those that are not to be kept. One thread's.
class ListReducer {
public:
    explicit ListReducer(const RowListOptions& options)
        : options_(options), width_(fixed_row_width(options.parameters)) {}

    /// The list without its repeats and surplus rows, until the next call.
    std::string_view reduce(const Bytes& list) {
        if (!options_.drops_repeats && options_.max_rows >= list.size()) {
            return view_of(list);
        }
        if (options_.drops_repeats && std::has_single_bit(width_) && width_ <= sizeof(UInt128)) {
            reduced_.assign(list.begin(), list.end());
            const std::size_t rows = visit_width(width_, [&]<typename T>() {
                return keep_first<T>({reinterpret_cast<T*>(reduced_.data()), list.size() / width_}, slots_);
            });
            return view_of(reduced_).substr(0, std::min<std::uint64_t>(rows, options_.max_rows) * width_);
        }
        if (options_.choose && width_ != 0) {
            return chosen_from_fixed(view_of(list));
        }
        rows_.clear();
        for_each_row(view_of(list),
                     [&](std::string_view stored, std::string_view /*row*/) { rows_.push_back(stored); });
        const std::size_t rows = options_.drops_repeats ? keep_first<std::string_view>(rows_, slots_) : rows_.size();
        reduced_.clear();
        if (options_.choose && rows > options_.max_rows) {
            for (const std::uint32_t row : options_.choose({decode(view_of(list), rows), rows})) {
                reduced_.insert(reduced_.end(), rows_[row].begin(), rows_[row].end());
            }
            return view_of(reduced_);
        }
        for (const std::string_view row : std::span(rows_).first(std::min<std::uint64_t>(rows, options_.max_rows))) {
            reduced_.insert(reduced_.end(), row.begin(), row.end());
        }
        return view_of(reduced_);
    }

    /// Calls `visit` with each row, first as it is stored and then without its length. Throws if `list` is malformed.
    template <typename Visitor>
    void for_each_row(std::string_view list, Visitor visit) const {
        for (ByteReader reader(list); !reader.at_end();) {
            const char* begin = &reader.rest().front();
            const std::string_view row = width_ != 0 ? reader.read_raw(width_) : reader.read_string();
            visit(std::string_view(begin, row.data() + row.size()), row);
        }
    }

    std::vector<Vector> decode(std::string_view list, std::size_t count) const {
        if (width_ != 0 && options_.parameters.size() == 1) {
            Vector values = Vector::allocate(options_.parameters[0], count);
            list.copy(values.mutable_values<char>(), list.size());
            return {values};
        }
        CountedVector<std::string_view> rows;
        rows.reserve(count);
        for_each_row(list, [&](std::string_view /*stored*/, std::string_view row) { rows.push_back(row); });
        return decode_rows(rows, options_.parameters);
    }

    /// Throws if `list` is malformed.
    std::size_t count_rows(std::string_view list) const {
        if (width_ != 0 && list.size() % width_ == 0) {
            return list.size() / width_;
        }
        std::size_t rows = 0;
        for_each_row(list, [&](std::string_view /*stored*/, std::string_view /*row*/) { ++rows; });
        return rows;
    }

private:
    std::string_view chosen_from_fixed(std::string_view list) {
        const std::size_t rows = list.size() / width_;
        if (rows <= options_.max_rows) {
            return list;
        }
        reduced_.clear();
        for (const std::uint32_t row : options_.choose({decode(list, rows), rows})) {
            append_bytes(reduced_, list.substr(row * width_, width_));
        }
        return view_of(reduced_);
    }

    const RowListOptions& options_;
    std::size_t width_;
    Bytes reduced_;
    CountedVector<std::string_view> rows_;
    CountedVector<std::uint32_t> slots_;
};

/// Rows are only appended. Repeats and surplus rows go when a list is read, which is one pass in cache, and
/// whenever the lists have doubled in size, which keeps memory in proportion to the rows that stay.
class RowLists final : public States {
public:
    explicit RowLists(RowListOptions options)
        : options_(std::move(options)), bytes_to_reduce_(options_.choose ? 128 << 10 : 32 << 20) {}

    void resize(std::size_t groups) override { lists_.resize(groups); }

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        Vector rows = encode_rows(arguments, options_.parameters);
        if (fixed_row_width(options_.parameters) == 0) {
            rows = encode_rows({&rows, 1}, std::array{Type(TypeId::string)});
        }
        const auto* stored = rows.values<std::string_view>();
        groups.for_each_run([&](std::uint32_t group, std::size_t begin, std::size_t end) {
            append(group, {stored[begin].begin(), stored[end - 1].end()});  // They are adjacent.
        });
        reduce_if_grown();
    }

    void merge(const States& other, Selection from, Selection to) override {
        for (std::size_t index = 0; index < from.size(); ++index) {
            append_bytes(lists_[to[index]], view_of(static_cast<const RowLists&>(other).lists_[from[index]]));
        }
    }

    Vector results(Selection groups) const override {
        ListReducer reducer(options_);
        ListedRows listed{.bounds = {0}};
        Bytes all;
        for (const std::uint32_t group : groups) {
            const std::string_view list = reducer.reduce(lists_[group]);
            listed.close_group(listed.bounds.back() + reducer.count_rows(list));
            append_bytes(all, options_.needs_values ? list : "");
        }
        if (options_.needs_values) {
            listed.columns = reducer.decode(view_of(all), listed.bounds.back());
        }
        return options_.finish(listed);
    }

    Vector serialize(Selection groups) const override {
        ListReducer reducer(options_);
        VectorBuilder states(TypeId::string);
        for (const std::uint32_t group : groups) {
            states.append_string(reducer.reduce(lists_[group]));
        }
        return states.finish();
    }

    void merge_serialized(std::span<const std::string_view> states, Selection groups) override {
        const ListReducer reducer(options_);
        for (std::size_t index = 0; index < states.size(); ++index) {
            reducer.count_rows(states[index]);
            append(groups[index], states[index]);
        }
        reduce_if_grown();
    }

private:
    void append(std::uint32_t group, std::string_view rows) {
        append_bytes(lists_[group], rows);
        bytes_ += rows.size();
    }

    void reduce_if_grown() {
        if (bytes_ < bytes_to_reduce_) {
            return;
        }
        ListReducer reducer(options_);
        bytes_ = 0;
        for (Bytes& list : lists_) {
            const std::string_view reduced = reducer.reduce(list);
            if (reduced.size() < list.size()) {
                list = Bytes(reduced.begin(), reduced.end());
            }
            bytes_ += list.size();
        }
        bytes_to_reduce_ = std::max(bytes_to_reduce_, 2 * bytes_);
    }

    RowListOptions options_;
    CountedVector<Bytes> lists_;
    std::size_t bytes_ = 0;  // Not counting what `merge` has added since the last reduction.
    std::size_t bytes_to_reduce_;
};

}  // namespace

Vector ListedRows::as_arrays(const Type& type, const Vector& elements) const {
    Buffer slices(groups() * sizeof(Slice));
    for (std::size_t group = 0; group < groups(); ++group) {
        slices.as<Slice>()[group] = {.begin = bounds[group], .size = bounds[group + 1] - bounds[group]};
    }
    return Vector::from_slices(type, groups(), std::move(slices), elements);
}

CountedVector<std::uint32_t> ListedRows::sorted(bool descending, std::size_t column) const {
    Vector group_of_row = Vector::allocate(TypeId::uint32, bounds.back());
    auto* ids = group_of_row.mutable_values<std::uint32_t>();
    for (std::uint32_t group = 0; group < groups(); ++group) {
        std::fill(ids + bounds[group], ids + bounds[group + 1], group);
    }
    return sorted_order({.columns = {group_of_row, columns[column]}, .rows = bounds.back()},
                        std::array{SortKey{.column = 0}, SortKey{.column = 1, .descending = descending}});
}

void ListedRows::close_group(std::size_t rows) {
    if (!std::in_range<std::uint32_t>(rows)) {
        throw Error(SqlState::program_limit_exceeded, "aggregate states hold too many values: {}", rows);
    }
    bounds.push_back(rows);
}

ListedRows ListedRows::in_order(bool descending, std::size_t column) const {
    return {Chunk{columns, bounds.back()}.take(sorted(descending, column)).columns, bounds};
}

Vector ListedRows::each_group(const Type& type, const std::function<Value(std::size_t group)>& result) const {
    VectorBuilder results(type);
    for (std::size_t group = 0; group < groups(); ++group) {
        results.append_value(result(group));
    }
    return results.finish();
}

Vector run_over(const Aggregator& aggregator, const ListedRows& rows) {
    CountedVector<std::uint32_t> ids;
    CountedVector<std::uint32_t> run_ends;
    for (std::uint32_t group = 0; group < rows.groups(); ++group) {
        if (rows.bounds[group] < rows.bounds[group + 1]) {
            ids.push_back(group);
            run_ends.push_back(rows.bounds[group + 1]);
        }
    }
    const std::unique_ptr<States> states = aggregator.make_states();
    states->resize(rows.groups());
    if (!ids.empty()) {
        states->add(rows.columns, {.ids = ids, .run_ends = run_ends.data()});
    }
    ids.resize(rows.groups());
    std::iota(ids.begin(), ids.end(), 0);
    return states->results(ids);
}

Vector arrays_of_size(const Vector& elements, std::size_t count, std::size_t size) {
    ListedRows rows{.bounds = {0}};
    for (std::size_t array = 1; array <= count; ++array) {
        rows.close_group(array * size);
    }
    return rows.as_arrays(Type::array(elements.type()), elements);
}

Aggregator listing_rows(const RowListOptions& options) {
    Aggregator aggregator = aggregator_of<RowLists>(options.result, options);
    aggregator.keeps_values = true;
    return aggregator;
}

}  // namespace howdah
