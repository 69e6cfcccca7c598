#pragma once
#include <array>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "exec/binder/aliases.h"
#include "exec/binder/binding.h"
#include "exec/binder/made_columns.h"

namespace howdah::binder {

/// One of the items that a `*`, COLUMNS or `untuple` stands for.
struct ExpandedItem {
    ast::ExpressionPtr expression;
    /// The name that EXCEPT and REPLACE know it by.
    std::string column;
    /// Its name as a result. Empty for the name of its expression.
    std::string name;
};

bool stands_for_several(const ast::Expression& expression);

/// Binds expressions over one scope. Its members are spread over expression_binder.cpp (names and aliases), stars.cpp,
/// subqueries.cpp and the files of calls/.
class ExpressionBinder {
public:
    /// Without `made`, aggregates and arrayJoin are refused.
    ExpressionBinder(const Environment& environment, const Scope& scope, const Aliases& aliases,
                     MadeColumns* made = nullptr, std::span<const ast::NamedWindow> windows = {})
        : environment_(environment), scope_(scope), aliases_(aliases), made_(made), windows_(windows) {}

    /// `expected` is as for `bind_expression`.
    ExpressionPointer bind(const ast::Expression& expression, const Type* expected = nullptr);

    /// Binds what must be true or false. `clause` names it in errors.
    ExpressionPointer bind_condition(const ast::Expression& expression, std::string_view clause);

    /// `bind_condition` for WHERE, PREWHERE and ON, where on the Postgres port a column hides an alias.
    ExpressionPointer bind_row_condition(const ast::Expression& expression, std::string_view clause);

    /// The value of a whole number that must be constant and not negative, such as LIMIT's. Nothing for NULL, and for
    /// what is not known while the statement is only described.
    std::optional<std::uint64_t> bind_count(const ast::Expression& expression, std::string_view clause);

    /// The arguments of a set-returning function.
    Expressions bind_set_arguments(std::string_view function, const ast::Expressions& arguments);

    /// Requires: `stands_for_several(expression)`.
    std::vector<ExpandedItem> expand(const ast::Expression& expression);
    ExpressionPointer bind(const ExpandedItem& item);
    /// Binds each expression, and expands those that stand for several.
    Expressions bind_all(const ast::Expressions& expressions) { return bind_arguments("", expressions, nullptr); }

    /// `bind`, where a column hides an alias.
    ExpressionPointer bind_over_columns(const ast::Expression& expression);

    /// The column that the whole of `expression` names, if it does.
    const ScopeColumn* column_named_by(const ast::Expression& expression) const;

private:
    /// What the first `parts` of an identifier name. Any others are elements of a tuple.
    struct Resolution {
        const ScopeColumn* column = nullptr;
        const ast::Expression* aliased = nullptr;
        std::size_t parts = 0;
    };

    struct AggregateInputs {
        Expressions constants;
        Expressions arguments;
    };

    /// A parameter of a lambda whose body is being bound.
    struct LambdaParameter {
        std::string name;
        ExpressionPointer value;
        const ast::Expression* body = nullptr;
        /// The binder's state where the lambda is used.
        std::size_t open_aliases = 0;
        bool in_aggregate = false;
    };

    const Settings& settings() const { return environment_.settings; }

    ExpressionPointer bind_node(const ast::Expression& expression, const Type* expected);
    /// Whether what is bound now comes after a grouping that makes its keys Nullable.
    bool sees_nullable_keys() const { return made_ && made_->has_nullable_keys() && !in_aggregate_; }
    ExpressionPointer as_key(const ExpressionPointer& value) const {
        return sees_nullable_keys() ? made_->as_key(value) : value;
    }
    std::vector<ExpandedItem> find_star_items(const ast::Star& star, std::size_t offset);
    ExpressionPointer bind_aliased(const ast::Expression& expression, const Type* expected);
    ExpressionPointer bind_identifier(const ast::Names& parts, const Type* expected);
    /// Null if neither this query nor one around it knows the name.
    ExpressionPointer find_name(const ast::Names& parts, const Type* expected);
    /// The columns of a table, as a tuple with their names.
    ExpressionPointer bind_whole_row(const ast::Names& table);
    ExpressionPointer bind_outer_name(const ast::Names& parts);
    ExpressionPointer bind_cast(const ast::Expression& operand, const ast::TypeName& type);
    Resolution resolve(const ast::Names& parts) const;
    Resolution resolve_first(const ast::Name& name, Match match) const;
    Error unknown_name(const ast::Names& parts) const;

    CorrelatedQuery bind_subquery(const ast::Query& query);
    CorrelatedQuery bind_subquery(const ast::Query& query, const Settings& settings);
    ExpressionPointer bind_scalar_subquery(const ast::Query& query);
    /// `value`, or an earlier equal one that holds the same `subquery`, so that GROUP BY knows it and it runs once.
    ExpressionPointer sharing_subquery(const ast::Expression& subquery, ExpressionPointer value);
    /// Null unless the call names columns, and only those of the query around this one, whose aggregate it then is.
    ExpressionPointer bind_outer_aggregate(const ast::Call& call);

    ExpressionPointer bind_call(const ast::Call& call, const Type* expected);
    /// Null unless the call is one that no function can stand for.
    ExpressionPointer bind_special_call(const ast::Call& call);
    /// Null unless the call is of an operator that stands for other calls.
    ExpressionPointer bind_derived_operator(const ast::Call& call);
    ExpressionPointer bind_set_call(const ast::Call& call);
    ExpressionPointer bind_between(const ast::Call& call);
    ExpressionPointer bind_case(const ast::Call& call);
    ExpressionPointer bind_grouping(const ast::Call& call);
    ExpressionPointer bind_join_get(const ast::Call& call);
    ExpressionPointer bind_dictionary_call(const ast::Call& call);
    /// A table's name, written bare or as a string. `what` names it in errors.
    ast::TableName table_in_argument(const ast::Expression& argument, std::string_view what);
    /// Null unless CREATE FUNCTION has made it.
    ExpressionPointer bind_created_function(const ast::Call& call);
    /// Expands stars, and gives each untyped parameter the type that suits `function` and the other arguments.
    Expressions bind_arguments(std::string_view function, const ast::Expressions& arguments, const Type* expected);
    /// `function(left, right)`, where `right` is yet to be bound.
    ExpressionPointer compare(std::string_view function, const ExpressionPointer& left, const ast::Expression& right);
    ExpressionPointer call(std::string_view function, Expressions arguments) const;
    /// `call`, for a function that may need a constant and be given a scalar subquery.
    ExpressionPointer call_running_subqueries(std::string_view function, Expressions arguments) const;

    /// Null unless the call is of a named lambda, or of a function that takes a lambda.
    ExpressionPointer bind_lambda_call(const ast::Call& call);
    /// The lambda that is written or named. The name of a function is a lambda with `arity` parameters.
    std::optional<ast::Lambda> as_lambda(const ast::Expression& expression, std::size_t arity) const;
    /// The array of the lambda's results or, with an `initial` value, their fold.
    ExpressionPointer apply_lambda(const ast::Lambda& lambda, Expressions arrays, const ExpressionPointer& initial);
    ExpressionPointer bind_lambda_body(const ast::Lambda& lambda, const Expressions& values);
    const LambdaParameter* find_lambda_parameter(const ast::Name& name) const;
    /// Null unless the name starts with a lambda's parameter.
    ExpressionPointer bind_lambda_parameter(const ast::Names& parts);
    /// Whether it has a value for each element of a lambda's array, and not one for each row.
    bool reads_element(const Expression& expression) const;
    /// A value that stays the same however often it is read.
    ExpressionPointer computed_once(const ExpressionPointer& value);

    ExpressionPointer bind_aggregate_call(const ast::Call& call);
    /// Null unless the call is of `json_agg` or its like, which is an `array_agg` whose result is written as JSON.
    ExpressionPointer bind_json_aggregate(const ast::Call& call);
    ExpressionPointer bind_window_call(const ast::Call& call);
    AggregateInputs bind_aggregate_inputs(const ast::Call& call);
    std::vector<OrderKey> bind_order(const std::vector<ast::OrderItem>& items);
    FrameBound bind_frame_bound(const ast::FrameBound& bound);

    ExpressionPointer bind_in(const ast::Expression& left, const ast::Expression& right, bool matches_nulls = false,
                              bool is_global = false);
    ExpressionPointer bind_quantified(const ast::Call& call);
    /// ANY or ALL over an array that differs from row to row.
    ExpressionPointer compare_with_elements(const ast::Call& call, const ExpressionPointer& array);
    std::vector<Expressions> bind_members(const Expressions& values, const ast::Expressions& members);

    const Environment& environment_;
    const Scope& scope_;
    const Aliases& aliases_;
    MadeColumns* made_;
    std::span<const ast::NamedWindow> windows_;

    /// Each aliased expression is bound once, so that all who name it share one subquery or one `rand()`.
    /// The second is for where `sees_nullable_keys`.
    std::array<std::unordered_map<const ast::Expression*, ExpressionPointer>, 2> bound_aliases_;
    /// The aliased expressions being bound, outermost first. Within one, its name means the column.
    std::vector<const ast::Expression*> open_aliases_;
    /// How often one alias has led back to another. What such a cycle means depends on where it is entered.
    mutable std::size_t cycles_met_ = 0;
    /// By their text: where subqueries were written, and the values that hold them.
    std::unordered_multimap<std::string, std::pair<const ast::Expression*, ExpressionPointer>> subqueries_;
    std::vector<LambdaParameter> lambda_parameters_;
    /// The columns that stand for the elements of the open lambdas' arrays.
    std::vector<ColumnId> elements_;
    bool prefers_columns_ = false;
    bool in_aggregate_ = false;
};

OrderKey order_key(ExpressionPointer value, const ast::OrderItem& item, const Settings& settings);

/// A function, or its opposite.
struct Comparison {
    std::string_view function;
    bool negated = false;
};

/// What `~`, `!~`, `~*` and `!~*` stand for. Nothing for any other operator.
std::optional<Comparison> regex_operator(std::string_view name);

/// Throws unless `given` is `wanted`.
void check_argument_count(std::string_view function, std::size_t given, std::size_t wanted);

/// The value of a constant String. Throws for anything else, which it names as `what`.
std::string constant_string(const Expression& expression, std::string_view what);

}  // namespace howdah::binder
