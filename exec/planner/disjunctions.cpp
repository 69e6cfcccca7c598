#include "exec/planner/disjunctions.h"

#include <algorithm>

#include "exec/planner/conditions.h"

namespace howdah {
namespace {

/// The conjuncts of each branch of an OR.
using Branches = std::vector<Expressions>;

void add_branches(const ExpressionPointer& condition, Branches& branches) {
    if (!condition->is_call("or")) {
        branches.push_back(conjuncts_of(condition));
        return;
    }
    for (const ExpressionPointer& argument : condition->arguments) {
        add_branches(argument, branches);
    }
}

Branches branches_of(const ExpressionPointer& condition) {
    Branches branches;
    add_branches(condition, branches);
    return branches;
}

/// Adds nothing if a branch is empty, and so always holds.
void add_disjunction(const Branches& branches, Expressions& conditions) {
    if (std::ranges::none_of(branches, &Expressions::empty)) {
        Expressions alternatives(branches.size());
        std::ranges::transform(branches, alternatives.begin(), conjunction_of);
        conditions.push_back(make_call("or", std::move(alternatives), {}));
    }
}

/// Whether it may be computed for rows that would not have reached it.
bool is_harmless(const Expression& condition) {
    return is_deterministic(condition) && !may_throw(condition);
}

}  // namespace

Expressions factor_disjunctions(const Expressions& conditions) {
    Expressions factored;
    for (const ExpressionPointer& condition : conditions) {
        Branches branches = branches_of(condition);
        const std::size_t count_before = factored.size();
        for (const ExpressionPointer& part : branches.size() > 1 ? branches.front() : Expressions()) {
            const auto is_same = [&](const ExpressionPointer& other) { return same_expression(*other, *part); };
            const auto has_it = [&](const Expressions& branch) { return std::ranges::any_of(branch, is_same); };
            if (is_harmless(*part) && std::ranges::all_of(branches, has_it)) {
                factored.push_back(part);
                std::ranges::for_each(branches, [&](Expressions& branch) { std::erase_if(branch, is_same); });
            }
        }
        if (factored.size() == count_before) {
            factored.push_back(condition);
        } else {
            add_disjunction(branches, factored);
        }
    }
    return factored;
}

Expressions implied_conditions(const Expressions& conditions, const ColumnSet& columns) {
    const auto is_unusable = [&](const ExpressionPointer& part) {
        return !is_harmless(*part) || !reads_only(*part, columns);
    };
    Expressions implied;
    for (const ExpressionPointer& condition : conditions) {
        if (condition->is_call("or")) {
            Branches branches = branches_of(condition);
            std::ranges::for_each(branches, [&](Expressions& branch) { std::erase_if(branch, is_unusable); });
            add_disjunction(branches, implied);
        }
    }
    return implied;
}

}  // namespace howdah
