#include "exec/binder/from/generated_tables.h"

#include <algorithm>
#include <array>

#include "core/vector_builder.h"
#include "exec/binder/binder.h"
#include "exec/binder/constants.h"
#include "exec/binder/conversions.h"
#include "exec/binder/from/file_functions.h"
#include "sql/parser.h"

namespace howdah::binder {

namespace {

std::vector<std::uint64_t> bind_counts(std::string_view function, const ast::Expressions& arguments, std::size_t least,
                                       std::size_t most, ExpressionBinder& binder) {
    if (arguments.size() < least || arguments.size() > most) {
        throw Error(SqlState::undefined_function, "table function {} takes {} to {} arguments, not {}", function, least,
                    most, arguments.size());
    }
    std::vector<std::uint64_t> counts(arguments.size());
    std::ranges::transform(arguments, counts.begin(),
                           [&](const auto& one) { return binder.bind_count(*one, function).value_or(0); });
    return counts;
}

/// Every `step`th of `count` numbers from `first`.
Relation stepped_numbers(std::uint64_t first, UInt128 count, std::uint64_t step, const Environment& environment) {
    if (step == 0 && !environment.context().describe_only) {
        throw Error(SqlState::invalid_parameter_value, "the step of a series cannot be zero");
    }
    step = std::max<std::uint64_t>(step, 1);
    const auto rows = static_cast<std::uint64_t>(std::min<UInt128>((count + step - 1) / step, endless));
    Relation relation = numbers(step == 1 ? first : 0, rows, environment.binding);
    if (ExpressionPointer& value = relation.columns[0].value; step > 1) {
        value = make_call("plus", {make_call("multiply", {value, make_count(step)}, {}), make_count(first)}, {});
    }
    return relation;
}

Relation bind_numbers(const ast::Expressions& arguments, ExpressionBinder& binder, const Environment& environment) {
    const std::vector<std::uint64_t> given = bind_counts("numbers", arguments, 0, 3, binder);
    if (given.size() < 2) {
        return numbers(0, given.empty() ? endless : given[0], environment.binding);
    }
    return stepped_numbers(given[0], given[1], given.size() == 3 ? given[2] : 1, environment);
}

Relation bind_series(const ast::Expressions& arguments, ExpressionBinder& binder, const Environment& environment) {
    const std::vector<std::uint64_t> given = bind_counts("generateSeries", arguments, 2, 3, binder);
    const UInt128 count = given[1] < given[0] ? 0 : UInt128{given[1] - given[0]} + 1;
    Relation relation = stepped_numbers(given[0], count, given.size() == 3 ? given[2] : 1, environment);
    relation.columns[0].name = "generate_series";
    return relation;
}

Relation bind_zeros(const ast::Expressions& arguments, ExpressionBinder& binder, const Environment& environment) {
    const std::vector<std::uint64_t> given = bind_counts("zeros", arguments, 0, 1, binder);
    return zeros(given.empty() ? endless : given[0], environment.binding);
}

Relation bind_view(const ast::Expressions& arguments, ExpressionBinder& /*binder*/, const Environment& environment) {
    const auto* subquery = arguments.size() == 1 ? arguments[0]->as<ast::Subquery>() : nullptr;
    if (!subquery) {
        throw Error(SqlState::undefined_function, "table function view takes a query");
    }
    return bind_table({.source = subquery->query, .offset = arguments[0]->offset}, environment, Aliases(environment));
}

Relation rows_as_table(const Schema& columns, const std::vector<Expressions>& rows, const Environment& environment) {
    Chunk chunk{.rows = rows.size()};
    for (std::size_t column = 0; column < columns.size(); ++column) {
        VectorBuilder values(columns[column].type);
        for (const Expressions& row : rows) {
            const ExpressionPointer value = evaluate_constant(row[column], "values", environment.context());
            if (!value || value->constant.is_null(0)) {
                values.append_default();
            } else {
                values.append_row(make_cast(value, values.type(), CastMode::assign, environment.settings)->constant, 0);
            }
        }
        chunk.columns.push_back(values.finish());
    }
    return relation_of_rows(columns, std::move(chunk), environment.binding);
}

Relation bind_null(const ast::Expressions& arguments, ExpressionBinder& binder, const Environment& environment) {
    check_argument_count("null", arguments.size(), 1);
    return rows_as_table(bind_structure(constant_string(*binder.bind(*arguments[0]), "a table's structure")), {},
                         environment);
}

/// A first string that does not read as a structure is a row.
std::optional<Schema> leading_structure(const Expressions& arguments) {
    try {
        return arguments.size() > 1 && is_untyped_text(*arguments[0])
                   ? std::optional(bind_structure(constant_string(*arguments[0], "a table's structure")))
                   : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

Schema common_structure(const std::vector<Expressions>& rows) {
    Schema columns;
    for (std::size_t column = 0; column < rows[0].size(); ++column) {
        NamedType& named = columns.emplace_back(NamedType{fmt::format("c{}", column + 1), rows[0][column]->type});
        for (const Expressions& row : rows) {
            named.type = union_type(named.type, row[column]->type, named.name);
        }
    }
    return columns;
}

Relation bind_values(const ast::Expressions& arguments, ExpressionBinder& binder, const Environment& environment) {
    const Expressions given = binder.bind_all(arguments);
    const std::optional<Schema> structure = leading_structure(given);
    const bool is_one_tuple = structure && structure->size() == 1 && structure->front().type.id() == TypeId::tuple;
    std::vector<Expressions> rows;
    for (const ExpressionPointer& row : std::span(given).subspan(structure ? 1 : 0)) {
        rows.push_back(is_one_tuple ? Expressions{row} : fields_of(row, environment.settings));
        if (const std::size_t width = structure ? structure->size() : rows[0].size(); rows.back().size() != width) {
            throw Error(SqlState::syntax_error, "row {} of values has {} columns, not {}", rows.size(),
                        rows.back().size(), width);
        }
    }
    if (rows.empty()) {
        throw Error(SqlState::undefined_function, "table function values takes at least one row");
    }
    return rows_as_table(structure ? *structure : common_structure(rows), rows, environment);
}

}  // namespace

TableGenerator find_table_generator(std::string_view name) {
    static constexpr auto generators = std::to_array<std::pair<std::string_view, TableGenerator>>({
        {"file", bind_file},
        {"format", bind_format},
        {"generateseries", bind_series},
        {"null", bind_null},
        {"numbers", bind_numbers},
        {"numbers_mt", bind_numbers},
        {"values", bind_values},
        {"view", bind_view},
        {"zeros", bind_zeros},
        {"zeros_mt", bind_zeros},
    });
    const auto* found =
        std::ranges::find(generators, ast::lower_case(name), [](const auto& entry) { return entry.first; });
    return found == generators.end() ? nullptr : found->second;
}

Relation numbers(std::uint64_t first, std::uint64_t count, Binding& binding) {
    const ExpressionPointer number = binding.new_column(TypeId::uint64, "number");
    return {.plan = {NumbersNode{number->column, first, count}}, .columns = {{.name = "number", .value = number}}};
}

Relation zeros(std::uint64_t count, Binding& binding) {
    Relation relation = numbers(0, count, binding);
    relation.columns = {{.name = "zero", .value = make_constant(TypeId::uint8, Value::integer(0))}};
    return relation;
}

Schema bind_structure(std::string_view structure) {
    const Type tuple = bind_type(parse_type_name(fmt::format("Tuple({})", structure)));
    if (tuple.field_names().empty()) {
        throw Error(SqlState::syntax_error,
                    "a table's structure is a list of names and types, such as 'a UInt8, b String'");
    }
    Schema columns;
    for (std::size_t i = 0; i < tuple.fields().size(); ++i) {
        columns.push_back({tuple.field_names()[i], tuple.fields()[i]});
    }
    return columns;
}

Relation relation_of_rows(const Schema& columns, Chunk rows, Binding& binding) {
    Relation relation;
    RowsNode node{.rows = std::make_shared<const Chunk>(std::move(rows))};
    for (const auto& [name, type] : columns) {
        node.columns.push_back(binding.new_column(type, name));
        relation.columns.push_back({.name = name, .value = node.columns.back()});
    }
    relation.plan.node = std::move(node);
    return relation;
}

}  // namespace howdah::binder
