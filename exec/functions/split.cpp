// From strings to arrays of their parts, and back.
#include "exec/functions/array_writer.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Text = std::string_view;

void split(Text text, Text separator, std::size_t most, CountedVector<Text>& parts) {
    if (separator.empty()) {
        for (std::size_t i = 0; i < std::min(text.size(), most); ++i) {
            parts.push_back(text.substr(i, 1));
        }
        return;
    }
    for (std::size_t end = 0; most > 0 && end != Text::npos; --most) {
        end = text.find(separator);
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end == Text::npos ? 0 : end + separator.size());
    }
}

BoundFunction bind_split_by_string(const CallSite& call) {
    call.require(call.size() <= 3 && call.type(1).is_string());
    const std::int64_t limit = call.size() > 2 ? call.constant_integer(2) : 0;
    const auto split_all = [separator = call.constant_string(0), limit](Arguments arguments, std::size_t rows) {
        CountedVector<Text> parts;
        SliceWriter slices;
        for (std::size_t row = 0; row < rows; ++row) {
            split(arguments[1].string_at(row), separator, limit > 0 ? limit : SIZE_MAX, parts);
            slices.end_row(parts.size());
        }
        return slices.finish(parts_of(arguments[1], std::move(parts)));
    };
    return {.result = Type::array(TypeId::string), .kernel = split_all};
}

BoundFunction bind_split_by_char(const CallSite& call) {
    call.require(call.constant_string(0).size() == 1);
    return bind_split_by_string(call);
}

BoundFunction bind_array_string_concat(const CallSite& call) {
    call.require(call.size() <= 2 && call.type(0).id() == TypeId::array);
    const auto join = [separator = call.size() > 1 ? call.constant_string(1) : ""](const Vector& arrays) {
        StringWriter out(arrays.size());
        for (std::size_t row = 0; row < arrays.size(); ++row) {
            const Slice slice = Rows<Slice>(arrays)[row];
            Text before;
            for (std::uint32_t i = slice.begin; i < slice.begin + slice.size; ++i) {
                if (!arrays.elements().is_null(i)) {
                    out.append(std::exchange(before, separator));
                    out.append(arrays.elements().string_at(i));
                }
            }
            out.end_row();
        }
        return out.finish();
    };
    return {.result = TypeId::string,
            .parameters = {Type::array(Type(TypeId::string).nullable(call.type(0).element().is_nullable()))},
            .kernel = on_first(join)};
}

}  // namespace

void register_split_functions(FunctionRegistry& registry) {
    registry.add({.name = "splitByChar",
                  .takes = "one byte, string[, most parts]",
                  .summary = "Splits at each occurrence of a byte.",
                  .example = {"splitByChar(',', 'a,,b')", "['a','','b']"},
                  .bind = bind_split_by_char});
    registry.add({.name = "splitByString",
                  .takes = "separator, string[, most parts]",
                  .summary = "Splits at each separator; at an empty one, into bytes.",
                  .example = {"splitByString('::', 'a::b')", "['a','b']"},
                  .bind = bind_split_by_string});
    registry.add({.name = "arrayStringConcat",
                  .aliases = {"array_to_string"},
                  .takes = "array[, separator]",
                  .summary = "Joins the texts of the elements that are not NULL.",
                  .example = {"arrayStringConcat([1, 2], '+')", "1+2"},
                  .bind = bind_array_string_concat});
}

}  // namespace howdah
