#include "exec/operators/transforms.h"

#include <algorithm>

#include "core/error.h"
#include "exec/functions/arrays/elements.h"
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

/// The same arrays, with one default element in place of none.
Vector never_empty(const Vector& dense) {
    const Vector& elements = dense.elements();
    ArrayWriter writer;
    for (const Slice slice : slices_of(dense)) {
        writer.pick(slice.size > 0 ? slice : Slice{static_cast<std::uint32_t>(elements.size()), 1});
        writer.end_row();
    }
    return writer.finish(concatenate(elements.type(), std::array{elements, Vector::defaults(elements.type(), 1)}));
}

Chunk join_arrays(const Chunk& input, std::size_t count, bool keep_empty) {
    const std::span columns = input.columns;
    std::vector<Vector> arrays = aligned(columns.last(count), "ARRAY JOIN");
    if (keep_empty) {
        std::ranges::transform(arrays, arrays.begin(), never_empty);
    }
    Chunk output{.rows = arrays[0].elements().size()};
    const Positions rows = columns.size() > count ? owners_of(arrays[0]) : Positions();
    for (const Vector& column : columns.first(columns.size() - count)) {
        output.columns.push_back(column.take(rows));
    }
    std::ranges::transform(arrays, std::back_inserter(output.columns), &Vector::elements);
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
