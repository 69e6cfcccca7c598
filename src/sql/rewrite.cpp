#include "sql/rewrite.h"

#include <algorithm>

namespace howdah::ast {
namespace {

/// Changes a copy of a tree in place, copying each shared node on the way down.
class Walk {
public:
    explicit Walk(const Rewriter& rewriter) : rewriter_(rewriter) {}

    void visit(QueryPtr& pointer) {
        Query query = *pointer;
        const std::size_t outer_names = common_tables_.size();
        for (CommonTable& table : query.common_tables) {
            if (query.recursive) {
                common_tables_.push_back(table.name.text);
            }
            visit(table.query);
            common_tables_.push_back(table.name.text);
        }
        visit(query.named_expressions);
        for (QueryTerm& term : query.terms) {
            std::visit([this](auto& body) { visit(body); }, term.body);
        }
        common_tables_.resize(outer_names);
        pointer = std::make_shared<const Query>(std::move(query));
    }

    void visit(Select& select) {
        if (select.from) {
            visit(*select.from);
        }
        for (auto& step : select.joins) {
            if (auto* join = std::get_if<Join>(&step)) {
                visit(join->table);
                visit(join->on);
            } else {
                visit(std::get<ArrayJoin>(step).arrays);
            }
        }
        for (Expressions* list : {&select.columns, &select.group_by, &select.limit_by}) {
            visit(*list);
        }
        for (ExpressionPtr* clause : {&select.prewhere, &select.where, &select.having, &select.qualify}) {
            visit(*clause);
        }
        for (OrderItem& item : select.order_by) {
            visit(item.expression);
        }
    }

    void visit(TableReference& table) {
        if (auto* query = std::get_if<QueryPtr>(&table.source)) {
            visit(*query);
        } else if (auto* function = std::get_if<TableFunction>(&table.source)) {
            visit(function->arguments);
        } else if (auto* name = std::get_if<TableName>(&table.source);
                   rewriter_.table && name != nullptr &&
                   (name->database || std::ranges::count(common_tables_, name->table.text) == 0)) {
            rewriter_.table(table);
        }
    }

    void visit(std::shared_ptr<const CallClauses>& pointer) {
        if (pointer && pointer->filter) {
            CallClauses clauses = *pointer;
            visit(clauses.filter);
            pointer = std::make_shared<const CallClauses>(std::move(clauses));
        }
    }

    void visit(Expressions& list) {
        for (ExpressionPtr& expression : list) {
            visit(expression);
        }
    }

    void visit(ExpressionPtr& pointer) {
        if (!pointer) {
            return;
        }
        Expression expression = *pointer;
        if (auto* subquery = std::get_if<Subquery>(&expression.node)) {
            visit(subquery->query);
        } else if (auto* call = std::get_if<Call>(&expression.node)) {
            visit(call->arguments);
            visit(call->clauses);
        } else if (auto* cast = std::get_if<Cast>(&expression.node)) {
            visit(cast->operand);
        } else if (auto* lambda = std::get_if<Lambda>(&expression.node)) {
            visit(lambda->body);
        }
        if (rewriter_.expression) {
            rewriter_.expression(expression);
        }
        pointer = std::make_shared<const Expression>(std::move(expression));
    }

private:
    const Rewriter& rewriter_;
    std::vector<std::string> common_tables_;  // Those in scope.
};

}  // namespace

QueryPtr rewrite(const Query& query, const Rewriter& rewriter) {
    auto copy = std::make_shared<const Query>(query);
    Walk(rewriter).visit(copy);
    return copy;
}

ExpressionPtr rewrite(ExpressionPtr expression, const Rewriter& rewriter) {
    Walk(rewriter).visit(expression);
    return expression;
}

void change_type_name(Expression& expression, const std::function<void(TypeName&)>& change) {
    if (auto* cast = std::get_if<Cast>(&expression.node)) {
        TypeName type = *cast->type;
        TypeName* element = &type;
        while (element->name == "Array" && element->arguments.size() == 1 &&
               std::holds_alternative<TypeName>(element->arguments[0].value)) {
            element = &std::get<TypeName>(element->arguments[0].value);
        }
        change(*element);
        cast->type = std::make_shared<const TypeName>(std::move(type));
    }
}

}  // namespace howdah::ast
