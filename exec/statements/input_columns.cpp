#include "exec/statements/input_columns.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/text.h"
#include "exec/engines/columns.h"
#include "exec/statements/row_checks.h"

namespace howdah {

std::vector<std::size_t> listed_columns(const TableDefinition& table, const ast::Names& names,
                                        bool allow_materialized) {
    std::vector<std::size_t> positions;
    positions.reserve(table.columns.size());
    for (std::size_t position = 0; names.empty() && position < table.columns.size(); ++position) {
        if (table.columns[position].default_kind < ast::DefaultKind::materialized) {
            positions.push_back(position);
        }
    }
    for (const ast::Name& name : names) {
        const std::size_t position = column_position(table, name);
        if (std::ranges::find(positions, position) != positions.end()) {
            throw Error(SqlState::duplicate_column, "column \"{}\" is listed more than once", name.text)
                .at(name.offset);
        }
        const ast::DefaultKind kind = table.columns[position].default_kind;
        if (kind == ast::DefaultKind::alias || (kind == ast::DefaultKind::materialized && !allow_materialized)) {
            throw Error(SqlState::invalid_column_reference, "{} column \"{}\" cannot be inserted",
                        default_keyword(kind), name.text)
                .at(name.offset);
        }
        positions.push_back(position);
    }
    return positions;
}

InputColumns::InputColumns(const TableDefinition& table, std::vector<std::size_t> listed, QueryContext* context)
    : listed_(std::move(listed)) {
    schema_.reserve(listed_.size());
    types_.reserve(table.columns.size());
    for (const std::size_t position : listed_) {
        schema_.push_back({table.columns[position].name, table.columns[position].type});
    }
    const auto is_listed = [&](std::size_t column) { return std::ranges::count(listed_, column) > 0; };
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        types_.push_back(table.columns[column].type);
        if (table.columns[column].default_kind == ast::DefaultKind::ephemeral) {
            ephemeral_.push_back(column);
        }
        const std::vector<std::size_t> siblings = nested_siblings(table, column);
        if (const auto given = std::ranges::find_if(siblings, is_listed);
            given != siblings.end() && !is_listed(column)) {
            omitted_arrays_.push_back({column, *given});
        }
    }
    for (const auto& [column, value] : bind_defaults_in_order(table, context)) {
        defaults_.push_back({column, Evaluator({value})});
    }
}

/// Arrays of `type` that are as long as those of `model`, and full of defaults.
static Vector default_arrays(const Type& type, const Vector& model) {
    const Vector arrays = model.flatten();
    return Vector::from_slices(type, arrays.size(), arrays.buffer(),
                               Vector::defaults(type.element(), arrays.elements().size()).flatten());
}

InputRows InputColumns::convert(Chunk rows, std::uint64_t rows_before, const Settings& settings) const {
    InputRows input{.chunk = std::move(rows)};
    for (std::size_t column = 0; column < schema_.size(); ++column) {
        Vector& values = input.chunk.columns[column];
        const auto& [name, type] = schema_[column];
        if (values.nulls() != nullptr && !type.is_nullable()) {
            input.defaulted.resize(schema_.size());
            input.defaulted[column] = null_rows(values);
        }
        try {
            values =
                values.type() == type ? values.with_type(type) : cast_vector(values, type, CastMode::assign, settings);
        } catch (const BadValue& bad) {
            throw at_value(bad, rows_before + bad.row(), name);
        }
    }
    return input;
}

Chunk InputColumns::complete(InputRows input) const {
    Chunk rows{.columns = std::vector<Vector>(types_.size()), .rows = input.chunk.rows};
    if (rows.rows == 0) {
        return rows;
    }
    for (std::size_t index = 0; index < listed_.size(); ++index) {
        rows.columns[listed_[index]] = std::move(input.chunk.columns[index]);
    }
    for (std::size_t column = 0; column < types_.size(); ++column) {
        if (rows.columns[column].size() == 0) {
            rows.columns[column] = Vector::defaults(types_[column], rows.rows);
        }
    }
    for (const auto& [column, model] : omitted_arrays_) {
        rows.columns[column] = default_arrays(types_[column], rows.columns[model]);
    }
    for (const auto& [column, value] : defaults_) {
        const std::size_t index = std::ranges::find(listed_, column) - listed_.begin();
        Vector& values = rows.columns[column];
        if (index == listed_.size()) {
            values = value.evaluate(rows).columns[0].with_type(types_[column]);
        } else if (index < input.defaulted.size() && !input.defaulted[index].empty()) {
            const Selection places = input.defaulted[index];
            values = replace_rows(values, places, value.evaluate(rows.take(places)).columns[0]);
        }
    }
    for (const std::size_t column : ephemeral_) {
        rows.columns[column] = Vector::defaults(types_[column], rows.rows);
    }
    return rows;
}

CountedVector<std::uint32_t> null_rows(const Vector& values) {
    CountedVector<std::uint32_t> rows;
    for (std::uint32_t row = 0; values.nulls() != nullptr && row < values.size(); ++row) {
        if (values.is_null(row)) {
            rows.push_back(row);
        }
    }
    return rows;
}

Vector replace_rows(const Vector& base, Selection rows, const Vector& values) {
    CountedVector<std::uint32_t> sources(base.size());
    std::iota(sources.begin(), sources.end(), 0);
    for (std::size_t index = 0; index < rows.size(); ++index) {
        sources[rows[index]] = static_cast<std::uint32_t>(base.size() + index);
    }
    return concatenate(base.type(), std::array{base, values}).take(sources);
}

Error at_value(Error error, std::uint64_t row, std::string_view column) {
    return error.within(fmt::format("row {}, column \"{}\"", row + 1, column));
}

}  // namespace howdah
