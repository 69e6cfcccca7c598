#include "sql/rewrite.h"

#include <algorithm>

#include "core/ascii.h"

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
        visit_clauses(select);
        if (rewriter_.select) {
            rewriter_.select(select);
        }
    }

    void visit_clauses(Select& select) {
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
        for (ExpressionPtr* clause :
             {&select.prewhere, &select.where, &select.having, &select.qualify, &select.limit.count, &select.limit.skip,
              &select.limit_per_group.count, &select.limit_per_group.skip}) {
            visit(*clause);
        }
        for (NamedWindow& named : select.windows) {
            visit(named.window);
        }
        visit(select.order_by);
    }

    void visit(std::vector<OrderItem>& order) {
        for (OrderItem& item : order) {
            visit(item.expression);
        }
    }

    void visit(Window& window) {
        visit(window.partition_by);
        visit(window.order_by);
        if (window.frame) {
            visit(window.frame->start.distance);
            visit(window.frame->end.distance);
        }
    }

    void visit(TableReference& table) {
        if (table.is_nested_join) {
            Query joins = *std::get<QueryPtr>(table.source);
            visit_clauses(std::get<Select>(joins.terms[0].body));
            table.source = std::make_shared<const Query>(std::move(joins));
        } else if (auto* query = std::get_if<QueryPtr>(&table.source)) {
            visit(*query);
        } else if (auto* function = std::get_if<TableFunction>(&table.source)) {
            visit(function->arguments);
        } else if (rewriter_.table && !is_common_table(std::get<TableName>(table.source))) {
            rewriter_.table(table);
        }
    }

    void visit(std::shared_ptr<const CallClauses>& pointer) {
        if (pointer) {
            CallClauses clauses = *pointer;
            visit(clauses.filter);
            visit(clauses.order_by);
            if (clauses.over) {
                visit(*clauses.over);
            }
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
    bool is_common_table(const TableName& name) const {
        return !name.database && std::ranges::any_of(common_tables_, [&](const std::string& defined) {
            return name.table.quoted ? defined == name.table.text : equal_ignoring_case(defined, name.table.text);
        });
    }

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
