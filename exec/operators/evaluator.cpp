#include "exec/operators/evaluator.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>
#include <unordered_map>

#include "core/hash.h"
#include "core/physical.h"
#include "exec/operators/dictionary_memo.h"

namespace howdah {
namespace {

/// 1 where a number is neither zero nor NULL.
Vector truth_of(const Vector& condition) {
    Vector flat = condition.flatten();
    if (flat.type().physical() == Physical::u8 && flat.nulls() == nullptr &&
        flat.type().mark() == TypeMark::predicate) {
        return flat;
    }
    const std::size_t rows = flat.size();
    Vector truth = Vector::allocate(TypeId::uint8, rows);
    std::uint8_t* __restrict flags = truth.mutable_values<std::uint8_t>();
    visit_number(flat.type().physical(), [&]<typename T>() {
        const T* values = flat.values<T>();
        for (std::size_t row = 0; row < rows; ++row) {
            flags[row] = static_cast<std::uint8_t>(values[row] != 0);
        }
    });
    if (const std::uint8_t* nulls = flat.nulls()) {
        for (std::size_t row = 0; row < rows; ++row) {
            flags[row] &= nulls[row] ^ 1;
        }
    }
    return truth;
}

CountedVector<std::uint32_t> flagged_rows(const std::uint8_t* flags, std::size_t count) {
    CountedVector<std::uint32_t> rows(count);
    rows.resize(select_flagged(flags, count, rows.data()));
    return rows;
}

/// How a call's earlier arguments decide which rows reach its later ones.
enum class Branching : std::uint8_t { none, choice, conjunction, disjunction, first_known };

Branching branching_of(const Expression& call) {
    if (call.is_call("if") || call.is_call("multiIf")) {
        return Branching::choice;
    }
    if (call.is_call("and")) {
        return Branching::conjunction;
    }
    if (call.is_call("coalesce") || call.is_call("ifNull")) {
        return Branching::first_known;
    }
    return call.is_call("or") ? Branching::disjunction : Branching::none;
}

/// 1 in the rows where this argument settles the call, or chooses the next one.
CountedVector<std::uint8_t> decisions_of(const Vector& argument, Branching branching) {
    CountedVector<std::uint8_t> decides(argument.size());
    if (branching == Branching::first_known) {
        for (std::size_t row = 0; row < decides.size(); ++row) {
            decides[row] = static_cast<std::uint8_t>(!argument.is_null(row));
        }
        return decides;
    }
    const Vector truth = truth_of(argument);
    for (std::size_t row = 0; row < decides.size(); ++row) {
        const bool holds = truth.values<std::uint8_t>()[row] != 0;
        decides[row] =
            static_cast<std::uint8_t>(branching == Branching::conjunction ? !holds && !argument.is_null(row) : holds);
    }
    return decides;
}

/// One distinct part of the expressions.
struct Step {
    ExpressionPointer expression;
    std::vector<std::size_t> arguments;  // Steps.
    std::size_t input = 0;               // Of a column: its position in the chunk.
    bool may_throw = false;              // Itself, or through an argument.
    Branching branching = Branching::none;
    /// The step of the one column that it depends on. With none, `varies` tells a constant from the rest.
    std::optional<std::size_t> sole_column;
    bool varies = false;
    std::unique_ptr<DictionaryMemo> memo;
};

/// The values of steps for some rows: the input's, a selection of another frame's, or a dictionary's entries.
struct Frame {
    std::size_t rows = 0;
    std::vector<std::optional<Vector>> values;  // By step.
    const Chunk* input = nullptr;
    Frame* outer = nullptr;
    Selection outer_rows;
};

}  // namespace

class Evaluator::Program {
public:
    Program(Expressions expressions, std::span<const ColumnId> inputs)
        : expressions_(std::move(expressions)), inputs_(inputs.begin(), inputs.end()) {}

    Chunk run(const Chunk& input) {
        if (!is_compiled_.load(std::memory_order_acquire)) {
            compile();
        }
        Frame frame = make_frame(input.rows);
        frame.input = &input;
        Chunk output{.rows = input.rows};
        output.columns.reserve(results_.size());
        for (const std::size_t step : results_) {
            output.columns.push_back(value_of(step, frame));
        }
        return output;
    }

private:
    struct Compilation {
        std::unordered_map<const Expression*, std::size_t> by_address;
        /// Steps that may be equal: those with the same arguments, or the same column, or the same value.
        std::multimap<std::pair<std::vector<std::size_t>, std::uint64_t>, std::size_t> by_likeness;
    };

    /// This waits for the first rows, since statistics and indexes often answer in an expression's place.
    void compile() {
        const std::lock_guard lock(mutex_);
        Compilation compilation;
        while (results_.size() < expressions_.size()) {
            results_.push_back(add_step(expressions_[results_.size()], compilation));
        }
        is_compiled_.store(true, std::memory_order_release);
    }

    std::size_t add_step(const ExpressionPointer& expression, Compilation& compilation) {
        HOWDAH_ASSERT(!expression->subquery);
        if (const auto known = compilation.by_address.find(expression.get()); known != compilation.by_address.end()) {
            return known->second;
        }
        Step step{.expression = expression};
        for (const ExpressionPointer& argument : expression->arguments) {
            step.arguments.push_back(add_step(argument, compilation));
        }
        std::pair likeness(step.arguments, std::uint64_t{expression->column});
        if (expression->is_constant()) {
            hash_rows({&expression->constant, 1}, &likeness.second);
        }
        for (auto [like, end] = compilation.by_likeness.equal_range(likeness); like != end; ++like) {
            if (same_operation(*steps_[like->second].expression, *expression)) {
                return compilation.by_address[expression.get()] = like->second;
            }
        }
        if (expression->is_column()) {
            step.input = position_of(expression->column, inputs_);
            step.sole_column = steps_.size();
            step.varies = true;
        } else if (expression->function) {
            analyse_call(step);
        }
        compilation.by_likeness.emplace(std::move(likeness), steps_.size());
        steps_.push_back(std::move(step));
        return compilation.by_address[expression.get()] = steps_.size() - 1;
    }

    static std::size_t position_of(ColumnId column, std::span<const ColumnId> inputs) {
        if (inputs.empty()) {
            return column;
        }
        const auto found = std::ranges::find(inputs, column);
        HOWDAH_ASSERT(found != inputs.end());
        return found - inputs.begin();
    }

    void analyse_call(Step& step) const {
        const BoundFunction& function = *step.expression->function;
        step.may_throw = function.may_throw;
        step.varies = !function.is_deterministic;
        for (const std::size_t index : step.arguments) {
            const Step& argument = steps_[index];
            if (argument.may_throw) {
                step.may_throw = true;
                // Every row reaches the first argument.
                step.branching = index == step.arguments[0] ? step.branching : branching_of(*step.expression);
            }
            if (argument.varies) {
                const bool agrees = !step.varies || step.sole_column == argument.sole_column;
                step.sole_column = agrees ? argument.sole_column : std::nullopt;
                step.varies = true;
            }
        }
        if (step.sole_column && steps_[*step.sole_column].expression->type.is_string() &&
            !function.result.is_nested()) {
            step.memo = std::make_unique<DictionaryMemo>(function.result, !step.may_throw);
        }
    }

    Frame make_frame(std::size_t rows) const { return {rows, std::vector<std::optional<Vector>>(steps_.size())}; }

    const Vector& value_of(std::size_t index, Frame& frame) const {
        if (!frame.values[index]) {
            frame.values[index] = compute(index, frame);
        }
        return *frame.values[index];
    }

    Vector compute(std::size_t index, Frame& frame) const {
        const Step& step = steps_[index];
        if (step.expression->is_constant()) {
            return step.expression->constant.repeat(0, frame.rows);
        }
        if (frame.outer != nullptr && (step.expression->is_column() || frame.outer->values[index])) {
            return value_of(index, *frame.outer).take(frame.outer_rows);
        }
        if (step.expression->is_column()) {
            return frame.input->columns[step.input];
        }
        if (frame.rows == 0) {
            return Vector::defaults(step.expression->type, 0);
        }
        if (step.memo && value_of(*step.sole_column, frame).is_dictionary()) {
            return step.memo->look_up(value_of(*step.sole_column, frame), [&](const Vector& strings) {
                Frame entries = make_frame(strings.size());
                entries.values[*step.sole_column] = strings;
                return value_of(index, entries);
            });
        }
        return call_function(*step.expression->function, arguments_of(step, frame), frame.rows);
    }

    std::vector<Vector> arguments_of(const Step& step, Frame& frame) const {
        if (step.branching != Branching::none) {
            return branching_arguments_of(step, frame);
        }
        std::vector<Vector> arguments;
        arguments.reserve(step.arguments.size());
        for (const std::size_t argument : step.arguments) {
            arguments.push_back(value_of(argument, frame));
        }
        return arguments;
    }

    std::vector<Vector> branching_arguments_of(const Step& step, Frame& frame) const {
        std::vector<Vector> arguments;
        CountedVector<std::uint8_t> undecided(frame.rows, 1);
        for (std::size_t i = 0; i < step.arguments.size(); ++i) {
            CountedVector<std::uint8_t> reaching = undecided;
            if (step.branching == Branching::choice ? i % 2 == 1 : i > 0) {
                const CountedVector<std::uint8_t> decides = decisions_of(arguments.back(), step.branching);
                for (std::size_t row = 0; row < frame.rows; ++row) {
                    reaching[row] &= step.branching == Branching::choice ? decides[row] : decides[row] ^ 1;
                    undecided[row] &= decides[row] ^ 1;
                }
            }
            arguments.push_back(value_where(reaching, step.arguments[i], frame));
        }
        return arguments;
    }

    /// A step's value in the rows that are `wanted`. What the others get means nothing.
    Vector value_where(std::span<const std::uint8_t> wanted, std::size_t index, Frame& frame) const {
        if (!steps_[index].may_throw) {
            return value_of(index, frame);
        }
        const CountedVector<std::uint32_t> rows = flagged_rows(wanted.data(), frame.rows);
        if (rows.size() == frame.rows) {
            return value_of(index, frame);
        }
        if (rows.empty()) {
            return Vector::defaults(steps_[index].expression->type, frame.rows);
        }
        Frame selected = make_frame(rows.size());
        selected.outer = &frame;
        selected.outer_rows = rows;
        CountedVector<std::uint32_t> sources(frame.rows, 0);
        for (std::size_t i = 0; i < rows.size(); ++i) {
            sources[rows[i]] = i;
        }
        return value_of(index, selected).take(sources);
    }

    Expressions expressions_;
    std::vector<ColumnId> inputs_;
    std::mutex mutex_;  // Held while compiling.
    std::atomic<bool> is_compiled_ = false;
    std::vector<Step> steps_;  // Arguments come before their calls.
    std::vector<std::size_t> results_;
};

Evaluator::Evaluator(const Expressions& expressions, std::span<const ColumnId> inputs)
    : program_(std::make_unique<Program>(expressions, inputs)) {}
Evaluator::Evaluator(Evaluator&& other) noexcept = default;
Evaluator::~Evaluator() = default;

Chunk Evaluator::evaluate(const Chunk& input) const {
    return program_->run(input);
}

CountedVector<std::uint32_t> true_rows(const Vector& condition) {
    return flagged_rows(truth_of(condition).values<std::uint8_t>(), condition.size());
}

}  // namespace howdah
