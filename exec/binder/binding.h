// What all parts of the binder share while they bind one statement.
#pragma once
#include <cstddef>
#include <string>
#include <unordered_set>

#include "core/error.h"
#include "exec/binder/scope.h"
#include "exec/planner/plan.h"
#include "exec/query_context.h"
#include "sql/query.h"

namespace howdah::binder {

class ExpressionBinder;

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

    /// A column that stands, within a subquery, for a value of the query around it.
    ExpressionPointer new_outer_column(Type type, std::string name);
    /// Whether the column has one value for a whole query and no node makes it: an outer one, or an unknown parameter.
    bool is_given(ColumnId id) const;

    /// Notes that the ids from `first` on are those of the table's columns.
    void note_scan(ColumnId first, const std::shared_ptr<const TableSource>& table) {
        scans_.emplace_back(first, table);
    }
    ColumnOrigin origin_of(const Expression& expression) const;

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

    /// The tables of WITH that must run once: the context's, if it has any.
    SharedTables& shared_tables();

private:
    void count_repeated(std::size_t parts);
    void count_repeated(const Expression& expression, std::size_t depth);

    QueryContext& context_;
    ColumnId next_id_;
    std::unordered_set<ColumnId> outer_columns_;
    std::vector<std::pair<ColumnId, std::shared_ptr<const TableSource>>> scans_;
    std::shared_ptr<SharedTables> shared_tables_;
    std::size_t depth_ = 0;
    std::size_t open_expansions_ = 0;
    std::size_t repeated_parts_ = 0;
};

/// What a subquery reads of the query around it.
struct Correlation {
    ExpressionBinder* outer = nullptr;
    Expressions parameters;  ///< Columns of the subquery,
    Expressions values;      ///< and what each stands for outside it.

    /// What the subquery reads in place of the outer query's `value`.
    ExpressionPointer parameter_for(const ExpressionPointer& value, Binding& binding);
};

struct CorrelatedQuery {
    BoundQuery query;
    Correlation correlation;
};

/// A table of WITH RECURSIVE, as its own recursive term sees it.
struct Recursion {
    const ast::CommonTable* table = nullptr;
    Schema columns;
    std::shared_ptr<Chunk> latest;
    bool is_read = false;
};

/// See meaning.h.
inline bool means_postgres(const Settings& settings) {
    return settings.dialect == Dialect::postgres;
}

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
    bool is_recursive = false;
    Recursion* recursion = nullptr;
    /// Set at the level where a subquery starts.
    Correlation* correlation = nullptr;
    bool hides_outer_columns = false;
    /// Set where a table of WITH is defined, if a subquery or a recursion reads it.
    bool is_read_repeatedly = false;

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
