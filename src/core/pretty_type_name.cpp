#include "core/pretty_type_name.h"

#include <fmt/format.h>

namespace howdah {
namespace {

/// `a ` or `` `a b` ``, as the name of a Tuple with this one field has it.
std::string label_of(const std::string& field) {
    const std::string name = Type::tuple({Type()}, {field}).name();
    return name.substr(name.find('(') + 1, name.rfind(' ') - name.find('('));
}

std::string indented_name(const Type& type, std::size_t depth) {
    if (!type.is_nested() || type.has_flavour() || !type.simple_aggregate().empty()) {
        return type.name();
    }
    if (type.is_nullable()) {
        return fmt::format("Nullable({})", indented_name(type.nullable(false), depth));
    }
    if (type.id() == TypeId::array) {
        return fmt::format("Array({})", indented_name(type.element(), depth));
    }
    const Type& tuple = type.id() == TypeId::map ? type.element() : type;
    const bool has_names = !tuple.field_names().empty();
    std::vector<std::string> fields;
    for (const Type& field : tuple.fields()) {
        fields.push_back(has_names ? "\n" + std::string(4 * (depth + 1), ' ') +
                                         label_of(tuple.field_names()[fields.size()]) + indented_name(field, depth + 1)
                                   : indented_name(field, depth));
    }
    return fmt::format("{}({})", type.id() == TypeId::map ? "Map" : "Tuple", fmt::join(fields, has_names ? "," : ", "));
}

}  // namespace

std::string pretty_type_name(const Type& type) {
    return indented_name(type, 0);
}

}  // namespace howdah
