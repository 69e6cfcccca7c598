#include "exec/format_options.h"

#include "exec/binder/binder.h"
#include "exec/functions/function.h"
#include "sql/parser.h"

namespace howdah {

FormatOptions format_options_for(const Settings& settings) {
    FormatOptions options = FormatOptions::of(settings);
    options.parse_type = [](std::string_view name) { return bind_type(parse_type_name(name)); };
    options.convert = [held = options.settings](const Vector& values, const Type& type) {
        return cast_vector(values, type, CastMode::assign, *held);
    };
    return options;
}

}  // namespace howdah
