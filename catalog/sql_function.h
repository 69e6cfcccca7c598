#pragma once
#include <memory>

#include "sql/expression.h"
#include "storage/state/object.h"

namespace howdah {

/// The parent of all functions, which belong to no database.
inline constexpr ObjectId function_namespace = 2;

/// What CREATE FUNCTION stores.
struct SqlFunction final : Object {
    SqlFunction(ObjectId function, std::string function_name, ast::ExpressionPtr definition)
        : lambda(std::move(definition)) {
        id = function;
        parent = function_namespace;
        name = std::move(function_name);
    }
    void encode(ByteWriter& out) const override;

    ast::ExpressionPtr lambda;  // An ast::Lambda.
};
using SqlFunctionPtr = std::shared_ptr<const SqlFunction>;

}  // namespace howdah
