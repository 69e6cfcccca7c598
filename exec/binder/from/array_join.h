#pragma once
#include "exec/binder/query.h"

namespace howdah::binder {

/// The elements of a column without an alias take its place. Any others are a new column, which `*` leaves out and
/// which hides one of its name.
void add_array_join(Relation& relation, const ast::ArrayJoin& join, const Environment& environment,
                    const Aliases& aliases);

}  // namespace howdah::binder
