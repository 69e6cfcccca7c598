#include "exec/operators/grouping/grouping.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "core/hash.h"
#include "core/text.h"
#include "exec/aggregates/aggregator.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

/// A column is made from small numbers, which stand for its values in the same order. -1 stands for NULL.
using Numbers = std::vector<int>;

Value value_for(const Type& type, int number) {
    if (number < 0) {
        return {};
    }
    switch (type.physical()) {
        case Physical::string: return Value::string(number == 0 ? "" : fmt::format("text {:06}", number));
        case Physical::f64: return Value::real(number / 4.0);
        case Physical::i16: return Value::integer(number - 500);
        case Physical::i64: return Value::integer((number - 500) * Int128{0x1234'5678'9ABC});
        case Physical::u128: return Value::integer((Int128{number / 2} << 70) + number % 2);
        case Physical::array: return Value::list({value_for(type.element(), number)});
        case Physical::tuple:
            return Value::list({value_for(type.fields()[0], number / 3), value_for(type.fields()[1], number % 3)});
        default: return Value::integer(number);
    }
}

Vector vector_for(const Type& type, std::span<const int> numbers) {
    std::vector<Value> values(numbers.size());
    std::ranges::transform(numbers, values.begin(), [&](int number) { return value_for(type, number); });
    return Vector::from_values(type, values);
}

std::string text_for(const Type& type, int number) {
    return to_literal(vector_for(type, {&number, 1}), 0);
}

/// Gives each chunk as a morsel.
class Chunks final : public Operator {
public:
    explicit Chunks(std::vector<Chunk> chunks) : chunks_(std::move(chunks)) {}

    std::size_t prepare() override { return chunks_.size(); }
    std::unique_ptr<Stream> open() override { return std::make_unique<Reader>(chunks_); }
    std::string describe() const override { return "Chunks"; }
    std::vector<const Operator*> inputs() const override { return {}; }

private:
    struct Reader final : Stream {
        explicit Reader(std::span<const Chunk> all) : chunks(all) {}
        void start(std::size_t morsel) override { chunk = chunks[morsel]; }
        std::optional<Chunk> next() override { return std::exchange(chunk, std::nullopt); }

        std::span<const Chunk> chunks;
        std::optional<Chunk> chunk;
    };

    std::vector<Chunk> chunks_;
};

struct Column {
    Type type;
    int distinct = 1;
    Numbers numbers;
    std::shared_ptr<const Dictionary> dictionary;
};

/// Random keys, then a UInt32 and an argument of any type, with a random choice of calls over those two.
class Example {
public:
    explicit Example(unsigned seed) : random_(seed), rows_(pick({0, 1, 30, 700, 6000})) {
        spec.keys = pick({0, 1, 1, 1, 2, 2, 3, 6});
        const int run_length = pick({1, 3, 100});
        for (std::size_t key = 0; key < spec.keys; ++key) {
            add_column(random_type(), run_length);
        }
        add_column(TypeId::uint32, 1);
        add_column(random_type(), 1);
        for (const std::string_view name :
             {"count", "sum", "min", "argMax", "uniqExact", "sumDistinct", "groupArray"}) {
            if (pick({true, false, false})) {
                add_call(name);
            }
        }
        spec.estimated_rows = rows_;
        spec.thresholds = {.groups_per_thread = pick<std::size_t>({0, 20, 100'000}),
                           .scattered_bytes = pick<std::size_t>({8000, 1 << 30}),
                           .morsel_rows = pick<std::size_t>({16, 10'000})};
    }

    /// Each group as a line of text, in sorted order.
    std::vector<std::string> run() {
        const Cancellation cancellation;
        const QueryContext context{.cancellation = &cancellation};
        const OperatorPointer grouping = make_grouping(std::make_unique<Chunks>(make_chunks()), spec, context);
        std::vector<std::string> lines;
        for (const Chunk& chunk : collect(*grouping, context)) {
            for (std::size_t row = 0; row < chunk.rows; ++row) {
                std::string& line = lines.emplace_back();
                std::ranges::for_each(chunk.columns,
                                      [&](const Vector& column) { line += to_literal(column, row) + ";"; });
            }
        }
        std::ranges::sort(lines);
        return lines;
    }

    /// What `run` should give for the groups of at least `min_rows` rows.
    std::vector<std::string> expected(std::size_t min_rows = 0) const {
        std::map<Numbers, Numbers> rows_by_key;
        if (spec.keys == 0) {
            rows_by_key[{}];
        }
        for (int row = 0; row < rows_; ++row) {
            Numbers key(spec.keys);
            std::ranges::transform(std::span(columns_).first(spec.keys), key.begin(),
                                   [&](const Column& column) { return column.numbers[row]; });
            rows_by_key[key].push_back(row);
        }
        std::erase_if(rows_by_key, [&](const auto& group) { return group.second.size() < min_rows; });
        std::vector<std::string> lines;
        for (const auto& [key, rows] : rows_by_key) {
            std::string& line = lines.emplace_back();
            for (std::size_t index = 0; index < key.size(); ++index) {
                line += text_for(columns_[index].type, key[index]) + ";";
            }
            for (const GroupingCall& call : spec.calls) {
                line += expected_result(call, rows) + ";";
            }
        }
        std::ranges::sort(lines);
        return lines;
    }

    void add_call(std::string_view name) {
        const bool takes_any_type = name == "min" || name == "argMax" || name == "uniqExact";
        const std::vector<std::size_t> arguments(name == "count" ? 0 : (name == "argMax" ? 2 : 1),
                                                 spec.keys + (takes_any_type ? 1 : 0));
        const std::vector<Type> types(arguments.size(), columns_[spec.keys + (takes_any_type ? 1 : 0)].type);
        spec.calls.push_back({bind_aggregate(name, types, {}, false, {}), arguments});
    }

    std::vector<Chunk> make_chunks() {
        std::vector<Chunk> chunks;
        for (int begin = 0; begin < rows_; begin += static_cast<int>(chunks.back().rows)) {
            Chunk& chunk =
                chunks.emplace_back(Chunk{.rows = std::min<std::size_t>(pick({1, 50, 500, 4500}), rows_ - begin)});
            for (Column& column : columns_) {
                chunk.columns.push_back(in_random_layout(column, std::span(column.numbers).subspan(begin, chunk.rows)));
            }
        }
        return chunks;
    }

    GroupingSpec spec;

private:
    template <typename T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[random_() % choices.size()];
    }

    Type random_type() {
        const Type type =
            pick<Type>({TypeId::int16, TypeId::uint32, TypeId::int64, TypeId::float64, TypeId::uuid, TypeId::string,
                        TypeId::string, Type::array(TypeId::string), Type::tuple({TypeId::int16, TypeId::string})});
        return type.nullable(!type.is_nested() && pick({true, false, false}));
    }

    void add_column(const Type& type, int run_length) {
        Column column{.type = type, .distinct = pick({1, 3, 40, 5000})};
        const int least = type.is_nullable() ? -1 : 0;
        for (int row = 0; row < rows_; ++row) {
            const int fresh = least + static_cast<int>(random_() % (column.distinct - least));
            column.numbers.push_back(row % run_length == 0 ? fresh : column.numbers.back());
        }
        GroupingInput& input = spec.columns.emplace_back(GroupingInput{.type = type});
        if (type.is_integer() && pick({true, false})) {
            input.range = {value_for(type, 0).as_integer(), value_for(type, column.distinct - 1).as_integer()};
        }
        columns_.push_back(std::move(column));
    }

    Vector in_random_layout(Column& column, std::span<const int> numbers) {
        if (std::ranges::count(numbers, numbers[0]) == std::ssize(numbers) && pick({true, false})) {
            return Vector::constant(column.type, value_for(column.type, numbers[0]), numbers.size());
        }
        Vector flat = vector_for(column.type, numbers);
        if (!column.type.is_string() || pick({true, false, false})) {
            return flat;
        }
        if (!column.dictionary || pick({true, false, false, false})) {
            column.dictionary = make_dictionary(column.distinct);
        }
        Buffer codes(numbers.size() * sizeof(std::uint32_t));
        std::ranges::transform(numbers, codes.as<std::uint32_t>(),
                               [&](int number) { return std::max(number, 0) + pick({0, column.distinct}); });
        const Vector coded = Vector::from_codes(column.type, numbers.size(), codes, column.dictionary);
        return flat.nulls() == nullptr ? coded : coded.with_nulls(flat.null_buffer());
    }

    /// It has each string twice.
    std::shared_ptr<const Dictionary> make_dictionary(int distinct) {
        Numbers numbers(2 * distinct);
        std::ranges::generate(numbers, [&, next = 0]() mutable { return next++ % distinct; });
        Dictionary dictionary{.values = vector_for(TypeId::string, numbers)};
        if (pick({true, false})) {
            dictionary.hashes = Buffer(numbers.size() * sizeof(std::uint64_t));
            std::ranges::transform(std::span(dictionary.values.values<std::string_view>(), numbers.size()),
                                   dictionary.hashes.as<std::uint64_t>(), hash_bytes);
        }
        return std::make_shared<Dictionary>(std::move(dictionary));
    }

    std::string expected_result(const GroupingCall& call, const Numbers& rows) const {
        const std::string& name = call.function->name;
        if (name == "count") {
            return std::to_string(rows.size());
        }
        const Column& column = columns_[call.arguments[0]];
        Numbers numbers(rows.size());
        std::ranges::transform(rows, numbers.begin(), [&](int row) { return column.numbers[row]; });
        std::erase(numbers, -1);
        const std::set<int> distinct(numbers.begin(), numbers.end());
        if (name == "sum" || name == "sumDistinct") {
            return std::to_string(name == "sum" ? std::reduce(numbers.begin(), numbers.end())
                                                : std::reduce(distinct.begin(), distinct.end()));
        }
        if (name == "uniqExact") {
            return std::to_string(distinct.size());
        }
        if (name == "groupArray") {
            Value::List values(numbers.size());
            std::ranges::transform(numbers, values.begin(), Value::integer);
            return to_literal(Vector::constant(call.function->result, Value::list(values), 1), 0);
        }
        return distinct.empty() ? to_literal(Vector::defaults(column.type, 1), 0)
                                : text_for(column.type, name == "min" ? *distinct.begin() : *distinct.rbegin());
    }

    std::mt19937 random_;
    int rows_;
    std::vector<Column> columns_;
};

/// Runs a call over all of `chunks` as one group.
std::unique_ptr<States> states_after(const GroupingCall& call, std::span<const Chunk> chunks) {
    std::unique_ptr<States> states = call.function->aggregator->make_states();
    states->resize(1);
    for (const Chunk& chunk : chunks) {
        std::vector<Vector> arguments(call.arguments.size());
        std::ranges::transform(call.arguments, arguments.begin(),
                               [&](std::size_t index) { return chunk.columns[index]; });
        const std::vector<std::uint32_t> ids(chunk.rows, 0);
        states->add(arguments, {.ids = ids});
    }
    return states;
}

TEST_CASE("grouping agrees with a map, whatever the keys, layouts and thresholds") {
    for (unsigned seed = 0; seed < 400; ++seed) {
        CAPTURE(seed);
        Example example(seed);
        REQUIRE((example.run() == example.expected()));
    }
}

TEST_CASE("a limit on groups gives enough of them, and each is whole") {
    for (unsigned seed = 1000; seed < 1100; ++seed) {
        CAPTURE(seed);
        Example example(seed);
        example.spec.limit = 5;
        const std::vector<std::string> all = example.expected();
        const std::vector<std::string> given = example.run();
        REQUIRE(given.size() >= std::min<std::size_t>(5, all.size()));
        REQUIRE(std::ranges::includes(all, given));
    }
}

TEST_CASE("a top bound leaves out the groups that it rules out") {
    for (unsigned seed = 2000; seed < 2100; ++seed) {
        CAPTURE(seed);
        Example example(seed);
        example.add_call("count");
        const auto bound = std::make_shared<TopBound>(SortKey{.descending = true}, false);
        bound->tighten(Vector::constant(TypeId::uint64, Value::integer(3), 1), 0);
        example.spec.bound = bound;
        example.spec.bound_column = example.spec.keys + example.spec.calls.size() - 1;
        REQUIRE((example.run() == example.expected(3)));
    }
}

TEST_CASE("states that are written and merged give what one state would") {
    const std::uint32_t group = 0;
    for (unsigned seed = 3000; seed < 3060; ++seed) {
        Example example(seed);
        for (const std::string_view name : {"avg", "any", "anyLast", "quantileExact", "groupBitXor", "maxOrNull"}) {
            example.add_call(name);
        }
        const std::vector<Chunk> chunks = example.make_chunks();
        const std::size_t half = chunks.size() / 2;
        for (const GroupingCall& call : example.spec.calls) {
            CAPTURE(seed);
            CAPTURE(call.function->name);
            const std::unique_ptr<States> merged = states_after(call, {});
            for (const auto part : {std::span(chunks).first(half), std::span(chunks).subspan(half)}) {
                const Vector state = states_after(call, part)->serialize({&group, 1});
                merged->merge_serialized({state.values<std::string_view>(), 1}, {&group, 1});
            }
            CHECK(to_literal(merged->results({&group, 1}), 0) ==
                  to_literal(states_after(call, chunks)->results({&group, 1}), 0));
        }
    }
}

}  // namespace
}  // namespace howdah
