#include "exec/statements/row_checks.h"

#include <algorithm>

#include "exec/engines/columns.h"
#include "sql/printer.h"

namespace howdah {

/// The name up to and with its first dot, if the column is one of a Nested column's arrays.
static std::string_view nested_prefix(const ColumnDefinition& column) {
    const bool is_stored_array = column.type.id() == TypeId::array && is_stored(column);
    return std::string_view(column.name).substr(0, is_stored_array ? column.name.find('.') + 1 : 0);
}

std::vector<std::size_t> nested_siblings(const TableDefinition& table, std::size_t column) {
    std::vector<std::size_t> siblings;
    const std::string_view prefix = nested_prefix(table.columns[column]);
    for (std::size_t other = 0; !prefix.empty() && other < table.columns.size(); ++other) {
        if (other != column && nested_prefix(table.columns[other]) == prefix) {
            siblings.push_back(other);
        }
    }
    return siblings;
}

RowChecks::RowChecks(const TableDefinition& table) {
    for (const auto& [name, condition] : table.storage.checks) {
        const ExpressionPointer zero = make_constant(TypeId::uint8, Value::integer(0));
        const ExpressionPointer holds =
            make_call("ifNull", {bind_stored_condition(*condition, table), zero}, Settings());
        add(make_call("not", {holds}, Settings()),
            Error(SqlState::check_violation, "constraint \"{}\" is violated", name.text)
                .with_detail("It requires {}.", to_sql(*condition)));
    }
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const std::vector<std::size_t> siblings = nested_siblings(table, column);
        if (siblings.empty() || siblings.front() > column) {
            continue;
        }
        const auto length = [&](std::size_t array) {
            return make_call("length", {column_at(table, array)}, Settings());
        };
        add(make_call("notEquals", {length(siblings.front()), length(column)}, Settings()),
            Error(SqlState::data_exception, R"(arrays "{}" and "{}" of a Nested column differ in length)",
                  table.columns[siblings.front()].name, table.columns[column].name));
    }
}

void RowChecks::add(ExpressionPointer fails, Error error) {
    auto evaluator = std::make_shared<const Evaluator>(Expressions{fails});
    checks_.push_back({std::move(fails), std::move(evaluator), std::move(error)});
}

std::vector<ColumnId> RowChecks::inputs() const {
    std::vector<ColumnId> columns;
    for (const Check& check : checks_) {
        std::ranges::copy(columns_of(*check.fails), std::back_inserter(columns));
    }
    return columns;
}

void RowChecks::narrow_to(const std::vector<std::size_t>& columns) {
    std::erase_if(checks_, [&](const Check& check) { return !reads_any(*check.fails, columns); });
}

std::optional<BadValue> RowChecks::find_violation(const Chunk& rows) const {
    std::optional<BadValue> first;
    for (const Check& check : checks_) {
        const CountedVector<std::uint32_t> failed = true_rows(check.evaluator->evaluate(rows).columns[0]);
        if (!failed.empty() && (!first || failed[0] < first->row())) {
            first.emplace(check.error, failed[0]);
        }
    }
    return first;
}

}  // namespace howdah
