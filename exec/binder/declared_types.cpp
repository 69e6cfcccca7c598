#include "exec/binder/declared_types.h"

#include <algorithm>

#include "catalog/transaction.h"
#include "core/postgres_types.h"

namespace howdah::binder {

EnumTypePtr find_enum(const std::string& name, const Snapshot& snapshot, std::string_view current) {
    const std::size_t dot = name.rfind('.');
    ast::TableName parts{.table = {name.substr(dot + 1)}};
    if (dot != std::string::npos) {
        parts.database = ast::Name{name.substr(0, dot)};
    } else if (find_postgres_type(name) != nullptr) {
        return nullptr;
    }
    if (EnumTypePtr exact = snapshot.find_type(parts, current)) {
        return exact;
    }
    const std::string lower = ast::lower_case(name);
    return lower == name ? nullptr : find_enum(lower, snapshot, current);
}

std::optional<Type> find_declared_type(const ast::TypeName& name, const QueryContext& context) {
    if (!name.arguments.empty()) {
        const auto* element = name.name == "Array" ? std::get_if<ast::TypeName>(&name.arguments[0].value) : nullptr;
        const std::optional<Type> inner = element != nullptr ? find_declared_type(*element, context) : std::nullopt;
        return inner ? std::optional(Type::array(inner->nullable())) : std::nullopt;
    }
    const auto is_named = [&](const Type& type) {
        return type.declared_name() && type.declared_name()->name == name.name;
    };
    if (const auto own = std::ranges::find_if(context.declared_types, is_named); own != context.declared_types.end()) {
        return *own;
    }
    const EnumTypePtr type = context.transaction != nullptr
                                 ? find_enum(name.name, context.transaction->snapshot(), context.database)
                                 : nullptr;
    return type ? std::optional(type->type()) : std::nullopt;
}

}  // namespace howdah::binder
