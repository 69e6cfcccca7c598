#pragma once
#include <optional>
#include <string_view>

#include "core/calendar.h"
#include "core/vector.h"
#include "formats/postgres/values.h"

namespace howdah::pgwire {

struct Parameter {
    /// What the client declared. It is `unspecified` if the statement decided the type.
    Oid declared = Oid::unspecified;
    /// What the statement takes.
    Type type;

    /// What the client is told, and what its binary values are read as.
    Oid oid() const { return declared == Oid::unspecified ? travels_as(type) : declared; }
};

/// The type of a parameter that the client declared as `oid`, or `nothing` if its place in the statement decides.
Type declared_type(Oid oid);

/// One row with the value that a client bound to `parameter`. No `bytes` are NULL.
Vector decode_parameter(const Parameter& parameter, std::optional<std::string_view> bytes, ValueFormat format,
                        const TimeZone& zone);

}  // namespace howdah::pgwire
