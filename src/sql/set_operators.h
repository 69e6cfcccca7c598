#pragma once
#include "sql/query.h"

namespace howdah::ast {

inline bool is_union(SetOperator set_operator) {
    return set_operator == SetOperator::union_all || set_operator == SetOperator::union_distinct;
}

inline bool is_intersect(SetOperator set_operator) {
    return set_operator == SetOperator::intersect_all || set_operator == SetOperator::intersect_distinct;
}

inline bool is_distinct(SetOperator set_operator) {
    using enum SetOperator;
    return set_operator == union_distinct || set_operator == intersect_distinct || set_operator == except_distinct;
}

}  // namespace howdah::ast
