#include "exec/functions/system_functions.h"

#include "catalog/transaction.h"
#include "exec/aggregates/registry.h"
#include "exec/functions/registry.h"
#include "sql/printer.h"

namespace howdah {
namespace {

struct Row {
    std::string name;
    std::string alias_to;
    std::string syntax;
    std::string description;
    std::string example;
    std::string category;
    std::string create_query;
    bool is_aggregate = false;
};

std::vector<Row> all_functions(Transaction& transaction) {
    std::vector<Row> rows;
    for (const FunctionEntry& entry : function_registry().entries()) {
        rows.push_back({.name = entry.name,
                        .syntax = fmt::format("{}({})", entry.name, entry.takes),
                        .description = entry.summary,
                        .example = fmt::format("SELECT {} -- {}", entry.example.sql, entry.example.result),
                        .category = entry.category});
        for (const std::string& alias : entry.aliases) {
            rows.push_back({.name = alias, .alias_to = entry.name});
        }
    }
    for (const SqlFunctionPtr& function : transaction.functions()) {
        rows.push_back({.name = function->name,
                        .create_query = fmt::format("CREATE FUNCTION {} AS {}", quote_identifier(function->name),
                                                    to_sql(*function->lambda))});
    }
    for (const AggregateEntry& entry : aggregate_registry()) {
        const AggregateDescription& aggregate = entry.description;
        for (const std::string_view alias : entry.aliases) {
            rows.push_back({.name = std::string(alias), .alias_to = std::string(aggregate.name), .is_aggregate = true});
        }
        rows.push_back(
            {.name = std::string(aggregate.name),
             .description = std::string(aggregate.summary),
             .example = fmt::format("SELECT {} FROM numbers(4) -- {}", aggregate.example, aggregate.example_result),
             .category = "Aggregates",
             .is_aggregate = true});
    }
    return rows;
}

SystemColumn<Row> text_column(std::string name, std::string comment, std::string Row::* field) {
    return {std::move(name), TypeId::string, std::move(comment),
            [field](const Row& row) { return Value::string(row.*field); }};
}

}  // namespace

SystemTable system_functions_table() {
    return make_system_table<Row>(
        "functions", "The scalar and aggregate functions.", all_functions,
        {text_column("name", "The function's name.", &Row::name),
         {"is_aggregate", TypeId::uint8, "Whether it is an aggregate function.",
          [](const Row& row) { return Value::integer(row.is_aggregate ? 1 : 0); }},
         text_column("alias_to", "The function for which this is another name, if any.", &Row::alias_to),
         text_column("create_query", "The statement that made it, if it is not built in.", &Row::create_query),
         {"origin", TypeId::string, "System or SQLUserDefined.",
          [](const Row& row) { return Value::string(row.create_query.empty() ? "System" : "SQLUserDefined"); }},
         text_column("description", "What it gives.", &Row::description),
         text_column("syntax", "How a scalar function is called.", &Row::syntax),
         text_column("examples", "A query and its result.", &Row::example),
         text_column("categories", "Its heading in the manual.", &Row::category)});
}

}  // namespace howdah
