// SQL's JSON paths: `$.store.books[0 to 2, 5][*]["title"]`.
#include <charconv>

#include "core/escaping.h"
#include "exec/functions/json/document.h"
#include "exec/functions/json/families.h"
#include "exec/functions/kernel.h"
#include "exec/functions/string_writer.h"

namespace howdah {
namespace {

/// A member's name, or else ranges of indexes that count from 0 and leave out their ends.
struct Step {
    std::string name;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> ranges;
};

class PathParser {
public:
    explicit PathParser(std::string_view text) : text_(text), rest_(text) {}

    std::vector<Step> parse() {
        expect(accept("$"));
        std::vector<Step> steps;
        while (skip_spaces(), !rest_.empty()) {
            if (accept(".")) {
                steps.push_back({is_at_quote() ? quoted_name() : bare_name()});
            } else {
                expect(accept("["));
                steps.push_back(is_at_quote() ? Step{quoted_name()} : ranges());
                expect(accept("]"));
            }
        }
        return steps;
    }

private:
    void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

    bool accept(std::string_view token) {
        skip_spaces();
        const bool is_there = rest_.starts_with(token);
        rest_.remove_prefix(is_there ? token.size() : 0);
        return is_there;
    }

    void expect(bool condition) const {
        if (!condition) {
            throw Error(SqlState::syntax_error, "JSON path {} is malformed at character {}", quote_for_message(text_),
                        text_.size() - rest_.size() + 1)
                .with_hint("A path is $ followed by steps such as .name, [\"name\"], [0], [0 to 2, 5] and [*].");
        }
    }

    bool is_at_quote() {
        skip_spaces();
        return rest_.starts_with('"') || rest_.starts_with('\'') || rest_.starts_with('`');
    }

    std::string quoted_name() {
        std::size_t end = 1;
        while (end < rest_.size() && rest_[end] != rest_[0]) {
            end += rest_[end] == '\\' ? 2 : 1;
        }
        expect(end < rest_.size());
        std::string name;
        append_without_backslashes(name, rest_.substr(1, end - 1));
        rest_.remove_prefix(end + 1);
        return name;
    }

    std::string bare_name() {
        const auto* end = std::ranges::find_if(
            rest_, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '$' && c < 0x80; });
        std::string name(rest_.begin(), end);
        expect(!name.empty());
        rest_.remove_prefix(name.size());
        return name;
    }

    std::uint32_t index() {
        skip_spaces();
        std::uint32_t value = 0;
        const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
        expect(error == std::errc());
        rest_ = {end, rest_.end()};
        return value;
    }

    Step ranges() {
        if (accept("*")) {
            return {.ranges = {{0, UINT32_MAX}}};
        }
        Step step;
        do {
            const std::uint32_t begin = index();
            const std::uint32_t end = accept("to") || accept("TO") ? index() : begin + 1;
            expect(begin < end);
            step.ranges.emplace_back(begin, end);
        } while (accept(","));
        return step;
    }

    std::string_view text_;
    std::string_view rest_;
};

/// Calls `visit` for each value that the steps lead to, until it returns true. Returns whether it did.
bool find_matches(Json json, std::span<const Step> steps, const std::function<bool(Json)>& visit) {
    if (steps.empty()) {
        return visit(json);
    }
    if (steps[0].ranges.empty()) {
        const std::optional<Json> member = member_named(json, steps[0].name);
        return member && find_matches(*member, steps.subspan(1), visit);
    }
    if (!json.is_array()) {
        return false;
    }
    for (const auto& [begin, end] : steps[0].ranges) {
        std::size_t index = 0;
        for (auto item = items_of(json).begin(); item != items_of(json).end() && index < end; ++item, ++index) {
            if (index >= begin && find_matches(*item, steps.subspan(1), visit)) {
                return true;
            }
        }
    }
    return false;
}

/// The values that a path matches in one row's text.
class Matches {
public:
    Matches(const Vector& texts, std::span<const Step> steps) : texts_(texts), steps_(steps) {}

    bool find(std::size_t row, const std::function<bool(Json)>& visit) {
        const std::optional<Json> root = parser_.parse(texts_.string_at(row));
        return root && find_matches(*root, steps_, visit);
    }

private:
    const Vector& texts_;
    std::span<const Step> steps_;
    JsonParser parser_;
};

Vector any_match(Matches& matches, std::size_t rows) {
    return generate<bool>(rows, [&](std::size_t row) { return matches.find(row, [](Json /*json*/) { return true; }); });
}

Vector first_scalar(Matches& matches, std::size_t rows) {
    StringWriter writer(rows);
    std::string scratch;
    for (std::size_t row = 0; row < rows; ++row) {
        matches.find(row, [&](Json json) {
            const bool is_scalar = !json.is_array() && !json.is_object();
            writer.append(is_scalar ? plain_text(json, scratch) : "");
            return is_scalar;
        });
        writer.end_row();
    }
    return writer.finish();
}

Vector all_matches(Matches& matches, std::size_t rows) {
    StringWriter writer(rows);
    std::string text;
    for (std::size_t row = 0; row < rows; ++row) {
        text.clear();
        matches.find(row, [&](Json json) {
            text.assign(text.empty() ? "[" : ", ");
            append_json(text, json);
            writer.append(text);
            return false;
        });
        writer.append(text.empty() ? "" : "]");
        writer.end_row();
    }
    return writer.finish();
}

BindFunction querying(const Type& result, Vector (*answer)(Matches& matches, std::size_t rows)) {
    return [=](const CallSite& call) -> BoundFunction {
        call.require(call.size() == 2 && call.type(0).is_string());
        return {.result = result,
                .parameters = {TypeId::string},
                .kernel = [answer, steps = PathParser(call.constant_string(1)).parse()](Arguments arguments,
                                                                                        std::size_t rows) {
                    Matches matches(arguments[0], steps);
                    return answer(matches, rows);
                }};
    };
}

}  // namespace

void register_json_path_functions(FunctionRegistry& registry) {
    registry.add({.name = "JSON_EXISTS",
                  .takes = "json, path",
                  .summary = "Whether the path matches a value.",
                  .example = {R"(JSON_EXISTS('{"a": [5]}', '$.a[1]'))", "0"},
                  .bind = querying(predicate_type(), any_match)});
    registry.add({.name = "JSON_VALUE",
                  .takes = "json, path",
                  .summary = "The first match that is neither an array nor an object, or ''.",
                  .example = {R"(JSON_VALUE('{"a": ["b"]}', '$.a[0]'))", "b"},
                  .bind = querying(TypeId::string, first_scalar)});
    registry.add({.name = "JSON_QUERY",
                  .takes = "json, path",
                  .summary = "A JSON array of all matches, or ''.",
                  .example = {R"(JSON_QUERY('[{"a": 1}, {"a": 2}]', '$[*].a'))", "[1, 2]"},
                  .bind = querying(TypeId::string, all_matches)});
}

}  // namespace howdah
