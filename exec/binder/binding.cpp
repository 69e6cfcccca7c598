#include "exec/binder/binding.h"
#include "exec/binder/parameters.h"

#include "exec/planner/shared_rows.h"

namespace howdah::binder {

namespace {

constexpr std::size_t max_repeated_parts = 500'000;

}  // namespace

SharedTables& Binding::shared_tables() {
    if (!shared_tables_) {
        shared_tables_ = context_.shared_tables ? context_.shared_tables : std::make_shared<SharedTables>();
    }
    return *shared_tables_;
}

ExpressionPointer Binding::new_column(Type type, std::string name) {
    count_repeated(open_expansions_ > 0 ? 1 : 0);
    return make_column(next_id_++, std::move(type), std::move(name));
}

ExpressionPointer Binding::new_outer_column(Type type, std::string name) {
    outer_columns_.insert(next_id_);
    return new_column(std::move(type), std::move(name));
}

bool Binding::is_given(ColumnId id) const {
    return is_unknown_parameter(id) || outer_columns_.contains(id);
}

ColumnOrigin Binding::origin_of(const Expression& expression) const {
    for (const auto& [first, table] : scans_) {
        if (expression.is_column() && expression.column >= first && expression.column - first < table->columns.size()) {
            return {table, expression.column - first};
        }
    }
    return {};
}

ExpressionPointer Binding::repeat(const ExpressionPointer& expression) {
    count_repeated(*expression, depth_);
    return expression;
}

void Binding::count_repeated(const Expression& expression, std::size_t depth) {
    ast::check_nesting(depth, 0);
    count_repeated(expression.arguments.size());
    for (const ExpressionPointer& argument : expression.arguments) {
        count_repeated(*argument, depth + 1);
    }
}

void Binding::count_repeated(std::size_t parts) {
    repeated_parts_ += parts;
    if (repeated_parts_ > max_repeated_parts) {
        throw Error(SqlState::statement_too_complex,
                    "statement is too large once its aliases, WITH and views are expanded")
            .with_detail("They may add {} expressions and columns to it.", max_repeated_parts);
    }
}

Binding::Step::Step(Binding& binding, std::size_t offset, std::size_t levels, bool expands)
    : binding_(binding), levels_(levels), expands_(expands) {
    ast::check_nesting(binding.depth_ + levels, offset);
    binding.count_repeated(binding.open_expansions_ > 0 ? levels : 0);
    binding.depth_ += levels;
    binding.open_expansions_ += expands ? 1 : 0;
}

Binding::Step::~Step() {
    binding_.depth_ -= levels_;
    binding_.open_expansions_ -= expands_ ? 1 : 0;
}

void add_node(Plan& plan, decltype(Plan::node) node) {
    Plan top{.node = std::move(node)};
    top.inputs.push_back(std::move(plan));
    plan = std::move(top);
}

}  // namespace howdah::binder
