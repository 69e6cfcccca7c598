// The table functions that read a format: `file` and `format`.
#pragma once
#include "exec/binder/expression_binder.h"
#include "exec/binder/query.h"
#include "exec/files/source_file.h"

namespace howdah::binder {

/// `file(path[, format[, structure[, compression]]])`.
Relation bind_file(const ast::Expressions& arguments, ExpressionBinder& binder, const Environment& environment);
/// `format(Name, [structure, ]data)`.
Relation bind_format(const ast::Expressions& arguments, ExpressionBinder& binder, const Environment& environment);

/// `text_of` gives the value of an argument that is not a bare word.
FileArguments file_arguments(const ast::Expressions& arguments,
                             const std::function<std::string(const ast::Expression&)>& text_of);

}  // namespace howdah::binder
