#include "exec/functions/search/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <re2/re2.h>

#include "core/error.h"
#include "core/text.h"

namespace howdah {
namespace {

using Text = std::string_view;

constexpr std::uint32_t backtracking_limit = 10'000;
/// The limit does not count every step, so a long text could still take quadratic time.
constexpr std::size_t longest_text_to_backtrack = 4096;

/// A pattern that means the same to PCRE2 as the one that it came from does to re2, on valid UTF-8.
struct SharedPattern {
    std::string text;
    /// A final `.*` or `.*$` was dropped: it always matches, and only carries the match to the end of the text.
    bool runs_to_end = false;
    bool has_outer_alternatives = false;
};

/// The next item of a valid pattern: an escape, a class, the opening of a group, or one byte.
/// Empty if the two engines could read it differently.
Text shared_item(Text rest) {
    const auto is_shared_escape = [](char escaped) {
        return std::ispunct(static_cast<unsigned char>(escaped)) != 0 || Text("dDwWnrt ").find(escaped) != Text::npos;
    };
    if (rest[0] == '\\') {
        return is_shared_escape(rest[1]) ? rest.substr(0, 2) : "";
    }
    if (rest[0] == '[') {
        std::size_t end = rest[1] == '^' ? 2 : 1;
        for (const std::size_t first = end; rest[end] != ']' || end == first; end += rest[end] == '\\' ? 2 : 1) {
            if (rest[end] == '[' || (rest[end] == '\\' && !is_shared_escape(rest[end + 1]))) {
                return "";
            }
        }
        return rest.substr(0, end + 1);
    }
    if (rest.starts_with("(?")) {
        return rest.starts_with("(?:") ? rest.substr(0, 3) : "";
    }
    // They differ on what a repeated group captures when it can be empty, and on braces that are not a plain count.
    const bool repeats_group = rest.starts_with(")*") || rest.starts_with(")+") || rest.starts_with("){");
    const bool is_odd_brace = rest[0] == '{' && (rest.size() < 2 || rest[1] < '1' || rest[1] > '9');
    return repeats_group || is_odd_brace ? "" : rest.substr(0, 1);
}

std::optional<SharedPattern> shared_pattern(Text pattern) {
    int depth = 0;
    bool has_outer_alternatives = false;
    for (Text rest = pattern; !rest.empty();) {
        if ((rest == ".*" || rest == ".*$") && !has_outer_alternatives) {
            return SharedPattern{.text = std::string(pattern.substr(0, pattern.size() - rest.size())),
                                 .runs_to_end = true};
        }
        const Text item = shared_item(rest);
        if (item.empty()) {
            return std::nullopt;
        }
        depth += item[0] == '(' ? 1 : item[0] == ')' ? -1 : 0;
        has_outer_alternatives = has_outer_alternatives || (item == "|" && depth == 0);
        rest.remove_prefix(item.size());
    }
    return SharedPattern{.text = std::string(pattern), .has_outer_alternatives = has_outer_alternatives};
}

using Code = std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)>;

/// Null if PCRE2 cannot compile it to machine code.
Code compile_to_machine_code(const std::string& pattern) {
    int error = 0;
    PCRE2_SIZE error_offset = 0;
    Code code(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                            PCRE2_UTF | PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY, &error, &error_offset, nullptr),
              pcre2_code_free);
    if (code && pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE) != 0) {
        code.reset();
    }
    return code;
}

/// What one thread needs to run PCRE2.
struct Workspace {
    Workspace() {
        if (!match || !context) {
            throw std::bad_alloc();
        }
        pcre2_set_match_limit(context.get(), backtracking_limit);
        offsets = pcre2_get_ovector_pointer(match.get());
    }

    std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match{
        pcre2_match_data_create(Regex::Groups().size(), nullptr), pcre2_match_data_free};
    std::unique_ptr<pcre2_match_context, decltype(&pcre2_match_context_free)> context{
        pcre2_match_context_create(nullptr), pcre2_match_context_free};
    const PCRE2_SIZE* offsets = nullptr;
};

RE2::Options re2_options() {
    RE2::Options options(RE2::Quiet);
    options.set_dot_nl(true);
    return options;
}

/// Empty, and padded as all strings are.
std::string_view no_part() {
    static constexpr std::array<char, 64> padding{};
    return {padding.data(), 0};
}

}  // namespace

struct Regex::Engines {
    explicit Engines(Text pattern) : reference({pattern.data(), pattern.size()}, re2_options()) {}

    /// Nothing if PCRE2 gave up.
    std::optional<bool> find_with_pcre2(Text text, std::size_t from, Groups& groups, std::size_t wanted) const {
        thread_local const Workspace workspace;
        const int found = pcre2_jit_match(fast.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), from, 0,
                                          workspace.match.get(), workspace.context.get());
        if (found <= 0) {
            return found == PCRE2_ERROR_NOMATCH ? std::optional(false) : std::nullopt;
        }
        for (std::size_t i = 0; i < wanted; ++i) {
            const PCRE2_SIZE begin = workspace.offsets[2 * i];
            const PCRE2_SIZE end = i == 0 && runs_to_end ? text.size() : workspace.offsets[2 * i + 1];
            const bool took_part = i < static_cast<std::size_t>(found) && begin != PCRE2_UNSET;
            groups[i] = took_part ? Text(text.begin() + begin, end - begin) : no_part();
        }
        return true;
    }

    bool find_with_re2(Text text, std::size_t from, Groups& groups, std::size_t wanted) const {
        std::array<re2::StringPiece, Groups().size()> pieces;
        if (!reference.Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED, pieces.data(), wanted)) {
            return false;
        }
        for (std::size_t i = 0; i < wanted; ++i) {
            groups[i] = pieces[i].data() != nullptr ? Text(pieces[i].data(), pieces[i].size()) : no_part();
        }
        return true;
    }

    RE2 reference;
    Code fast{nullptr, pcre2_code_free};
    bool runs_to_end = false;
};

Regex::Regex(std::string_view pattern) : engines_(std::make_unique<Engines>(pattern)) {
    if (!engines_->reference.ok()) {
        throw Error(SqlState::invalid_regular_expression, "invalid regular expression: {}", engines_->reference.error())
            .with_hint("Patterns have re2's syntax, which has no back-references or look-around.");
    }
    if (const std::optional<SharedPattern> shared = shared_pattern(pattern)) {
        engines_->fast = compile_to_machine_code(shared->text);
        engines_->runs_to_end = shared->runs_to_end;
        is_anchored_ = pattern.starts_with('^') && pattern.find_first_of("*?{") != 1 && !shared->has_outer_alternatives;
    }
}

Regex::~Regex() = default;

std::size_t Regex::group_count() const {
    return engines_->reference.NumberOfCapturingGroups();
}

bool Regex::is_empty() const {
    return engines_->reference.pattern().empty();
}

bool Regex::find(std::string_view text, std::size_t from, Groups& groups, std::size_t wanted) const {
    if (engines_->fast && text.data() != nullptr && text.size() <= longest_text_to_backtrack && is_valid_utf8(text)) {
        if (const std::optional<bool> found = engines_->find_with_pcre2(text, from, groups, wanted)) {
            return *found;
        }
    }
    return engines_->find_with_re2(text, from, groups, wanted);
}

bool Regex::took_part(std::string_view group) {
    return group.data() != no_part().data();
}

bool Regex::matches(std::string_view text) const {
    Groups unused;
    return find(text, 0, unused, 0);
}

std::string Regex::quote(std::string_view text) {
    return RE2::QuoteMeta({text.data(), text.size()});
}

}  // namespace howdah
