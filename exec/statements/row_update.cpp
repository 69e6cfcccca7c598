#include "exec/statements/row_update.h"

#include <algorithm>

#include "core/ordering.h"
#include "exec/engines/columns.h"
#include "exec/engines/table_sources.h"
#include "exec/planner/conditions.h"

namespace howdah {

RowUpdate::RowUpdate(const TablePtr& table, std::span<const ast::Assignment> assignments, WriteSyntax syntax,
                     StatementContext& context)
    : context_(context.query), source_(open_source(context.transaction, context.transaction.snapshot(), table)) {
    const TableDefinition& input = source().table()->input_definition();
    std::vector<std::size_t> defaulted;
    for (const auto& [name, value] : assignments) {
        const std::size_t column = column_position(input, name);
        if (std::ranges::count(assigned_, column) + std::ranges::count(defaulted, column) > 0) {
            throw Error(SqlState::syntax_error, "multiple assignments to same column \"{}\"", name.text)
                .at(name.offset);
        }
        if (value->as<ast::DefaultValue>() != nullptr) {
            defaulted.push_back(column);
            continue;
        }
        require_assignable(input.columns[column], false, "assign a value other than DEFAULT to");
        assigned_.push_back(column);
        syntax.values.push_back(value);
        syntax.types.push_back(input.columns[column].type);
    }
    if (find_by_key(syntax)) {
        syntax.where = nullptr;
    }
    bound_ = bind_write(source_, syntax, context_);
    for (const std::size_t column : defaulted) {
        assigned_.push_back(column);
        bound_.values.push_back(bind_default(input, column, &context_));
    }
}

bool RowUpdate::find_by_key(const WriteSyntax& syntax) {
    if (!syntax.where || syntax.others != nullptr || syntax.has_excluded || context_.describe_only) {
        return false;
    }
    const std::string& qualifier = syntax.clauses.alias ? syntax.clauses.alias->text : source_->name;
    std::optional<KeyCondition> key =
        key_condition_of(*syntax.where, source().table()->definition(), qualifier, context_);
    std::optional<FoundRowList> found = key ? source().find_equal(key->column, key->key) : std::nullopt;
    if (found) {
        key_ = std::move(key);
        keyed_rows_ = std::move(*found);
    }
    return key_.has_value();
}

std::optional<Chunk> RowUpdate::look_up() const {
    if (key_) {
        return source().rows().read(keyed_rows_);
    }
    const auto* scan = std::get_if<ScanNode>(&bound_.plan.node);
    const std::optional<FoundRowList> found = scan != nullptr && !has_subquery(bound_.condition)
                                                  ? source().look_up(conjuncts_of(bound_.condition), scan->columns)
                                                  : std::nullopt;
    return found ? std::optional(filter(source().rows().read(*found))) : std::nullopt;
}

RowLockMode RowUpdate::lock_mode() const {
    return assigned_.empty() ? RowLockMode::update : lock_for_update_of(*source().table(), assigned_);
}

Chunk RowUpdate::filter(const Chunk& rows) const {
    if (!key_) {
        return bound_.evaluation.filter(bound_.condition, rows, context_);
    }
    RowPositions kept;
    for (std::uint32_t row = 0; row < rows.rows; ++row) {
        if (compare_rows(rows.columns[key_->column], row, key_->key, 0) == 0) {
            kept.push_back(row);
        }
    }
    return rows.take(kept);
}

Chunk RowUpdate::apply(Chunk rows, RowWriter& writer) const {
    const RowTablePtr& table = source().table();
    const Chunk before = own_columns(*table, rows);
    Chunk values = bound_.evaluation.compute(bound_.values, rows, context_);
    Chunk after = before;
    for (std::size_t i = 0; i < assigned_.size(); ++i) {
        after.columns[assigned_[i]] = std::move(values.columns[i]);
    }
    after = writer.update(table, before, std::move(after));
    std::ranges::move(after.columns, rows.columns.begin());
    return rows;
}

void require_assignable(const ColumnDefinition& column, bool overrides_identity, std::string_view action) {
    const bool is_generated = column.default_kind == ast::DefaultKind::materialized;
    if (is_generated || (column.identity == Identity::always && !overrides_identity)) {
        throw Error(SqlState::generated_always, "cannot {} column \"{}\"", action, column.name)
            .with_detail("Column \"{}\" is {}.", column.name,
                         is_generated ? "a generated column" : "an identity column defined as GENERATED ALWAYS");
    }
}

Chunk own_columns(const RowTable& table, const Chunk& rows) {
    Chunk own{{rows.columns.begin(), rows.columns.begin() + std::ssize(table.definition().layout->schema)}, rows.rows};
    own.columns.back() = own.columns.back().flatten();
    return own;
}

}  // namespace howdah
