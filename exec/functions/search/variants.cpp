#include "exec/functions/search/variants.h"

#include "exec/functions/array_writer.h"
#include "exec/functions/kernel.h"
#include "exec/functions/strings/unicode.h"

namespace howdah {
namespace {

using Fold = Vector (*)(const Vector&);

Vector folded(const Vector& values, Fold fold) {
    const Vector stored = values.is_constant() ? values.repeat(0, 1).flatten() : values;
    Vector result;
    if (stored.type().id() == TypeId::array) {
        const Vector arrays = without_gaps(stored);
        result = arrays.elements().size() == 0 ? arrays : with_elements(arrays, fold(arrays.elements()));
    } else {
        result = fold(stored);
    }
    return values.is_constant() ? result.repeat(0, values.size()) : result;
}

}  // namespace

BindFunction ignoring_case(BindFunction bind, Fold fold) {
    return [bind = std::move(bind), fold](const CallSite& call) {
        call.require(call.type(0).is_string() || call.type(0).is_enum());
        BoundFunction function = bind(call);
        function.kernel = [search = function.kernel, fold](Arguments arguments, std::size_t rows) {
            std::vector<Vector> changed(arguments.begin(), arguments.end());
            changed[0] = folded(changed[0], fold);
            changed[1] = folded(changed[1], fold);
            return search(changed, rows);
        };
        return function;
    };
}

void add_search_variants(FunctionRegistry& registry, const FunctionEntry& entry, const BindFunction& bind_utf8) {
    const auto add = [&](const std::string& suffix, const std::string& summary, const BindFunction& bind) {
        registry.add({.name = entry.name + suffix,
                      .aliases = suffix.empty() ? entry.aliases : std::vector<std::string>(),
                      .takes = entry.takes,
                      .summary = suffix.empty() ? summary : fmt::format("As {}, {}.", entry.name, summary),
                      .example = {entry.name + suffix + entry.example.sql, entry.example.result},
                      .bind = bind});
    };
    const BindFunction& utf8 = bind_utf8 ? bind_utf8 : entry.bind;
    add("", entry.summary, entry.bind);
    add("CaseInsensitive", "ignoring the case of ASCII letters", ignoring_case(entry.bind, lower_ascii));
    add("UTF8", "by code points", utf8);
    add("CaseInsensitiveUTF8", "by code points, ignoring case", ignoring_case(utf8, lower_code_points));
}

}  // namespace howdah
