#include "exec/functions/call_site.h"

#include "core/error.h"

namespace howdah {

const QueryContext& CallSite::context() const {
    if (context_ == nullptr) {
        throw Error(SqlState::feature_not_supported, "function {} cannot be used in a stored expression", name());
    }
    return *context_;
}

const Argument& CallSite::argument(std::size_t index) const {
    require(index < size());
    return arguments_[index];
}

std::vector<Type> CallSite::types() const {
    std::vector<Type> types;
    std::ranges::transform(arguments_, std::back_inserter(types), &Argument::type);
    return types;
}

void CallSite::refuse() const {
    std::string types;
    for (const Argument& argument : arguments_) {
        types += (types.empty() ? "" : ", ") + argument.type.name();
    }
    throw Error(SqlState::undefined_function, "function {} does not take the arguments ({})", name(), types)
        .with_hint("Call it as {}({}).", name(), entry_.takes);
}

void CallSite::require(bool condition) const {
    if (!condition) {
        refuse();
    }
}

const Vector& CallSite::constant(std::size_t index) const {
    if (!is_constant(index)) {
        throw Error(SqlState::invalid_parameter_value, "argument {} of function {} must be a constant", index + 1,
                    name())
            .with_hint("Call it as {}({}).", name(), entry_.takes);
    }
    return *arguments_[index].constant;
}

std::string CallSite::constant_string(std::size_t index) const {
    require(type(index).is_string());
    return constant(index).is_null(0) ? "" : std::string(constant(index).string_at(0));
}

std::int64_t CallSite::constant_integer(std::size_t index) const {
    require(type(index).is_integer());
    const Value value = constant(index).value_at(0);
    return value.is_null() ? 0 : static_cast<std::int64_t>(std::min<Int128>(value.as_integer(), INT64_MAX));
}

const TimeZone* CallSite::named_zone(std::size_t index) const {
    if (const std::string zone_name = index < size() ? constant_string(index) : ""; !zone_name.empty()) {
        return &TimeZone::named(zone_name);
    }
    return size() > 0 ? type(0).zone() : nullptr;
}

const TimeZone& CallSite::zone(std::size_t index) const {
    const TimeZone* named = named_zone(index);
    return named != nullptr ? *named : *settings_.time_zone;
}

BoundFunction CallSite::bind_as(std::string_view name) const {
    return *bind_function(name, arguments_, settings_);
}

BoundFunction CallSite::bind_as(std::string_view name, const std::vector<Type>& types) const {
    std::vector<Argument> arguments(arguments_.begin(), arguments_.end());
    for (std::size_t i = 0; i < std::min(types.size(), size()); ++i) {
        if (arguments[i].type != types[i]) {
            arguments[i] = {types[i]};
        }
    }
    return *bind_function(name, arguments, settings_);
}

Type CallSite::common_type_of(std::span<const Type> types) const {
    Type result = types.empty() ? Type() : types.front();
    for (const Type& type : types) {
        const std::optional<Type> common =
            type == result && type.mark() == result.mark() ? type : common_type(result, type);
        if (!common) {
            throw Error(SqlState::datatype_mismatch, "function {} has no type that holds both {} and {}", name(),
                        result.name(), type.name())
                .with_hint("Convert the arguments to one type with CAST.");
        }
        result = *common;
    }
    return result.low_cardinality(false);
}

InnerCall::InnerCall(std::string_view name, const std::vector<Argument>& arguments, const Settings& settings)
    : function_(bind_function(name, arguments, settings)) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Type& from = arguments[i].type;
        const Type& to = function_->parameters[i];
        casts_.push_back(from == to ? nullptr : bind_cast(from, to, CastMode::convert, settings));
    }
}

bool InnerCall::may_throw() const {
    return function_->may_throw ||
           std::ranges::any_of(casts_, [](const auto& cast) { return cast && cast->may_throw; });
}

Vector InnerCall::operator()(std::vector<Vector> arguments) const {
    const std::size_t rows = arguments.front().size();
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (casts_[i]) {
            arguments[i] = call_function(*casts_[i], {&arguments[i], 1}, rows);
        }
    }
    return call_function(*function_, arguments, rows);
}

}  // namespace howdah
