#include "exec/binder/meaning.h"

#include <algorithm>

#include "catalog/system_table.h"
#include "catalog/transaction.h"
#include "exec/binder/from/stored_functions.h"
#include "exec/binder/query.h"

namespace howdah::binder {

namespace {

/// Walks a query until it meets a table of ClickHouse's kind. Each `visit` returns false from then on.
class TableSearch {
public:
    explicit TableSearch(const Environment& environment) : environment_(environment) {}

    bool finds_only_postgres_tables(const ast::Query& query) { return visit(query) && found_any_; }
    bool finds_clickhouse_table(const ast::Query& query) { return !visit(query); }

private:
    template <typename Item>
    bool visit_all(const std::vector<Item>& items) {
        return std::ranges::all_of(items, [&](const Item& item) { return visit(item); });
    }

    template <typename... Kinds>
    bool visit(const std::variant<Kinds...>& one) {
        return std::visit([&](const auto& node) { return visit(node); }, one);
    }

    bool visit(const ast::Query& query) {
        const std::size_t outer_names = common_tables_.size();
        const auto define = [&](const ast::CommonTable& table) {
            common_tables_.push_back(table.name.text);
            return visit(*table.query);
        };
        const bool result = std::ranges::all_of(query.common_tables, define) && visit_all(query.terms) &&
                            visit_all(query.named_expressions);
        common_tables_.resize(outer_names);
        return result;
    }

    bool visit(const ast::QueryPtr& query) { return visit(*query); }
    bool visit(const ast::QueryTerm& term) { return visit(term.body); }
    bool visit(const ast::Join& join) { return visit(join.table.source) && visit(join.on); }
    bool visit(const ast::ArrayJoin& join) { return visit_all(join.arrays); }
    bool visit(const ast::OrderItem& item) { return visit(item.expression); }

    bool visit(const ast::Select& select) {
        return (!select.from || visit(select.from->source)) && visit_all(select.joins) && visit_all(select.columns) &&
               visit(select.where) && visit(select.having) && visit(select.qualify) && visit_all(select.group_by) &&
               visit_all(select.order_by);
    }

    bool visit(const ast::ExpressionPtr& expression) {
        if (!expression) {
            return true;
        }
        const auto* subquery = expression->as<ast::Subquery>();
        return subquery ? visit(subquery->query) : visit_all(ast::children(*expression));
    }

    bool visit(const ast::TableFunction& function) {
        found_any_ = true;
        return !is_numbers(function) && !is_stored_function(function) && visit_all(function.arguments);
    }

    bool visit(const ast::TableName& name) {
        const auto is_named = [&](std::string_view defined) { return matches(name.table, defined, Match::any_case); };
        if (!name.database && std::ranges::any_of(common_tables_, is_named)) {
            return true;
        }
        found_any_ = true;
        const QueryContext& context = environment_.context();
        const TablePtr table = context.transaction != nullptr
                                   ? context.transaction->snapshot().find_table(name, context.database)
                                   : nullptr;
        return table && (table->definition.is_postgres || (table->system != nullptr && table->parent != system_schema));
    }

    const Environment& environment_;
    std::vector<std::string_view> common_tables_;
    bool found_any_ = false;
};

}  // namespace

bool has_postgres_meaning(const ast::Query& query, const Environment& environment) {
    const Dialect dialect = environment.settings.dialect;
    return dialect == Dialect::postgres ||
           (dialect == Dialect::automatic && TableSearch(environment).finds_only_postgres_tables(query));
}

bool has_postgres_meaning(const ast::Query& query, QueryContext& context) {
    Binding binding(context);
    return has_postgres_meaning(query, {.binding = binding, .settings = context.settings});
}

bool reads_clickhouse_table(const ast::Query& query, QueryContext& context) {
    Binding binding(context);
    const Environment environment{.binding = binding, .settings = context.settings};
    return TableSearch(environment).finds_clickhouse_table(query);
}

Settings with_postgres_meaning(Settings settings) {
    settings.dialect = Dialect::postgres;
    settings.postgres_manners = true;
    settings.join_use_nulls = true;
    return settings;
}

}  // namespace howdah::binder
