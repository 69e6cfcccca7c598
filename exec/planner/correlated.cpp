#include "exec/planner/correlated.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/ordering.h"
#include "exec/operators/key_index.h"
#include "exec/planner/decorrelation.h"
#include "exec/planner/planner.h"
#include "exec/planner/volatility.h"

namespace howdah {
namespace {

constexpr std::string_view name_prefix = "subquery ";

[[noreturn]] void fail_on_second_row() {
    throw Error(SqlState::cardinality_violation, "a subquery used as a value gave more than one row")
        .with_hint("Aggregate its rows, add LIMIT 1, or compare with IN.");
}

/// What a subquery gave for all rows of a domain.
struct Answers {
    std::size_t domain_size = 0;
    /// The number of the domain's row, and then the results.
    Chunk rows;

    Selection numbers() const { return {rows.columns[0].values<std::uint32_t>(), rows.rows}; }
};

// These give the expression's value for each row of the domain.

Vector existence(const Answers& answers, const Type& type) {
    CountedVector<std::uint8_t> found(answers.domain_size, 0);
    for (const std::uint32_t number : answers.numbers()) {
        found[number] = 1;
    }
    return Vector::from_buffer(type, answers.domain_size, Buffer::adopt(std::move(found)));
}

Vector scalars(const Answers& answers, const Type& type) {
    const std::uint32_t none = answers.rows.rows;
    CountedVector<std::uint32_t> positions(answers.domain_size, none);
    for (std::size_t row = 0; row < answers.rows.rows; ++row) {
        if (std::exchange(positions[answers.numbers()[row]], row) != none) {
            fail_on_second_row();
        }
    }
    return concatenate(type, std::array{answers.rows.columns[1].with_type(type), Vector::defaults(type, 1)})
        .take(positions);
}

Vector arrays(const Answers& answers, const Type& type) {
    CountedVector<Slice> slices(answers.domain_size, Slice());
    for (const std::uint32_t number : answers.numbers()) {
        ++slices[number].size;
    }
    for (std::size_t i = 1; i < slices.size(); ++i) {
        slices[i].begin = slices[i - 1].begin + slices[i - 1].size;
    }
    const Vector elements = answers.rows.columns[1].take(sorted_order(answers.rows, std::array{SortKey{0}}));
    return Vector::from_slices(type, answers.domain_size, Buffer::adopt(std::move(slices)), elements);
}

Vector as_vector(Selection numbers) {
    return Vector::from_buffer(TypeId::uint32, numbers.size(),
                               Buffer::adopt(CountedVector<std::uint32_t>(numbers.begin(), numbers.end())));
}

Vector numbers_below(std::size_t count) {
    Vector numbers = Vector::allocate(TypeId::uint32, count);
    std::iota(numbers.mutable_values<std::uint32_t>(), numbers.mutable_values<std::uint32_t>() + count, 0);
    return numbers;
}

/// Whether each outer row's `values` are among the answers for its number.
Vector membership(const Answers& answers, Selection numbers, std::span<const Vector> values, const Type& type) {
    std::vector<Vector> sought = {as_vector(numbers)};
    sought.insert(sought.end(), values.begin(), values.end());
    CountedVector<std::uint32_t> keys(numbers.size());
    KeyIndex(answers.rows.columns, answers.rows.rows).find(sought, keys.size(), keys.data());
    Vector found = Vector::allocate(type, keys.size());
    std::ranges::transform(keys, found.mutable_values<std::uint8_t>(),
                           [](std::uint32_t key) { return key != KeyIndex::not_found; });
    const Vector first = values[0].flatten();
    return values.size() == 1 && first.nulls() != nullptr ? found.with_nulls(first.null_buffer()) : found;
}

class CorrelatedKernel {
public:
    CorrelatedKernel(const Expression& subquery, BoundQuery query, bool is_volatile, QueryContext& context)
        : kind_(subquery.kind),
          type_(subquery.type),
          parameters_(subquery.subquery->parameters),
          query_(std::move(query)),
          is_volatile_(is_volatile),
          context_(context) {}

    Vector operator()(std::span<const Vector> arguments, std::size_t rows) const {
        const std::span<const Vector> parameters = arguments.last(parameters_.size());
        // Outer rows with equal parameters share an answer, unless asking again could give another.
        const KeyIndex index(
            is_volatile_ ? std::vector{numbers_below(rows)} : std::vector(parameters.begin(), parameters.end()), rows);
        const Answers answers = ask(parameters, index.first_rows());
        switch (kind_) {
            case Expression::Kind::exists: return existence(answers, type_).take(index.row_keys());
            case Expression::Kind::scalar_subquery: return scalars(answers, type_).take(index.row_keys());
            case Expression::Kind::array_subquery: return arrays(answers, type_).take(index.row_keys());
            default:
                return membership(answers, index.row_keys(), arguments.first(arguments.size() - parameters.size()),
                                  type_);
        }
    }

private:
    Answers ask(std::span<const Vector> parameters, Selection distinct_rows) const {
        Chunk domain{{numbers_below(distinct_rows.size())}, distinct_rows.size()};
        for (const Vector& values : parameters) {
            domain.columns.push_back(values.take(distinct_rows));
        }
        BoundQuery query =
            for_each_row_of({std::make_shared<const Chunk>(std::move(domain)), parameters_}, query_, context_);
        if (kind_ == Expression::Kind::exists) {
            const ExpressionPointer number = query.results[0];
            query.plan = plan_of(AggregateNode{{{number->column, number}}}, std::move(query.plan));
            query.results = {number};
        }
        Chunk rows = run_query(std::move(query), context_);
        rows.columns[0] = rows.columns[0].flatten();
        return {distinct_rows.size(), std::move(rows)};
    }

    Expression::Kind kind_;
    Type type_;
    std::vector<ColumnId> parameters_;
    BoundQuery query_;
    bool is_volatile_;
    QueryContext& context_;
};

}  // namespace

ExpressionPointer make_correlated_call(const Expression& subquery, BoundQuery query, std::size_t number,
                                       QueryContext& context) {
    const bool is_repeatable = !is_volatile(query);
    BoundFunction function{.name = fmt::format("{}{}", name_prefix, number),
                           .result = subquery.type,
                           .parameters = types_of(subquery.arguments),
                           .kernel = CorrelatedKernel(subquery, std::move(query), !is_repeatable, context),
                           .handles_nulls = true,
                           .may_throw = true,
                           .is_deterministic = is_repeatable};
    return make_call(std::make_shared<const BoundFunction>(std::move(function)), subquery.arguments, context.settings);
}

ExpressionPointer make_second_row_failure(const Type& type) {
    const auto fail = [](std::span<const Vector> /*arguments*/, std::size_t /*rows*/) -> Vector {
        fail_on_second_row();
    };
    BoundFunction function{.name = "secondRow", .result = type, .kernel = fail, .may_throw = true};
    return make_call(std::make_shared<const BoundFunction>(std::move(function)), {}, {});
}

bool has_correlated_call(const Expression& expression) {
    return any_part(expression, [](const Expression& part) {
        return part.function && part.function->name.starts_with(name_prefix);
    });
}

}  // namespace howdah
