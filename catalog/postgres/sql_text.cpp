#include "catalog/postgres/sql_text.h"

#include "core/postgres_types.h"

namespace howdah::postgres {

std::string type_text(const Type& type) {
    return type.declared_name() != nullptr ? type.declared_name()->name
                                           : format_type(travels_as(type), type_modifier(type));
}

}  // namespace howdah::postgres
