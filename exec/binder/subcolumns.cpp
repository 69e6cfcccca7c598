#include "exec/binder/subcolumns.h"

#include <algorithm>

#include "core/error.h"

namespace howdah::binder {

static bool has_field(const Type& type, const std::string& name) {
    if (type.id() == TypeId::array) {
        return has_field(type.element(), name);
    }
    return type.id() == TypeId::tuple && std::ranges::count(type.field_names(), name) > 0;
}

static std::size_t field_position(const Type& type, const std::string& name) {
    // What ARRAY JOIN makes of a Map's entries.
    if (type.id() == TypeId::tuple && type.fields().size() == 2 && type.field_names().empty() &&
        (name == "keys" || name == "values")) {
        return name == "keys" ? 1 : 2;
    }
    for (std::size_t position = 1; type.id() == TypeId::tuple && position <= type.fields().size(); ++position) {
        if (name == std::to_string(position)) {
            return position;
        }
    }
    return 0;
}

ExpressionPointer subcolumn_of(const ExpressionPointer& value, const std::string& name, const Settings& settings) {
    const Type& type = value->type;
    const bool is_map = type.id() == TypeId::map;
    if (const std::size_t position = field_position(type, name); position > 0) {
        return make_call("tupleElement", {value, make_constant(TypeId::uint64, Value::integer(position))}, settings);
    }
    if (name == "null" && type.is_nullable() && !has_field(type, name)) {
        return make_call("isNull", {value}, settings);
    }
    if (has_field(type, name) || type.id() == TypeId::tuple) {
        return make_call("tupleElement", {value, make_constant(TypeId::string, Value::string(name))}, settings);
    }
    if ((name == "size0" && (type.id() == TypeId::array || is_map)) ||
        (name == "size" && type.id() == TypeId::string)) {
        return make_call("length", {value}, settings);
    }
    if (is_map && (name == "keys" || name == "values")) {
        return make_call(name == "keys" ? "mapKeys" : "mapValues", {value}, settings);
    }
    return nullptr;
}

ExpressionPointer subcolumn_at(ExpressionPointer value, std::string_view path, const Settings& settings) {
    const Type whole = value->type;
    for (std::size_t begin = 0, end = 0; end != std::string_view::npos; begin = end + 1) {
        end = path.find('.', begin);
        value = subcolumn_of(value, std::string(path.substr(begin, end - begin)), settings);
        if (!value) {
            throw Error(SqlState::undefined_column, "type {} has no subcolumn \"{}\"", whole.name(), path);
        }
    }
    return value;
}

}  // namespace howdah::binder
