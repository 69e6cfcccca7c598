#include "exec/statements/optimize_rule.h"

#include <re2/re2.h>
#include <algorithm>
#include <set>

#include "core/error.h"
#include "exec/engines/columns.h"

namespace howdah {

static std::set<std::size_t> all_columns_but(const TableDefinition& table, const ast::Names& left_out) {
    std::set<std::size_t> columns;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        columns.insert(column);
    }
    for (const ast::Name& name : left_out) {
        columns.erase(column_position(table, name));
    }
    return columns;
}

static std::set<std::size_t> columns_found_by(const ast::Star& star, const TableDefinition& table) {
    if (!star.listed.empty() || !star.changes.empty()) {
        throw Error(SqlState::feature_not_supported,
                    "DEDUPLICATE BY takes COLUMNS only with a pattern, and no APPLY or REPLACE");
    }
    std::set<std::size_t> columns = all_columns_but(table, star.except);
    std::erase_if(columns, [&](std::size_t column) {
        const auto matches = [&](const std::string& pattern) {
            const re2::RE2 compiled(pattern, re2::RE2::Quiet);
            if (!compiled.ok()) {
                throw Error(SqlState::invalid_regular_expression, "invalid regular expression: {}", compiled.error());
            }
            return re2::RE2::PartialMatch(table.columns[column].name, compiled);
        };
        return (star.pattern && !matches(*star.pattern)) || std::ranges::any_of(star.except_patterns, matches);
    });
    return columns;
}

/// The columns to compare within a run of equal sorting keys.
static std::vector<std::size_t> compared_columns(const ast::Expressions& listed, const TableDefinition& table) {
    std::set<std::size_t> columns = listed.empty() ? all_columns_but(table, {}) : std::set<std::size_t>();
    for (const ast::ExpressionPtr& item : listed) {
        if (const auto* star = item->as<ast::Star>()) {
            columns.merge(columns_found_by(*star, table));
        } else if (const auto* name = item->as<ast::Identifier>(); name != nullptr && name->parts.size() == 1) {
            columns.insert(column_position(table, name->parts[0]));
        } else {
            throw Error(SqlState::syntax_error, "DEDUPLICATE BY takes columns and *").at(item->offset);
        }
    }
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (is_key_column(table, column) && !columns.contains(column)) {
            throw Error(SqlState::invalid_column_reference, "DEDUPLICATE BY must include key column \"{}\"",
                        table.columns[column].name)
                .with_detail("Only rows with the same sorting and partition keys are compared.")
                .at(listed.front()->offset);
        }
    }
    for (const std::size_t column : table.layout->sorting_key) {
        columns.erase(column);
    }
    return {columns.begin(), columns.end()};
}

MergeRulePtr optimize_rule(const ast::Optimize& optimize, const Table& table) {
    if (!optimize.cleanup && !optimize.deduplicate) {
        return nullptr;
    }
    const TableDefinition& definition = table.definition;
    if (!definition.is_merge_tree()) {
        throw Error(SqlState::wrong_object_type, "{} needs a table of the MergeTree family",
                    optimize.cleanup ? "CLEANUP" : "DEDUPLICATE");
    }
    if (optimize.cleanup && definition.merge.kind != MergeDefinition::Kind::replacing) {
        throw Error(SqlState::wrong_object_type, "CLEANUP needs a ReplacingMergeTree, and \"{}\" is a {}", table.name,
                    definition.engine())
            .with_detail("It removes the rows whose is_deleted column is 1.");
    }
    const MergeRulePtr rule = optimize.cleanup ? final_rule(table.format->rule) : table.format->rule;
    return optimize.deduplicate ? deduplicating_rule(rule, compared_columns(optimize.deduplicate_by, definition))
                                : rule;
}

}  // namespace howdah
