#include "exec/functions/varying_argument.h"

#include <map>

#include "exec/functions/kernel.h"

namespace howdah {
namespace {

struct VaryingCall {
    std::string name;
    std::vector<Argument> arguments;
    std::size_t index;
    Settings settings;

    InnerCall bound_to(std::string_view text) const {
        std::vector<Argument> fixed = arguments;
        fixed[index] = {TypeId::string, Vector::constant(TypeId::string, Value::string(std::string(text)), 1)};
        return {name, fixed, settings};
    }

    Vector run(Arguments values, std::size_t rows, const Type& result) const {
        std::map<std::string_view, CountedVector<std::uint32_t>> groups;
        for (std::uint32_t row = 0; row < rows; ++row) {
            groups[values[index].string_at(row)].push_back(row);
        }
        std::vector<Vector> pieces;
        CountedVector<std::uint32_t> sources(rows);
        for (std::uint32_t next = 0; const auto& [text, group] : groups) {
            std::vector<Vector> taken;
            std::ranges::transform(values, std::back_inserter(taken),
                                   [&](const Vector& each) { return each.take(group); });
            pieces.push_back(cast_vector(bound_to(text)(std::move(taken)), result, CastMode::convert, settings));
            std::ranges::for_each(group, [&](std::uint32_t row) { sources[row] = next++; });
        }
        return concatenate(result, pieces).take(sources);
    }
};

}  // namespace

BoundFunction bind_for_each_string(const CallSite& call, std::size_t index, const Type& result) {
    call.require(call.type(index).is_string());
    const VaryingCall varying = {
        call.name(), {call.arguments().begin(), call.arguments().end()}, index, call.settings()};
    return {
        .result = result,
        .kernel = [varying, result](Arguments values, std::size_t rows) { return varying.run(values, rows, result); },
        .may_throw = true};
}

}  // namespace howdah
