#include "exec/binder/aliases.h"

#include <algorithm>

#include "sql/printer.h"

namespace howdah::binder {

static const ast::Expression* find_within(const ast::Expression& expression, const ast::Name& name, Match match) {
    const ast::Expression* found = matches(name, expression.alias, match) ? &expression : nullptr;
    for (const auto& child : found || expression.as<ast::Lambda>() ? ast::Expressions() : ast::children(expression)) {
        found = found ? found : find_within(*child, name, match);
    }
    return found;
}

void Aliases::collect(const ast::ExpressionPtr& expression) {
    if (expression) {
        collect(*expression);
    }
}

void Aliases::collect(const ast::Expression& expression) {
    if (!expression.alias.empty()) {
        index_.reset();
        expressions_.push_back(&expression);
    }
    for (const auto& child : ast::children(expression)) {
        collect(child);
    }
}

void Aliases::collect(const ast::Select& select) {
    select_ = &select;
    for (const auto* list : {&select.columns, &select.group_by, &select.limit_by}) {
        for (const auto& expression : *list) {
            collect(expression);
        }
    }
    for (const auto* clause : {&select.prewhere, &select.where, &select.having, &select.qualify}) {
        collect(*clause);
    }
    for (const ast::OrderItem& item : select.order_by) {
        collect(item.expression);
    }
    for (const auto& step : select.joins) {
        if (const auto* join = std::get_if<ast::Join>(&step)) {
            collect(join->on);
        }
    }
}

const ast::Expression* Aliases::find(const ast::Name& name, Match match) const {
    if (!index_) {
        index_.emplace(expressions_.size(), [&](std::size_t i) -> std::string_view { return expressions_[i]->alias; });
    }
    const ast::Expression* first = nullptr;
    for (auto position = index_->first(name.text); position != NameIndex::none; position = index_->next(position)) {
        const ast::Expression* candidate = expressions_[position];
        if (!matches(name, candidate->alias, match)) {
            continue;
        }
        if (first && to_sql(*candidate) != to_sql(*first)) {
            throw Error(SqlState::duplicate_alias, "alias \"{}\" is given to different expressions", name.text)
                .at(name.offset);
        }
        first = first ? first : candidate;
    }
    if (first) {
        return first;
    }
    for (const Environment* level = &environment_; level; level = level->outer) {
        for (const auto& expression : level->named_expressions) {
            if (const ast::Expression* found = find_within(*expression, name, match)) {
                return found;
            }
        }
    }
    return nullptr;
}

std::vector<std::string> Aliases::names() const {
    std::vector<std::string> names(expressions_.size());
    std::ranges::transform(expressions_, names.begin(), &ast::Expression::alias);
    return names;
}

}  // namespace howdah::binder
