// Searching for several needles or patterns. Each function is a summary of the positions of all of them.
#include "exec/functions/array_writer.h"
#include "exec/functions/characters.h"
#include "exec/functions/row_kernel.h"
#include "exec/functions/search/regex.h"
#include "exec/functions/search/substring_search.h"
#include "exec/functions/search/variants.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// For each row, where each of its needles first is, counted from 1, or 0: the elements and slices of an array.
struct Positions {
    CountedVector<std::uint64_t> values;
    CountedVector<Slice> slices;

    explicit Positions(const Vector& needles) : slices(needles.size()) {
        const Rows<Slice> lists(needles);
        std::size_t count = 0;
        for (std::size_t row = 0; row < slices.size(); ++row) {
            slices[row] = {static_cast<std::uint32_t>(count), lists[row].size};
            count += lists[row].size;
        }
        check_element_count(count);
        values.resize(count, 0);
    }

    std::span<const std::uint64_t> of(std::size_t row) const {
        return std::span(values).subspan(slices[row].begin, slices[row].size);
    }
};

/// `locate(text, needle)` gives each position.
template <typename Locate>
Positions locate_by_rows(const Vector& texts, const Vector& needles, Locate locate) {
    Positions positions(needles);
    for (std::size_t row = 0; row < texts.size(); ++row) {
        const Slice list = Rows<Slice>(needles)[row];
        for (std::uint32_t i = 0; i < list.size; ++i) {
            positions.values[positions.slices[row].begin + i] =
                locate(texts.string_at(row), needles.elements().string_at(list.begin + i));
        }
    }
    return positions;
}

template <typename Unit>
Positions locate_needles(const Vector& texts, const Vector& needles) {
    const Slice list = Rows<Slice>(needles)[0];
    const std::span constants(needles.elements().values<Text>() + list.begin, list.size);
    if (!needles.is_constant() || std::ranges::any_of(constants, &Text::empty)) {
        return locate_by_rows(texts, needles, [](Text text, Text needle) {
            const std::size_t offset = text.empty() ? Text::npos : find_substring(text, needle);
            return offset == Text::npos ? 0 : Unit::count(text.substr(0, offset)) + 1;
        });
    }
    Positions positions(needles);
    const Vector flat = texts.flatten();
    const std::span views(flat.values<Text>(), flat.size());
    for (std::size_t i = 0; i < constants.size(); ++i) {
        for (const Occurrence& found : find_occurrences(views, constants[i])) {
            positions.values[found.row * constants.size() + i] =
                Unit::count(views[found.row].substr(0, found.offset)) + 1;
        }
    }
    return positions;
}

bool is_found(std::uint64_t position) {
    return position != 0;
}

Vector any_found(const Positions& positions) {
    return generate<bool>(positions.slices.size(),
                          [&](std::size_t row) { return std::ranges::any_of(positions.of(row), is_found); });
}

Vector first_index(const Positions& positions) {
    return generate<std::uint64_t>(positions.slices.size(), [&](std::size_t row) {
        const auto list = positions.of(row);
        const auto found = std::ranges::find_if(list, is_found);
        return found == list.end() ? 0 : found - list.begin() + 1;
    });
}

Vector first_position(const Positions& positions) {
    return generate<std::uint64_t>(positions.slices.size(), [&](std::size_t row) {
        std::uint64_t least = UINT64_MAX;
        for (const std::uint64_t position : positions.of(row)) {
            least = std::min(least, position - 1);  // A 0 wraps, and wraps back below.
        }
        return least + 1;
    });
}

template <bool AsIndices>
Vector list_all(const Positions& positions) {
    CountedVector<std::uint64_t> values;
    SliceWriter slices;
    for (std::size_t row = 0; row < positions.slices.size(); ++row) {
        for (std::uint64_t index = 1; const std::uint64_t position : positions.of(row)) {
            if (!AsIndices || is_found(position)) {
                values.push_back(AsIndices ? index : position);
            }
            ++index;
        }
        slices.end_row(values.size());
    }
    const std::size_t count = values.size();
    return slices.finish(Vector::from_buffer(TypeId::uint64, count, Buffer::adopt(std::move(values))));
}

using Summary = Vector (*)(const Positions&);

std::vector<Type> search_parameters(const CallSite& call) {
    call.require(call.size() == 2 && call.type(1).id() == TypeId::array && call.type(1).element().is_string());
    return {row_parameter(call, 0, TypeId::string), Type::array(TypeId::string)};
}

template <typename Unit>
BindFunction multi_search(Summary summarise, const Type& result) {
    return [=](const CallSite& call) -> BoundFunction {
        return {.result = result,
                .parameters = search_parameters(call),
                .kernel = on_pair([=](const Vector& texts, const Vector& needles) {
                    return summarise(locate_needles<Unit>(texts, needles));
                })};
    };
}

using Patterns = std::map<std::string, std::shared_ptr<const Regex>, std::less<>>;

const Regex& compiled(Patterns& patterns, Text pattern) {
    auto found = patterns.find(pattern);
    if (found == patterns.end()) {
        found = patterns.emplace(pattern, std::make_shared<Regex>(pattern)).first;
    }
    return *found->second;
}

BindFunction multi_match(Summary summarise, const Type& result) {
    return [=](const CallSite& call) -> BoundFunction {
        const std::vector<Type> parameters = search_parameters(call);
        Patterns constants;
        if (const Value list = call.is_constant(1) ? call.argument(1).constant->value_at(0) : Value();
            !list.is_null()) {
            for (const Value& pattern : list.as_list()) {
                compiled(constants, pattern.is_string() ? pattern.as_string() : "");
            }
        }
        const auto match = [=](const Vector& texts, const Vector& lists) {
            Patterns patterns = constants;
            return summarise(locate_by_rows(
                texts, lists, [&](Text text, Text pattern) { return compiled(patterns, pattern).matches(text); }));
        };
        return {.result = result, .parameters = parameters, .kernel = on_pair(match), .may_throw = true};
    };
}

}  // namespace

void register_multi_search_functions(FunctionRegistry& registry) {
    const auto add_search = [&](const char* name, const char* summary, const char* answer, Summary summarise,
                                const Type& result) {
        add_search_variants(registry,
                            {.name = name,
                             .takes = "string, array of needles",
                             .summary = summary,
                             .example = {"('howdah', ['x', 'dah', 'ow'])", answer},
                             .bind = multi_search<Bytes>(summarise, result)},
                            multi_search<CodePoints>(summarise, result));
    };
    add_search("multiSearchAny", "Whether it contains any of the needles.", "1", any_found, predicate_type());
    add_search("multiSearchFirstIndex", "The number of the first needle that it contains, or 0.", "2", first_index,
               count_type());
    add_search("multiSearchFirstPosition", "The first position of any needle, or 0.", "2", first_position,
               count_type());
    add_search("multiSearchAllPositions", "The position of each needle.", "[0,4,2]", list_all<false>,
               Type::array(TypeId::uint64));
    registry.add({.name = "multiMatchAny",
                  .takes = "string, array of patterns",
                  .summary = "Whether any of the regular expressions matches.",
                  .example = {"multiMatchAny('howdah', ['^o', 'h$'])", "1"},
                  .bind = multi_match(any_found, predicate_type())});
    registry.add({.name = "multiMatchAnyIndex",
                  .takes = "string, array of patterns",
                  .summary = "The number of the first regular expression that matches, or 0.",
                  .example = {"multiMatchAnyIndex('howdah', ['^o', 'h$'])", "2"},
                  .bind = multi_match(first_index, count_type())});
    registry.add({.name = "multiMatchAllIndices",
                  .takes = "string, array of patterns",
                  .summary = "The numbers of the regular expressions that match.",
                  .example = {"multiMatchAllIndices('howdah', ['w', '^o', 'h$'])", "[1,3]"},
                  .bind = multi_match(list_all<true>, Type::array(TypeId::uint64))});
}

}  // namespace howdah
