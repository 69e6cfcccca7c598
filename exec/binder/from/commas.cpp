#include "exec/binder/from/commas.h"

#include <algorithm>

namespace howdah::binder {
namespace {

using Step = JoinSteps::value_type;

bool is_comma(const Step& step) {
    const auto* join = std::get_if<ast::Join>(&step);
    return join && join->is_comma;
}

/// Whether it takes its keys from all that is to its left, or fills all that with NULL.
bool depends_on_grouping(const Step& step) {
    const auto* join = std::get_if<ast::Join>(&step);
    return join && (join->natural || !join->using_columns.empty() || join->kind == ast::JoinKind::right ||
                    join->kind == ast::JoinKind::full);
}

bool may_read_left(const Step& step) {
    const auto* join = std::get_if<ast::Join>(&step);
    return !join || join->table.lateral || std::holds_alternative<ast::TableFunction>(join->table.source);
}

}  // namespace

JoinSteps grouped_between_commas(const JoinSteps& steps) {
    JoinSteps grouped;
    for (auto first = steps.begin(); first != steps.end();) {
        const auto end = std::find_if(first + 1, steps.end(), is_comma);
        if (is_comma(*first) && std::any_of(first, end, depends_on_grouping)) {
            ast::Join comma = std::get<ast::Join>(*first);
            comma.table =
                ast::make_nested_join({.from = comma.table, .joins = {first + 1, end}, .offset = comma.offset});
            comma.table.lateral = std::any_of(first, end, may_read_left);
            grouped.emplace_back(std::move(comma));
        } else {
            grouped.insert(grouped.end(), first, end);
        }
        first = end;
    }
    return grouped;
}

}  // namespace howdah::binder
