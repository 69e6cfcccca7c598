#include "exec/operators/transforms.h"

#include <algorithm>

#include "core/error.h"
#include "exec/operators/evaluator.h"

namespace howdah {
namespace {

using ChunkFunction = std::function<Chunk(const Chunk&)>;

class TransformStream final : public Stream {
public:
    TransformStream(std::unique_ptr<Stream> input, const ChunkFunction& transform)
        : input_(std::move(input)), transform_(transform) {}

    void start(std::size_t morsel) override { input_->start(morsel); }

    std::optional<Chunk> next() override {
        while (const std::optional<Chunk> chunk = input_->next()) {
            if (Chunk output = transform_(*chunk); output.rows > 0) {
                return output;
            }
        }
        return std::nullopt;
    }

private:
    std::unique_ptr<Stream> input_;
    const ChunkFunction& transform_;
};

class Transform final : public Operator {
public:
    Transform(OperatorPointer input, std::function<std::string()> describe, ChunkFunction transform)
        : input_(std::move(input)), describe_(std::move(describe)), transform_(std::move(transform)) {}

    std::size_t prepare() override { return input_->prepare(); }
    std::unique_ptr<Stream> open() override { return std::make_unique<TransformStream>(input_->open(), transform_); }
    std::string describe() const override { return describe_(); }
    std::vector<const Operator*> inputs() const override { return {input_.get()}; }

private:
    OperatorPointer input_;
    std::function<std::string()> describe_;
    ChunkFunction transform_;
};

/// The elements of each row in turn. `lengths` are those of the first array that is joined.
Vector elements_of(const Vector& array, std::span<const Slice> lengths, bool keep_empty) {
    const Vector flat = array.flatten();
    Vector elements = flat.elements();
    const std::uint32_t default_position = elements.size();
    if (keep_empty) {
        elements = concatenate(elements.type(), std::array{elements, Vector::defaults(elements.type(), 1)});
    }
    CountedVector<std::uint32_t> positions;
    for (std::size_t row = 0; row < flat.size(); ++row) {
        const Slice slice = flat.values<Slice>()[row];
        if (slice.size != lengths[row].size) {
            throw Error(SqlState::data_exception, "the arrays of an ARRAY JOIN have different lengths: {} and {}",
                        lengths[row].size, slice.size);
        }
        for (std::uint32_t i = 0; i < slice.size; ++i) {
            positions.push_back(slice.begin + i);
        }
        if (slice.size == 0 && keep_empty) {
            positions.push_back(default_position);
        }
    }
    return elements.take(positions);
}

Chunk join_arrays(const Chunk& input, std::size_t arrays, bool keep_empty) {
    const std::size_t others = input.columns.size() - arrays;
    const Vector first = input.columns[others].flatten();
    const std::span lengths(first.values<Slice>(), input.rows);
    CountedVector<std::uint32_t> rows;
    for (std::size_t row = 0; row < input.rows; ++row) {
        rows.insert(rows.end(), std::max<std::size_t>(lengths[row].size, keep_empty ? 1 : 0), row);
    }
    Chunk output{.rows = rows.size()};
    for (std::size_t i = 0; i < input.columns.size(); ++i) {
        const Vector& column = input.columns[i];
        output.columns.push_back(i < others ? column.take(rows) : elements_of(column, lengths, keep_empty));
    }
    return output;
}

}  // namespace

OperatorPointer make_transform(OperatorPointer input, std::function<std::string()> describe, ChunkFunction transform) {
    return std::make_unique<Transform>(std::move(input), std::move(describe), std::move(transform));
}

OperatorPointer make_projection(OperatorPointer input, std::span<const ColumnId> inputs, Expressions expressions) {
    const auto is_input = [](const ExpressionPointer& value, ColumnId id) {
        return value->is_column() && value->column == id;
    };
    if (std::ranges::equal(expressions, inputs, is_input)) {
        return input;
    }
    const auto evaluator = std::make_shared<const Evaluator>(expressions, inputs);
    return make_transform(
        std::move(input), [expressions = std::move(expressions)] { return "Project " + describe(expressions); },
        [evaluator](const Chunk& chunk) { return evaluator->evaluate(chunk); });
}

OperatorPointer make_filter(OperatorPointer input, std::span<const ColumnId> inputs, ExpressionPointer condition) {
    const auto evaluator = std::make_shared<const Evaluator>(Expressions{condition}, inputs);
    return make_transform(
        std::move(input), [condition = std::move(condition)] { return "Filter " + describe(*condition); },
        [evaluator](const Chunk& chunk) {
            const CountedVector<std::uint32_t> rows = true_rows(evaluator->evaluate(chunk).columns[0]);
            return rows.size() == chunk.rows ? chunk : chunk.take(rows);
        });
}

OperatorPointer make_array_join(OperatorPointer input, std::size_t arrays, bool keep_empty) {
    return make_transform(
        std::move(input), [] { return "Array join"; },
        [=](const Chunk& chunk) { return join_arrays(chunk, arrays, keep_empty); });
}

}  // namespace howdah
