// Reading noisy `key:value` text, such as a log line, into a Map.
#include "core/ascii.h"
#include "core/escaping.h"
#include "core/vector_builder.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// What a quote in the middle of a key or a value does.
enum class StrayQuote : std::uint8_t { invalid, accept, promote };

struct PairSyntax {
    char assigner = ':';
    std::string separators = " ,;";
    char quote = '"';
    StrayQuote stray_quote = StrayQuote::promote;
    bool has_escapes = false;
};

class PairReader {
public:
    PairReader(const PairSyntax& syntax, Text text) : syntax_(syntax), rest_(text) {}

    /// Appends the pairs that are well formed to a builder of tuples.
    void read_into(VectorBuilder& pairs) {
        while (!rest_.empty()) {
            if (read_item(key_, true) && !key_.empty() && rest_.starts_with(syntax_.assigner)) {
                rest_.remove_prefix(1);
                if (read_item(value_, false)) {
                    pairs.child(0).append_string(key_);
                    pairs.child(1).append_string(value_);
                    pairs.close_nested();
                    // What follows a closing quote is noise.
                    rest_.remove_prefix(std::min(rest_.find_first_of(syntax_.separators), rest_.size()));
                }
            } else if (!rest_.empty() && ends_item(rest_[0], true)) {
                rest_.remove_prefix(1);
            }
        }
    }

private:
    bool ends_item(char byte, bool is_key) const {
        return (is_key && byte == syntax_.assigner) ||
               std::ranges::find(syntax_.separators, byte) != syntax_.separators.end();
    }

    /// False if the key or value is to be dropped.
    bool read_item(std::string& item, bool is_key) {
        item.clear();
        for (bool is_quoted = false; !rest_.empty() || is_quoted;) {
            if (rest_.empty()) {
                return false;
            }
            const char byte = rest_[0];
            if (!is_quoted && ends_item(byte, is_key)) {
                break;
            }
            if (byte != syntax_.quote || (!is_quoted && !item.empty() && syntax_.stray_quote == StrayQuote::accept)) {
                take_character(item);
                continue;
            }
            rest_.remove_prefix(1);
            if (is_quoted || (!item.empty() && syntax_.stray_quote == StrayQuote::invalid)) {
                return is_quoted;
            }
            item.clear();
            is_quoted = true;
        }
        return true;
    }

    void take_character(std::string& item) {
        if (!syntax_.has_escapes || rest_[0] != '\\') {
            item += rest_[0];
            rest_.remove_prefix(1);
            return;
        }
        const Text escape = rest_.substr(0, rest_.starts_with("\\x") ? 4 : 2);
        if (escape.size() > 1) {
            append_without_backslashes(item, escape);
        }
        rest_.remove_prefix(escape.size());
    }

    const PairSyntax& syntax_;
    Text rest_;
    std::string key_;
    std::string value_;
};

PairSyntax syntax_of(const CallSite& call, bool has_escapes) {
    call.require(call.size() <= 5 && call.type(0).is_string());
    const auto text = [&](std::size_t index, Text otherwise) {
        return index < call.size() ? call.constant_string(index) : std::string(otherwise);
    };
    constexpr auto strategies = std::to_array<Text>({"invalid", "accept", "promote"});
    const auto* strategy = std::ranges::find(strategies, ascii_lower(text(4, "promote")));
    const std::string marks = text(1, ":") + text(3, "\"");
    const std::string separators = text(2, " ,;");
    call.require(strategy != strategies.end() && text(1, ":").size() == 1 && marks.size() == 2 &&
                 marks[0] != marks[1] && separators.size() <= 8 && separators.find_first_of(marks) == Text::npos);
    return {marks[0], separators, marks[1], static_cast<StrayQuote>(strategy - strategies.begin()), has_escapes};
}

template <bool HasEscapes>
BoundFunction bind_pairs(const CallSite& call) {
    const Type result = Type::map(TypeId::string, TypeId::string);
    const std::uint64_t most_pairs =
        std::strtoull(call.settings().show("extract_key_value_pairs_max_pairs_per_row").c_str(), nullptr, 10);
    const auto extract = [result, most_pairs, syntax = syntax_of(call, HasEscapes)](const Vector& texts) {
        VectorBuilder maps(result);
        for (std::size_t row = 0; row < texts.size(); ++row) {
            const std::size_t before = maps.child(0).size();
            PairReader(syntax, texts.string_at(row)).read_into(maps.child(0));
            if (most_pairs > 0 && maps.child(0).size() - before > most_pairs) {
                throw Error(SqlState::program_limit_exceeded, "a text has more than {} pairs", most_pairs)
                    .with_hint("Raise extract_key_value_pairs_max_pairs_per_row.");
            }
            maps.close_nested();
        }
        return maps.finish();
    };
    return {.result = result, .kernel = on_first(extract), .may_throw = true};
}

}  // namespace

void register_key_value_functions(FunctionRegistry& registry) {
    registry.add(
        {.name = "extractKeyValuePairs",
         .aliases = {"str_to_map", "mapFromString"},
         .takes = "string[, assigning byte[, separating bytes[, quote[, 'invalid' or 'accept' or 'promote']]]]",
         .summary = "The `key:value` pairs in a text, as a Map. The last argument says what a stray quote does.",
         .example = {"extractKeyValuePairs('a:1, b:\"x y\"')", "{'a':'1','b':'x y'}"},
         .bind = bind_pairs<false>});
    registry.add(
        {.name = "extractKeyValuePairsWithEscaping",
         .takes = "string[, assigning byte[, separating bytes[, quote[, 'invalid' or 'accept' or 'promote']]]]",
         .summary = "As extractKeyValuePairs, and reads backslash escapes.",
         .example = {"extractKeyValuePairsWithEscaping(concat('a:', char(92), 'x41'))", "{'a':'A'}"},
         .bind = bind_pairs<true>});
}

}  // namespace howdah
