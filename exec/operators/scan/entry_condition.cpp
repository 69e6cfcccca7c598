#include "exec/operators/scan/entry_condition.h"

#include <algorithm>
#include <array>

#include "core/ordering.h"
#include "exec/operators/evaluator.h"
#include "exec/operators/scan/range_condition.h"
#include "storage/part/skip_index.h"

namespace howdah {
namespace {

using Kind = SkipIndex::Kind;
using Hashes = std::vector<std::uint64_t>;
/// A row that meets the condition has all the hashes of at least one of these.
using Alternatives = std::vector<Hashes>;

/// Trying more on each entry of a filter would cost more than reading its rows.
constexpr std::size_t most_alternatives = 4096;

Vector array_at(const Vector& arrays, std::size_t row) {
    const Slice slice = arrays.values<Slice>()[row];
    return arrays.elements().slice(slice.begin, slice.size);
}

/// A call of the subject and a constant.
struct Comparison {
    std::string_view name;
    Type subject_type;
    Vector constant;  // One row, or the members of `in`.
    bool is_mirrored = false;

    static std::optional<Comparison> of(const Expression& call, ColumnId subject) {
        const auto is_subject = [&](const ExpressionPointer& part) {
            return part->is_column() && part->column == subject;
        };
        if (call.members && call.arguments.size() == 1 && is_subject(call.arguments[0])) {
            return Comparison{"in", call.arguments[0]->type, call.members->front().flatten()};
        }
        if (!call.function || call.arguments.size() != 2) {
            return std::nullopt;
        }
        const bool is_mirrored = call.arguments[0]->is_constant();
        const ExpressionPointer& value = call.arguments[is_mirrored ? 1 : 0];
        const ExpressionPointer& constant = call.arguments[is_mirrored ? 0 : 1];
        if (!is_subject(value) || !constant->is_constant() || constant->constant.is_null(0)) {
            return std::nullopt;
        }
        return Comparison{call.function->name, value->type, constant->constant.flatten(), is_mirrored};
    }
};

EntryCondition test_bounds(const ExpressionPointer& condition, ColumnId subject) {
    return [ranges = RangeCondition(condition), subject](const Vector& entries, std::size_t entry) {
        const Vector ends = array_at(entries, entry);
        return ranges.judge([&](ColumnId column) {
            const bool is_known = column == subject && ends.size() > 0;
            return is_known ? Bounds{ends.value_at(0), ends.value_at(1), ends.size() > 2} : Bounds();
        }) != Verdict::never;
    };
}

/// For the types that Bounds cannot describe, such as floats.
EntryCondition test_extremes(const Comparison& comparison) {
    const bool is_less = comparison.name == "less" || comparison.name == "lessOrEquals";
    const bool is_greater = comparison.name == "greater" || comparison.name == "greaterOrEquals";
    if ((!is_less && !is_greater && comparison.name != "equals") || comparison.subject_type.is_nested() ||
        comparison.subject_type.bare() != comparison.constant.type().bare()) {
        return nullptr;
    }
    const bool allows_below = comparison.is_mirrored ? is_greater : is_less;
    const bool allows_above = comparison.is_mirrored ? is_less : is_greater;
    return [=, constant = comparison.constant](const Vector& entries, std::size_t entry) {
        const Vector ends = array_at(entries, entry);
        return ends.size() == 0 || ((allows_above || compare_rows(ends, 0, constant, 0) <= 0) &&
                                    (allows_below || compare_rows(ends, 1, constant, 0) >= 0));
    };
}

EntryCondition test_set(const ExpressionPointer& condition, ColumnId subject) {
    if (columns_of(*condition) != std::vector{subject} || may_throw(*condition) || !is_deterministic(*condition)) {
        return nullptr;
    }
    const auto evaluator = std::make_shared<const Evaluator>(Expressions{condition}, std::array{subject});
    return [evaluator](const Vector& entries, std::size_t entry) {
        const Vector values = array_at(entries, entry);
        return values.size() == 0 || !true_rows(evaluator->evaluate({{values}, values.size()}).columns[0]).empty();
    };
}

/// The literal stretches of a LIKE pattern. An escape counts as a wildcard, which is right in both dialects.
Hashes hash_pattern(const SkipIndex& index, std::string_view pattern) {
    Hashes hashes;
    for (std::size_t start = 0; start < pattern.size();) {
        const std::size_t end = std::min(pattern.find_first_of("%_\\", start), pattern.size());
        hash_fragment(index, {pattern.substr(start, end - start), start == 0, end == pattern.size()}, hashes);
        start = end + (end < pattern.size() && pattern[end] == '\\' ? 2 : 1);
    }
    return hashes;
}

/// For the functions that look into a string.
std::optional<Alternatives> search_hashes(const SkipIndex& index, const Comparison& call) {
    const auto fragment = [&](std::string_view text, bool starts_word, bool ends_word) {
        Hashes hashes;
        hash_fragment(index, {text, starts_word, ends_word}, hashes);
        return hashes;
    };
    if (call.name == "multiSearchAny" && call.constant.elements().type().id() == TypeId::string) {
        const Vector needles = array_at(call.constant, 0);
        Alternatives all(needles.size());
        for (std::size_t i = 0; i < all.size(); ++i) {
            all[i] = fragment(needles.string_at(i), false, false);
        }
        return all;
    }
    if (call.constant.type().id() != TypeId::string || call.name == "in") {
        return std::nullopt;
    }
    const std::string_view text = call.constant.string_at(0);
    if (call.name == "like") {
        return Alternatives{hash_pattern(index, text)};
    }
    if (call.name == "hasToken" || call.name == "startsWith" || call.name == "endsWith") {
        return Alternatives{fragment(text, call.name != "endsWith", call.name != "startsWith")};
    }
    return std::nullopt;
}

/// For the functions that look for whole values, or whole elements of an array.
std::optional<Alternatives> value_hashes(const SkipIndex& index, const Comparison& call) {
    const bool in_array = call.subject_type.id() == TypeId::array;
    const bool takes_array = call.name == "hasAny" || call.name == "hasAll";
    if (in_array ? call.is_mirrored || !(takes_array || call.name == "has")
                 : call.name != "equals" && call.name != "in") {
        return std::nullopt;
    }
    const Vector values = takes_array ? array_at(call.constant, 0) : call.constant;
    const Type& type = in_array ? call.subject_type.element() : call.subject_type;
    if (values.nulls() != nullptr ||
        (type.bare() != values.type().bare() && !(type.is_integer() && values.type().is_integer()))) {
        return std::nullopt;
    }
    const Hashes whole = index.kind == Kind::values ? hash_values(values) : Hashes();
    Alternatives all(call.name == "hasAll" ? 1 : values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
        Hashes& hashes = all[row % all.size()];
        if (index.kind == Kind::values) {
            hashes.push_back(whole[row]);
        } else {
            hash_fragment(index, {values.string_at(row)}, hashes);
        }
    }
    return all;
}

EntryCondition test_filter(const SkipIndex& index, const Comparison& call) {
    std::optional<Alternatives> alternatives = value_hashes(index, call);
    if (!alternatives && index.kind != Kind::values && !call.is_mirrored && call.subject_type.id() == TypeId::string) {
        alternatives = search_hashes(index, call);
    }
    if (!alternatives || alternatives->size() > most_alternatives) {
        return nullptr;
    }
    return [index, alternatives = *std::move(alternatives)](const Vector& entries, std::size_t entry) {
        return std::ranges::any_of(
            alternatives, [&](const Hashes& hashes) { return may_hold_all(index, entries.string_at(entry), hashes); });
    };
}

EntryCondition test_connective(const Expression& call, const SkipIndex& index, ColumnId subject) {
    const bool needs_all = call.is_call("and");
    std::vector<EntryCondition> tests;
    for (const ExpressionPointer& argument : call.arguments) {
        if (EntryCondition test = make_entry_condition(argument, index, subject)) {
            tests.push_back(std::move(test));
        } else if (!needs_all) {
            return nullptr;
        }
    }
    if (tests.empty()) {
        return nullptr;
    }
    return [needs_all, tests = std::move(tests)](const Vector& entries, std::size_t entry) {
        const auto passes = [&](const EntryCondition& test) { return test(entries, entry); };
        return needs_all ? std::ranges::all_of(tests, passes) : std::ranges::any_of(tests, passes);
    };
}

}  // namespace

EntryCondition make_entry_condition(const ExpressionPointer& condition, const SkipIndex& index, ColumnId subject) {
    if (condition->is_call("and") || condition->is_call("or")) {
        return test_connective(*condition, index, subject);
    }
    std::optional<Type> type;
    any_part(*condition, [&](const Expression& part) {
        type = part.is_column() && part.column == subject ? std::optional(part.type) : type;
        return type.has_value();
    });
    if (!type) {
        return nullptr;
    }
    if (index.kind == Kind::set) {
        return type->is_float() ? nullptr : test_set(condition, subject);  // A set takes -0 for 0.
    }
    if (index.kind == Kind::minmax && has_bounds(*type)) {
        return test_bounds(condition, subject);
    }
    const std::optional<Comparison> comparison = Comparison::of(*condition, subject);
    if (!comparison) {
        return nullptr;
    }
    return index.kind == Kind::minmax ? test_extremes(*comparison) : test_filter(index, *comparison);
}

}  // namespace howdah
