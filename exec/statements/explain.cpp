// EXPLAIN, as lines of text or in the JSON and XML that PostgreSQL's tools draw plans from.
#include <algorithm>
#include <array>
#include <chrono>

#include "core/ascii.h"
#include "core/escaping.h"
#include "core/postgres_types.h"
#include "core/setting_list.h"
#include "exec/operators/meter.h"
#include "exec/operators/scan/scan.h"
#include "exec/planner/planner.h"
#include "exec/statements/statements.h"

namespace howdah {
namespace {

struct Options {
    std::string format = "text";
    bool analyze = false;
};

Options read_options(const ast::Settings& written) {
    /// They ask for more or fewer of PostgreSQL's figures, of which a plan has none.
    constexpr std::array without_effect = {"buffers", "costs", "settings", "summary", "timing", "verbose", "wal"};
    Options options;
    for (const ast::Setting& option : written) {
        const std::string name = ascii_lower(option.name.text);
        const std::string value = ascii_lower(option.value.value_or("true"));
        const std::optional<bool> is_on = parse_switch(value);
        if (name == "format" && (value == "text" || value == "json" || value == "xml")) {
            options.format = value;
        } else if (name == "analyze" && is_on) {
            options.analyze = *is_on;
        } else if (!is_on || std::ranges::count(without_effect, name) == 0) {
            throw Error(SqlState::feature_not_supported, "EXPLAIN option {} {} is not supported", name, value)
                .at(option.name.offset);
        }
    }
    return options;
}

/// A fact about an operator or about the whole query, under PostgreSQL's name for it.
struct Property {
    std::string name;
    std::string value;
    bool is_number = false;
};
using Properties = std::vector<Property>;

/// An operator as it was before it ran, since running uses up what some describe.
struct Step {
    std::string description;
    const TableSource* table = nullptr;
    const Meter* meter = nullptr;
    std::vector<Step> inputs;
};

Step step_of(const Operator& operation) {
    if (const auto* meter = dynamic_cast<const Meter*>(&operation)) {
        Step step = step_of(meter->measured());
        step.meter = meter;
        return step;
    }
    Step step{operation.describe(), scanned_table(operation)};
    for (const Operator* input : operation.inputs()) {
        step.inputs.push_back(step_of(*input));
    }
    return step;
}

/// A plan counts the rows and blocks of a table that meet a condition, even those that a definer's view hides.
void require_readable(const Step& step, StatementContext& context) {
    if (step.table != nullptr && !step.table->database.empty()) {
        const ast::TableName name = make_table_name(step.table->database, step.table->name, true);
        if (const TablePtr table = context.transaction.snapshot().find_table(name, context.query.database)) {
            context.transaction.require(Privilege::select, *table);
        }
    }
    for (const Step& input : step.inputs) {
        require_readable(input, context);
    }
}

Properties properties_of(const Step& step) {
    Properties properties = {{"Node Type", step.description.substr(0, step.description.find(' '))}};
    if (step.table != nullptr) {
        properties.push_back({"Relation Name", step.table->name});
    }
    properties.push_back({"Description", step.description});
    if (step.meter != nullptr) {
        properties.push_back({"Actual Rows", std::to_string(step.meter->rows()), true});
        properties.push_back({"Actual Total Time", fmt::format("{:.3f}", step.meter->milliseconds()), true});
        properties.push_back({"Memory Used", std::to_string(step.meter->bytes() / 1024), true});
    }
    return properties;
}

/// Runs the query and drops its rows.
Properties measure(Operator& plan, StatementContext& context) {
    const MemoryBudgetScope budget(&context.memory);
    const auto start = std::chrono::steady_clock::now();
    std::atomic<std::uint64_t> rows = 0;
    drain(plan, context.query,
          [&](std::size_t /*lane*/, std::size_t /*morsel*/, const Chunk& chunk) { rows += chunk.rows; });
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    return {{"Rows Read", std::to_string(context.query.rows_read), true},
            {"Rows Returned", std::to_string(rows), true},
            {"Execution Time", fmt::format("{:.3f}", time.count()), true}};
}

void add_lines(const Step& step, std::size_t depth, std::vector<Value::List>& lines) {
    std::string line = std::string(2 * depth, ' ') + step.description;
    if (const Meter* meter = step.meter) {
        line +=
            fmt::format(" [{} rows, {:.3f} ms, {} KiB]", meter->rows(), meter->milliseconds(), meter->bytes() / 1024);
    }
    lines.push_back({Value::string(line)});
    for (const Step& input : step.inputs) {
        add_lines(input, depth + 1, lines);
    }
}

/// Each is followed by a comma.
std::string json_members(const Properties& properties) {
    std::string json;
    for (const auto& [name, value, is_number] : properties) {
        json += fmt::format("\"{}\": {}", name, is_number ? value : "");
        if (!is_number) {
            append_json_string(json, value);
        }
        json += ", ";
    }
    return json;
}

std::string json_plan(const Step& step) {
    std::string inputs;
    for (const Step& input : step.inputs) {
        inputs += (inputs.empty() ? "" : ", ") + json_plan(input);
    }
    return fmt::format("{{{}\"Plans\": [{}]}}", json_members(properties_of(step)), inputs);
}

std::string xml_elements(Properties properties) {
    std::string xml;
    for (Property& property : properties) {
        std::ranges::replace(property.name, ' ', '-');
        xml += fmt::format("<{}>", property.name);
        for (const char byte : property.value) {
            const bool is_markup = byte == '<' || byte == '>' || byte == '&';
            xml += is_markup ? fmt::format("&#{};", int{byte}) : std::string(1, byte >= 0 && byte < ' ' ? ' ' : byte);
        }
        xml += fmt::format("</{}>", property.name);
    }
    return xml;
}

std::string xml_plan(const Step& step) {
    std::string inputs;
    for (const Step& input : step.inputs) {
        inputs += xml_plan(input);
    }
    return fmt::format("<Plan>{}<Plans>{}</Plans></Plan>", xml_elements(properties_of(step)), inputs);
}

std::vector<Value::List> explanation(Operator& plan, const Options& options, StatementContext& context) {
    const Step top = step_of(plan);
    require_readable(top, context);
    const Properties totals = options.analyze ? measure(plan, context) : Properties();
    if (options.format == "json") {
        return {{Value::string(fmt::format("[{{{}\"Plan\": {}}}]", json_members(totals), json_plan(top)))}};
    }
    if (options.format == "xml") {
        return {{Value::string(
            fmt::format(R"(<explain xmlns="http://www.postgresql.org/2009/explain"><Query>{}{}</Query></explain>)",
                        xml_plan(top), xml_elements(totals)))}};
    }
    std::vector<Value::List> lines;
    add_lines(top, 0, lines);
    for (const Property& total : totals) {
        lines.push_back({Value::string(
            fmt::format("{}: {}{}", total.name, total.value, total.name.ends_with("Time") ? " ms" : ""))});
    }
    return lines;
}

}  // namespace

Outcome run(const ast::Explain& explain, StatementContext& context) {
    const Options options = read_options(explain.options);
    BoundQuery query = context.bind(*explain.query);
    std::vector<Value::List> rows;
    if (!context.describe_only()) {
        rows = explanation(*plan_query(std::move(query), context.query, options.analyze), options, context);
    }
    const Type type = type_of_oid(find_postgres_type(options.format)->oid);
    return rows_outcome({{explain.options.empty() ? "explain" : "QUERY PLAN", type}}, rows);
}

}  // namespace howdah
