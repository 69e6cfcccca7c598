#include "exec/statements/view_settings.h"

#include <algorithm>

#include "exec/binder/query.h"
#include "exec/planner/volatility.h"
#include "exec/statements/view_query.h"
#include "sql/printer.h"

namespace howdah {
namespace {

void add_operations(const BoundQuery& query, std::vector<std::string>& operations) {
    any_part(query, [&](const Expression& part) {
        operations.push_back(part.function ? part.function->name : describe(part));
        if (part.subquery) {
            add_operations(part.subquery->query, operations);
        }
        return false;
    });
}

/// All that the query computes for a reader on one port. Nothing if it fails there.
std::vector<std::string> operations_on(bool is_postgres_port, const ast::Query& query, QueryContext& context) {
    Settings settings = context.settings;
    settings.postgres_manners = is_postgres_port;
    binder::Binding binding(context);
    std::vector<std::string> operations;
    try {
        add_operations(binder::bind_nested_query(query, {.binding = binding, .settings = settings}), operations);
    } catch (const Error&) {
        return {};
    }
    return operations;
}

}  // namespace

std::string text_of_plain_view(ast::Query query, QueryContext& context) {
    const Settings& settings = context.settings;
    const auto lacks = [&](std::string_view name) {
        return std::ranges::none_of(query.settings, [&](const ast::Setting& given) { return given.name.text == name; });
    };
    if (lacks("dialect") && !has_query_parameters(query) &&
        operations_on(true, query, context) != operations_on(false, query, context)) {
        query.settings.insert(query.settings.begin(), {{"dialect"}, settings.postgres_manners ? "auto" : "clickhouse"});
    }
    if (lacks("join_use_nulls") && to_sql(query).find(" JOIN ") != std::string::npos) {
        query.settings.push_back({{"join_use_nulls"}, settings.join_use_nulls ? "1" : "0"});
    }
    return to_sql(query);
}

}  // namespace howdah
