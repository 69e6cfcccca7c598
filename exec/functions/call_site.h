#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/text.h"
#include "exec/functions/registry.h"

namespace howdah {

/// The arguments of the call that is being bound. Whatever asks for an argument that is not there, or not of the kind
/// asked for, throws an error that names the function and what it takes.
class CallSite {
public:
    CallSite(const FunctionEntry& entry, std::span<const Argument> arguments, const Settings& settings,
             const QueryContext* context)
        : entry_(entry), arguments_(arguments), settings_(settings), context_(context) {}

    const std::string& name() const { return entry_.name; }
    const Settings& settings() const { return settings_; }
    /// Throws in a stored expression, such as a key, which has no statement.
    const QueryContext& context() const;
    bool has_context() const { return context_ != nullptr; }
    std::size_t size() const { return arguments_.size(); }
    std::span<const Argument> arguments() const { return arguments_; }
    const Argument& argument(std::size_t index) const;
    const Type& type(std::size_t index) const { return argument(index).type; }
    std::vector<Type> types() const;
    bool is_constant(std::size_t index) const { return argument(index).constant.has_value(); }

    [[noreturn]] void refuse() const;
    void require(bool condition) const;
    void require_count(std::size_t count) const { require(size() == count); }
    void require_count(std::size_t least, std::size_t most) const { require(size() >= least && size() <= most); }

    /// A NULL reads as '' or 0.
    std::string constant_string(std::size_t index) const;
    std::int64_t constant_integer(std::size_t index) const;

    /// The zone that the optional argument `index` names, else the one that the first argument's type names, or null.
    const TimeZone* named_zone(std::size_t index) const;
    /// `named_zone`, or else the session's.
    const TimeZone& zone(std::size_t index) const;

    TextOptions postgres_text() const { return {.style = TextStyle::postgres, .zone = settings_.time_zone}; }

    /// The function `name`, bound to these arguments or to arguments of these types, in place of this one.
    BoundFunction bind_as(std::string_view name) const;
    BoundFunction bind_as(std::string_view name, const std::vector<Type>& types) const;

    /// The type that holds every value of all `types`. Throws if there is none.
    Type common_type_of(std::span<const Type> types) const;

private:
    const Vector& constant(std::size_t index) const;

    const FunctionEntry& entry_;
    std::span<const Argument> arguments_;
    const Settings& settings_;
    const QueryContext* context_;
};

/// A function that another one's kernel calls, with the casts that its arguments need.
class InnerCall {
public:
    InnerCall(std::string_view name, const std::vector<Argument>& arguments, const Settings& settings);

    const Type& result() const { return function_->result; }
    bool may_throw() const;
    /// Requires: at least one argument.
    Vector operator()(std::vector<Vector> arguments) const;

private:
    FunctionPointer function_;
    std::vector<FunctionPointer> casts_;  // Null where none is needed.
};

}  // namespace howdah
