#include "exec/binder/calls/closure.h"

#include <algorithm>

#include "core/error.h"
#include "exec/planner/plan.h"

namespace howdah::binder {

namespace {

class Closer {
public:
    Closer(const Expressions& parameters, const Settings& settings,
           const std::function<bool(const ExpressionPointer&)>& is_shared)
        : parameters_(ids_of(parameters)), settings_(settings), is_shared_(is_shared) {}

    ExpressionPointer close(const ExpressionPointer& part, bool in_branch) {
        if (part->is_constant()) {
            return part;
        }
        if (!reads_parameter(*part) &&
            (part->subquery || (is_deterministic(*part) && (!in_branch || !may_throw(*part) || is_shared_(part))))) {
            return capture(part);
        }
        if (part->is_column()) {
            return make_column(std::ranges::find(parameters_, part->column) - parameters_.begin(), part->type,
                               part->name);
        }
        if (part->subquery) {
            return close(search_in_array(*part), in_branch);
        }
        const bool branches =
            part->is_call("if") || part->is_call("multiIf") || part->is_call("and") || part->is_call("or");
        Expression copy = *part;
        for (std::size_t i = 0; i < copy.arguments.size(); ++i) {
            copy.arguments[i] = close(copy.arguments[i], in_branch || (branches && i > 0));
        }
        return std::make_shared<const Expression>(std::move(copy));
    }

    const Expressions& captured() const { return captured_; }

private:
    bool reads_parameter(const Expression& expression) const {
        return any_part(expression, [&](const Expression& part) {
            return part.is_column() && std::ranges::find(parameters_, part.column) != parameters_.end();
        });
    }

    ExpressionPointer capture(const ExpressionPointer& part) {
        const auto known =
            std::ranges::find_if(captured_, [&](const auto& other) { return same_expression(*other, *part); });
        const std::size_t position = known - captured_.begin();
        if (known == captured_.end()) {
            captured_.push_back(part);
        }
        return make_column(parameters_.size() + position, part->type, describe(*part));
    }

    /// The planner never sees a body, so `x IN (subquery)` becomes a search in the captured array of its rows.
    ExpressionPointer search_in_array(const Expression& membership) const {
        Subquery subquery = *membership.subquery;
        const auto outer_values = membership.arguments.end() - subquery.parameters.size();
        if (membership.kind != Expression::Kind::in_subquery ||
            std::any_of(outer_values, membership.arguments.end(),
                        [&](const auto& value) { return reads_parameter(*value); })) {
            throw Error(SqlState::feature_not_supported, "a subquery cannot read the parameter of a lambda");
        }
        const auto as_one = [&](const Expressions& values) {
            return values.size() == 1 ? values[0] : make_call("tuple", values, settings_);
        };
        const ExpressionPointer value = as_one({membership.arguments.begin(), outer_values});
        subquery.query.results = {as_one(subquery.query.results)};
        subquery.query.names.resize(1);
        const Type type = Type::array(subquery.query.results[0]->type);
        const auto members = std::make_shared<const Expression>(
            Expression{.kind = Expression::Kind::array_subquery,
                       .type = type,
                       .arguments = {outer_values, membership.arguments.end()},
                       .subquery = std::make_shared<const Subquery>(std::move(subquery))});
        ExpressionPointer found = make_call("has", {members, value}, settings_);
        if (value->type.is_nullable()) {
            found = make_call(
                "if", {make_call("isNull", {value}, settings_), make_constant(found->type.nullable(), Value()), found},
                settings_);
        }
        return make_cast(found, membership.type, CastMode::convert, settings_);
    }

    std::vector<ColumnId> parameters_;
    const Settings& settings_;
    const std::function<bool(const ExpressionPointer&)>& is_shared_;
    Expressions captured_;
};

}  // namespace

Closure close_over(const ExpressionPointer& body, const Expressions& parameters, const Settings& settings,
                   const std::function<bool(const ExpressionPointer&)>& is_shared) {
    Closer closer(parameters, settings, is_shared);
    ExpressionPointer closed = closer.close(body, false);
    return {std::move(closed), closer.captured()};
}

}  // namespace howdah::binder
