// dictGet and its family.
#pragma once
#include <string_view>

#include "exec/binder/binding.h"

namespace howdah::binder {

bool is_dictionary_function(std::string_view name);

/// `arguments` are those after the dictionary's name.
ExpressionPointer bind_dictionary_function(std::string_view name, const ast::TableName& dictionary,
                                           const Expressions& arguments, const Environment& environment);

}  // namespace howdah::binder
