// What all parts of the binder share while they bind one statement.
#pragma once
#include <cstddef>
#include <string>

#include "core/error.h"
#include "exec/binder/scope.h"
#include "exec/planner/plan.h"
#include "exec/query_context.h"
#include "sql/query.h"

namespace howdah::binder {

/// Gives out column ids, and keeps the bound statement within its limits.
///
/// The parser limits what was written, but aliases, WITH and views repeat it, and could make it endlessly deep or
/// exponentially large.
class Binding {
public:
    explicit Binding(QueryContext& context, ColumnId first_id = 0) : context_(context), next_id_(first_id) {}

    QueryContext& context() const { return context_; }

    /// A column with an id of its own.
    ExpressionPointer new_column(Type type, std::string name);

    /// Accounts for one more use of what is bound already, and returns it.
    ExpressionPointer repeat(const ExpressionPointer& expression);

    /// Held while something is bound that takes `levels` of nesting.
    class Step {
    public:
        /// `expands` is for the body of an alias, a WITH or a view.
        Step(Binding& binding, std::size_t offset, std::size_t levels = 1, bool expands = false);
        ~Step();
        Step(const Step&) = delete;
        Step& operator=(const Step&) = delete;

    private:
        Binding& binding_;
        std::size_t levels_;
        bool expands_;
    };

private:
    void count_repeated(std::size_t parts);
    void count_repeated(const Expression& expression, std::size_t depth);

    QueryContext& context_;
    ColumnId next_id_;
    std::size_t depth_ = 0;
    std::size_t open_expansions_ = 0;
    std::size_t repeated_parts_ = 0;
};

/// Where a piece of syntax stands: inside which queries, and under which settings.
struct Environment {
    Binding& binding;
    const Settings& settings;
    /// Where tables without a database are looked for. Empty for the current one.
    std::string_view database;

    const Environment* outer = nullptr;
    /// What WITH defines at this level.
    std::span<const ast::CommonTable> common_tables;
    std::span<const ast::ExpressionPtr> named_expressions;
    /// The columns around a subquery, known only so that it can be told that it may not use them.
    const Scope* outer_columns = nullptr;

    /// A level inside this one, which defines nothing yet.
    Environment inner() const {
        return {.binding = binding, .settings = settings, .database = database, .outer = this};
    }
    QueryContext& context() const { return binding.context(); }
};

/// Puts `node` on top of `plan`.
void add_node(Plan& plan, decltype(Plan::node) node);

/// Runs `action`, and points what it throws at `offset`.
template <typename Action>
auto pointing_at(std::size_t offset, Action action) {
    try {
        return action();
    } catch (Error& error) {
        error.at(offset);
        throw;
    }
}

}  // namespace howdah::binder
