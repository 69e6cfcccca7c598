#include "exec/operators/lambda.h"

#include "exec/functions/arrays/elements.h"
#include "exec/operators/evaluator.h"
#include "exec/recipes.h"

namespace howdah {
namespace {

/// The body's temporaries for this many elements stay in cache.
constexpr std::size_t batch_elements = 4 * chunk_rows;

class LambdaKernel {
public:
    LambdaKernel(ExpressionPointer body, std::size_t array_count, bool folds)
        : body_(std::move(body)),
          evaluator_(std::make_shared<const Evaluator>(Expressions{body_})),
          array_count_(array_count),
          folds_(folds) {}

    const Expression& body() const { return *body_; }

    Vector operator()(Arguments arguments, std::size_t rows) const {
        Buffer nulls;
        for (const Vector& arrays : arguments.first(array_count_)) {
            nulls = arrays.nulls() == nullptr ? nulls : either_flag(nulls, arrays.flatten().null_buffer(), rows);
        }
        std::vector<Vector> given(arguments.begin(), arguments.begin() + array_count_);
        for (Vector& arrays : given) {
            arrays = nulls ? emptied_where(arrays, nulls.as<const std::uint8_t>()) : arrays;
        }
        const std::vector<Vector> dense = aligned(given, "a function with a lambda");
        const Arguments others = arguments.subspan(array_count_);
        const Vector result = folds_ ? fold(dense, others[0], others.subspan(1)) : map(dense, others);
        return nulls ? result.with_nulls(either_flag(nulls, result.null_buffer(), rows)) : result;
    }

private:
    Vector evaluate(const Chunk& input) const { return evaluator_->evaluate(input).columns[0]; }

    Vector map(Arguments dense, Arguments captured) const {
        const std::size_t count = dense[0].elements().size();
        const Positions owners = captured.empty() ? Positions() : owners_of(dense[0]);
        std::vector<Vector> pieces;
        for (std::size_t begin = 0; begin < count; begin += batch_elements) {
            Chunk input{.rows = std::min(batch_elements, count - begin)};
            for (const Vector& arrays : dense) {
                input.columns.push_back(arrays.elements().slice(begin, input.rows));
            }
            for (const Vector& values : captured) {
                input.columns.push_back(values.take(Selection(owners).subspan(begin, input.rows)));
            }
            pieces.push_back(evaluate(input));
        }
        return with_elements(dense[0], pieces.size() == 1 ? pieces[0] : concatenate(body_->type, pieces));
    }

    /// Step i runs the body on the i-th elements of all arrays that have one. Rows are ordered by falling size, so
    /// those that are finished drop off the end.
    Vector fold(Arguments dense, const Vector& initial, Arguments captured) const {
        const auto* slices = dense[0].values<Slice>();
        Positions order = all_positions(initial.size());
        std::ranges::stable_sort(order, std::greater(), [=](std::uint32_t row) { return slices[row].size; });
        const Chunk ordered = Chunk{{captured.begin(), captured.end()}, order.size()}.take(order);

        std::vector<Vector> finished;
        Vector state = initial.take(order);
        for (std::uint32_t step = 0; state.size() > 0; ++step) {
            Positions elements;
            for (std::size_t i = 0; i < state.size() && slices[order[i]].size > step; ++i) {
                elements.push_back(slices[order[i]].begin + step);
            }
            if (elements.size() < state.size()) {
                finished.push_back(state.slice(elements.size(), state.size() - elements.size()).compact());
            }
            Chunk input{{state.slice(0, elements.size())}, elements.size()};
            for (const Vector& arrays : dense) {
                input.columns.push_back(arrays.elements().take(elements));
            }
            std::ranges::move(ordered.slice(0, input.rows).columns, std::back_inserter(input.columns));
            state = evaluate(input);
            // Otherwise each state would keep the strings of all before it alive.
            state = step % 16 == 15 ? state.compact() : state;
        }
        std::ranges::reverse(finished);
        Positions places(order.size());
        for (std::uint32_t i = 0; i < order.size(); ++i) {
            places[order[i]] = i;
        }
        return concatenate(body_->type, finished).take(places);
    }

    ExpressionPointer body_;
    std::shared_ptr<const Evaluator> evaluator_;
    std::size_t array_count_;
    bool folds_;
};

FunctionPointer bind_lambda(ExpressionPointer body, std::vector<Type> arguments, std::size_t array_count, bool folds) {
    const Type result = folds ? body->type : Type::array(body->type.low_cardinality(false));
    const bool takes_nulls = std::ranges::any_of(std::span(arguments).first(array_count), &Type::is_nullable);
    const bool can_fail = array_count > 1 || may_throw(*body);
    const bool is_repeatable = is_deterministic(*body);
    const auto function =
        std::make_shared<const BoundFunction>(BoundFunction{.name = folds ? "arrayFold" : "arrayMap",
                                                            .result = takes_nulls ? result.nullable() : result,
                                                            .parameters = std::move(arguments),
                                                            .kernel = LambdaKernel(body, array_count, folds),
                                                            .handles_nulls = true,
                                                            .may_throw = can_fail,
                                                            .is_deterministic = is_repeatable,
                                                            .takes_dictionaries = true});
    return keeps_recipes() ? with_recipe(function, LambdaRecipe{std::move(body), array_count, folds}) : function;
}

}  // namespace

FunctionPointer bind_lambda_map(ExpressionPointer body, std::vector<Type> arguments, std::size_t array_count) {
    return bind_lambda(std::move(body), std::move(arguments), array_count, false);
}

FunctionPointer bind_lambda_fold(ExpressionPointer body, std::vector<Type> arguments, std::size_t array_count) {
    return bind_lambda(std::move(body), std::move(arguments), array_count, true);
}

const Expression* lambda_body(const BoundFunction& function) {
    const auto* kernel = function.kernel.target<LambdaKernel>();
    return kernel != nullptr ? &kernel->body() : nullptr;
}

}  // namespace howdah
