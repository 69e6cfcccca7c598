// Documents that are made by changing another.
#include <fmt/format.h>

#include "core/ascii.h"
#include "exec/functions/jsonb/json_call.h"

namespace howdah::jsonb {
namespace {

using namespace json_text;
using Elements = std::vector<std::string_view>;

void require_container(std::string_view json, std::string_view action) {
    if (kind_of(json) < Kind::array) {
        throw Error(SqlState::invalid_parameter_value, "cannot {} scalar", action);
    }
}

std::string concatenated(std::string_view left, std::string_view right) {
    if (kind_of(left) == Kind::object && kind_of(right) == Kind::object) {
        std::vector<Member> members = members_of(left);
        std::ranges::move(members_of(right), std::back_inserter(members));
        return normal_object(std::move(members));
    }
    Elements elements;
    for (const std::string_view side : {left, right}) {
        std::ranges::copy(kind_of(side) == Kind::array ? elements_of(side) : Elements{side},
                          std::back_inserter(elements));
    }
    return normal_array(elements);
}

BoundFunction bind_concat(const CallSite& call) {
    return value_kernel(jsonb_type(), checked_parameters(call, {jsonb_type(), jsonb_type()}), [](const Row& row) {
        return Value::string(concatenated(row[0].as_string(), row[1].as_string()));
    });
}

std::string without_keys(std::string_view json, const Value::List& keys) {
    const auto is_listed = [&](const std::string& key) { return std::ranges::count(keys, Value::string(key)) > 0; };
    if (kind_of(json) == Kind::object) {
        std::vector<Member> members = members_of(json);
        std::erase_if(members, [&](const Member& member) { return is_listed(member.key); });
        return normal_object(std::move(members));
    }
    Elements elements = elements_of(json);
    std::erase_if(elements,
                  [&](std::string_view one) { return kind_of(one) == Kind::string && is_listed(unquoted(one)); });
    return normal_array(elements);
}

/// What happens at the end of a path.
struct Edit {
    enum class Action : std::uint8_t { remove, replace, replace_or_add, insert_before, insert_after };
    Action action = Action::remove;
    std::string_view value;

    bool adds() const { return action >= Action::replace_or_add; }
    bool inserts() const { return action >= Action::insert_before; }
};

std::string edited(std::string_view json, std::span<const Value> path, const Edit& edit);

std::string edited_array(std::string_view json, std::int64_t subscript, std::span<const Value> rest, const Edit& edit) {
    Elements elements = elements_of(json);
    const std::optional<std::size_t> position = position_of(subscript, elements.size());
    const auto place = position ? elements.begin() + static_cast<std::ptrdiff_t>(*position)
                                : (subscript < 0 ? elements.begin() : elements.end());
    std::string inner;
    if (position && (!rest.empty() || (!edit.inserts() && edit.action != Edit::Action::remove))) {
        inner = rest.empty() ? edit.value : edited(*place, rest, edit);
        *place = inner;
    } else if (position && !edit.inserts()) {
        elements.erase(place);
    } else if (rest.empty() && edit.adds()) {
        elements.insert(place + (position && edit.action == Edit::Action::insert_after ? 1 : 0), edit.value);
    }
    return normal_array(elements);
}

std::string edited_object(std::string_view json, const std::string& key, std::span<const Value> rest,
                          const Edit& edit) {
    std::vector<Member> members = members_of(json);
    const auto place = std::ranges::find(members, key, &Member::key);
    std::string inner;
    if (place == members.end()) {
        if (rest.empty() && edit.adds()) {
            members.push_back({key, edit.value});
        }
    } else if (rest.empty() && edit.inserts()) {
        throw Error(SqlState::invalid_parameter_value, "cannot replace existing key")
            .with_hint("Use jsonb_set to replace a key's value.");
    } else if (rest.empty() && edit.action == Edit::Action::remove) {
        members.erase(place);
    } else {
        inner = rest.empty() ? edit.value : edited(place->value, rest, edit);
        place->value = inner;
    }
    return normal_object(std::move(members));
}

std::string edited(std::string_view json, std::span<const Value> path, const Edit& edit) {
    if (!path.empty() && path[0].is_null()) {
        throw Error(SqlState::null_value_not_allowed, "a path element is null");
    }
    if (path.empty() || kind_of(json) < Kind::array) {
        return std::string(json);
    }
    const std::string& step = path[0].as_string();
    if (kind_of(json) == Kind::object) {
        return edited_object(json, step, path.subspan(1), edit);
    }
    const std::optional<std::int64_t> subscript = subscript_of(step);
    if (!subscript) {
        throw Error(SqlState::invalid_text_representation, "a path element is not an integer: \"{}\"", step);
    }
    return edited_array(json, *subscript, path.subspan(1), edit);
}

Value edited_document(const Row& row, const Edit& edit) {
    const std::string& json = row[0].as_string();
    require_container(json, edit.action == Edit::Action::remove ? "delete path in" : "set path in");
    return json == "[]" && !edit.adds() ? row[0] : Value::string(edited(json, row[1].as_list(), edit));
}

BoundFunction bind_delete(const CallSite& call) {
    const Type& given = call.type(1);
    const Type which =
        given.is_integer() ? TypeId::int64 : (given.id() == TypeId::array ? texts_type() : TypeId::string);
    return value_kernel(jsonb_type(), checked_parameters(call, {jsonb_type(), which}), [](const Row& row) {
        const std::string& json = row[0].as_string();
        require_container(json, "delete from");
        if (!row[1].is_integer()) {
            return Value::string(without_keys(json, row[1].is_string() ? Value::List{row[1]} : row[1].as_list()));
        }
        if (kind_of(json) == Kind::object) {
            throw Error(SqlState::invalid_parameter_value, "cannot delete from object using integer index");
        }
        return Value::string(edited_array(json, static_cast<std::int64_t>(row[1].as_integer()), {}, {}));
    });
}

BoundFunction bind_delete_path(const CallSite& call) {
    return value_kernel(jsonb_type(), checked_parameters(call, {jsonb_type(), texts_type()}),
                        [](const Row& row) { return edited_document(row, {}); });
}

/// `(document, path, value[, flag])`.
BindFunction putting(Edit::Action if_true, Edit::Action if_false, bool usual_flag) {
    return [=](const CallSite& call) {
        std::vector<Type> wanted = {jsonb_type(), texts_type(), jsonb_type(), TypeId::boolean};
        wanted.resize(call.size() == 3 ? 3 : 4);
        return value_kernel(jsonb_type(), checked_parameters(call, wanted), [=](const Row& row) {
            const bool flag = row.size() > 3 ? row[3].as_integer() != 0 : usual_flag;
            return edited_document(row, {flag ? if_true : if_false, row[2].as_string()});
        });
    };
}

/// Without white space.
std::string without_nulls(std::string_view json) {
    std::vector<std::string> items;
    std::ranges::transform(elements_of(json), std::back_inserter(items), without_nulls);
    for (const Member& member : members_of(json)) {
        if (kind_of(member.value) != Kind::null) {
            append_quoted(items.emplace_back(), member.key);
            items.back() += ":" + without_nulls(member.value);
        }
    }
    switch (kind_of(json)) {
        case Kind::array: return fmt::format("[{}]", fmt::join(items, ","));
        case Kind::object: return fmt::format("{{{}}}", fmt::join(items, ","));
        default: return std::string(trim_spaces(json));
    }
}

BoundFunction bind_strip_nulls(const CallSite& call) {
    const Type type = document_type(call);
    return value_kernel(type, checked_parameters(call, {type}), [normalizes = type == jsonb_type()](const Row& row) {
        const std::string stripped = without_nulls(row[0].as_string());
        return Value::string(normalizes ? normalized(stripped) : stripped);
    });
}

void append_indented(std::string& out, std::string_view json, const std::string& line_start) {
    if (kind_of(json) < Kind::array) {
        out += json;
        return;
    }
    const std::string inner_start = line_start + "    ";
    std::string_view separator;
    out += json.front();
    for (const std::string_view element : elements_of(json)) {
        append_indented((out += std::exchange(separator, ",")) += inner_start, element, inner_start);
    }
    for (const Member& member : members_of(json)) {
        append_quoted((out += std::exchange(separator, ",")) += inner_start, member.key);
        append_indented(out += ": ", member.value, inner_start);
    }
    (out += line_start) += json.back();
}

BoundFunction bind_pretty(const CallSite& call) {
    return value_kernel(TypeId::string, checked_parameters(call, {jsonb_type()}), [](const Row& row) {
        std::string text;
        append_indented(text, row[0].as_string(), "\n");
        return Value::string(std::move(text));
    });
}

}  // namespace

void register_editing_functions(FunctionRegistry& registry) {
    using enum Edit::Action;
    registry.add({.name = "jsonb_concat",
                  .takes = "jsonb, jsonb",
                  .summary = "`a || b`: the members of two objects, or else the elements of both.",
                  .example = {"jsonb_concat('[1]', '2')", "[1, 2]"},
                  .bind = bind_concat});
    registry.add({.name = "jsonb_delete",
                  .takes = "jsonb, key or keys or subscript",
                  .summary = "`a - b`: without those members or elements.",
                  .example = {R"(jsonb_delete('{"a": 1, "b": 2}', 'a'))", R"({"b": 2})"},
                  .bind = bind_delete});
    registry.add({.name = "jsonb_delete_path",
                  .takes = "jsonb, array of steps",
                  .summary = "`a #- b`: without the value at the end of the path.",
                  .example = {"jsonb_delete_path('[[1, 2]]', '{0,0}')", "[[2]]"},
                  .bind = bind_delete_path});
    registry.add({.name = "jsonb_set",
                  .takes = "jsonb, array of steps, jsonb[, create_if_missing]",
                  .summary = "Puts the value at the end of the path.",
                  .example = {"jsonb_set('{}', '{a}', '1')", R"({"a": 1})"},
                  .bind = putting(replace_or_add, replace, true)});
    registry.add({.name = "jsonb_insert",
                  .takes = "jsonb, array of steps, jsonb[, insert_after]",
                  .summary = "Adds the value at the end of the path, and replaces nothing.",
                  .example = {"jsonb_insert('[1]', '{0}', '2')", "[2, 1]"},
                  .bind = putting(insert_after, insert_before, false)});
    add_for_both_types(registry, {.name = "strip_nulls",
                                  .takes = "json",
                                  .summary = "Without the members that are null, at any depth.",
                                  .example = {R"(strip_nulls('[{"a": null}]'))", "[{}]"},
                                  .bind = bind_strip_nulls});
    registry.add({.name = "jsonb_pretty",
                  .takes = "jsonb",
                  .summary = "The text, indented.",
                  .example = {"length(jsonb_pretty('[1]'))", "9"},
                  .bind = bind_pretty});
}

}  // namespace howdah::jsonb
